"""One row of the table, and the two ways to time one: a call in this process, and a command."""

import json
import subprocess
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(__file__).parents[1] / "build"
Options = Mapping[str, Any]


@dataclass
class Row:
    """Rates in `unit` per second. A front end that does not offer the work has none."""

    feature: str
    size: str
    unit: str
    limit: float
    cpp: float | None = None
    command: float | None = None
    python: float | None = None

    @property
    def gap(self) -> float:
        return self.limit / max(rate or 0 for rate in (self.cpp, self.command, self.python))


@dataclass(frozen=True)
class Machine:
    """`options` name the device and its threads."""

    options: Options
    seconds: float
    bandwidth: float

    def rate(self, call: Callable[[], object]) -> float:
        return calls_per_second(call, self.seconds, self.wait)

    def wait(self) -> None:
        if self.options["device"] != "cpu":
            import torch

            torch.cuda.synchronize(self.options["device"])


def calls_per_second(
    call: Callable[[], object], seconds: float, wait: Callable[[], object] = lambda: None
) -> float:
    """After a warm-up of a quarter of that time. `wait` returns when queued work is done."""

    def run_for(duration: float) -> float:
        start = time.perf_counter()
        calls, elapsed = 0, 0.0
        while elapsed < duration:
            burst = 1 + calls // 4
            for _ in range(burst):
                call()
            wait()
            calls += burst
            elapsed = time.perf_counter() - start
        return calls / elapsed

    run_for(seconds / 4)
    return run_for(seconds)


def timed(*words: object) -> tuple[str, float]:
    """What a program prints, and the seconds from its start to its end."""
    start = time.perf_counter()
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return done.stdout, time.perf_counter() - start


def command(name: str, *flags: str, **options: object) -> tuple[dict[str, Any], float]:
    """The same for a `vacate` command, whose options are given as Python's keywords."""
    words = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    output, seconds = timed(BUILD / "vacate", name, *flags, *words, "--json")
    return json.loads(output), seconds


def figure(value: float | None) -> str:
    if value is None:
        return ""
    for scale, suffix in ((1e9, " G"), (1e6, " M"), (1e3, " k")):
        if value >= 0.9995 * scale:
            return f"{value / scale:.3g}{suffix}"
    return f"{value:.3g}"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
