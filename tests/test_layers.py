"""Includes run one way, as docs/architecture.md draws them."""

import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Each layer, with the public headers that it implements.
LAYERS = {
    "base": ["base/", "error.hpp"],
    "plan": ["plan", "generate.hpp", "device.hpp", "config.hpp"],
    "rules": [],
    "cpu": [],
    "cuda": [],
    "rooms": ["rooms.hpp", "room_options.hpp", "policy.hpp"],
    "crowd": ["floor_field.hpp", "bdi.hpp", "bdi/"],
    "evaluate": ["evaluate.hpp", "bound.hpp", "trial.hpp"],
    "learn": ["trainer.hpp", "train/", "torch/"],
    "draw": ["draw.hpp", "recording.hpp"],
    "run": ["run.hpp", "run_folder.hpp"],
    "study": ["study/", "bdi_study.hpp"],
    "cli": [],
    "python": [],
}
FRONT_ENDS = ("cli", "python")
SEARCHED = ("include", "src", "cuda", "cuda/toolkit", "src/cli")


def includes() -> dict[Path, list[Path]]:
    """Each file of the library, and those of its files that it includes."""
    files = [
        file.relative_to(ROOT)
        for top in ("include", "src", "cuda", "python")
        for file in (ROOT / top).rglob("*")
        if file.suffix in (".cpp", ".hpp", ".cu", ".cuh")
    ]

    def find(name: str, beside: Path) -> Path:
        paths = [Path(folder, name) for folder in (beside.parent, *SEARCHED)]
        return next(path for path in paths if path in files)

    pattern = re.compile(r'^#include "(.*\.(?:hpp|cuh))"', re.MULTILINE)
    return {
        file: [find(name, file) for name in pattern.findall((ROOT / file).read_text())]
        for file in files
    }


def layer(file: Path) -> str:
    if file.parts[0] != "include":
        return file.parts[file.parts[0] == "src"]
    name = str(file.relative_to("include/vacate"))
    (owner,) = (key for key, starts in LAYERS.items() if name.startswith(tuple(starts)))
    return owner


def faults(graph: dict[Path, list[Path]]) -> list[str]:
    order = list(LAYERS)

    def allowed(file: Path, included: Path) -> bool:
        own, other, public = layer(file), layer(included), included.parts[0] == "include"
        if file.parts[0] == "include" and not public:
            return False
        if own in FRONT_ENDS:
            return public or own == other
        return order.index(other) <= order.index(own) and (own, other) != ("cuda", "cpu")

    return [f"{a} includes {b}" for a, each in graph.items() for b in each if not allowed(a, b)]


def test_a_layer_includes_only_those_above_it() -> None:
    graph = includes()
    assert faults(graph) == []
    graphlib.TopologicalSorter(graph).prepare()


def test_each_kind_of_fault_is_noticed() -> None:
    graph = {
        Path("cuda/tiles.cu"): [Path("src/crowd/ground.hpp"), Path("src/rules/step.hpp")],
        Path("python/native/state.cpp"): [Path("src/base/words.hpp")],
        Path("include/vacate/run.hpp"): [Path("src/draw/chart.hpp")],
        Path("src/learn/trainer.cpp"): [Path("include/vacate/run_folder.hpp")],
    }
    assert len(faults(graph)) == 4
