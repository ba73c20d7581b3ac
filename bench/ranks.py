"""Training throughput of several one-thread ranks against one, each rank with the same rooms.

.venv/bin/python bench/ranks.py [--ranks 2] [options of vacate train]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

VACATE = Path(__file__).resolve().parent.parent / "build" / "vacate"


def throughput(ranks: int, rooms: int, seconds: float, words: list[str]) -> float:
    torchrun = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
    launcher = [*torchrun, "--no-python"] if ranks > 1 else []
    with tempfile.TemporaryDirectory() as folder:
        train = [str(VACATE), "train", "--out", folder, "--threads", "1", "--episodes", "1"]
        train += ["--rooms", str(ranks * rooms), "--minutes", str(seconds / 60), "--json", *words]
        done = subprocess.run(launcher + train, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return float(json.loads(done.stdout)["transitions_per_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rooms-per-rank", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=4, help="of each run")
    parser.add_argument("--repeats", type=int, default=3)
    options, words = parser.parse_known_args()
    ratios = []
    for _ in range(options.repeats):
        one, many = (
            throughput(ranks, options.rooms_per_rank, options.seconds, words)
            for ranks in (1, options.ranks)
        )
        ratios.append(many / one)
        print(f"1 rank {one:.0f}, {options.ranks} ranks {many:.0f} transitions/s", flush=True)
    print(f"median ratio {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
