"""How many threads a run takes when it is not told."""

import json
import os
from functools import partial
from pathlib import Path

import pytest
from test_ranks import LOOPBACK, free_port
from training import ending, start

CORES = sorted(os.sched_getaffinity(0))[:2]
PLAIN = {name: value for name, value in LOOPBACK.items() if name != "OMP_NUM_THREADS"}
pytestmark = pytest.mark.skipif(len(CORES) < 2, reason="there is one core")


def threads(folder: Path, *masks: list[int], **variables: str) -> int:
    """Those of the first of as many ranks as there are affinity masks."""
    job = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port()}
    job |= dict.fromkeys(["WORLD_SIZE", "LOCAL_WORLD_SIZE"], str(len(masks)))
    ranks = [
        start(
            *["--updates", 1, "--episodes", 1, "--out", folder / "run", "--json"],
            env=PLAIN | variables | (job | {"RANK": str(rank)} if len(masks) > 1 else {}),
            preexec_fn=partial(os.sched_setaffinity, 0, mask),
        )
        for rank, mask in enumerate(masks)
    ]
    (code, out, err), *_ = map(ending, ranks)
    assert code == 0, err
    return json.loads(out)["hardware"]["threads"]


@pytest.mark.parametrize(("asked", "expected"), [("", 2), ("1", 1), ("1,2", 1), ("64", 2)])
def test_omp_num_threads_lowers_them(tmp_path: Path, asked: str, expected: int) -> None:
    assert threads(tmp_path, CORES, **({"OMP_NUM_THREADS": asked} if asked else {})) == expected


def test_ranks_divide_the_cores_that_they_share(tmp_path: Path) -> None:
    assert threads(tmp_path / "shared", CORES, CORES) == 1
    assert threads(tmp_path / "bound", CORES[:1], CORES[:1]) == 1
