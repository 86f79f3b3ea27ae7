"""For `holdsup doctor`: a classifier's training, whose convolutions show any loss of precision."""

import numpy as np

from holdsup.core.seeds import stream
from holdsup.methods.steerable import Architecture, Training, fit


def run(device: str) -> list[float]:
    images, labels = stream("checkup").random((32, 16, 16)), np.arange(32) % 2
    training = Training(steps=4, learning_rate=1e-4)
    fit(images, labels, architecture=Architecture(dropout=0), training=training, device=device)
    return []
