"""Whole tasks: one call from Python, and one command from its start to its end."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from measure import Machine, Options, Row, command
from step_rows import HUGE, ODD, size_of

import vacate


def loading_row(room: Options, machine: Machine) -> Row:
    """Reads a text plan and finds its distances: a byte in, and five out, per cell."""
    (plan,) = vacate.plans(**room)
    rows, cols = plan.shape
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as file:
        print(plan, end="", file=file, flush=True)
        _, seconds = command("info", room=file.name, **machine.options)
        rate = machine.rate(lambda: vacate.plans(room=file.name)[0].census())
    cells = rows * cols
    limit = machine.bandwidth / 6
    return Row("loading", f"{rows}x{cols}", "cells", limit, None, cells / seconds, cells * rate)


def evaluation_row(room: Options, episodes: int, bound: str, machine: Machine) -> Row:
    """Each step moves what the packed path does."""
    options = {**machine.options, **room, "episodes": episodes, "bound": bound}
    result, seconds = command("eval", **options)
    steps = episodes * result["steps"]
    rate = machine.rate(lambda: vacate.evaluate("nearest", **options))
    rooms = vacate.Rooms(**room)
    return Row(
        "evaluation" if bound == "none" else "evaluation and bound",
        f"{episodes:,} of {rooms.rows}x{rooms.cols}",
        "room-steps",
        machine.bandwidth / (6 + 4 * 8 * -(-rooms.cells // 64)),
        command=steps / seconds,
        python=steps * rate,
    )


def rendering_row(room: Options, count: int, machine: Machine) -> Row:
    rooms = vacate.Rooms(count, **machine.options, **room)
    limit = machine.bandwidth / (rooms.render([0]).nbytes + rooms.cells / 8)
    rate = count * machine.rate(rooms.render)
    return Row("rendering to RGB", size_of(rooms), "pictures", limit, python=rate)


def film_row(room: Options, machine: Machine) -> Row:
    """A frame is a byte per pixel, written and read."""
    options = {**machine.options, **room}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "film.gif"
        _, seconds = command("play", out=file, **options)
        gif = file.read_bytes()
    width, height = (int.from_bytes(gif[at : at + 2], "little") for at in (6, 8))
    frames = gif.count(b"\x00\x21\xf9\x04")
    rate = machine.rate(lambda: vacate.film("nearest", **options))
    size = "{}x{}".format(*vacate.plans(**room)[0].shape)
    limit = machine.bandwidth / (2 * width * height)
    return Row("rendering to GIF", size, "pictures", limit, None, frames / seconds, frames * rate)


def rows(machine: Machine) -> Iterator[tuple[str, Callable[[], Row]]]:
    for room in ({}, ODD, HUGE):
        yield "loading", partial(loading_row, room, machine)
    for bound in ("none", "auto"):
        yield "evaluation", partial(evaluation_row, {}, 100_000, bound, machine)
        yield "evaluation", partial(evaluation_row, ODD, 64, bound, machine)
    for room, count in (({}, 64), (ODD, 4), (HUGE, 1)):
        yield "rendering to RGB", partial(rendering_row, room, count, machine)
    for room in ({}, ODD):
        yield "rendering to GIF", partial(film_row, room, machine)
