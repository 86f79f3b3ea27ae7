"""For `holdsup doctor`: interval training of the small convolutional network."""

import numpy as np

from holdsup.core.seeds import stream
from holdsup.methods.ctbench.settings import ARCHITECTURES, Objective, Schedule
from holdsup.methods.ctbench.training import train


def run(device: str) -> list[float]:
    images, labels = stream("checkup").random((128, 1, 28, 28), np.float32), np.arange(128) % 10
    schedule = Schedule(epochs=4, batch=128, learning_rate=1e-5)
    train(
        ARCHITECTURES["small"],
        images,
        labels,
        0.1,
        Objective(method="ibp"),
        schedule,
        device=device,
    )
    return []
