"""For `holdsup doctor`: a learning phase, with adapters on a small network."""

import torch
from torch import nn

from holdsup.methods.knowledge_swap import Adapters, Classification, Sets, SwapSettings, run_phase
from holdsup.training.devices import seeded

_WIDTH = 256


def run(device: str) -> list[float]:
    with seeded(0):
        layers = nn.Linear(_WIDTH, 4 * _WIDTH), nn.GELU(), nn.Linear(4 * _WIDTH, _WIDTH)
        adapters = Adapters(nn.Sequential(*layers, nn.Linear(_WIDTH, 3)).to(device))
        examples = Sets(*([(row, label) for row in torch.randn(64, _WIDTH)] for label in range(3)))
    settings = SwapSettings(steps=4, learning_rate=1e-4)
    run_phase(adapters, Classification(), examples, [1], "L", settings)
    return []
