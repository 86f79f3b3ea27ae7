"""Stretches of a long audio file, in mono, without holding the rest in memory."""

import math
import os
from pathlib import Path

import numpy as np
import soundfile

from holdsup.core.errors import InputError
from holdsup.io.audio import MAX_CHANNELS, MAX_RATE, read_audio, resample
from holdsup.io.audio_decoders import open_lossless, truncated

_SEEKS_EXACTLY = ("WAV", "WAVEX", "RF64", "AIFF", "FLAC")
_MAX_FRAMES = 2**40  # libsndfile reports an unknown length as 2**63 - 1
_FILTER_REACH = 16  # samples of the lower rate; the resampler's filter reaches 10 to each side
_BLOCK_SAMPLES = 2**22


class AudioSpans:
    """Has a length and slices, as `read_audio(path, rate).mono()` does, with the same values.

    A lossy file, or one whose header gives no length, is read whole after all.
    """

    def __init__(self, path: Path, rate: int) -> None:
        self.path, self.rate = path, rate
        self._whole: np.ndarray | None = None
        if (info := open_lossless(path)) is not None:
            info.close()
        if (
            info is not None and info.format in _SEEKS_EXACTLY
            and 0 < info.frames < _MAX_FRAMES
            and info.channels <= MAX_CHANNELS and info.samplerate <= MAX_RATE
        ):  # fmt: skip
            self._file_rate, self._frames = info.samplerate, info.frames
            self._length = -(-info.frames * rate // info.samplerate)
        else:
            self._whole = read_audio(path, rate).mono()
            self._length = len(self._whole)

    def __len__(self) -> int:
        return self._length

    def keep_in_memory(self) -> None:
        starts = range(0, self._length, _BLOCK_SAMPLES)
        self._whole = np.concatenate([self[start : start + _BLOCK_SAMPLES] for start in starts])

    def _decode(self, first: int, last: int) -> np.ndarray:
        parts = []
        try:
            with soundfile.SoundFile(os.fsencode(self.path)) as sound:
                size = _BLOCK_SAMPLES // sound.channels
                sound.seek(first)
                for start in range(first, last, size):
                    block = sound.read(min(size, last - start), "float32", always_2d=True)
                    parts.append(block.mean(axis=1))
        except soundfile.LibsndfileError:
            raise truncated(self.path) from None
        samples = np.concatenate(parts)
        if len(samples) < last - first:
            raise truncated(self.path)
        if not (finite := np.isfinite(samples)).all():
            when = (first + finite.argmin()) / self._file_rate
            raise InputError(f"{self.path}: is NaN or infinite at {when:.3f} s. Export it again.")
        return samples

    def __getitem__(self, span: slice, /) -> np.ndarray:
        if self._whole is not None:
            return self._whole[span]
        start, stop, step = span.indices(self._length)
        if stop <= start:
            return np.empty(0, np.float32)
        # Every `theirs` samples of the file fall on `ours` of the result, so start at such a point.
        common = math.gcd(self._file_rate, self.rate)
        theirs, ours = self._file_rate // common, self.rate // common
        margin = -(-_FILTER_REACH // min(theirs, ours))
        first, last = max(0, start // ours - margin), -(-stop // ours) + margin
        decoded = self._decode(first * theirs, min(last * theirs, self._frames))
        samples = resample(decoded, self._file_rate, self.rate)
        return samples[start - first * ours : stop - first * ours : step]
