"""From bytes to text with plain line ends."""

import json
import math
import re
from pathlib import Path

from charset_normalizer import from_bytes

from holdsup.core.errors import InputError
from holdsup.io.sources import read_bytes
from holdsup.io.wording import shown

BYTE_ORDER_MARK, DOS_END_OF_FILE = "\ufeff", "\x1a"
_WINDOWS = "cp1252"
# Valid UTF-8 that Windows-1252 text hardly spells by chance, as it does U+07D3 in „Spaß“.
_TRUE_UTF8 = re.compile(
    r"[\xa0-\u017f\u2000-\u2bff\ufeff\U0001f000-\U0001ffff]|[^\0-\x7f\ufffd]{2}"
)


def _recognised(content: bytes, path: Path, notes: list[str], remedy: str) -> str:
    # Left to rank encodings by how natural the text looks, charset_normalizer garbles short
    # tables, valid UTF-8 among them. So it gets two candidates, and Unicode wins if it fits.
    unicode = json.detect_encoding(content).removesuffix("-sig")
    matches = from_bytes(
        content, cp_isolation=[unicode, _WINDOWS], threshold=math.inf, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: match.encoding == _WINDOWS, default=None)
    if match is None or (match.encoding == _WINDOWS and match.chaos >= 1):
        raise InputError(f"{path}: is not UTF-8, UTF-16 or Windows-1252 text. {remedy}")
    if match.encoding != _WINDOWS:
        return str(match)
    if _TRUE_UTF8.search(as_utf8 := content.decode(errors="replace")):
        line = as_utf8.count("\n", 0, as_utf8.find("\ufffd")) + 1
        raise InputError(
            f"{path}: line {line}: is not UTF-8, though other text in the file is. Retype the "
            "line, or save each part as UTF-8 before joining them."
        )
    if word := re.search(r"\w{,20}[^\0-~]+\w{,20}", str(match)):
        notes.append(f"The file is read as Windows-1252, as in {shown(word[0])}. Wrong? {remedy}")
    return str(match)


def decode(
    content: bytes,
    path: Path,
    notes: list[str] | None = None,
    encoding: str | None = None,
    remedy: str = "Save it as UTF-8.",
) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, unless `encoding` names one."""
    notes = [] if notes is None else notes
    try:
        text = content.decode(encoding) if encoding else _recognised(content, path, notes, remedy)
    except LookupError:
        raise InputError(f"{shown(encoding)} is no encoding. Name one such as cp1250.") from None
    except UnicodeError:
        raise InputError(f"{path}: is not {encoding} text. {remedy}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path}: line {line}: has a NUL byte, as binary files do. Check that it is the right "
            "file, or remove the byte."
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
