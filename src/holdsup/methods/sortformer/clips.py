"""Single-speaker speech for the simulator: one flat file of samples, mapped and not loaded."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from holdsup.core.errors import InputError
from holdsup.core.files import write_json
from holdsup.io.formats import Format
from holdsup.io.jsonl import read_json

FORMAT = Format()
_BLOCK_SECONDS = 0.01
_SILENCE_DB = -35.0  # below the loudest block


@dataclass(frozen=True, eq=False)
class Clip:
    samples: np.ndarray  # (samples,), speech from end to end, at unit RMS
    text: str = ""


@dataclass(frozen=True, eq=False)
class Voices:
    """Each speaker's clips."""

    clips: Mapping[str, Sequence[Clip]]
    rate: int


def make_clip(samples: np.ndarray, rate: int, text: str = "") -> Clip:
    """Cut the silence off both ends, so that a clip's extent is its label, and set its level."""
    block = round(_BLOCK_SECONDS * rate)
    power = np.square(samples[: len(samples) // block * block]).reshape(-1, block).mean(axis=1)
    if not power.any():
        raise InputError("is silent, or shorter than 10 ms. Remove it.")
    (loud,) = np.nonzero(power > power.max() * 10 ** (_SILENCE_DB / 10))
    speech = samples[loud[0] * block : (loud[-1] + 1) * block]
    return Clip((speech / np.sqrt(np.square(speech).mean())).astype(np.float32), text)


@contextmanager
def writing_voices(folder: Path, rate: int) -> Iterator[Callable[[str, Clip], None]]:
    """Yields `add(speaker, clip)`, which stores at once, so the clips need not fit in memory."""
    folder.mkdir(parents=True, exist_ok=True)
    index = []
    with (folder / "samples.f32").open("wb") as file:

        def add(speaker: str, clip: Clip) -> None:
            file.write(clip.samples.astype("<f4").tobytes())
            index.append((speaker, len(clip.samples), clip.text))

        yield add
    write_json(folder / "clips.json", {"format": FORMAT.number, "rate": rate, "clips": index})


def read_voices(folder: Path) -> Voices:
    stored = FORMAT.upgrade_fields(read_json(folder / "clips.json"), folder)
    samples = np.asarray(np.memmap(folder / "samples.f32", "<f4", "r"))
    clips: dict[str, list[Clip]] = {}
    start = 0
    for speaker, length, text in stored["clips"]:
        clips.setdefault(speaker, []).append(Clip(samples[start : start + length], text))
        start += length
    return Voices(clips, stored["rate"])
