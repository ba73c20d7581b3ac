"""The verdicts of `./run gpu-check`, tried on the CPU."""

import sys
from pathlib import Path

from program import BUILD

sys.path.append(str(Path(__file__).parents[1]))
import gpu_check
from gpu.checks import Check, Setup, Target, learned


def test_a_run_passes_only_if_it_learned(tmp_path: Path) -> None:
    setup, earlier = Setup("cpu", tmp_path), {}

    def passes(name: str, words: str, **more: object) -> bool:
        words += f" --depth 2 --episodes 50 --threads 1 --out {tmp_path}/{name}"
        check = Check(name, setup.vacate(f"train {words}"), ["steps"], **more)
        return gpu_check.run(check, BUILD, earlier)["passed"]

    assert not passes("idle", "--updates 50 --rate 0", judge=learned(0.96))
    assert passes("learner", "--updates 1200", judge=learned(0.96))


def test_each_target_stands_beside_the_best_figure() -> None:
    rate = Target("rate", 5, lambda figures: figures["x"])
    delay = Target("delay", 5, lambda figures: figures["x"], lower_is_better=True)
    lost = Target("lost", 5, lambda figures: figures["x"])
    done = [
        (Check("", [], target=target), {"passed": target is not lost, "figures": {"x": x}})
        for target, x in ((rate, 4), (rate, 6), (delay, 7), (delay, 6), (lost, 9))
    ]
    rows = [(row["name"], row["figure"], row["met"]) for row in gpu_check.targets(done)]
    assert rows == [("rate", 6, True), ("delay", 6, False), ("lost", None, False)]


def test_kernels_are_listed_by_their_share() -> None:
    first, second = gpu_check.kernel_times(
        "device: x\nkernel\t1\t1000\ta\nkernel\t2\t3000\tb(int)\n"
    )
    assert first == {"kernel": "b(int)", "launches": 2, "microseconds": 1.5, "share": 0.75}
    assert second["kernel"] == "a"
