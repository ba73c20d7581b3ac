"""Stepping: the loop of `vacate bench`, and the same loop in Python.

The limit is the bandwidth over the bytes of a step: its action, its results, and the planes of
people, fire and smoke read and written once.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import median
from typing import Any

import gymnasium
import numpy as np
from measure import Machine, Options, Row, command

import vacate
from vacate._libraries import library

# The two loops take turns, so that a change in the machine's load falls on both.
TURNS = 3
MILLION = 1 << 20
ODD = {"room": "obstacles:37x101", "density": 0.3}
HUGE = {"room": "obstacles:4096x4096", "density": 0.3}


@dataclass
class Case:
    feature: str
    path: str
    rooms: int = 4096
    room: Options = field(default_factory=dict)
    seen: Options = field(default_factory=dict)
    policy: str | None = None


def cases() -> Iterator[Case]:
    for path in ("packed", "scores"):
        for rooms in (1, 64, 4096, MILLION):
            yield Case(f"{path} path", path, rooms)
        yield Case(f"{path} path", path, 4096, {"room": "lopsided"})
        yield Case(f"{path} path", path, 64, ODD)
        yield Case(f"{path} path", path, 1, HUGE)

    as_bytes = {"observation": "uint8"}
    for action in ("mask", "cell", "directions"):
        yield Case(f"{action} action", action, seen=as_bytes)
        yield Case(f"{action} action", action, 64, ODD, as_bytes)
    for kind in ("packed", "bfloat16", "float32"):
        yield Case(f"{kind} observation", "mask", seen={"observation": kind})
    for kind in ("uint8", "bfloat16", "float32"):
        seen = {"observation": kind, "layout": "nhwc"}
        yield Case(f"{kind} observation, nhwc", "mask", seen=seen)

    extras: dict[str, Options] = {
        "8 neighbours": {"neighbours": 8},
        "fire": {"ignitions": 1},
        "reset at every step": {"max_steps": 1},
    }
    for feature, extra in extras.items():
        yield Case(feature, "mask", 4096, extra, as_bytes)
        yield Case(feature, "mask", 64, {**ODD, **extra}, as_bytes)
    pool = {"room": "obstacles:8x8", "density": 0.3, "pool": 64}
    yield Case("pool of 64 plans", "mask", 4096, pool, as_bytes)
    yield Case("pool of 64 plans", "mask", 64, {**ODD, "pool": 64}, as_bytes)

    for rooms, room in ((4096, {}), (64, ODD), (1, {**HUGE, "room": "obstacles:1024x1024"})):
        yield Case("floor field", "policy", rooms, room, policy="floor-field")
    for rooms in (1, 64):
        yield Case("BDI", "policy", rooms, policy="bdi")


def fixed_action(rooms: vacate.Rooms) -> Any:  # noqa: ANN401
    """What `vacate bench` gives the rooms at every step."""
    shape = len(rooms), rooms.cells
    action: Any
    if rooms.action == "scores":
        distances = rooms.plans[0].distances(rooms.neighbours).ravel()
        action = np.random.default_rng(0).random(shape, np.float32)
        action -= np.where(distances < 0, distances.max() + 2, distances).astype(np.float32)
    elif rooms.action == "cell":
        action = np.arange(len(rooms)) % rooms.cells
    elif rooms.action == "directions":
        action = (np.arange(shape[0] * shape[1]) % (rooms.neighbours + 1)).astype(np.uint8)
        action = action.reshape(shape)
    else:
        action = np.ones(shape, bool)
    return library(rooms.arrays, rooms.device).from_numpy(action)


def python_loop(case: Case, machine: Machine) -> tuple[vacate.Rooms, Callable[[], object]]:
    outputs = ["reward", "terminated", "truncated"]
    outputs += {"packed": ["people"], "scores": ["cell_rewards"]}.get(case.path, [])
    outputs += ["observation"] * bool(case.seen or case.path == "scores")
    options = {**machine.options, **case.room, **case.seen, "outputs": outputs, "reuse": True}
    if case.policy:
        options["crowd"] = case.policy
    elif case.path != "packed":
        options["action"] = case.path
    if case.seen.get("observation") == "bfloat16":
        options["arrays"] = "torch"
    rooms = vacate.Rooms(case.rooms, **options)
    if case.path not in ("packed", "policy"):
        return rooms, partial(rooms.step, fixed_action(rooms))
    step, policy = rooms.step, rooms.policy(case.policy) if case.policy else rooms.nearest
    return rooms, lambda: step(policy())


def size_of(rooms: vacate.Rooms) -> str:
    return f"{len(rooms):,} of {rooms.rows}x{rooms.cols}"


def step_row(case: Case, machine: Machine) -> Row:
    options = {**machine.options, **case.room, **case.seen, "path": case.path}
    options |= {"policy": case.policy} if case.policy else {}
    rooms, step = python_loop(case, machine)
    brief = replace(machine, seconds=machine.seconds / TURNS)
    in_cpp, in_python = [], []
    for _ in range(TURNS):
        cpp, _seconds = command(
            "bench", "--no-copy", rooms=case.rooms, seconds=brief.seconds, **options
        )
        in_cpp.append(cpp["room_steps_per_s"])
        in_python.append(case.rooms * brief.rate(step))
    planes = 3 if "ignitions" in case.room or case.policy == "bdi" else 1
    moved = cpp["bytes_per_s"] / cpp["room_steps_per_s"] + 2 * planes * 8 * -(-rooms.cells // 64)
    # A crowd writes and reads a wish per cell, and its trace or its people's minds.
    if case.policy:
        moved += 2 * rooms.cells + 2 * (
            48 * rooms.most_people if case.policy == "bdi" else 4 * rooms.cells
        )
    return Row(
        case.feature,
        size_of(rooms),
        "room-steps",
        limit=machine.bandwidth / moved,
        cpp=median(in_cpp),
        python=median(in_python),
    )


def gymnasium_row(feature: str, count: int, options: Options, machine: Machine) -> Row:
    """A mask in and a float32 observation out, with new arrays at every step unless reused."""
    envs: Any = gymnasium.make_vec("vacate/Room-v0", count, **machine.options, **options)
    envs.reset(seed=0)
    rooms = envs.unwrapped.rooms
    rate = count * machine.rate(partial(envs.step, fixed_action(rooms)))
    limit = machine.bandwidth / (13 * rooms.cells + 22)
    return Row(feature, size_of(rooms), "room-steps", limit, python=rate)


def rows(machine: Machine) -> Iterator[tuple[str, Callable[[], Row]]]:
    for case in cases():
        yield case.feature, partial(step_row, case, machine)
    environments: list[tuple[str, int, Options]] = [
        ("Gymnasium", 1, {}),
        ("Gymnasium", 64, {}),
        ("Gymnasium", 4096, {}),
        ("Gymnasium, reuse", 4096, {"reuse": True}),
        ("Gymnasium, SameStep", 4096, {"autoreset_mode": "SameStep"}),
        ("Gymnasium, torch", 4096, {"arrays": "torch"}),
    ]
    for feature, count, options in environments:
        yield feature, partial(gymnasium_row, feature, count, options, machine)
