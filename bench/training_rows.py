"""Training. The limit is the rate at which the network alone makes the passes of an update."""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from measure import Machine, Options, Row, command
from step_rows import ODD, size_of

import vacate


def passes(machine: Machine, **options: object) -> dict[str, Any]:
    seconds = 8 * machine.seconds
    return command("bench", path="training", seconds=seconds, **machine.options, **options)[0]


def mdqn_row(feature: str, options: Options, room: Options, machine: Machine) -> Row:
    cost = passes(machine, **options, **room)
    limit = cost["rooms"] / (cost["forward_backward_seconds"] + cost["bootstrap_seconds"])
    size = size_of(vacate.Rooms(cost["rooms"], **room))
    return Row(feature, size, "transitions", limit, cost["transitions_per_s"])


def agent_row(agent: str, machine: Machine) -> Row:
    """The passes are timed on MDQN's network of the same size, whose last layer may differ."""
    with tempfile.TemporaryDirectory() as folder:
        brief = {"minutes": machine.seconds / 6, "episodes": 1, "out": f"{folder}/run"}
        run, _ = command("train", agent=agent, **machine.options, **brief)
        settings = Path(folder, "run", "settings.json")
        batch = json.loads(settings.read_text())["settings"]["batch"] or 1
        cost = passes(machine, config=settings, credit="shared", rooms=batch * run["rooms"])
    # Both bootstrap with two passes, as shared credit does. DQN acts with one more.
    acting = 1 / (2 * batch) if agent == "dqn" else 0
    seconds = cost["forward_backward_seconds"] + (1 + acting) * cost["bootstrap_seconds"]
    size = size_of(vacate.Rooms(run["rooms"]))
    limit = run["rooms"] / seconds
    return Row(f"training, {agent}", size, "transitions", limit, command=run["transitions_per_s"])


def rows(machine: Machine) -> Iterator[tuple[str, Callable[[], Row]]]:
    kinds: list[tuple[str, Options, Options]] = [
        ("default", {}, {}),
        ("default", {}, ODD),
        ("routes", {"routes": "true"}, {}),
        ("routes", {"routes": "true"}, ODD),
        ("no distances", {"distances": "false"}, {}),
        ("mlp with routes", {"network": "mlp", "routes": "true"}, {}),
        ("shared credit", {"credit": "shared"}, {}),
        ("the paper's network", {"credit": "shared", "network": "paper"}, {}),
    ]
    for kind, options, room in kinds:
        feature = f"training, {kind}"
        yield feature, partial(mdqn_row, feature, options, room, machine)
    for agent in ("iql", "dqn"):
        yield f"training, {agent}", partial(agent_row, agent, machine)
