"""Skulimowski's MDQN in plain PyTorch, on a batch of rooms."""

import argparse
import copy
import json

import torch
from torch import nn

import vacate

GAMMA = 0.9


def train(updates: int, batch: int, room: str, device: str, seed: int = 0) -> nn.Module:
    torch.manual_seed(seed)
    rooms = vacate.Rooms(
        batch,
        action="scores",
        arrays="torch",
        outputs=["observation", "final_observation", "terminated", "cell_rewards", "selected"],
        room=room,
        device=device,
        seed=seed,
    )
    online = nn.Sequential(
        nn.Flatten(),
        nn.Linear(3 * rooms.cells, 128),
        nn.ReLU(),
        nn.Linear(128, 128),
        nn.ReLU(),
        nn.Linear(128, rooms.cells),
    ).to(device)
    target = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters(), 3e-3, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, updates)

    observation = rooms.observe()
    for update in range(updates):
        q = online(observation)
        # The rooms select the p best cells, p being their people.
        step = rooms.step(q, cell_epsilon=max(0.2, 0.8 - 2 * update / updates))
        with torch.no_grad():
            best = online(step.final_observation).argmax(1, keepdim=True)
            future = target(step.final_observation).gather(1, best) * ~step.terminated[:, None]
            y = step.cell_rewards + GAMMA * future
        errors = ((q - y).square() * step.selected).sum(1) / step.selected.sum(1).clamp(min=1)
        optimizer.zero_grad()
        errors.mean().backward()
        optimizer.step()
        schedule.step()
        if update % 20 == 0:
            target.load_state_dict(online.state_dict())
        observation = step.observation
    return online


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=24_000)
    parser.add_argument("--rooms", type=int, default=256)
    parser.add_argument("--room", default="paper")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    args = parser.parse_args()

    network = train(args.updates, args.rooms, args.room, args.device)
    with torch.no_grad():
        result = vacate.evaluate(
            network, action="scores", arrays="torch", room=args.room, device=args.device
        )
    print(json.dumps({key: result[key] for key in ("cleared", "evacuated", "steps", "bound")}))
