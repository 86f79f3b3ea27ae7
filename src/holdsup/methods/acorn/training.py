"""Training an encoder alone, with heads."""

from collections.abc import Mapping
from functools import partial
from typing import cast

import numpy as np
import torch

from holdsup.methods.acorn.encoder import Encoder, answer_loss
from holdsup.methods.acorn.examples import Examples
from holdsup.methods.acorn.physics_encoder import PhysicsEncoder
from holdsup.methods.acorn.spectral.listener import SpectralEncoder
from holdsup.methods.acorn.spectral.training import train_spectral
from holdsup.methods.acorn.tasks import CURVE_TASKS, ROOM_TASKS, TASKS, TaskName
from holdsup.training.checkpoints import QUIET, Monitor
from holdsup.training.loop import Schedule, train
from holdsup.training.parallel import shared_loss

_TARGET_WIDTH = 0.6  # of the step between candidates


def train_physics(
    encoder: PhysicsEncoder, examples: Mapping[TaskName, Examples], seed: int, monitor: Monitor
) -> list[float]:
    """Each step takes both room tasks and one of the other three."""
    settings = encoder.settings
    encoder.adapt(examples)

    def mean_loss(name: TaskName, rows: np.ndarray, own: slice) -> torch.Tensor:
        task, part, rows = TASKS[name], examples[name], rows[own]
        outputs, widths = (
            encoder.outputs(name, part.inputs[rows]),
            _TARGET_WIDTH * np.array(task.grid[2:]),
        )
        return answer_loss(task, outputs, part.values[rows], part.room[rows], widths)

    def batch_loss(step: int, rng: np.random.Generator) -> torch.Tensor:
        sizes = dict.fromkeys(ROOM_TASKS, settings.room_batch)
        sizes[CURVE_TASKS[step % len(CURVE_TASKS)]] = settings.curve_batch
        losses = [
            shared_loss(
                partial(mean_loss, task, rng.integers(len(examples[task]), size=size)), size
            )
            for task, size in sizes.items()
        ]
        return torch.stack(losses).sum()

    schedule = Schedule(
        settings.steps, settings.learning_rate, warmup=0.2, weight_decay=settings.weight_decay,
        mixed_precision=settings.mixed_precision,
    )  # fmt: skip
    return train(encoder, batch_loss, schedule, seed, monitor)


def train_encoder(
    encoder: Encoder, examples: Mapping[TaskName, Examples], seed: int, monitor: Monitor = QUIET
) -> list[float]:
    """Returns the losses."""
    if isinstance(encoder, PhysicsEncoder):
        return train_physics(encoder, examples, seed, monitor)
    return train_spectral(cast(SpectralEncoder, encoder), examples, seed, monitor)
