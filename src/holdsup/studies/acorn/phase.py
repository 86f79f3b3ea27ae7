"""Stages: the paper's encoder with phase and without, on clips that each seed draws anew."""

from collections.abc import Iterator
from functools import partial
from shutil import copy

import numpy as np

from holdsup.core.files import write_json
from holdsup.core.seeds import stream
from holdsup.io.jsonl import read_json
from holdsup.methods.acorn.examples import Examples
from holdsup.methods.acorn.reverb import BANDS
from holdsup.methods.acorn.scenes import draw_scene, record
from holdsup.methods.acorn.settings import SpectralName
from holdsup.methods.acorn.sources import Jukebox
from holdsup.methods.acorn.spectral.listener import SpectralEncoder
from holdsup.methods.acorn.spectral.training import train_listener
from holdsup.methods.acorn.storage import save_model
from holdsup.methods.acorn.tasks import TASKS, Split, TaskName
from holdsup.pipeline.cases import Row, run_cases
from holdsup.pipeline.context import Context
from holdsup.studies.acorn.params import Params
from holdsup.studies.acorn.sources import read_sources
from holdsup.training.checkpoints import Monitor
from holdsup.training.devices import choose_device, seeded
from holdsup.training.weights import load_weights, save_weights

_WEIGHTS = "listener.safetensors"  # of the variant with phase


def _simulate(job: Context[Params], task: TaskName, split: Split, count: int) -> Examples:
    """The benchmark's clips, kept in memory: on disk, every seed would take a gigabyte."""
    jukebox = Jukebox(read_sources(job.input("sources", split=split)), augment=split == "train")
    clips = np.empty((count, TASKS[task].channels, TASKS[task].samples), np.float16)
    values, rooms = [], []
    for index in range(count):
        rng = stream("phase", job.keys["seed"], task, split, index)
        scene = draw_scene(task, rng, job.params.data.scenes, turn=index)
        sound = partial(jukebox.play, jukebox.choose(rng), rng=rng)
        clips[index], share = record(scene, sound, rng, job.params.data.scenes)
        tail = scene.channel.tail
        decays = np.log(tail.decays) if tail else np.zeros(BANDS)
        values.append(scene.value)
        rooms.append([scene.channel.los, scene.early, tail is not None, share, *decays])
    return Examples(clips, np.array(values), np.array(rooms, np.float32))


def _compare(job: Context[Params], name: TaskName) -> None:
    task, seed, counts = TASKS[name], job.keys["seed"], job.params.phase
    train = _simulate(job, name, "train", getattr(counts.train, name))
    test = _simulate(job, name, "test", counts.test)
    # The constant is the best for these very clips, so nothing deaf can beat it.
    constant = task.errors(np.array(task.best_constant(test.values)), test.values).mean()

    def case(variant: SpectralName) -> Iterator[Row]:
        with seeded(seed, "encoder"):
            encoder = SpectralEncoder(variant, job.params.spectral).to(choose_device(job.device))
        listener, halfway = encoder.listener(name), job.resume / f"{variant}.json"

        def error() -> float:
            return float(task.errors(encoder.predict(name, test.inputs), test.values).mean())

        def after_step(step: int) -> None:
            if step == (listener.settings.steps - 1) // 2:
                write_json(halfway, error())

        train_listener(
            listener, train, seed, Monitor(job.resume / f"{variant}.pt", job.progress),
            mixed_precision=job.params.spectral.mixed_precision, after_step=after_step,
        )  # fmt: skip
        if variant == "magnitude_phase":
            save_weights(listener, job.resume / _WEIGHTS)
        last = error()
        yield {
            "task": name, "system": variant, "seed": seed, "score": task.score(last),
            "skill": 1 - last / constant, "halfway_skill": 1 - read_json(halfway) / constant,
        }  # fmt: skip

    run_cases(job, "scores", [partial(case, "magnitude"), partial(case, "magnitude_phase")])
    copy(job.resume / _WEIGHTS, job.out)


def direction(job: Context[Params]) -> None:
    _compare(job, "doa")


def other_tasks(job: Context[Params]) -> None:
    _compare(job, job.keys["task"])


def first_encoder(job: Context[Params]) -> None:
    """The first seed's listeners as one saved model, which one more seed leaves unchanged."""
    encoder = SpectralEncoder("magnitude_phase", job.params.spectral)
    for task in TASKS:
        if task == "doa":
            folder = job.input("direction", seed=job.params.direction_seeds[0])
        else:
            folder = job.input("other_tasks", task=task, seed=job.params.seeds[0])
        load_weights(encoder.listener(task), folder / _WEIGHTS)
    save_model(encoder, job.out)
