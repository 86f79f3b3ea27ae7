"""The message file: one round's packed messages, from one terminal or many. Little-endian.

    header   "HDEM", format (u16), round from 1 (u16), plan fingerprint (8 bytes), messages (u64)
    frames   first terminal, span, messages, bits in each (u32 each), CRC-32 of all else (u32)
             a bit for each terminal of the span, set if it speaks; left out if all do
             the messages, bit after bit with no gaps, and zeros to fill the last byte

Only the messages depend on samples. The rest is addressing, and is not charged to the budget.
"""

import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from holdsup.core.errors import InputError
from holdsup.io.formats import Format

FORMAT = Format()
MAX_ADDRESSED = 2**28  # terminals
_MAX_BYTES = 2**31
_MAGIC = b"HDEM"
_HEADER, _ADDRESS, _CHECK = struct.Struct("<4sHH8sQ"), struct.Struct("<4I"), struct.Struct("<I")


@dataclass(frozen=True, eq=False)
class Frame:
    terminals: np.ndarray  # ascending
    bits: int  # in each message
    payload: bytes


@dataclass(frozen=True)
class Messages:
    round: int
    fingerprint: bytes
    frames: Sequence[Frame]
    lost: int = 0  # to a truncated or damaged file

    @property
    def count(self) -> int:
        return sum(len(frame.terminals) for frame in self.frames)

    def to_bytes(self) -> bytes:
        parts = [_HEADER.pack(_MAGIC, FORMAT.number, self.round, self.fingerprint, self.count)]
        for frame in self.frames:
            first, count = int(frame.terminals[0]), len(frame.terminals)
            span = int(frame.terminals[-1]) - first + 1
            address, body = _ADDRESS.pack(first, span, count, frame.bits), frame.payload
            if count < span:
                present = np.zeros(span, bool)
                present[frame.terminals - first] = True
                body = np.packbits(present).tobytes() + body
            parts += [address, _CHECK.pack(zlib.crc32(body, zlib.crc32(address))), body]
        return b"".join(parts)


def most_bytes(terminals: int, bits: int) -> int:
    """A limit for one file: a frame for each terminal, and ample room for the marks of gaps."""
    return min(2**24 + terminals * (_ADDRESS.size + _CHECK.size + bits // 8 + 2), _MAX_BYTES)


def _read_frame(data: bytes, start: int, most: int) -> tuple[Frame | None, int, str]:
    """What is usable of the frame at `start`, where it ends, and what is wrong with it."""
    body_start = start + _ADDRESS.size + _CHECK.size
    if body_start > len(data):
        return None, len(data), "truncated"
    first, span, count, bits = _ADDRESS.unpack_from(data, start)
    if not (bits and 0 < count <= min(span, most) and first + span <= MAX_ADDRESSED):
        return None, len(data), "damaged"
    marks = -(-span // 8) if count < span else 0
    end = body_start + marks + -(-count * bits // 8)
    body, is_cut = data[body_start:end], end > len(data)
    checksum = zlib.crc32(body, zlib.crc32(data[start : start + _ADDRESS.size]))
    if not is_cut and (checksum,) != _CHECK.unpack_from(data, start + _ADDRESS.size):
        return None, end, "damaged"
    whole = min(count, (len(body) - marks) * 8 // bits)
    if whole <= 0:
        return None, end, "truncated"
    seats = np.arange(whole)
    if marks:
        seats = np.flatnonzero(np.unpackbits(np.frombuffer(body[:marks], np.uint8), count=span))
        if len(seats) != count:
            return None, end, "damaged"
    return Frame(first + seats[:whole], bits, body[marks:]), end, "truncated" if is_cut else ""


def read_messages(
    data: bytes, *, salvage: bool = False, terminals: int = MAX_ADDRESSED
) -> Messages:
    """With `salvage`, a truncated or damaged file gives the whole messages that it still has.

    `terminals` is the most that can have spoken. A message of one bit takes 64 times that here.
    """
    if not _MAGIC.startswith(data[:4]):
        raise InputError("is not a message file. Give what `encode` wrote.")
    if len(data) < _HEADER.size:
        raise InputError("is truncated within its header, and holds no message. Leave it out.")
    data = FORMAT.upgrade(data, _HEADER.unpack_from(data)[1], "its header")
    _, _, number, fingerprint, promised = _HEADER.unpack_from(data)
    if promised > terminals:
        raise InputError(
            f"promises {promised:,} messages from {terminals:,} terminals, so it is damaged or "
            "answers another plan. Encode again."
        )
    frames, position, found, fault = [], _HEADER.size, 0, ""
    while position < len(data) and found < promised:
        frame, end, problem = _read_frame(data, position, promised - found)
        if problem and not fault:
            fault = f"{problem} in the frame at byte {position}"
        if frame:
            frames.append(frame)
            found += len(frame.terminals)
        position = end
    if position < len(data):
        raise InputError(
            "holds more than its header promises. Give each file by itself, not joined to others."
        )
    if found < promised and not salvage:
        raise InputError(
            f"is {fault or f'truncated at byte {len(data)}'}: {found:,} of its {promised:,} "
            "messages are whole. Fetch it again, or add --salvage to count the rest as drop-outs."
        )
    return Messages(number, fingerprint, frames, promised - found)
