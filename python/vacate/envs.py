"""`vacate/Room-v0`, for `gymnasium.make_vec` and `gymnasium.make`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from vacate._core import InputError, Rooms
from vacate._libraries import Array, library

_METADATA: dict[str, Any] = {"render_modes": ["rgb_array", "ansi"], "render_fps": 5}
_AUTORESET = {
    AutoresetMode.NEXT_STEP: "next_step",
    AutoresetMode.SAME_STEP: "same_step",
    AutoresetMode.DISABLED: "off",
}
# Half of the room numbers that training may use, which leaves space for any batch above it.
_SEEDS_PER_KEY = 1 << 30


class _Core:
    """What the two environments share: the rooms, their spaces and their seeding."""

    def __init__(
        self,
        size: int,
        autoreset: str,
        outputs: Sequence[str],
        render_mode: str | None,
        options: dict[str, Any],
    ) -> None:
        if render_mode not in (None, *_METADATA["render_modes"]):
            raise InputError(f"render_mode is rgb_array, ansi or None, not {render_mode!r}")
        for name in options.keys() & {"autoreset", "outputs", "first_room"}:
            raise TypeError(f"{name} is an option of vacate.Rooms, and not of the environments")
        if "max_episode_steps" in options:
            options["max_steps"] = options.pop("max_episode_steps")
        written: Any = ["observation", "reward", "terminated", "truncated", *outputs]
        mode: Any = autoreset
        self.rooms = Rooms(size, autoreset=mode, outputs=written, **options)
        self._least = -1 if options.get("distances") else 0
        self._key = self.rooms.seed
        self._first_seed = 0 if "seed" in options else None
        self._seeded = False

    def observation_space(self) -> spaces.Box:
        shape = self.rooms.observation_shape[1:]
        if self.rooms.observation_dtype == "int64":
            return spaces.Box(np.iinfo(np.int64).min, np.iinfo(np.int64).max, shape, np.int64)
        is_byte = self.rooms.observation_dtype == "uint8"
        return spaces.Box(self._least, 1, shape, np.uint8 if is_byte else np.float32)

    def action_space(self) -> spaces.Space[Any]:
        rooms = self.rooms
        if rooms.action == "mask":
            return spaces.MultiBinary(rooms.cells)
        if rooms.action == "scores":
            return spaces.Box(-1, 1, (rooms.cells,), np.float32)
        if rooms.action == "cell":
            return spaces.Discrete(rooms.cells)
        return spaces.MultiDiscrete(np.full(rooms.cells, rooms.neighbours + 1), np.int8)

    def reset(self, seed: int | None, random: np.random.Generator) -> Array:
        """Gymnasium gives environment i the seed `seed + i`, so a seed is a room number."""
        if seed is None and not self._seeded:
            seed = self._first_seed
            if seed is None:
                seed = int(random.integers(1 << 62))
        if seed is None:
            return self.rooms.reset()
        keys_on, first_room = divmod(seed, _SEEDS_PER_KEY)
        self.rooms.reseed((self._key + keys_on) % (1 << 64), first_room)
        self._seeded = True
        return self.rooms.observe()

    def render(self, mode: str | None) -> tuple[Any, ...] | None:
        if mode is None:
            return None
        return tuple(self.rooms.render() if mode == "rgb_array" else self.rooms.text())


class RoomVectorEnv(VectorEnv[Array, Array, Array]):
    """`num_envs` rooms in one batch. `info` names further outputs of a step to put in its info.

    The other keywords are those of `vacate.Rooms`.
    """

    metadata = _METADATA

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        info: Sequence[str] = (),
        render_mode: str | None = None,
        **options: Any,  # noqa: ANN401
    ) -> None:
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self._has_final = self.autoreset_mode == AutoresetMode.SAME_STEP
        self._info = (info,) if isinstance(info, str) else tuple(info)
        outputs = [*self._info, *["final_observation"] * self._has_final]
        self._core = _Core(num_envs, _AUTORESET[self.autoreset_mode], outputs, render_mode, options)
        self.rooms = self._core.rooms
        self._from_numpy = library(self.rooms.arrays, self.rooms.device).from_numpy
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.metadata = {**_METADATA, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self._core.observation_space()
        self.single_action_space = self._core.action_space()

    # A batched space holds several arrays of the batch's size, so it is made when it is asked for.
    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        return batch_space(self.single_observation_space, self.num_envs)

    @cached_property
    def action_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        return batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | list[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`options["reset_mask"]` limits the reset to some rooms."""
        if isinstance(seed, list):
            if not seed or seed != list(range(seed[0], seed[0] + self.num_envs)):
                raise InputError("room i takes the seed s + i: give s alone")
            seed = seed[0]
        which = (options or {}).get("reset_mask")
        if which is None or (seed is not None and bool(which.all())):
            super().reset(seed=seed)
            return self._core.reset(seed, self.np_random), {}
        if seed is not None:
            raise InputError("a seed restarts every room: leave out the seed or the reset_mask")
        if isinstance(which, np.ndarray):
            which = self._from_numpy(which)
        return self.rooms.reset(which), {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if isinstance(actions, list):
            actions = self._from_numpy(np.asarray(actions))
        step = self.rooms.step(actions)
        info = {name: getattr(step, name) for name in self._info} if self._info else {}
        if self._has_final:
            info |= _final_info(step.final_observation, step.terminated | step.truncated)
        return step.observation, step.reward, step.terminated, step.truncated, info

    def render(self) -> tuple[Any, ...] | None:
        return self._core.render(self.render_mode)

    def close_extras(self, **_: object) -> None:
        self.rooms.close()


def _final_info(final: Array, ended: Array) -> dict[str, Any]:
    """NumPy's is in Gymnasium's own form. The others stay dense, so the host waits for nothing."""
    if isinstance(final, np.ndarray):
        (rooms,) = ended.nonzero()
        if not len(rooms):
            return {}
        each = np.empty(len(ended), object)
        each[rooms] = np.fromiter(final[rooms], object, len(rooms))
        final = each
    return {"final_obs": final, "_final_obs": ended, "final_info": {}, "_final_info": ended}


class RoomEnv(gymnasium.Env[Array, Array]):
    """One room, on the CPU, in NumPy. The keywords are those of `RoomVectorEnv`."""

    metadata = _METADATA

    def __init__(
        self,
        *,
        info: Sequence[str] = (),
        render_mode: str | None = None,
        **options: Any,  # noqa: ANN401
    ) -> None:
        self._info = (info,) if isinstance(info, str) else tuple(info)
        self._core = _Core(1, "off", self._info, render_mode, options)
        self.rooms = self._core.rooms
        if self.rooms.arrays != "numpy":
            raise InputError("one room runs on the CPU, in NumPy: for the rest use make_vec")
        self.render_mode = render_mode
        self.observation_space = self._core.observation_space()
        self.action_space = self._core.action_space()
        self._takes_mask = self.rooms.action == "mask"

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        return self._core.reset(seed, self.np_random)[0], {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        actions = np.asarray(action)[None]
        # Stable-Baselines3 samples a MultiBinary space as floats.
        if self._takes_mask and actions.dtype.kind == "f":
            flags = actions.astype(bool)
            actions = flags if (flags == actions).all() else actions
        step = self.rooms.step(actions)
        info = {name: getattr(step, name)[0] for name in self._info} if self._info else {}
        return (
            step.observation[0],
            step.reward.item(),
            step.terminated.item(),
            step.truncated.item(),
            info,
        )

    def render(self) -> Any:  # noqa: ANN401
        frames = self._core.render(self.render_mode)
        return frames and frames[0]

    def close(self) -> None:
        self.rooms.close()
