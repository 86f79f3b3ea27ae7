"""Stage: clips from the user's measured impulse responses and labelled recordings."""

from pathlib import Path

import numpy as np

from holdsup.core.errors import InputError
from holdsup.io.audio import find_audio, read_audio
from holdsup.io.tables import read_table
from holdsup.methods.acorn.analysis import check_sound
from holdsup.methods.acorn.estimators import estimate_tdoa
from holdsup.methods.acorn.physics import RATE
from holdsup.methods.acorn.sources import Jukebox
from holdsup.methods.acorn.tasks import TASKS, TaskName
from holdsup.pipeline.context import Context
from holdsup.studies.acorn.params import Params
from holdsup.studies.acorn.sources import read_sources
from holdsup.studies.acorn.zero_shot import (
    TRAINED_TDOA,
    Room,
    ZeroShotSet,
    measure_rt60,
    multipath_class,
)

_DIRECT_SAMPLES = RATE // 400  # the direct sound ends 2.5 ms after its peak
_ANECHOIC_RT60 = 0.1  # below this, nothing is left once the direct sound is cut out
_TRUTH_COLUMNS: dict[str, TaskName] = {"los": "los", "rt60_s": "multipath", "tdoa_samples": "doa"}
_WORDS = {"yes": 1, "true": 1, "1": 1, "1.0": 1, "no": 0, "false": 0, "0": 0, "0.0": 0}


def read_response(path: Path) -> Room:
    """Its labels are measured from the response, which is taken to have a direct path."""
    taps = read_audio(path, RATE).samples[:2]
    check_sound(np.pad(taps, ((0, 0), (0, RATE // 100))), str(path))
    magnitude = np.abs(taps)
    arrival = int((magnitude >= 0.5 * magnitude.max(axis=1, keepdims=True)).argmax(axis=1).max())
    is_direct = np.arange(taps.shape[1]) < arrival + _DIRECT_SAMPLES
    rt60 = measure_rt60(taps[np.square(taps).sum(axis=1).argmax()])
    tdoa = estimate_tdoa(taps[:, is_direct])[0] if len(taps) > 1 else None
    return Room(path.name, taps, taps * ~is_direct if rt60 > _ANECHOIC_RT60 else None, rt60, tdoa)


def _read_labels(path: Path) -> list[dict[str, float | str]]:
    """Rows with `file`, and whichever other known columns have a value."""
    table = read_table(path)
    rows: list[dict[str, float | str]] = [{"file": name} for name in table.labels("file")]
    for name in (*_TRUTH_COLUMNS, "first_channel", "second_channel"):
        try:
            column = table.column(name)
        except InputError:
            continue
        if name == "los":
            words = table.frame[column].dropna().astype(str).str.lower()
            if unknown := set(words) - _WORDS.keys():
                raise InputError(f"{path}: los must be yes or no, not {min(unknown)!r}.")
            values = words.map(_WORDS).reindex(table.frame.index).to_numpy(float)
        else:
            values = table.numbers(column, allow_missing=True)
        for row, value in zip(rows, values, strict=True):
            row.update({} if np.isnan(value) else {name: float(value)})
    if not any(row.keys() & _TRUTH_COLUMNS.keys() for row in rows):
        raise InputError(f"{path}: has no labels. Add a column {' or '.join(_TRUTH_COLUMNS)}.")
    print(*table.notes, sep="\n")
    return rows


def add_recordings(clips: ZeroShotSet, folder: Path, labels: Path) -> None:
    for row in _read_labels(labels):
        path = folder / str(row["file"])
        samples = read_audio(path, RATE).samples
        pair = [int(row.get("first_channel", 0)), int(row.get("second_channel", 1))]
        for column in (column for column in _TRUTH_COLUMNS if column in row):
            task, truth = TASKS[_TRUTH_COLUMNS[column]], float(row[column])
            channels = pair[: task.channels]
            if not 0 <= min(channels) <= max(channels) < len(samples):
                raise InputError(
                    f"{path}: has {len(samples)} channel(s); {labels} needs {channels}."
                )
            check_sound(samples[channels], str(path))
            if samples.shape[1] < task.samples:
                raise InputError(f"{path}: must last {task.seconds} s to be judged on {column}.")
            if task.name == "doa" and abs(truth) > TRAINED_TDOA:
                print(f"skipped: the delay of {path} is outside the trained range")
                continue
            value = multipath_class(truth) if task.name == "multipath" else truth
            for start in range(0, samples.shape[1] - task.samples + 1, task.samples):
                clip = samples[channels, start : start + task.samples]
                clips.add(clip, {task.name: value}, "recording")


def measured(job: Context[Params]) -> None:
    clips = ZeroShotSet()
    if responses := job.path("real_world.responses"):
        jukebox = Jukebox(read_sources(job.input("sources", split="test")))
        for path in find_audio(responses):
            clips.add_room(read_response(path), jukebox, job.params.real_world.clips)
    if recordings := job.path("real_world.recordings"):
        add_recordings(clips, recordings, job.path("real_world.labels") or recordings / "truth.csv")
    clips.save(job.out)
