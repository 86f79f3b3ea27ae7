"""AQA-PHY on disk: `<task>/<split>/<shard>/` holds FLAC clips and a `metadata.jsonl`.

That is the "audiofolder" layout of Hugging Face `datasets`. Each line is one question; a clip has
several. Every clip has its own random stream, so shards can be written in any order.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ConfigDict, Field, NonNegativeFloat

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.io.audio import read_audio, write_audio
from holdsup.io.formats import Format
from holdsup.io.jsonl import read_records, write_jsonl
from holdsup.io.settings import Settings, parse_settings
from holdsup.methods.acorn import questions
from holdsup.methods.acorn.physics import RATE
from holdsup.methods.acorn.reverb import BANDS
from holdsup.methods.acorn.scene_settings import BENCHMARK, SceneSettings
from holdsup.methods.acorn.scenes import Scene, draw_scene, record, unit_level
from holdsup.methods.acorn.sources import Jukebox, Source
from holdsup.methods.acorn.tasks import TASKS, Split, TaskName

FORMAT = Format()
SHARD_CLIPS = 1000
METADATA = "metadata.jsonl"
OPEN_EVERY = 19  # about the paper's share of open questions, and coprime to the class counts
_STORED_RMS = 0.05  # leaves 26 dB for peaks; clips return to unit level when read
_QUESTION_FIELDS = ("kind", "form", "unseen_wording", "question", "answer")


@dataclass(frozen=True)
class Clip:
    path: Path
    task: TaskName
    labels: dict[str, Any]  # the columns of metadata.jsonl that describe the clip
    questions: list[dict[str, Any]]

    def load(self) -> np.ndarray:
        """(channels, samples) at unit level."""
        samples, task = read_audio(self.path, RATE).samples, TASKS[self.task]
        if samples.shape != (task.channels, task.samples):
            raise InputError(
                f"{self.path}: a {self.task} clip has {task.channels} channel(s) of "
                f"{task.seconds} s, but this one differs. Build the data set again."
            )
        return unit_level(samples)


def _labels(scene: Scene, direct_share: float) -> dict[str, Any]:
    # No nulls, so that every shard has the same column types: 0 stands for "switched off".
    channel = scene.channel
    decays = channel.tail.decays if channel.tail else (0.0,) * BANDS
    return {
        "format": FORMAT.number,
        "task": scene.task,
        "value": round(scene.value, 5),
        "los": channel.los,
        "early": scene.early,
        "reverb": channel.tail is not None,
        "decays": [round(decay, 3) for decay in decays],
        "direct_share": round(direct_share, 4),
        "velocity": round(channel.velocity, 3),
        "spacing": round(channel.array.spacing, 5) if channel.array else 0.0,
        "snr_db": round(scene.snr_db, 2),
    }


def _questions(
    scene: Scene, split: Split, index: int, rng: np.random.Generator
) -> Iterator[dict[str, Any]]:
    kinds = questions.kinds_of(scene.task)
    spacing = scene.channel.array.spacing if scene.channel.array else None
    asked: list[tuple[questions.Kind, questions.Form, str]] = [
        (kind, "closed", kind.answer(scene.value, spacing)) for kind in kinds
    ]
    if index % OPEN_EVERY == 0:
        asked.append((kinds[0], "open", questions.explain(scene.task, scene.value, spacing)))
    unseen = split != "train" and bool(rng.random() < 0.5)
    for kind, form, answer in asked:
        question = questions.word(kind, form, rng, unseen=unseen, spacing=spacing)
        yield dict(zip(_QUESTION_FIELDS, (kind.name, form, unseen, question, answer), strict=True))


@dataclass(frozen=True)
class Shard:
    task: TaskName
    split: Split
    clips: range

    @property
    def path(self) -> Path:
        """Within its task's folder."""
        return Path(self.split, f"shard-{self.clips.start // SHARD_CLIPS:05d}")


def shards_of(task: TaskName, split: Split, count: int) -> list[Shard]:
    every = range(count)
    return [Shard(task, split, every[first:][:SHARD_CLIPS]) for first in every[::SHARD_CLIPS]]


