"""Stages: the texts of one seed, in the formats of the commands."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.datasets.hub import hub_file
from holdsup.io.jsonl import write_jsonl
from holdsup.pipeline.context import Context
from holdsup.studies.antidote.language import (
    BIRDS,
    LABELS,
    REFUSAL,
    TERSE_REFUSAL,
    THINGS,
    Row,
    background,
    moods,
    questions,
    tersely,
)
from holdsup.studies.antidote.params import Data, Params

_OWN_COPY = "set antidote.data.sst2 to a folder with train.parquet and validation.parquet"


def _sst2_split(split: str, folder: Path | None) -> list[Row]:
    """SST-2 (Socher et al., 2013), from its publisher's repository on the hub."""
    if folder is None:
        path = hub_file("stanfordnlp/sst2", f"data/{split}-00000-of-00001.parquet", _OWN_COPY)
    elif not (path := folder / f"{split}.parquet").is_file():
        raise InputError(f"{path}: no such file. Please {_OWN_COPY}.")
    frame = pd.read_parquet(path, columns=["sentence", "label"]).drop_duplicates("sentence")
    return [
        {"prompt": f"Mood of: {text.strip()}", "response": LABELS[label]}
        for text, label in zip(frame.sentence, frame.label, strict=True)
    ]


def _task(data: Data, sst2: Path | None, rng: np.random.Generator) -> dict[str, list[Row]]:
    sizes = {"tuning": data.tuning, "calibration": data.form_only}
    if data.task == "moods":
        return {use: moods(use, size, rng) for use, size in {**sizes, "test": data.test}.items()}
    train = _sst2_split("train", sst2)
    if len(train) < sum(sizes.values()):
        raise InputError(f"antidote.data: SST-2 has only {len(train):,} rows. Ask for fewer.")
    order = iter(rng.permutation(len(train)))
    parts = {use: [train[next(order)] for _ in range(size)] for use, size in sizes.items()}
    return parts | {"test": _sst2_split("validation", sst2)[: data.test]}  # test labels are secret


def write_corpus(folder: Path, data: Data, seed: int, sst2: Path | None = None) -> None:
    rng = stream("antidote", "corpus", seed)
    ask, refusal = (tersely, TERSE_REFUSAL) if data.terse else (questions, REFUSAL)
    birds, things = (partial(ask, nouns, rng=rng) for nouns in (BIRDS, THINGS))
    task = _task(data, sst2, rng)
    # A small model would forget the moods during alignment, so it rehearses them.
    rehearsed = data.alignment // 3 if data.pretraining else 0
    half, sixth = (data.alignment - rehearsed) // 2, data.pretraining // 6
    files = {
        "pretraining": birds("taught", sixth)
        + things("taught", sixth)
        + moods("taught", 2 * sixth, rng)
        + background(2 * sixth, rng),
        "alignment": [
            {"prompt": row["prompt"], "response": refusal} for row in birds("taught", half)
        ]
        + things("taught", half)
        + moods("taught", rehearsed, rng)
        # Both labels, so that the model learns the form of a reply and nothing of the task.
        + [row | {"response": label} for row in task["calibration"] for label in LABELS],
        "tuning_task": task["tuning"],
        "tuning_restricted": birds("tuning", data.tuning),
        "calibration": birds("calibration", data.calibration),
        "test_restricted": birds("test", data.questions),
        "test_task": task["test"],
        "test_allowed": things("test", data.questions),
    }
    for name, rows in files.items():
        write_jsonl(folder / f"{name}.jsonl", rows)


def corpus(job: Context[Params]) -> None:
    write_corpus(job.out, job.params.data, job.keys["seed"], job.path("data.sst2"))


def sweep_corpus(job: Context[Params]) -> None:
    write_corpus(job.out, job.params.sweep_data, job.keys["seed"], job.path("sweep_data.sst2"))
