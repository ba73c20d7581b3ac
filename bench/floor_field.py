"""Times the floor field beside the FloorFieldModel package, on the same plans and in one run.

That package pins an old NumPy, so it gets an environment of its own:

    python3 -m venv build/ffm && build/ffm/bin/pip install -r bench/floor_field.txt
    build/ffm/bin/python bench/floor_field.py

Both have 8 neighbours, k_S 5, k_D 1, diffusion and decay 0.2, and friction 0.5; the package fixes
the last three. The package is timed on its steps alone, without the database to which it writes
each one. vacate is timed as a whole command: starting, reading the plan, and its static field.
"""

import argparse
import contextlib
import io
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from FloorFieldModel import FloorFieldModel

FLOOR, WALL, EXIT = 0, 2, 3
RULE = "--policy floor-field --k-s 5 --k-d 1 --diffusion 0.2 --decay 0.2 --friction 0.5"
# Rows, columns, cells per door, people, and the episodes that vacate runs.
HALLS = [(20, 20, 2, 100, 4000), (50, 75, 3, 1000, 400), (200, 200, 10, 10000, 10)]


def save_hall(rows: int, cols: int, door: int) -> str:
    """Two doors in each long wall. The package looks beyond an exit, so there is wall there too."""
    grid = np.pad(np.full((rows, cols), FLOOR, np.int8), 2, constant_values=WALL)
    for first in (2 + cols // 4, 2 + cols - cols // 4 - door):
        grid[[1, -2], first : first + door] = EXIT
    np.save("hall.npy", grid)
    return "hall.npy"


def package_rate(plan: str, people: int, seconds: float) -> float:
    """Person-steps per second, over whole episodes."""
    person_steps, spent = 0, 0.0
    while spent < seconds:
        with contextlib.redirect_stdout(io.StringIO()):
            model = FloorFieldModel(plan, method="L2")
        model.params(N=people, k_S=5, k_D=1, d="Moore")
        model.save_state = lambda: None
        start = time.perf_counter()
        while len(model.positions) > 0:
            person_steps += len(model.positions)
            model.update_step()
        spent += time.perf_counter() - start
    return person_steps / spent


def vacate_rate(program: Path, plan: str, people: int, episodes: int, more: str) -> float:
    words = f"eval {RULE} --room {plan} --legend {FLOOR}=floor,{WALL}=wall,{EXIT}=exit"
    words += f" --people {people} --episodes {episodes} --bound none --device cpu --json {more}"
    start = time.perf_counter()
    result = json.loads(subprocess.check_output([program, *words.split()]))
    spent = time.perf_counter() - start
    assert result["cleared"] == 1
    return float(result["person_steps"] * episodes / spent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--vacate", type=Path, default=Path(__file__).parents[1] / "build/vacate")
    parser.add_argument("--seconds", type=float, default=3, help="least time for the package")
    options = parser.parse_args()
    program = options.vacate.resolve()
    print("M person-steps/s (times the package's)")
    print("| hall | people | FloorFieldModel | one room at a time | batched | batched, all cores |")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for rows, cols, door, people, episodes in HALLS:
            plan = save_hall(rows, cols, door)
            theirs = package_rate(plan, people, options.seconds)
            line = f"| {rows}x{cols} | {people} | {theirs / 1e6:.2f} |"
            for more in ("--threads 1 --eval-batch 1", "--threads 1", ""):
                ours = vacate_rate(program, plan, people, episodes, more)
                line += f" {ours / 1e6:.0f} ({ours / theirs:.0f}x) |"
            print(line, flush=True)


if __name__ == "__main__":
    main()
