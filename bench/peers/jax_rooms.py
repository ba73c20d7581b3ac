"""The scores path as a jit-compiled JAX program: what a user would write without this library.

Grids are booleans [H, W, N]. With the rooms last, XLA vectorises over them.
"""

import itertools
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

import vacate

DIRECTIONS = ((-1, 0), (0, 1), (1, 0), (0, -1))
ORDERS = np.array(list(itertools.permutations(range(4))), np.uint8)
STARTS = 4096


class Floor(NamedTuple):
    walls: NDArray[np.bool_]  # [H, W, 1]
    exits: NDArray[np.bool_]
    downhill: list[NDArray[np.bool_]]  # per direction


def floor_of(plan: vacate.Plan) -> Floor:
    cells, distances = plan.cells[..., None], plan.distances()[..., None]
    ahead = [np.asarray(shift(jnp.asarray(distances + 1), -r, -c)) - 1 for r, c in DIRECTIONS]
    return Floor(cells == 1, cells == 2, [(there >= 0) & (there < distances) for there in ahead])


def shift(grid: Array, rows: int, cols: int) -> Array:
    padded = jnp.pad(grid, ((1, 1), (1, 1), (0, 0)))
    return padded[1 - rows :, 1 - cols :][: grid.shape[0], : grid.shape[1]]


def highest(scores: Array, count: Array) -> Array:
    """Counting each cell's betters is faster than XLA's sort or top_k, in a room of this size."""
    flat = scores.reshape(-1, scores.shape[-1])
    index = jnp.arange(len(flat))[:, None]

    def count_better(i: Array, rank: Array) -> Array:
        return rank + ((flat[i] > flat) | ((flat[i] == flat) & (i < index)))

    zeros = jnp.zeros(flat.shape, jnp.int32)
    rank: Array = jax.lax.fori_loop(0, len(flat), count_better, zeros, unroll=4)
    return (rank < count).reshape(scores.shape)


def advance(floor: Floor, people: Array, scores: Array, orders: Array) -> tuple[Array, Array]:
    """The people after a step, and each cell's reward. `orders` is [tier, turn, N]."""
    selected = highest(scores, people.sum((0, 1)))
    offered = selected & ~people & ~floor.walls

    def take_turn(
        grids: tuple[Array, Array], way: Array, tier: int
    ) -> tuple[tuple[Array, Array], None]:
        waiting, still_open = grids
        left = entered = jnp.zeros_like(waiting)
        for d, (r, c) in enumerate(DIRECTIONS):
            willing = waiting & (way == d) & (floor.downhill[d] | (tier > 0))
            left |= willing & shift(still_open, -r, -c)
            entered |= still_open & shift(willing, r, c)
        return (waiting & ~left, still_open & ~entered), None

    grids = people, offered
    for tier in range(2):
        grids, _ = jax.lax.scan(partial(take_turn, tier=tier), grids, orders[tier])
    entered = offered & ~grids[1]
    rewards = jnp.where(entered & floor.exits, 1.0, jnp.where(selected, -1.0, 0.0))
    return grids[0] | (entered & ~floor.exits), rewards


def stepper(count: int) -> Callable[[], object]:
    """Steps the paper's room. A restart draws from starts made beforehand, which favours JAX."""
    rooms = vacate.Rooms(STARTS, device="cpu")
    floor, limit = floor_of(rooms.plans[0]), rooms.max_steps
    starts = jnp.asarray(rooms.observe()[:, 2] > 0)
    noise = jax.random.uniform(jax.random.key(1), (count, rooms.rows, rooms.cols))
    distances = rooms.plans[0].distances()
    scores = noise - np.where(distances < 0, distances.max() + 2, distances)

    @partial(jax.jit, donate_argnums=0)
    def step(state: tuple[Array, ...], scores: Array) -> tuple[Array, ...]:
        key, people, steps, *_ = state
        key, for_order, for_start = jax.random.split(key, 3)
        orders = jnp.asarray(ORDERS)[jax.random.randint(for_order, (2, count), 0, len(ORDERS))]
        people, rewards = advance(floor, people, jnp.moveaxis(scores, 0, 2), orders.swapaxes(1, 2))
        terminated = ~people.any((0, 1))
        truncated = ~terminated & (steps + 1 >= limit)
        ended = terminated | truncated
        fresh = starts[jax.random.randint(for_start, (count,), 0, STARTS)]
        people = jnp.where(ended, jnp.moveaxis(fresh, 0, 2), people)
        planes = jnp.stack(jnp.broadcast_arrays(floor.walls, floor.exits, people))
        results = jnp.moveaxis(planes, 3, 0).astype(jnp.float32), jnp.moveaxis(rewards, 2, 0)
        steps = jnp.where(ended, 0, steps + 1)
        return key, people, steps, *results, rewards.sum((0, 1)), terminated, truncated

    empty = jnp.zeros((rooms.rows, rooms.cols, count), bool)
    state = step((jax.random.key(0), empty, jnp.zeros(count, jnp.int32)), scores)

    def call() -> object:
        nonlocal state
        state = step(state, scores)
        return state[1].block_until_ready()

    return call
