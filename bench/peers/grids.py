"""Prints the best agent-steps per second of one library's grid environments, as JSON.

It runs in that library's own environment. Actions are random and drawn beforehand. A library that
steps on one thread runs once on every core, and its rates are added.
"""

import itertools
import json
import multiprocessing
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from measure import calls_per_second

CORES = len(os.sched_getaffinity(0))
Step = Callable[[], object]


def with_actions(step: Callable[[Any], object], choices: int, agents: int) -> Step:
    drawn = np.random.default_rng(0).integers(choices, size=(128, agents), dtype=np.int32)
    actions = itertools.cycle(drawn)
    return lambda: step(next(actions))


def pufferlib(task: str, agents: int) -> Step:
    from pufferlib.ocean.snake.snake import Snake
    from pufferlib.ocean.squared.squared import Squared

    envs = Snake(agents // 256) if task == "Snake" else Squared(agents)
    envs.reset()
    return with_actions(envs.step, envs.single_action_space.n, agents)


def envpool(task: str, agents: int) -> Step:
    from envpool import make_gymnasium

    envs = make_gymnasium(task, num_envs=agents, num_threads=CORES)
    envs.reset()
    return with_actions(envs.step, envs.action_space.n, agents)


def pogema(task: str, agents: int) -> Step:
    from pogema import GridConfig, pogema_v0

    env = pogema_v0(GridConfig(num_agents=agents, size=64, on_target=task, seed=0))
    env.reset()
    # Its episodes end only at a time limit, and a reset would take longer than many steps.
    return with_actions(env.unwrapped.step, 5, agents)


def xminigrid(task: str, agents: int) -> Step:
    import jax
    from xminigrid import make
    from xminigrid.wrappers import GymAutoResetWrapper

    plain, params = make(task)
    env = GymAutoResetWrapper(plain)
    now = jax.vmap(lambda key: env.reset(params, key))(jax.random.split(jax.random.key(0), agents))
    advance = jax.jit(jax.vmap(lambda before, action: env.step(params, before, action)))

    def step(actions: object) -> None:
        nonlocal now
        now = jax.block_until_ready(advance(now, actions))

    call = with_actions(step, env.num_actions(params), agents)
    call(), call()
    return call


# The tasks, the numbers of agents to try, and the processes.
PEERS = {
    pufferlib: (["Snake", "Squared"], [256, 1024, 4096, 16384], CORES),
    envpool: (["MiniGrid-Empty-8x8-v0", "Maze-v0"], [256, 1024, 4096], 1),
    pogema: (["restart"], [16, 64, 256], CORES),
    xminigrid: (["MiniGrid-Empty-8x8"], [1024, 4096, 16384], 1),
}


def rate(make: Callable[[str, int], Step], task: str, agents: int) -> float:
    return agents * calls_per_second(make(task, agents), 0.6)


if __name__ == "__main__":
    (make,) = (each for each in PEERS if each.__name__ == sys.argv[1])
    tasks, batches, processes = PEERS[make]
    with multiprocessing.Pool(processes) as pool:
        best = {
            task: max(
                (sum(pool.starmap(rate, [(make, task, n)] * processes, 1)), n) for n in batches
            )
            for task in tasks
        }
    print(json.dumps(best))
