"""Steps evacuation rooms by the thousand. Importing it registers `vacate/Room-v0`."""

import gymnasium

from vacate._core import (
    Actor,
    Bdi,
    DeviceError,
    FloorField,
    InputError,
    Plan,
    Policy,
    Rooms,
    Step,
    evaluate,
    film,
    plans,
    trajectories,
    version,
)
from vacate.envs import RoomEnv, RoomVectorEnv

__all__ = [
    "Actor",
    "Bdi",
    "DeviceError",
    "FloorField",
    "InputError",
    "Plan",
    "Policy",
    "RoomEnv",
    "RoomVectorEnv",
    "Rooms",
    "Step",
    "evaluate",
    "film",
    "plans",
    "trajectories",
]
__version__ = version

gymnasium.register(
    "vacate/Room-v0",
    entry_point="vacate.envs:RoomEnv",
    vector_entry_point="vacate.envs:RoomVectorEnv",
)
