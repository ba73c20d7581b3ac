"""Training. The limit is the rate at which the network alone makes the passes of an update."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from measure import Machine, Options, Row, command
from step_rows import ODD, size_of

import vacate


def passes(room: Options, machine: Machine, **options: object) -> dict[str, Any]:
    seconds = 5 * machine.seconds
    return command("bench", path="training", seconds=seconds, **machine.options, **room, **options)[
        0
    ]


def mdqn_row(network: str, room: Options, machine: Machine) -> Row:
    cost = passes(room, machine, network=network)
    limit = cost["rooms"] / (cost["forward_backward_seconds"] + cost["bootstrap_seconds"])
    size = size_of(vacate.Rooms(cost["rooms"], **room))
    return Row(f"training mdqn, {network}", size, "transitions", limit, cost["transitions_per_s"])


def command_row(options: Options, learnt: int, forward: float, machine: Machine) -> Row:
    """An update learns from `learnt` states of each room, and looks at `forward` times as many.

    The passes timed are those of the default network, which differs in its first and last layer.
    """
    with tempfile.TemporaryDirectory() as folder:
        brief = {"minutes": machine.seconds / 10, "episodes": 1, "out": f"{folder}/run"}
        run, _ = command("train", **machine.options, **options, **brief)
    cost = passes({}, machine, rooms=learnt * run["rooms"])
    limit = run["rooms"] / (cost["forward_backward_seconds"] + forward * cost["bootstrap_seconds"])
    feature = "training " + ", ".join(options.values())
    size = size_of(vacate.Rooms(run["rooms"]))
    return Row(feature, size, "transitions", limit, command=run["transitions_per_s"])


def rows(machine: Machine) -> Iterator[tuple[str, Callable[[], Row]]]:
    for network, room in (("conv", {}), ("conv", ODD), ("mlp", {}), ("paper", {})):
        yield f"training mdqn, {network}", partial(mdqn_row, network, room, machine)
    shared = {"agent": "mdqn", "credit": "shared"}
    yield "training mdqn, shared", partial(command_row, shared, 1, 2, machine)
    yield "training iql", partial(command_row, {"agent": "iql"}, 1, 2, machine)
    yield "training dqn", partial(command_row, {"agent": "dqn"}, 4, 2.25, machine)
