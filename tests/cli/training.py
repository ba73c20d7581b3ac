"""Small training runs, and what they leave in their folders."""

import csv
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from program import BUILD

# About a millisecond an update. Episodes are short, so that rooms restart often.
SMALL = ["--network", "mlp", "--width", 16, "--max-steps", 12, "--episodes", 8, "--threads", 1]

Process = subprocess.Popen[str]


def start(*words: object, **options: Any) -> Process:
    """`vacate train` on the CPU. The options are those of `subprocess.Popen`."""
    command = [str(BUILD / "vacate"), "train", "--device", "cpu", *map(str, words)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, **options)


def ending(process: Process) -> tuple[int, str, str]:
    """The exit code, standard output and standard error."""
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.kill()
    return process.returncode, out, err


def wait_for(condition: Callable[[], object], process: Process) -> None:
    while not condition():
        assert process.poll() is None, process.communicate()
        time.sleep(0.002)


def checkpoints(folder: Path) -> list[Path]:
    return sorted(folder.glob("checkpoint-*.safetensors"))


def saved_update(folder: Path) -> int:
    return max((int(file.stem.split("-")[1]) for file in checkpoints(folder)), default=0)


def weights(folder: Path) -> bytes:
    return (folder / "weights.safetensors").read_bytes()


def metrics(folder: Path) -> list[dict[str, str]]:
    with (folder / "metrics.csv").open(newline="") as file:
        return list(csv.DictReader(file))
