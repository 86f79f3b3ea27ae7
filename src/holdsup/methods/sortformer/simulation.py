"""`simulate`: from a folder of single speakers' clips to labelled conversations."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from holdsup.core.console import about
from holdsup.core.errors import InputError
from holdsup.core.folders import writing_folder
from holdsup.core.seeds import stream
from holdsup.io.audio import find_audio, read_audio, write_audio
from holdsup.io.jsonl import write_jsonl
from holdsup.io.segments import as_field, write_rttm, write_stm
from holdsup.io.text import read_text
from holdsup.methods.sortformer.clips import Clip, make_clip, read_voices, writing_voices
from holdsup.methods.sortformer.mixtures import simulate_mixture
from holdsup.methods.sortformer.settings import MANIFEST_FILE, MixtureSettings

RATE = 16_000
_MAX_TEXT = 2**20


def _clips(folder: Path) -> Iterator[tuple[str, Clip]]:
    owners: dict[str, str] = {}
    for path in find_audio(folder):
        if path.parent == folder:
            raise InputError(f"{path}: has no speaker. Give each speaker a sub-folder of clips.")
        speaker = path.relative_to(folder).parts[0]
        if owners.setdefault(as_field(speaker), speaker) != speaker:
            raise InputError(f"{folder / speaker}: RTTM cannot tell it from another. Rename it.")
        words = path.with_suffix(".txt")
        text = " ".join(read_text(words, _MAX_TEXT).split()) if words.exists() else ""
        samples = read_audio(path, RATE).mono()
        with about(path):
            clip = make_clip(samples, RATE, text)
        yield speaker, clip


def simulate_folder(
    folder: Path, output: Path, count: int, seconds: float, settings: MixtureSettings, seed: int,
    progress: Callable[[int, int], None],
) -> list[str]:  # fmt: skip
    """Write FLAC, RTTM, a manifest, and STM if every clip has its text. Returns warnings."""
    with (
        writing_folder(output, MANIFEST_FILE) as partial,
        TemporaryDirectory(dir=partial) as scratch,
    ):
        with writing_voices(Path(scratch), RATE) as add:
            for speaker, clip in _clips(folder):
                add(speaker, clip)
        voices = read_voices(Path(scratch))
        clips = [clip for own in voices.clips.values() for clip in own]
        untold, rows = sum(not clip.text for clip in clips), []
        for index in range(count):
            name = f"{index:05d}"
            with about(folder):
                mixture = simulate_mixture(
                    voices, seconds, stream(seed, "mixture", index), settings
                )
            row = {"audio_filepath": f"{name}.flac", "rttm_filepath": f"{name}.rttm"}
            peak = max(1.0, np.abs(mixture.samples).max())
            write_audio(partial / row["audio_filepath"], mixture.samples / peak, RATE)
            write_rttm(partial / row["rttm_filepath"], {name: mixture.segments})
            if not untold:
                row["stm_filepath"] = f"{name}.stm"
                write_stm(partial / row["stm_filepath"], {name: mixture.utterances})
            rows.append({**row, "offset": 0, "duration": seconds})
            progress(index + 1, count)
        write_jsonl(partial / MANIFEST_FILE, rows)
        overlong = sum(len(clip.samples) > seconds * RATE for clip in clips)
    warnings = []
    if overlong:
        warnings.append(f"{overlong:,} clips are longer than a mixture, and were not used.")
    if 0 < untold < len(clips):
        warnings.append(f"{untold:,} clips have no .txt beside them, so no STM was written.")
    return warnings
