"""Runs the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("VACATE_BUILD", Path(__file__).parents[2] / "build")).resolve()


def run(*words: object) -> subprocess.CompletedProcess[str]:
    command = [str(BUILD / "vacate"), *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def result(*words: object) -> Any:
    """What a command that must succeed on the CPU prints with --json."""
    done = run(*words, "--device", "cpu", "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*words: object) -> str:
    """The one message of a command that must fail as bad input."""
    done = run(*words)
    assert (done.returncode, done.stdout) == (2, ""), done.stderr
    (message,) = (line for line in done.stderr.splitlines() if not line.startswith("device: "))
    assert message.startswith("vacate: ")
    return message
