"""Everything that needs a GPU, in one results file. It fetches nothing.

`./run gpu-check` checks the programs in build/. For a machine that cannot build them,
`./run gpu-check --pack DIR` gathers them with their libraries, and `./run gpu-check --prebuilt DIR`
checks them there, against the PyTorch of that machine's python3.
"""

import argparse
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parent.parent / "build"
PROGRAMS = ["vacate", "vacate-torch", "rooms_test", "crowd_test", "graph_test", "learn_tests"]
# Every machine has its own of these; PyTorch's come with PyTorch.
SYSTEM_LIBRARIES = re.compile(r"/lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|gomp)\.so|/site-packages/")
GROUPS = ["parity", "sanitizer", "graph", "steps", "training", "agents", "ranks", "crowds"]


@dataclass
class Check:
    """A command, and which of the numbers that it prints as JSON to show."""

    group: str
    name: str
    command: list[str]
    figures: list[str] = field(default_factory=list)
    light: bool = False


def checks(runs: Path) -> Iterator[Check]:
    yield Check("parity", "rooms against the oracle", ["rooms_test", "--gtest_filter=*/cuda"])
    for tool in ("memcheck", "racecheck", "synccheck"):
        sanitizer = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1"]
        tests = ["rooms_test", "--gtest_filter=Parity*/cuda:With*/cuda"]
        yield Check("sanitizer", tool, sanitizer + tests, light=True)
    yield Check("graph", "rooms replayed against the CPU", ["graph_test"])
    yield Check("graph", "tensors and trainer", ["learn_tests", "--gtest_filter=*Gpu*"])

    def vacate(words: str) -> list[str]:
        return ["vacate", *words.split(), "--device", "cuda", "--json"]

    rates = ["room_steps_per_s", "cell_steps_per_s", "bytes_per_s", "copy_bytes_per_s"]
    batches = [f"--rooms {rooms}" for rooms in (4096, 4194304)] + [
        f"--room obstacles:{side}x{side} --density 0.3"
        for side in (9, 16, 32, 64, 101, 256, 1024, 4096, 10001, 16384)
    ]
    for path in ("packed", "scores"):
        for batch in batches:
            words = f"bench --path {path} {batch}"
            yield Check("steps", words, vacate(words + " --seconds 0.3"), rates)

    results = ["transitions_per_s", "steps", "cleared"]
    trainings = ["train", "train --network paper --minutes 0.25", "train --network mlp"]
    for number, words in enumerate(trainings):
        yield Check("training", words, vacate(f"{words} --out {runs}/{number}"), results)
    on_cpu = ["vacate", "eval", "--policy", f"{runs}/0", "--device", "cpu", "--json"]
    yield Check("training", "that policy on the CPU", on_cpu, results[1:])
    for words in ("bench --path training", "bench --path training --network mlp"):
        yield Check("training", words, vacate(words), ["update_seconds", "update_over_passes"])

    for number, agent in enumerate(["iql", "dqn", "dqn --preset paper"]):
        words = f"train --agent {agent} --minutes 0.05 --episodes 100"
        yield Check("agents", words, vacate(f"{words} --out {runs}/agent{number}"), results)

    # Even one rank sums its gradients through NCCL, inside the graph.
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=gpu",
        "--no-python",
    ]
    first = vacate(f"train --updates 1000 --out {runs}/ranks")
    yield Check("ranks", "NCCL on every GPU", torchrun + first, ["ranks", *results])
    further = vacate(f"train --updates 1200 --out {runs}/ranks --resume")
    yield Check("ranks", "that run resumed by one process", further, ["ranks", *results])

    yield Check("crowds", "both crowds on every back end", ["crowd_test"])
    memcheck = ["compute-sanitizer", "--tool=memcheck", "--error-exitcode=1"]
    tests = ["crowd_test", "--gtest_filter=CrowdParity*/cuda:FloorFieldRule*/cuda"]
    yield Check("crowds", "their kernels under memcheck", memcheck + tests, light=True)
    for policy in ("floor-field", "bdi"):
        words = f"eval --policy {policy} --room site --episodes 20000 --bound none"
        yield Check("crowds", words, vacate(words), ["person_steps", "time_s"])
    yield Check("crowds", "bdi --sweep", ["vacate", "bdi", "--sweep", "--out", f"{runs}/bdi"])


