"""Checks that each file of the library compiles on its own, and not only in its unity batch.

Usage: compile_alone.py BUILD
"""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def commands(build: Path) -> list[list[str]]:
    found: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        batch = Path(entry["file"])
        if batch.parent.name != "Unity" or batch.relative_to(build).parts[0] not in (
            "src",
            "python",
        ):
            continue
        words = shlex.split(entry["command"])
        for name in re.findall(r'#include "(.*)"', batch.read_text()):
            file = (batch.parent / name).resolve()
            found[file] = [*words[: words.index("-o")], "-fsyntax-only", str(file)]
    return list(found.values())


if __name__ == "__main__":
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sys.exit(any(list(pool.map(subprocess.call, commands(Path(sys.argv[1]).resolve())))))
