"""For `holdsup doctor`: the optimizer, on a stack of linear layers, across a change of block."""

import torch
from torch import nn

from holdsup.methods.frugal.settings import Training
from holdsup.methods.frugal.training import fit, make_optimizer
from holdsup.training.devices import seeded

_WIDTH = 512


def run(device: str) -> list[float]:
    with seeded(0):
        hidden = [layer for _ in range(4) for layer in (nn.Linear(_WIDTH, _WIDTH), nn.GELU())]
        model = nn.Sequential(*hidden, nn.Linear(_WIDTH, 1)).to(device)
        inputs = torch.randn(256, _WIDTH).to(device)
    return fit(
        model,
        make_optimizer(model, "frugal", 1e-4, update_gap=2),
        lambda rows: (model(inputs[rows]) - inputs[rows, :1]).square().mean(),
        len(inputs),
        Training(steps=6, batch=256, micro_batch=128),
        seed=0,
    ).losses
