"""Policies for plans that they never saw, and the yardsticks that judge them."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from program import refusal, result, run
from safetensors.torch import load_file
from torch.nn import functional

import vacate

SHIPPED = Path(__file__).parents[2] / "src" / "run" / "general" / "weights.safetensors"


def test_a_pool_is_judged_on_other_plans_beside_its_yardsticks(tmp_path: Path) -> None:
    rooms = ["--room", "obstacles:9x7", "--pool", 5, "--episodes", 30]
    words = ["--preset", "general", *rooms, "--updates", 3, "--rate", 0, "--no-routes"]
    trained = result("train", *words, "--out", tmp_path)
    assert trained["judged_plan_seed"] == 1000
    unseen = [*rooms, "--plan-seed", 1000]
    for key, policy in (("nearest", "nearest"), ("routes", "routes"), ("untrained", tmp_path)):
        assert (trained[key] | {"policy": str(policy)}).items() <= result(
            "eval", "--policy", policy, *unseen
        ).items()
    assert trained["nearest"]["steps"] != result("eval", *rooms)["steps"]

    text = run("train", "--out", tmp_path, "--resume").stdout
    for name in ("trained", "untrained", "nearest", "routes", "bound"):
        assert f"\n{name} " in text
    assert json.loads((tmp_path / "result.json").read_text())["routes"] == trained["routes"]


@pytest.mark.parametrize("room", ["hall:21x15", "obstacles:19", "offices:13x27"])
def test_the_shipped_policy_beats_nearest_at_other_sizes(room: str) -> None:
    words = ["--room", room, "--pool", 20, "--plan-seed", 7, "--episodes", 40]
    general = result("eval", "--policy", "general", *words)
    assert general["cleared"] == 1
    assert general["steps"] < 0.93 * result("eval", *words)["steps"]


def test_it_is_small_and_refuses_diagonals() -> None:
    assert SHIPPED.stat().st_size < 2e6
    assert "--neighbours 8" in refusal("eval", "--policy", "general", "--neighbours", 8)


def unet(weights: dict[str, torch.Tensor], x: torch.Tensor) -> torch.Tensor:
    """As docs/training.md describes it, with four levels."""
    numbers = iter(range(1, 99))

    def conv(x: torch.Tensor) -> torch.Tensor:
        name = f"conv{next(numbers)}"
        return functional.conv2d(
            x, weights[f"{name}.weight"], weights[f"{name}.bias"], padding="same"
        )

    def block(x: torch.Tensor) -> torch.Tensor:
        return (conv(x) + x).relu()

    def level(x: torch.Tensor, number: int) -> torch.Tensor:
        x = block(x)
        if number < 3:
            rows, cols = x.shape[2:]
            half = functional.avg_pool2d(functional.pad(x, (0, cols % 2, 0, rows % 2)), 2)
            below = conv(level(conv(half) if number == 0 else half, number + 1))
            x = x + below.repeat_interleave(2, 2).repeat_interleave(2, 3)[:, :, :rows, :cols]
        return block(x)

    x = block(level(conv(x).relu(), 0)).permute(0, 2, 3, 1)
    return functional.linear(x, weights["linear1.weight"], weights["linear1.bias"])


@pytest.mark.parametrize("room", ["offices:13x18", "hall:1x5"])
def test_its_scores_are_those_of_plain_pytorch(room: str) -> None:
    rooms = vacate.Rooms(3, room=room, action="scores", distances=True, arrays="torch")
    seen = rooms.observe()
    gain = unet(load_file(SHIPPED), seen)[..., 2]
    expected = (seen[:, 6] + gain * seen[:, 5]).flatten(1)
    np.testing.assert_allclose(rooms.policy("general")(), expected, atol=1e-3)
