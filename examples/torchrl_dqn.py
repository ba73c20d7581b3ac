"""TorchRL's DQN, on the natively vectorised environment."""

import argparse
from typing import Any

import gymnasium
import torch
from tensordict.nn import TensorDictSequential
from torch import nn
from torchrl.envs import GymWrapper
from torchrl.modules import EGreedyModule, QValueActor
from torchrl.objectives import DQNLoss, HardUpdate

import vacate

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--updates", type=int, default=1000)
args = parser.parse_args()
torch.manual_seed(0)

options: dict[str, Any] = {
    "room": vacate.Plan.parse("E...\n....\n...."),
    "people": 3,
    "action": "cell",
}
# TorchRL resets the rooms that have ended by itself.
envs = gymnasium.make_vec("vacate/Room-v0", 256, autoreset_mode="Disabled", **options)
env = GymWrapper(envs, categorical_action_encoding=True)
env.set_seed(0)

network = nn.Sequential(nn.Flatten(-3), nn.Linear(36, 128), nn.ReLU(), nn.Linear(128, 12))
actor = QValueActor(network, in_keys=["observation"], spec=env.action_spec_unbatched)
explorer = TensorDictSequential(actor, EGreedyModule(env.action_spec, eps_init=0.5, eps_end=0.5))
loss = DQNLoss(actor, action_space="categorical")
loss.make_value_estimator(gamma=0.9)
copier = HardUpdate(loss, value_network_update_interval=10)
optimizer = torch.optim.Adam(loss.parameters(), 1e-2)

current = env.reset()
for _ in range(args.updates):
    with torch.no_grad():
        transition, current = env.step_and_maybe_reset(explorer(current))
    optimizer.zero_grad()
    loss(transition)["loss"].backward()
    optimizer.step()
    copier.step()

result = vacate.evaluate(lambda seen: network(seen).argmax(1), arrays="torch", **options)
print({key: result[key] for key in ("cleared", "evacuated", "steps")})
