"""Times the library beside its peers, each on all cores and at its best batch size.

As a script it races JAX on the device that it is given, and prints both rates as JSON.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from measure import BUILD, Machine, calls_per_second, command, figure, print_row, timed
from step_rows import fixed_action

import vacate

BENCH = Path(__file__).parent
GRIDS = {
    "pufferlib": "PufferLib==3.0.0",
    "envpool": "EnvPool==1.2.5",
    "xminigrid": "xminigrid==0.9.3",
    "pogema": "POGEMA==1.4.0",
}
BATCHES = (1024, 4096, 16384, 65536)


def times(ratio: float) -> str:
    return f"{float(f'{ratio:.2g}'):,g}x"


def best_rate(
    make: Callable[[int], Callable[[], object]],
    batches: Iterable[int],
    wait: Callable[[], object] = lambda: None,
) -> tuple[float, int]:
    return max((count * calls_per_second(make(count), 0.6, wait), count) for count in batches)


def our_scores(device: str, count: int) -> Callable[[], object]:
    outputs = ["observation", "cell_rewards", "reward", "terminated", "truncated"]
    rooms = vacate.Rooms(count, action="scores", outputs=outputs, reuse=True, device=device)  # type: ignore[arg-type]
    return partial(rooms.step, fixed_action(rooms))


def race_jax(machine: Machine) -> dict[str, tuple[float, int]]:
    """Each side's best room-steps per second, and the batch that gave it."""
    import jax
    from peers.jax_rooms import stepper

    device = machine.options["device"]
    kind, _, index = device.partition(":")
    batches = (256, *BATCHES) if kind == "cpu" else (1 << 14, 1 << 17, 1 << 20)
    ours = best_rate(partial(our_scores, device), batches, machine.wait)
    with jax.default_device(jax.devices(kind)[int(index or 0)]):
        return {"vacate": ours, "jax": best_rate(stepper, batches)}


def same_rule(machine: Machine) -> None:
    (ours, our_count), (theirs, their_count) = race_jax(machine).values()
    print_row("the scores path", "rooms", "room-steps/s", "vacate is")
    print_row("---", *["--:"] * 3)
    print_row("vacate", f"{our_count:,}", figure(ours), "")
    print_row("JAX", f"{their_count:,}", figure(theirs), times(ours / theirs))


def same_quality(_machine: Machine) -> None:
    """`vacate train` gets twice the updates until its policy is as good as the example's."""
    print_row("training in the paper's room", "seconds", "steps", "cleared")
    print_row("---", *["--:"] * 3)

    def show(name: str, result: dict[str, float], seconds: float) -> None:
        print_row(name, f"{seconds:.1f}", f"{result['steps']:.2f}", f"{result['cleared']:.1%}")

    output, seconds = timed(sys.executable, BENCH.parent / "examples" / "mdqn.py", "--device=cpu")
    theirs = json.loads(output)
    show("examples/mdqn.py", theirs, seconds)
    for updates in (125 << doublings for doublings in range(8)):
        with tempfile.TemporaryDirectory() as folder:
            ours, seconds = command("train", updates=updates, device="cpu", out=f"{folder}/run")
        if ours["cleared"] >= theirs["cleared"] and ours["steps"] <= theirs["steps"]:
            break
    show(f"vacate train --updates {updates}", ours, seconds)


def our_people(count: int) -> tuple[vacate.Rooms, Callable[[], object]]:
    rooms = vacate.Rooms(count, action="directions", observation="uint8", reuse=True)
    drawn = np.random.default_rng(0).integers(5, size=(8, count, rooms.cells), dtype=np.uint8)
    actions = itertools.cycle(drawn)
    return rooms, lambda: rooms.step(next(actions))


def install(peer: str) -> Path | None:
    """The peers need different versions of NumPy, so each gets an environment of its own."""
    folder = BUILD / "peers" / peer
    if not folder.exists():
        timed(sys.executable, "-m", "venv", folder)
    pip = [str(folder / "bin" / "pip"), "install", "--quiet", GRIDS[peer]]
    return folder / "bin" / "python" if subprocess.run(pip).returncode == 0 else None


def other_work(_machine: Machine) -> None:
    print_row("different work", "agents", "agent-steps/s", "vacate is, by rooms", "by people")
    print_row("---", *["--:"] * 4)
    by_rooms, count = best_rate(lambda count: our_people(count)[1], BATCHES)
    rooms, step = our_people(256)
    for _ in range(10 * rooms.max_steps):
        step()
    finished = rooms.statistics()
    people = finished["person_steps"] / finished["steps"]
    print_row("vacate, an agent per room", f"{count:,}", figure(by_rooms), "", "")
    print_row(
        "vacate, an agent per person", f"{count * people:,.0f}", figure(by_rooms * people), "", ""
    )
    for peer, requirement in GRIDS.items():
        if (python := install(peer)) is None:
            print_row(f"{requirement} did not install", *[""] * 4)
            continue
        # PufferLib leaves a link in the current folder.
        with tempfile.TemporaryDirectory() as folder:
            script = [str(python), str(BENCH / "peers" / "grids.py"), peer]
            variables = {**os.environ, "PYTHONPATH": str(BENCH)}
            output = subprocess.check_output(script, cwd=folder, env=variables)
        for task, (rate, agents) in json.loads(output.splitlines()[-1]).items():
            ratios = (times(by_rooms * each / rate) for each in (1, people))
            name = f"{requirement.replace('==', ' ')}, {task}"
            print_row(name, f"{agents:,}", figure(rate), *ratios)


TABLES: dict[str, Callable[[Machine], None]] = {
    "JAX": same_rule,
    "PyTorch": same_quality,
    "grids": other_work,
}

if __name__ == "__main__":
    race = race_jax(Machine({"device": sys.argv[1]}, seconds=0, bandwidth=0))
    print(json.dumps({side: rate for side, (rate, _) in race.items()}))
