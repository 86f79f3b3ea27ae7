"""A file's samples in blocks: all of them, or an error.

libsndfile reads the lossless formats. It stops early and in silence on some MP3 and Ogg files, so
FFmpeg reads the rest. Neither raises an error for every file that was cut or joined.
"""

import io
import mmap
import os
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from holdsup.core.errors import InputError, MissingExtraError, require_extra
from holdsup.io.sources import open_file

Block = tuple[np.ndarray, int]  # float32 (frames, channels), and its rate
UNKNOWN_FRAMES = 2**63 - 1

_BLOCK_SAMPLES = 2**20
# No playlists, which would make FFmpeg open other files.
_FFMPEG_FORMATS = "mp3,ogg,mov,aac,matroska,wav"
# What ffmpeg, SoX and arecord write to a pipe, where they cannot go back to fill the length in.
_UNKNOWN_LENGTHS = (0xFFFFFFFF, 0x7FFFFFFF, 0x7FFFF000, 0x80000000)
_STATED = re.compile(r"^ *(RIF[FX]|FORM|Riff size|data|SSND) *: (\d+)(?: \(should be (\d+))?", re.M)
_SLACK_BYTES = 4096  # for a tag after the sound, and SoX's rounding of its placeholder
_MOST_TAG_BYTES = 2**16  # after an MP3's sound
_SLACK_SECONDS = 0.25  # for a codec's delay and padding


def truncated(path: Path) -> InputError:
    return InputError(
        f"{path}: is truncated or damaged: part of its sound cannot be read. Copy or export it "
        "again."
    )


def _damaged(path: Path) -> InputError:
    return InputError(
        f"{path}: is damaged, or several files joined end to end. Export it again as one recording."
    )


def _not_audio(path: Path) -> InputError:
    return InputError(
        f"{path}: is not audio in a known format, or is damaged. Convert it to WAV or FLAC."
    )


def _refuse_second_part(path: Path) -> None:
    """Of joined FLAC or MP4 files, the decoders read only the first. Each part starts alike."""
    with open_file(path) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find(content[:8], 8) > 0:
            raise _damaged(path)


def _has_true_length(sound: soundfile.SoundFile, path: Path) -> bool:
    """libsndfile only logs the lengths that a WAV or AIFF states. False if they were left at 0."""
    log = sound.extra_info
    lengths = [(name, int(n), int(held or n)) for name, n, held in _STATED.findall(log)]
    for name, stated, held in lengths:
        is_placeholder = any(0 <= mark - stated < _SLACK_BYTES for mark in _UNKNOWN_LENGTHS)
        is_sound = name in ("data", "SSND", "Riff size") or not sound.frames
        if stated > held and is_sound and not is_placeholder:
            raise truncated(path)
    size = Path(path).stat().st_size
    surplus = size - 8 - max((stated or held for _, stated, held in lengths), default=size)
    if not sound.frames:
        return lengths[0][1] + 8 >= size if lengths else True
    if surplus > _SLACK_BYTES and "ID3" not in log:
        raise _damaged(path)
    return True


