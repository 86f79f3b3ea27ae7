"""The coordinates in XTC and DCD files.

MDTraj decodes them in a process of its own, because a few wrong bytes can crash its C code.
"""

import json
import struct
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import numpy as np

from holdsup.core.errors import InputError
from holdsup.io.sources import open_file
from holdsup.methods.eba import trajectory_decoder
from holdsup.methods.eba.ensemble import MAX_COORDINATE, MAX_POSITIONS

_XTC_MAGIC = struct.pack(">i", 1995)


def trajectory_format(path: Path) -> str | None:
    if not path.is_file():  # looking into a pipe would use it up
        return None
    with open_file(path) as file:
        start = file.read(12)
    return "xtc" if start.startswith(_XTC_MAGIC) else "dcd" if b"CORD" in start[4:] else None


def _damaged(path: Path) -> InputError:
    return InputError(f"{path}: is damaged or truncated. Copy or export it again.")


def _check_atoms(path: Path, found: int, expected: int) -> None:
    if found != expected:
        raise InputError(
            f"{path}: has {found:,} atoms, and its topology {expected:,}. Give the topology that "
            "was saved with it."
        )


@contextmanager
def _decoding(path: Path, request: dict[str, Any]) -> Iterator[IO[bytes]]:
    with TemporaryDirectory() as scratch:
        name = str(path.absolute())
        if not name.isascii():  # MDTraj opens no other
            Path(scratch, name := "trajectory").symlink_to(path.absolute())
        with subprocess.Popen(
            [sys.executable, "-P", trajectory_decoder.__file__], cwd=scratch,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
        ) as decoder:  # fmt: skip
            assert decoder.stdin and decoder.stdout
            try:
                with decoder.stdin:
                    decoder.stdin.write(json.dumps({**request, "path": name}).encode())
                yield decoder.stdout
            except BaseException:
                decoder.kill()
                raise
    if decoder.returncode:
        raise _damaged(path)


def _promised_frames(path: Path) -> int:
    with open_file(path) as file:
        start = file.read(12)
    orders = {b"T\0\0\0": "little", b"\0\0\0T": "big"}
    return int.from_bytes(start[8:], orders[start[:4]]) if start[:4] in orders else 0  # type: ignore[arg-type]


def read_trajectory(
    path: Path, total_atoms: int, indices: Sequence[int], stride: int
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The atoms `indices` of every `stride`-th frame and its box, in angstrom, and notes."""
    kind = trajectory_format(path)
    if is_xtc := kind == "xtc":  # before the decoder makes room for them
        with open_file(path) as file:
            _check_atoms(path, int.from_bytes(file.read(8)[4:], "big"), total_atoms)
    request = {"format": kind, "atoms": total_atoms, "indices": list(indices), "stride": stride}
    chunks, boxes, seen, stored, header = [], [], 0, 0, trajectory_decoder.CHUNK
    with _decoding(path, request) as stream:
        while len(start := stream.read(header.size)) == header.size:
            count, atoms, kept = header.unpack(start)
            _check_atoms(path, atoms, total_atoms)
            seen, stored = seen + count, stored + kept
            if stored * len(indices) > MAX_POSITIONS:
                raise InputError(f"{path}: has over {MAX_POSITIONS:,} positions. Use --stride.")
            if len(content := stream.read(size := 12 * kept * (len(indices) + 3))) < size:
                raise _damaged(path)
            rows = np.frombuffer(content, np.float32).reshape(kept, len(indices) + 3, 3)
            chunks.append(rows[:, :-3])
            boxes.append(rows[:, -3:])
    if not chunks or not all((np.abs(chunk) <= MAX_COORDINATE).all() for chunk in chunks):
        raise InputError(
            f"{path}: has no frames, or ones with absurd coordinates. Export it again."
        )
    coordinates, unit = np.concatenate(chunks), 10 if is_xtc else 1
    coordinates *= unit
    promised = 0 if is_xtc else _promised_frames(path)
    notes = [f"Holds {seen:,} of {promised:,} promised frames."] * (seen < promised)
    return coordinates, unit * np.concatenate(boxes, dtype=np.float64), notes