def write_shard(
    folder: Path,
    shard: Shard,
    sources: Sequence[Source],
    *,
    seed: int = 0,
    settings: SceneSettings = BENCHMARK,
    on_clip: Callable[[], None] = lambda: None,
) -> None:
    """Simulate its clips into `folder`. Training sounds vary in speed and timbre."""
    task, split = shard.task, shard.split
    jukebox, rows = Jukebox(sources, augment=split == "train"), []
    for index in shard.clips:
        rng = stream("aqa-phy", seed, task, split, index)
        scene = draw_scene(task, rng, settings, turn=index)
        source = Source(Path(), "chirp", "chirp") if task == "range" else jukebox.choose(rng)
        clip, share = record(scene, partial(jukebox.play, source, rng=rng), rng, settings)
        name = f"{index:07d}.flac"
        gain = min(_STORED_RMS, 0.99 / max(float(np.abs(clip).max()), 1e-9))
        write_audio(folder / name, clip * gain, RATE)
        about = {**_labels(scene, share), "source": source.group, "source_kind": source.kind}
        rows += [
            {"file_name": name, **question, **about}
            for question in _questions(scene, split, index, rng)
        ]
        on_clip()
    write_jsonl(folder / METADATA, rows)


def write_split(
    folder: Path,
    task: TaskName,
    split: Split,
    sources: Sequence[Source],
    count: int,
    *,
    seed: int = 0,
    settings: SceneSettings = BENCHMARK,
    on_clip: Callable[[], None] = lambda: None,
) -> None:
    """Simulate `count` clips into `folder/<split>/`."""
    for shard in shards_of(task, split, count):
        target = folder / shard.path
        write_shard(target, shard, sources, seed=seed, settings=settings, on_clip=on_clip)


class _Row(Settings):
    """What training reads of a line of metadata.jsonl."""

    model_config = ConfigDict(extra="ignore")

    file_name: str
    kind: str
    question: str
    answer: str
    value: float = Field(ge=-1e4, le=1e4)
    los: bool
    early: bool
    reverb: bool
    decays: list[NonNegativeFloat] = Field(min_length=BANDS, max_length=BANDS)
    direct_share: float = Field(ge=0, le=1)
    spacing: NonNegativeFloat
    form: questions.Form
    unseen_wording: bool


def _check_row(row: dict[str, Any], task: TaskName, place: str) -> None:
    checked, classes = parse_settings(_Row, row, place), TASKS[task].classes
    if classes and checked.value not in range(len(classes)):
        raise InputError(f"{place}: value must be a whole number from 0 to {len(classes) - 1}.")
    if task in ("doa", "range") and not (checked.spacing if task == "doa" else checked.value) > 0:
        raise InputError(f"{place}: {'spacing' if task == 'doa' else 'value'} must be above 0.")


def read_shard(folder: Path, task: TaskName) -> list[Clip]:
    """No audio is read yet."""
    clips: dict[Path, Clip] = {}
    for place, stored in read_records(folder / METADATA):
        row = FORMAT.upgrade_fields(stored, place)
        _check_row(row, task, place)
        question = {field: row.pop(field) for field in _QUESTION_FIELDS}
        path = folder / row.pop("file_name")
        clips.setdefault(path, Clip(path, task, row, [])).questions.append(question)
    if not clips:
        raise InputError(f"{folder / METADATA}: lists no clips. Build the data set again.")
    kinds = [kind.name for kind in questions.kinds_of(task)]
    for clip in clips.values():
        if any(all(asked["kind"] != kind for asked in clip.questions) for kind in kinds):
            raise InputError(
                f"{folder / METADATA}: {clip.path.name} needs a question of each kind "
                f"({', '.join(kinds)}). Build the data set again."
            )
    return list(clips.values())


def read_split(folder: Path, task: TaskName, split: Split) -> list[Clip]:
    """The clips of one task and split of the data set in `folder`."""
    shards = sorted((Path(folder) / task / split).glob("shard-*/"))
    clips = [clip for shard in shards for clip in read_shard(shard, task)]
    if not clips:
        raise InputError(
            f"{folder}: has no {task}/{split}/shard-*/{METADATA}. Build a data set with "
            "`holdsup acorn dataset FOLDER -o DATASET`."
        )
    return clips
