"""Stages: train our physics-aware encoder, on the paper's simulator or on traced rooms too."""

import numpy as np

from holdsup.methods.acorn.examples import Examples
from holdsup.methods.acorn.physics_encoder import PhysicsEncoder
from holdsup.methods.acorn.settings import EncoderSettings
from holdsup.methods.acorn.tasks import ROOM_TASKS, TaskName
from holdsup.methods.acorn.training import train_physics
from holdsup.pipeline.context import Context
from holdsup.studies.acorn import inputs
from holdsup.studies.acorn.params import Params
from holdsup.studies.acorn.training import monitor, save
from holdsup.training.devices import choose_device, seeded


def _train(
    job: Context[Params], settings: EncoderSettings, examples: dict[TaskName, Examples]
) -> None:
    seed = job.keys["seed"]
    with seeded(seed, "encoder"):
        encoder = PhysicsEncoder(settings).to(choose_device(job.device))
    save(job, encoder, train_physics(encoder, examples, seed, monitor(job)))


def physics(job: Context[Params]) -> None:
    _train(job, job.params.physics, inputs.front_end_examples(job, "train"))


def shipped(job: Context[Params]) -> None:
    """The first seed's is copied into the package, for `ask`."""
    examples = inputs.front_end_examples(job, "train")
    for task in ROOM_TASKS:
        parts = (
            vars(examples[task]),
            vars(Examples.load(job.input("traced") / f"{task}.safetensors")),
        )
        examples[task] = Examples(
            **{key: np.concatenate([p[key] for p in parts]) for key in parts[0]}
        )
    _train(job, job.params.shipped, examples)
