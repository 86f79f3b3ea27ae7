"""From bytes to text with plain line ends."""

import math
import re
import warnings
from pathlib import Path

from charset_normalizer import from_bytes

from holdsup.core.errors import InputError
from holdsup.io.sources import read_bytes
from holdsup.io.wording import shown

BYTE_ORDER_MARK, DOS_END_OF_FILE = "\ufeff", "\x1a"


def _recognised(content: bytes, path: Path, notes: list[str] | None, remedy: str) -> str:
    # Ranked by how natural they look, short tables come out garbled, valid UTF-8 among them.
    # A sample of one character leaves the choice to which encoding fits the whole file.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"{path}: is not UTF-8, UTF-16 or Windows-1252 text. {remedy}")
    text = str(match)
    if match.encoding == "cp1252" and (word := re.search(r"\w{,20}[^\0-\x7f]+\w{,20}", text)):
        note = f"The file is read as Windows-1252, as in {shown(word[0])}. Wrong? {remedy}"
        if notes is None:
            warnings.warn(f"{path}: {note}", stacklevel=4)
        else:
            notes.append(note)
    return text


def decode(
    content: bytes,
    path: Path,
    notes: list[str] | None = None,
    encoding: str | None = None,
    remedy: str = "Save it as UTF-8.",
) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, unless `encoding` names one."""
    try:
        text = content.decode(encoding) if encoding else _recognised(content, path, notes, remedy)
    except LookupError:
        raise InputError(f"{shown(encoding)} is no encoding. Name one such as cp1250.") from None
    except UnicodeError:
        raise InputError(f"{path}: is not {encoding} text. {remedy}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path}: line {line}: has a NUL byte, as binary files do, and UTF-16 without a byte "
            f"order mark. Check that it is the right file. {remedy}"
        )
    # Twice, since Python's csv module writes \r\r\n on Windows unless told otherwise.
    for line_end in ("\r\n", "\r\n", "\r"):
        text = text.replace(line_end, "\n") if "\r" in text else text
    # Joined files have a mark at the start of each part.
    text = text.lstrip(BYTE_ORDER_MARK).replace(f"\n{BYTE_ORDER_MARK}", "\n")
    return text.rstrip(DOS_END_OF_FILE)


def read_text(path: Path, limit: int) -> str:
    """A whole text file of at most `limit` bytes."""
    return decode(read_bytes(path, limit), path)
