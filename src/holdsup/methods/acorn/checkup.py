"""For `holdsup doctor`: the paper's joint training, on stand-in models."""

from functools import partial

import numpy as np

from holdsup.core.seeds import stream
from holdsup.llm.tiny_random import TINY_RANDOM
from holdsup.methods.acorn.joint import JointModel
from holdsup.methods.acorn.settings import JointSettings
from holdsup.training.devices import seeded
from holdsup.training.loop import Schedule, train_in_parts


def run(device: str) -> list[float]:
    settings = JointSettings(
        model=TINY_RANDOM, whisper=TINY_RANDOM, dtype="float32", lora_dropout=0
    )
    with seeded(0):
        model = JointModel.from_whisper("magnitude_phase", settings).to(device)
    clips = stream("checkup").standard_normal((8, 2, 16_000), np.float32)
    loss = partial(model.loss, [(clip, "Is it near?") for clip in clips], ["Yes", "No"] * 4)
    return train_in_parts(model, lambda step, rng: [loss], Schedule(4, 1e-4), 0)
