"""For `holdsup doctor`: the diarizer's training, on mixtures of hums."""

from functools import partial

import numpy as np

from holdsup.core.seeds import stream
from holdsup.methods.sortformer import (
    Diarizer,
    DiarizerSettings,
    Voices,
    make_clip,
    simulate_mixture,
    train_diarizer,
)
from holdsup.methods.sortformer.settings import Training
from holdsup.training.devices import seeded

_RATE = 8000


def run(device: str) -> list[float]:
    hiss = stream("checkup").normal(0, 0.1, _RATE // 2)
    clips = {
        name: [make_clip(np.sin(np.arange(len(hiss)) * step) + hiss, _RATE)]
        for name, step in {"low": 0.2, "middle": 0.7, "high": 1.6}.items()
    }
    settings = DiarizerSettings(training=Training(steps=4, learning_rate=1e-4))
    with seeded(0):
        model = Diarizer(settings).to(device)
    train_diarizer(model, partial(simulate_mixture, Voices(clips, _RATE), settings.window_seconds))
    return []
