"""Training one task's listener on random crops of its clips."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from scipy import fft

from holdsup.core.seeds import derive_seed
from holdsup.methods.acorn.encoder import answer_loss
from holdsup.methods.acorn.examples import Examples
from holdsup.methods.acorn.spectral.listener import Listener, SpectralEncoder
from holdsup.methods.acorn.spectral.muon import Muon
from holdsup.methods.acorn.tasks import TASKS, TaskName
from holdsup.training.checkpoints import QUIET, Monitor
from holdsup.training.devices import device_of
from holdsup.training.loop import Schedule, train_in_parts
from holdsup.training.parallel import shared_loss
from holdsup.training.replicas import Loss

# Direction starts on anechoic clips alone, and keeps a quarter of them for a while.
_WARM_UP, _MIXED_UNTIL = 0.15, 0.6  # shares of the steps
_WIDEST_DELAY, _MARGIN, _BURST_SAMPLES = 7, 32, 200
_HEAD_RATE = 3e-3


def anechoic_bursts(count: int, length: int, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Pairs of noise that differ only by a delay, and those delays in samples.

    The level jumps, so that the delay shows in the magnitudes too.
    """
    total = length + 2 * _MARGIN
    levels = np.exp(1.5 * rng.standard_normal((count, total // _BURST_SAMPLES + 1)))
    spectra = fft.rfft(
        rng.standard_normal((count, total)) * levels.repeat(_BURST_SAMPLES, 1)[:, :total]
    )
    delays = rng.uniform(-_WIDEST_DELAY, _WIDEST_DELAY, count)
    later = spectra * np.exp(-2j * np.pi * np.outer(delays, fft.rfftfreq(total)))
    pairs = fft.irfft(np.stack([spectra, later], axis=1), total)[..., _MARGIN:-_MARGIN]
    return pairs / pairs.std(axis=(1, 2), keepdims=True), delays


def _optimizer(listener: Listener) -> Muon:
    settings = listener.settings
    side = {branch.get_parameter("weight") for branch in listener.backbone.branches[1:]}
    hidden = {w for w in listener.parameters() if w.ndim > 1} - side - {listener.head.weight}
    groups: list[tuple[set[Any], dict[str, Any]]] = [
        (hidden, {"hidden": True}),
        (side, {"hidden": True, "lr": settings.side_rate * settings.learning_rate}),
        (set(listener.parameters()) - hidden - side, {"lr": _HEAD_RATE, "weight_decay": 0.05}),
    ]
    # In the model's order, which a checkpoint relies on.
    ordered = ({"params": [w for w in listener.parameters() if w in own]} | g for own, g in groups)
    return Muon(ordered, settings.learning_rate, settings.weight_decay)


def train_listener(
    listener: Listener,
    examples: Examples,
    seed: int,
    monitor: Monitor = QUIET,
    *,
    mixed_precision: bool = False,
    after_step: Callable[[int], None] = lambda step: None,
) -> list[float]:
    """Returns the losses. Under one seed, both variants see the same batches."""
    task, settings = listener.task, listener.settings
    length = listener.crop_length(task.samples)

    def batch_loss(step: int, rng: np.random.Generator) -> torch.Tensor:
        rows = rng.integers(len(examples), size=settings.batch)
        starts = rng.integers(task.samples - length + 1, size=settings.batch)
        values, done, easy = examples.values[rows], step / settings.steps, np.zeros(0)
        if task.name == "doa" and done < _MIXED_UNTIL:
            count = settings.batch if done < _WARM_UP else settings.batch // 4
            easy, values[:count] = anechoic_bursts(count, length, rng)

        def crop(place: int) -> np.ndarray:
            if place < len(easy):
                return easy[place]
            return examples.inputs[rows[[place]]][0, :, starts[place] :][:, :length]

        def mean_loss(own: slice) -> torch.Tensor:
            crops = np.stack([*map(crop, range(settings.batch)[own])])
            outputs = listener(torch.from_numpy(crops).to(device_of(listener), torch.float32))
            # Each candidate has its own weights, so a sharp target would teach few of them.
            width = (task.grid[1] - task.grid[0]) / 30
            widths = 0.07 * values[own] if task.name == "range" else np.array([width])
            return answer_loss(task, outputs, values[own], examples.room[rows[own]], widths)

        return shared_loss(mean_loss, settings.batch)

    def parts(step: int, rng: np.random.Generator) -> list[Loss]:
        return [partial(batch_loss, step, rng)]

    schedule = Schedule(settings.steps, settings.learning_rate, mixed_precision=mixed_precision)
    return train_in_parts(
        listener, parts, schedule, derive_seed(seed, task.name), monitor,
        optimizer=_optimizer(listener), after_step=after_step,
    )  # fmt: skip


def train_spectral(
    encoder: SpectralEncoder, examples: Mapping[TaskName, Examples], seed: int, monitor: Monitor
) -> list[float]:
    """The tasks in turn, each with a checkpoint of its own."""
    total = sum(encoder.listener(task).settings.steps for task in TASKS)
    losses: list[float] = []

    def progress(done: int, _: int) -> None:
        monitor.progress(len(losses) + done, total)

    for task in TASKS:
        path = monitor.checkpoint
        own = replace(
            monitor, checkpoint=path and path.with_stem(f"{path.stem}-{task}"), progress=progress
        )
        listener, mixed = encoder.listener(task), encoder.settings.mixed_precision
        losses.extend(train_listener(listener, examples[task], seed, own, mixed_precision=mixed))
    encoder.eval()
    return losses
