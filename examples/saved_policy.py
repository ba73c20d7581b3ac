"""Runs the policy that `vacate train --out RUN` saved, in the rooms that it was trained on."""

import argparse
from pathlib import Path

import vacate

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("run", type=Path)
args = parser.parse_args()
settings = args.run / "settings.json"

envs = vacate.RoomVectorEnv(64, config=settings, action="scores")
policy = envs.rooms.policy(args.run)
envs.reset(seed=0)
for _ in range(100):
    observation, reward, terminated, truncated, info = envs.step(policy())
finished = envs.rooms.statistics()
print(f"{finished['cleared']} of {finished['episodes']} episodes cleared")

result = vacate.evaluate(args.run, config=settings, episodes=200)
print({key: result[key] for key in ("cleared", "steps", "bound")})
