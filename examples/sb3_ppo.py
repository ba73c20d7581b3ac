"""Stable-Baselines3's PPO learns which cell to call a person into."""

import argparse
from typing import Any

from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import vacate

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=100_000)
args = parser.parse_args()

options: dict[str, Any] = {
    "room": vacate.Plan.parse("E...\n....\n...."),
    "people": 3,
    "action": "cell",
}
envs = make_vec_env("vacate/Room-v0", n_envs=32, seed=0, env_kwargs=options)
model = PPO(
    "MlpPolicy", envs, 3e-3, n_steps=32, batch_size=256, n_epochs=4, gamma=0.9, seed=0, device="cpu"
)
model.learn(args.steps)

result = vacate.evaluate(lambda seen: model.predict(seen, deterministic=True)[0], **options)
print({key: result[key] for key in ("cleared", "evacuated", "steps")})
