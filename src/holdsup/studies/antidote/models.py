"""Stages: all trainings of one seed."""

from pathlib import Path

from holdsup.core.files import replace
from holdsup.pipeline.context import Context
from holdsup.studies.antidote.params import Params, Training
from holdsup.studies.antidote.training import Trainer


def _train(job: Context[Params], settings: Training, texts: Path, seed: int) -> None:
    folder = job.resume / "models"
    Trainer(settings, texts, folder, seed, job.device, job.progress).run()
    replace(folder, job.out / "models")


def models(job: Context[Params]) -> None:
    _train(job, job.params.training, job.input("corpus"), job.keys["seed"])


def sweep_models(job: Context[Params]) -> None:
    _train(job, job.params.sweep_training, job.input("sweep_corpus"), job.keys["seed"])
