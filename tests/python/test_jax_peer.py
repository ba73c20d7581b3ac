"""The JAX program that the benchmarks race against follows the same rule."""

import runpy
from pathlib import Path

import jax
import numpy as np
import pytest

import vacate

PEER = runpy.run_path(str(Path(__file__).parents[2] / "bench" / "peers" / "jax_rooms.py"))


def orders_of(room, step):
    """Both tiers' orders of directions in episode 0 of seed 0, as docs/model.md gives them."""
    x = [room, 0, step, 0]
    for turn in range(10):
        keys = [turn * constant % 2**32 for constant in (0x9E3779B9, 0xBB67AE85)]
        a, b = x[0] * 0xD2511F53, x[2] * 0xCD9E8D57
        x = [b >> 32 ^ x[1] ^ keys[0], b % 2**32, a >> 32 ^ x[3] ^ keys[1], a % 2**32]
    orders = []
    for draw in x[:2]:
        left = [0, 1, 2, 3]
        orders.append([])
        while left:
            place, draw = divmod(draw * len(left), 2**32)
            orders[-1].append(left.pop(place))
    return orders


@pytest.mark.parametrize("options", [{}, {"room": "obstacles:5x7", "people": 12}])
def test_it_moves_and_rewards_as_the_library_does(options):
    outputs = ["observation", "cell_rewards"]
    rooms = vacate.Rooms(64, action="scores", autoreset="off", outputs=outputs, **options)
    floor = PEER["floor_of"](rooms.plans[0])
    advance = jax.jit(lambda *arrays: PEER["advance"](floor, *arrays))
    people = np.moveaxis(rooms.observe()[:, 2] > 0, 0, 2)
    first = people.sum()
    random = np.random.default_rng(0)
    for step in range(30):
        # Few values, so that there are ties.
        scores = random.integers(9, size=(64, rooms.rows, rooms.cols)).astype(np.float32)
        orders = np.moveaxis([orders_of(room, step) for room in range(64)], 0, 2)
        people, rewards = advance(people, np.moveaxis(scores, 0, 2), orders)
        ours = rooms.step(scores)
        assert np.array_equal(np.moveaxis(people, 2, 0), ours.observation[:, 2])
        assert np.array_equal(rewards.reshape(-1, 64).T, ours.cell_rewards)
    assert people.sum() < first
