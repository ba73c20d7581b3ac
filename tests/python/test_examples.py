"""Runs each example briefly, in this process, which has PyTorch loaded already."""

import runpy
import sys
from pathlib import Path

import pytest
import torch

ROOT = Path(__file__).parents[2]


@pytest.fixture
def example(monkeypatch):
    def run(name, *words):
        monkeypatch.setattr(sys, "argv", [name, *map(str, words)])
        return runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield run
    torch.set_num_threads(threads)


def test_mdqn_comes_close_to_the_bound_in_a_small_room(example):
    result = example("mdqn.py", "--room", "hall:5x5", "--updates", 1500, "--rooms", 64)["result"]
    assert result["steps"] < 1.5 * result["bound"]


def test_stable_baselines3_learns(example):
    assert example("sb3_ppo.py", "--steps", 30_000)["result"]["cleared"] > 0.5


def test_torchrl_learns(example):
    assert example("torchrl_dqn.py", "--updates", 300)["result"]["cleared"] > 0.5


def test_a_saved_policy_does_what_the_command_reported(example, command, tmp_path):
    words = [
        "--room",
        "hall:5x6",
        "--people",
        6,
        "--updates",
        50,
        "--episodes",
        200,
        "--threads",
        1,
    ]
    trained = command("train", *words, "--out", tmp_path / "run", "--device", "cpu")
    loaded = example("saved_policy.py", tmp_path / "run")
    assert loaded["result"]["steps"] == trained["steps"]
    assert loaded["finished"]["cleared"] > 64