def environment(programs: Path) -> dict[str, str]:
    libraries = [programs / "lib"]
    if (torch := importlib.util.find_spec("torch")) and torch.origin:
        libraries.append(Path(torch.origin).parent / "lib")

    def prepend(name: str, folders: list[Path]) -> str:
        return os.pathsep.join(filter(None, [*map(str, folders), os.environ.get(name)]))

    return os.environ | {
        "PATH": prepend("PATH", [programs]),
        "LD_LIBRARY_PATH": prepend("LD_LIBRARY_PATH", libraries),
    }


def run(check: Check, variables: dict[str, str]) -> dict[str, Any]:
    start = time.monotonic()
    result: dict[str, Any] = {"group": check.group, "name": check.name, "command": check.command}
    try:
        done = subprocess.run(
            check.command,
            env=variables | ({"VACATE_TEST_LIGHT": "1"} if check.light else {}),
            capture_output=True,
            text=True,
            timeout=150,
            check=False,
        )
        result["passed"] = done.returncode == 0
        if result["passed"] and check.figures:
            result["figures"] = json.loads(done.stdout)
        else:
            result["output"] = (done.stdout + done.stderr)[-6000:]
    except (OSError, subprocess.TimeoutExpired) as error:
        result |= {"passed": False, "output": str(error)}
    result["seconds"] = round(time.monotonic() - start, 1)

    shown = [f"{key} {result['figures'][key]:.4g}" for key in check.figures if result["passed"]]
    verdict = "ok  " if result["passed"] else "FAIL"
    print(verdict, f"{result['seconds']:5}s", check.name, *shown, sep="  ", flush=True)
    if not result["passed"]:
        print(result["output"][-1500:], flush=True)
    return result


def pack(folder: Path) -> None:
    (folder / "lib").mkdir(parents=True, exist_ok=True)
    for name in PROGRAMS:
        subprocess.run(["strip", "-o", folder / name, BUILD / name], check=True)
        needed = subprocess.run(["readelf", "-d", BUILD / name], capture_output=True, check=True)
        found = subprocess.run(["ldd", BUILD / name], capture_output=True, text=True, check=True)
        for soname, path in re.findall(r"(\S+) => (/\S+)", found.stdout):
            if f"[{soname}]".encode() in needed.stdout and not SYSTEM_LIBRARIES.search(path):
                shutil.copy(path, folder / "lib" / soname)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run gpu-check", description=__doc__)
    parser.add_argument("--pack", type=Path, metavar="DIR", help="only gather the programs")
    parser.add_argument("--prebuilt", type=Path, default=BUILD, metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--out", type=Path, default=BUILD / "gpu-check.json", metavar="FILE")
    options = parser.parse_args()
    if options.pack:
        pack(options.pack)
        return 0

    variables = environment(options.prebuilt.resolve())
    # Without a GPU the tests would be skipped, and so pass.
    probe = ["vacate", "bench", "--device", "cuda", "--rooms", "1", "--seconds", "0.01"]
    if not run(Check("probe", "a GPU is present", probe), variables)["passed"]:
        return 2

    options.out.parent.mkdir(parents=True, exist_ok=True)
    results = []
    with tempfile.TemporaryDirectory() as runs:
        for check in checks(Path(runs)):
            if check.group in options.only:
                results.append(run(check, variables))
                options.out.write_text(json.dumps(results, indent=1) + "\n")
    failed = sum(not result["passed"] for result in results)
    print(f"{len(results) - failed} passed, {failed} failed")
    print(f"The results are in {options.out}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
