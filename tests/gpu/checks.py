"""What `./run gpu-check` runs, and what each result must show."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
Figures = dict[str, Any]


@dataclass(frozen=True)
class Target:
    """A speed to reach on an H100. Of several checks with one target, the best counts."""

    name: str
    goal: float
    figure: Callable[[Figures], float]
    lower_is_better: bool = False


@dataclass
class Check:
    """A command. If it has `figures` it prints JSON, and those keys are shown."""

    name: str
    command: list[str]
    figures: list[str] = field(default_factory=list)
    target: Target | None = None
    # Given its figures and the earlier checks' by name, says what is wrong, if anything.
    judge: Callable[[Figures, dict[str, Figures]], str | None] | None = None
    light: bool = False
    profiled: bool = False


@dataclass(frozen=True)
class Setup:
    device: str
    runs: Path

    def vacate(self, words: str) -> list[str]:
        return ["vacate", *words.split(), "--device", self.device, "--json"]


def parity(_: Setup) -> Iterator[Check]:
    yield Check("rooms against the oracle", ["rooms_test", "--gtest_filter=*/cuda"])


def sanitizer(_: Setup) -> Iterator[Check]:
    for tool in ("memcheck", "racecheck", "synccheck"):
        watcher = ["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1"]
        tests = ["rooms_test", "--gtest_filter=Parity*/cuda:With*/cuda"]
        yield Check(tool, watcher + tests, light=True)


def graph(_: Setup) -> Iterator[Check]:
    yield Check("rooms replayed against the CPU", ["graph_test"])
    yield Check("tensors and trainer", ["learn_tests", "--gtest_filter=*Gpu*"])


def python(_: Setup) -> Iterator[Check]:
    tests = [str(ROOT / "tests" / "python" / "test_gpu.py"), "-o", "pythonpath="]
    yield Check("Python's streams", [sys.executable, "-m", "pytest", "-q", *tests])


def obstacles(side: int) -> str:
    return f"--room obstacles:{side}x{side} --density 0.3"


def steps(setup: Setup) -> Iterator[Check]:
    def bench(path: str, batch: str, target: Target | None = None) -> Check:
        words = f"bench --path {path} {batch}"
        shown = ["room_steps_per_s", "cell_steps_per_s", "bytes_per_s", "copy_bytes_per_s"]
        return Check(words, setup.vacate(f"{words} --seconds 0.2"), shown, target)

    packed = Target("packed path, 8x8, room-steps/s", 30e9, lambda f: f["room_steps_per_s"])
    for rooms in (1 << 19, 1 << 20, 1 << 22):
        yield bench("packed", f"--rooms {rooms}", packed)
    for side in (16, 64, 101):
        yield bench("packed", obstacles(side))
    for side in (256, 1024, 4096):
        name = f"packed path, {side}x{side}, cell-steps/s"
        yield bench("packed", obstacles(side), Target(name, 2e12, lambda f: f["cell_steps_per_s"]))

    def share_of_copy(size: str) -> Target:
        name = f"scores path, {size}, share of copy bandwidth"
        return Target(name, 0.85, lambda f: f["bytes_per_s"] / f["copy_bytes_per_s"])

    yield bench("scores", "--rooms 2097152", share_of_copy("8x8"))
    yield bench("scores", obstacles(64), share_of_copy("64x64"))
    for side in (11, 32, 256, 4096):
        yield bench("scores", obstacles(side))
    name = "scores path, 4,096 rooms in a graph, microseconds a step"
    latency = Target(name, 5, lambda f: 1e6 * f["rooms"] / f["room_steps_per_s"], True)
    yield bench("scores", "--rooms 4096", latency)


def jax(setup: Setup) -> Iterator[Check]:
    command = [sys.executable, str(ROOT / "bench" / "versus.py"), setup.device]
    target = Target("times the same rule in JAX", 5, lambda f: f["vacate"] / f["jax"])
    yield Check("the scores path beside JAX", command, ["vacate", "jax"], target)


def learned(share: float) -> Callable[[Figures, dict[str, Figures]], str | None]:
    """A run must take less than that share of its untrained steps, and be near `nearest`."""

    def judge(figures: Figures, _: dict[str, Figures]) -> str | None:
        before, after = figures["untrained"]["steps"], figures["steps"]
        if after < share * before and after < 1.25 * figures["nearest"]["steps"]:
            return None
        return f"it did not learn: {after:.1f} steps, and {before:.1f} untrained"

    return judge


def training(setup: Setup) -> Iterator[Check]:
    shown = ["transitions_per_s", "seconds", "steps", "cleared"]

    def train(words: str, out: str, **more: Any) -> Check:
        command = setup.vacate(f"train {words} --episodes 300 --out {setup.runs}/{out}")
        return Check(f"train {words}".strip(), command, shown, **more)

    def rate(network: str, goal: float) -> Target:
        return Target(f"training {network}, transitions/s", goal, lambda f: f["transitions_per_s"])

    quickly = Target("the paper's room after 3 s, steps", 18.0, lambda f: f["steps"], True)
    yield train("--minutes 0.05", "default", target=quickly, judge=learned(0.95))
    yield train("--preset general --minutes 0.3", "general", judge=learned(0.95))
    yield train("--routes", "routes")
    for network, words, target in (
        ("conv", "--updates 1500", None),
        ("mlp", "", rate("--network mlp --no-distances", 60e6)),
        ("paper", "--updates 1500", rate("the paper's network", 1e6)),
    ):
        bare = f"--network {network} --no-distances"
        yield train(f"{bare} {words}", network, target=target, judge=learned(0.5))

    def as_on_the_gpu(figures: Figures, earlier: dict[str, Figures]) -> str | None:
        runs = {Path(each.get("folder", "")).name: each for each in earlier.values()}
        there = runs["conv"]["steps"] if "conv" in runs else 0
        return None if abs(figures["steps"] - there) < 0.5 else f"it took {there:.2f} steps there"

    words = f"eval --policy {setup.runs}/conv --episodes 300 --device cpu --json"
    yield Check("that conv on the CPU", ["vacate", *words.split()], ["steps"], judge=as_on_the_gpu)


def kernels(setup: Setup) -> Iterator[Check]:
    for words in (
        "bench --path packed --rooms 1048576",
        f"bench --path packed {obstacles(256)}",
        f"bench --path packed {obstacles(4096)}",
        "bench --path scores --rooms 4096",
        f"bench --path scores {obstacles(256)}",
    ):
        yield Check(words, setup.vacate(f"{words} --seconds 0.05 --no-copy"), profiled=True)
    for number, network in enumerate(("unet", "mlp --no-distances", "paper")):
        words = f"train --network {network} --updates 300 --episodes 1"
        yield Check(words, setup.vacate(f"{words} --out {setup.runs}/k{number}"), profiled=True)


def agents(setup: Setup) -> Iterator[Check]:
    for number, agent in enumerate(["iql", "dqn", "dqn --preset paper"]):
        words = f"train --agent {agent} --minutes 0.05 --episodes 100"
        command = setup.vacate(f"{words} --out {setup.runs}/agent{number}")
        yield Check(words, command, ["transitions_per_s", "steps", "cleared"])


def ranks(setup: Setup) -> Iterator[Check]:
    """Even one rank sums its gradients through NCCL, inside the graph."""
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=gpu",
        "--no-python",
    ]
    shown = ["ranks", "transitions_per_s", "steps", "cleared"]
    first = setup.vacate(f"train --updates 1000 --out {setup.runs}/ranks")
    yield Check("NCCL on every GPU", torchrun + first, shown)
    further = setup.vacate(f"train --updates 1200 --out {setup.runs}/ranks --resume")
    yield Check("that run resumed by one process", further, shown)


def crowds(setup: Setup) -> Iterator[Check]:
    yield Check("both crowds", ["crowd_test", "--gtest_filter=*/cuda"])
    memcheck = ["compute-sanitizer", "--tool=memcheck", "--error-exitcode=1"]
    tests = ["crowd_test", "--gtest_filter=CrowdParity*/cuda:FloorFieldRule*/cuda"]
    yield Check("their kernels under memcheck", memcheck + tests, light=True)
    for policy in ("floor-field", "bdi"):
        words = f"eval --policy {policy} --room site --episodes 20000 --bound none"
        yield Check(words, setup.vacate(words), ["person_steps", "time_s"])
    yield Check("bdi --sweep", ["vacate", "bdi", "--sweep", "--out", f"{setup.runs}/bdi"])


GROUPS = {
    group.__name__: group
    for group in (
        parity,
        graph,
        steps,
        training,
        kernels,
        jax,
        python,
        agents,
        ranks,
        crowds,
        sanitizer,
    )
}
