"""For `holdsup doctor`: clipped, noised steps of a small classifier."""

import torch
from torch import nn

from holdsup.methods.sgld.optimizer import SGLD
from holdsup.training.devices import seeded


def run(device: str) -> list[float]:
    with seeded(0):
        model = nn.Sequential(nn.Linear(30, 32), nn.Tanh(), nn.Linear(32, 2)).to(device)
        inputs = torch.randn(400, 30).to(device)
    optimizer = SGLD(model, lr=0.5, inverse_temperature=1e4, clip=1.0, seed=0)
    for _ in range(10):
        optimizer.backward(nn.CrossEntropyLoss(reduction="none"), inputs, (inputs[:, 0] > 0).long())
        optimizer.step()
    return nn.utils.parameters_to_vector(model.parameters()).tolist()
