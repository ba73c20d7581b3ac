"""What the package must leave alone: moved tensors, gradients, PyTorch's state and the exit."""

import copy
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import vacate


def test_a_reused_tensor_is_written_where_it_has_moved_to():
    kept, fresh = (vacate.Rooms(64, arrays="torch", reuse=reuse) for reuse in (True, False))
    observation = kept.observe().share_memory_()
    assert kept.step(kept.nearest()).observation is observation
    assert torch.equal(observation, fresh.step(fresh.nearest()).observation)
    observation.resize_(5)
    with pytest.raises(vacate.InputError, match="resized"):
        kept.step(kept.nearest())


def test_autograd_sees_that_a_reused_tensor_was_overwritten():
    rooms = vacate.Rooms(2, arrays="torch", reuse=True)
    loss = (rooms.observe() * torch.ones(1, requires_grad=True)).sum()
    rooms.step(rooms.nearest())
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_copy_needs_neither_the_plan_file_nor_the_config(tmp_path):
    plan, config = tmp_path / "plan.txt", tmp_path / "config.json"
    plan.write_text("E....\n.#...\n.....\n")
    config.write_text('{"room": "plan.txt", "zone": ["2,0:2,4=3"], "people": 2, "exit": ["0,4"]}')
    rooms = vacate.Rooms(5, config=config, ignitions=1, reward_move=-0.1, observation="uint8")
    plan.write_text("E#\n")
    config.unlink()
    for twin in (copy.deepcopy(rooms), pickle.loads(pickle.dumps(rooms))):
        original = copy.copy(rooms)
        for _ in range(30):
            ours, theirs = (each.step(each.nearest()) for each in (twin, original))
            assert np.array_equal(ours.observation, theirs.observation)
            assert np.array_equal(ours.reward, theirs.reward)
        assert str(twin.plans[0]) == "E...E\n.#...\n.....\n"
        assert twin.most_people == 5


def test_a_saved_policy_leaves_threads_and_random_numbers_as_they_were():
    before = torch.get_num_threads(), torch.get_rng_state()
    vacate.evaluate("general", episodes=1, threads=before[0] + 1)
    assert torch.get_num_threads() == before[0]
    assert torch.equal(torch.get_rng_state(), before[1])


def test_a_daemon_thread_may_be_stepping_at_exit():
    script = """
import threading, time, vacate
def work():
    rooms = vacate.Rooms(256, reuse=True, threads=1)
    while True:
        rooms.step(rooms.nearest())
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
"""
    for _ in range(3):
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=Path(vacate.__file__).parents[1], check=False
        )
        assert done.returncode == 0
