"""Stage: our encoders' heads, and the baselines that need no training, on held-out clips."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from holdsup.methods.acorn.encoder import Encoder
from holdsup.methods.acorn.examples import Examples
from holdsup.methods.acorn.storage import load_encoder
from holdsup.methods.acorn.tasks import CURVE_TASKS, TASKS, Split, TaskName
from holdsup.pipeline.context import Context
from holdsup.studies.acorn import inputs
from holdsup.studies.acorn.evidence import CURVES, PREDICTIONS, loss_curve
from holdsup.studies.acorn.params import Params
from holdsup.studies.acorn.zero_shot import LABELS

_HELD_OUT: tuple[Split, ...] = ("validation", "test")


def _load(job: Context[Params]) -> dict[tuple[str, int], Encoder]:
    """By stage and seed. Also passes the loss curves on, so that summaries need no checkpoint."""
    folders = {
        (stage, keys["seed"]): folder
        for stage in ("physics", "shipped")
        for keys, folder in job.inputs(stage)
    }
    curves = [loss_curve(folder, *key) for key, folder in folders.items()]
    pd.concat(curves).to_parquet(job.out / CURVES, index=False)
    return {key: load_encoder(folder, job.device) for key, folder in folders.items()}


def _predict(
    encoders: dict[tuple[str, int], Encoder],
    task: TaskName,
    examples: Examples,
    labels: pd.DataFrame,
) -> Iterator[pd.DataFrame]:
    for (system, seed), encoder in encoders.items():
        predicted = encoder.predict(task, examples.inputs)
        yield labels.assign(system=system, seed=seed, predicted=predicted)


def _baselines(task: TaskName, examples: Examples, labels: pd.DataFrame) -> Iterator[pd.DataFrame]:
    # The constant is the best for these very clips, so nothing deaf can beat it.
    yield labels.assign(system="constant", predicted=TASKS[task].best_constant(examples.values))
    if task in CURVE_TASKS:
        peaks = examples.inputs[np.arange(len(examples))][:, 0].argmax(axis=1)
        yield labels.assign(system="curve_peak", predicted=TASKS[task].candidates[peaks])


def _labels(job: Context[Params], split: Split) -> dict[TaskName, pd.DataFrame]:
    return {
        task: pd.DataFrame([clip.labels for clip in clips]).drop(columns="decays").assign(set=split)
        for task, clips in inputs.clips(job, split).items()
    }


def physics_test(job: Context[Params]) -> None:
    encoders = _load(job)
    sets = []
    for split in _HELD_OUT:
        labels, examples = _labels(job, split), inputs.front_end_examples(job, split)
        sets += [(task, examples[task], labels[task]) for task in TASKS]
    for name in ("rooms", "measured"):
        table = pd.read_parquet(job.input(name) / LABELS).assign(set=name)
        sets += [
            (
                task,
                Examples.load(job.input(name) / f"{task}.safetensors"),
                table[table.task == task],
            )
            for task in table.task.unique()
        ]
    frames = [frame for each in sets for frame in (*_baselines(*each), *_predict(encoders, *each))]
    pd.concat(frames).to_parquet(job.out / PREDICTIONS, index=False)