class _ForwardReader(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile otherwise seeks after each read, which decodes a FLAC block again and fails
        # on a FLAC of unknown length.
        return False


def _start(path: Path) -> bytes:
    with open_file(path) as file:
        if not (start := file.read(8)):
            raise InputError(f"{path}: is empty. Record or export it again.")
        if not file.seekable():
            raise InputError(f"{path}: is a pipe. Save the audio to a file first.")
    return start


def open_lossless(path: Path) -> soundfile.SoundFile | None:
    """The file, checked for a missing or a second part. None if it is one for FFmpeg."""
    start = _start(path)
    with ExitStack() as opened:
        try:
            sound = opened.enter_context(_ForwardReader(os.fsencode(path)))
        except (soundfile.LibsndfileError, TypeError) as error:  # TypeError: a .raw has no header
            if start.startswith(b"RIFF") and "unimplemented" not in str(error):
                raise _damaged(path) from None
            return None
        if sound.format in ("MP3", "OGG") or not _has_true_length(sound, path):
            return None
        if sound.format == "FLAC":
            _refuse_second_part(path)
        opened.pop_all()
        return sound


def lossless_blocks(sound: soundfile.SoundFile, path: Path) -> Iterator[Block]:
    left = sound.frames
    while left:
        wanted = min(_BLOCK_SAMPLES // sound.channels, left)
        try:
            block = sound.read(wanted, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError:
            raise truncated(path) from None
        yield block, sound.samplerate
        if len(block) < wanted and sound.frames != UNKNOWN_FRAMES:
            raise truncated(path)
        left = left - wanted if len(block) == wanted else 0


def _header(path: Path) -> Any:
    try:
        return soundfile.info(os.fsencode(path))
    except (soundfile.LibsndfileError, TypeError):
        return None


def _stated_seconds(container: Any, stream: Any, path: Path) -> float:
    """0 where FFmpeg only estimates it."""
    if container.format.name in ("aac", "wav"):
        return 0
    if container.format.name == "mp3":  # only a length header states the codec's delay
        return info.duration if stream.start_time and (info := _header(path)) else 0
    if stream.duration:
        return float(stream.duration * stream.time_base)
    return (container.duration or 0) / 1e6 if len(container.streams) == 1 else 0


def _is_cut_ogg(path: Path) -> bool:
    """FFmpeg passes over a cut. libsndfile logs it, but looks at one link, so it gets the last."""
    if _header(path) is None:  # a video, or a codec that libsndfile lacks
        return False
    with open_file(path) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        last_link = io.BytesIO(content[content.rfind(content[:6]) :])  # each starts alike
    try:
        log = soundfile.info(last_link).extra_info
    except soundfile.LibsndfileError:
        return True
    return "Junk after the last page" in log


def _frames(container: Any, stream: Any, path: Path) -> Iterator[Any]:
    import av

    skipped, form = 0, None
    for packet in container.demux(stream):
        try:
            frames = packet.decode()
        except av.InvalidDataError:  # harmless only after the last sound, where tags are
            frames, skipped = [], skipped + packet.size
        if skipped > _MOST_TAG_BYTES or (skipped and frames and packet.size):
            raise _damaged(path)
        for frame in frames:
            form = form or (frame.sample_rate, frame.layout.nb_channels)
            if form != (frame.sample_rate, frame.layout.nb_channels):
                raise _damaged(path)
            yield frame


def _decoded(container: Any, path: Path) -> Iterator[Block]:
    import av

    if not container.streams.audio:
        raise InputError(f"{path}: has no sound track. Check that it is the right file.")
    if container.format.name.startswith("mov"):
        _refuse_second_part(path)
    stream, to_floats = container.streams.audio[0], av.AudioResampler("flt")
    last: np.ndarray = np.empty((0, 1), np.float32)
    rate, count = 1, 0
    for frame in _frames(container, stream, path):
        for floats in to_floats.resample(frame):
            if count:
                yield last, rate
            last, rate = floats.to_ndarray().reshape(floats.samples, -1), frame.sample_rate
            count += len(last)
    padding = count - round(_stated_seconds(container, stream, path) * rate)
    if (container.format.name == "ogg" and _is_cut_ogg(path)) or padding < -_SLACK_SECONDS * rate:
        raise truncated(path)
    yield last[:-padding] if 0 < padding < len(last) else last, rate


def wide_wav(path: Path, most_samples: int) -> Block | None:
    """Integer WAV above 32 bits, which SciPy alone reads. It does so at once, hence the limit."""
    if not _start(path).startswith(b"RIFF") or _header(path):
        return None
    from scipy.io import wavfile

    try:
        with warnings.catch_warnings(record=True, action="always") as remarks:
            if Path(path).stat().st_size > 5 * most_samples:
                return None
            rate, integers = wavfile.read(path)
    except Exception:  # another codec, or a damaged header, raises errors of many types
        return None
    if any("EOF" in str(remark.message) for remark in remarks or ()):
        raise truncated(path)
    samples = integers.astype(np.float32) / np.float32(2.0 ** (8 * integers.itemsize - 1))
    return (samples[:, None] if samples.ndim == 1 else samples), rate


def ffmpeg_blocks(path: Path) -> Iterator[Block]:
    try:
        require_extra("audio", "av")
    except MissingExtraError as error:
        problem = "is not plain WAV, FLAC or AIFF. For other audio"
        raise MissingExtraError(f"{path}: {problem}, {error}") from None
    import av

    options = {"format_whitelist": _FFMPEG_FORMATS, "protocol_whitelist": "none"}
    with open_file(path) as file:
        try:
            container = av.open(file, container_options=options, metadata_errors="ignore")
        except (av.FFmpegError, OSError):
            raise _not_audio(path) from None
        try:
            with container:
                yield from _decoded(container, path)
        except av.DecoderNotFoundError:
            raise _not_audio(path) from None
        except (av.FFmpegError, OSError):
            raise _damaged(path) from None
