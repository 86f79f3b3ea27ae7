"""What the study's training stages share."""

from typing import Any

from holdsup.core.files import write_json
from holdsup.methods.acorn.storage import save_model
from holdsup.pipeline.context import Context
from holdsup.studies.acorn.inputs import LOSSES
from holdsup.training.checkpoints import Monitor


def monitor(job: Context[Any]) -> Monitor:
    return Monitor(job.resume / "checkpoint.pt", job.progress)


def save_losses(job: Context[Any], losses: list[float]) -> None:
    write_json(job.out / LOSSES, [round(loss, 4) for loss in losses])


def save(job: Context[Any], model: Any, losses: list[float]) -> None:
    save_model(model, job.out)
    save_losses(job, losses)
