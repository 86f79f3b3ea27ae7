"""Audio files. Samples are float32 with full scale 1, shaped (channels, frames)."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from holdsup.core.errors import InputError
from holdsup.core.files import atomic
from holdsup.io.audio_decoders import (
    UNKNOWN_FRAMES,
    Block,
    ffmpeg_blocks,
    lossless_blocks,
    open_lossless,
    wide_wav,
)
from holdsup.io.sources import find_files

AUDIO_SUFFIXES = (
    ".wav", ".flac", ".aiff", ".aif", ".aifc", ".ogg", ".oga", ".opus", ".mp3", ".m4a", ".aac",
)  # fmt: skip
MAX_SAMPLES = 2**30  # over all channels: three hours of stereo at 48 kHz
MAX_CHANNELS = 256
MAX_RATE = 768_000

_FLAC_CHANNELS = 8


@dataclass(frozen=True, eq=False)
class Audio:
    samples: np.ndarray  # (channels, frames)
    rate: int  # of `samples`, in Hz
    original_rate: int  # of the file

    @property
    def seconds(self) -> float:
        return self.samples.shape[1] / self.rate

    def mono(self) -> np.ndarray:
        """The mean of the channels, shaped (frames,)."""
        return self.samples.mean(axis=0)


def find_audio(folder: Path) -> list[Path]:
    """The audio files under `folder`, sorted, without hidden ones."""
    return find_files(folder, AUDIO_SUFFIXES, "audio")


def _check_rate(rate: int, place: object) -> None:
    if not 1 <= rate <= MAX_RATE or rate != int(rate):
        raise InputError(
            f"{place}: a sample rate of {rate} Hz is not supported. Use a whole number from 1 to "
            f"{MAX_RATE:,}."
        )


def _check_size(path: Path, frames: int, channels: int, file_rate: int, rate: int | None) -> None:
    _check_rate(file_rate, path)
    if channels > MAX_CHANNELS:
        raise InputError(
            f"{path}: has {channels} channels, above the limit of {MAX_CHANNELS}. Export fewer."
        )
    largest_rate = max(file_rate, rate or 0)
    if frames * channels * largest_rate > MAX_SAMPLES * file_rate:
        raise InputError(
            f"{path}: {frames / file_rate:,.0f} s at {largest_rate} Hz is above the limit of "
            f"{MAX_SAMPLES:,} samples. Split it into shorter files."
        )


def _gather(blocks: Iterable[Block], path: Path, rate: int | None) -> Block:
    """In blocks, so that a false header allocates little."""
    parts, frames, file_rate = [], 0, 0
    for part, file_rate in blocks:
        parts.append(part)
        frames += len(part)
        _check_size(path, frames, part.shape[1], file_rate, rate)
    if not frames:
        raise InputError(f"{path}: holds no samples. Record or export it again.")
    return parts[0] if len(parts) == 1 else np.concatenate(parts), file_rate


def read_audio(path: Path, rate: int | None = None) -> Audio:
    """Read a file, resampled to `rate` Hz if that is given."""
    if rate is not None:
        _check_rate(rate, path)
    if (sound := open_lossless(path)) is None:
        wide = wide_wav(path, MAX_SAMPLES)
        decoded, file_rate = _gather([wide] if wide else ffmpeg_blocks(path), path, rate)
    else:
        with sound:
            stated = 0 if sound.frames == UNKNOWN_FRAMES else sound.frames
            _check_size(path, stated, sound.channels, sound.samplerate, rate)
            decoded, file_rate = _gather(lossless_blocks(sound, path), path, rate)
    if not np.isfinite(decoded).all():
        frame, channel = np.argwhere(~np.isfinite(decoded))[0]
        raise InputError(
            f"{path}: channel {channel + 1} is NaN or infinite at {frame / file_rate:.3f} s. "
            "Export it again."
        )
    rate = rate or file_rate
    return Audio(resample(decoded.T, file_rate, rate), rate, file_rate)


def resample(samples: ArrayLike, from_rate: int, to_rate: int) -> np.ndarray:
    """Polyphase resampling along the last axis, with no delay. Gives C-contiguous float32."""
    signal = np.ascontiguousarray(samples, dtype=np.float32)
    if from_rate == to_rate:
        return signal
    for rate in (from_rate, to_rate):
        _check_rate(rate, "resampling")
    from scipy.signal import resample_poly

    resampled = resample_poly(signal, int(to_rate), int(from_rate), axis=-1)
    return np.ascontiguousarray(resampled, dtype=np.float32)


def _quantise(signal: np.ndarray, bits: int, path: Path) -> np.ndarray:
    """Rounded to `bits` at the top of an int32. libsndfile rounds WAV and FLAC differently."""
    peak = float(np.abs(signal).max())
    if peak > 1:
        raise InputError(
            f"{path}: the samples peak at {peak:.7g} and would clip. Scale them to at most 1, or "
            "write a 32-bit WAV."
        )
    full_scale = 2 ** (bits - 1)
    levels = np.minimum(np.rint(signal * full_scale), full_scale - 1)
    return levels.astype(np.int32) << (32 - bits)


def write_audio(path: Path, samples: ArrayLike, rate: int, *, bits: int = 16) -> None:
    """Write (frames,) or (channels, frames) as .wav or .flac: atomic, and the same every time.

    `bits` is 16, 24 or 32. With 32, a WAV holds floats and a FLAC holds 24 bits.
    """
    kind = Path(path).suffix[1:].upper()
    if kind not in ("WAV", "FLAC"):
        raise InputError(f"{path}: cannot write this format. End the name in .wav or .flac.")
    if bits not in (16, 24, 32):
        raise InputError(f"{path}: cannot write {bits} bits. Use 16, 24 or 32.")
    _check_rate(rate, path)
    with np.errstate(over="ignore"):
        signal = np.atleast_2d(np.asarray(samples, dtype=np.float32))
    most_channels = _FLAC_CHANNELS if kind == "FLAC" else MAX_CHANNELS
    if signal.ndim != 2 or not signal.size or len(signal) > most_channels:
        raise InputError(
            f"{path}: cannot write samples of shape {np.shape(samples)}. Give (frames,) or "
            f"(channels, frames), with at least one frame and at most {most_channels} channels."
        )
    if not np.isfinite(signal).all():
        raise InputError(f"{path}: the samples include NaN or infinity. Check what made them.")
    interleaved, encoded = np.ascontiguousarray(signal.T), io.BytesIO()
    if kind == "WAV" and bits == 32:
        from scipy.io import wavfile  # libsndfile would stamp the time into a PEAK chunk

        wavfile.write(encoded, int(rate), interleaved)
    else:
        bits = min(bits, 24)
        levels = _quantise(interleaved, bits, path)
        try:
            soundfile.write(encoded, levels, int(rate), f"PCM_{bits}", format=kind)
        except soundfile.LibsndfileError:
            raise InputError(f"{path}: {kind} cannot hold {rate} Hz. Use another rate.") from None
    with atomic(path) as partial:
        partial.write_bytes(encoded.getbuffer())
