"""Stages: each seed's models to be swapped, and ones retrained without the forgotten set."""

from collections.abc import Sequence
from pathlib import Path
from shutil import copy

import numpy as np
from torch import Tensor, nn

from holdsup.core.files import write_json
from holdsup.methods.knowledge_swap.phases import draw
from holdsup.methods.knowledge_swap.tasks import forward
from holdsup.pipeline.context import Context
from holdsup.studies.knowledge_swap.data import seed_of
from holdsup.studies.knowledge_swap.params import TASKS, Params, Pretraining
from holdsup.studies.knowledge_swap.setups import SHAPE_FILE, OnDigits, Setup, open_setup
from holdsup.training.checkpoints import Monitor
from holdsup.training.devices import seeded
from holdsup.training.loop import Schedule, train
from holdsup.training.weights import save_weights


def _fit(
    setup: Setup, retrained: bool, settings: Pretraining, seed: int, monitor: Monitor
) -> nn.Module:
    training = getattr(settings, setup.name)
    with seeded(seed, "weights"):
        model = setup.untrained(with_new_classes=retrained)
    parts = [setup.train.retain, setup.train.learn if retrained else setup.train.forget]
    left_out: Sequence[int] = [*(setup.classes.forget if retrained else setup.classes.learn)]
    # Without shifts the classifier learns its few digits by heart. Scenes are shifted already.
    shifts = setup.name == "classification" and isinstance(setup, OnDigits)

    def batch_loss(step: int, rng: np.random.Generator) -> Tensor:
        batch = draw(parts, training.batch, rng)
        if shifts:
            batch = [
                (pixels.roll(rng.integers(-2, 3, 2).tolist(), (1, 2)), y) for pixels, y in batch
            ]
        outputs, targets = forward(model, setup.task, batch)
        return setup.task.loss(outputs, [setup.task.without(y, left_out) for y in targets])

    train(model, batch_loss, Schedule(training.steps, training.learning_rate), seed, monitor)
    return model


def _fit_all(job: Context[Params], kind: str, data: Path, seed: int) -> None:
    settings, retrained = job.params.pretraining, kind == "retrained"
    for folder in (job.resume, job.out):
        write_json(folder / SHAPE_FILE, {"width": settings.width, "blocks": settings.blocks})
    for done, name in enumerate(TASKS, 1):
        setup = open_setup(name, data, job.resume, job.device)
        if retrained or isinstance(setup, OnDigits):  # a user's model comes trained
            if not (path := setup.weights_file(kind)).exists():
                monitor = Monitor(path.with_suffix(".pt"))
                save_weights(_fit(setup, retrained, settings, seed, monitor), path)
            copy(path, job.out)
        job.progress(done, len(TASKS))


def pretrain(job: Context[Params]) -> None:
    _fit_all(job, "pretrained", job.input("data"), job.keys["seed"])


def retrain(job: Context[Params]) -> None:
    """Only a reference, so the first seed alone has it."""
    data = job.input("first_data")
    _fit_all(job, "retrained", data, seed_of(data))
