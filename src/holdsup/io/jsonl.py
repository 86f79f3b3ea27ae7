"""JSON and JSON Lines."""

import gzip
import json
import math
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from io import BufferedIOBase, TextIOWrapper
from pathlib import Path
from typing import Any

from holdsup.core.errors import InputError
from holdsup.core.files import atomic
from holdsup.io.sources import open_unpacked, too_large
from holdsup.io.text import BYTE_ORDER_MARK, DOS_END_OF_FILE, read_text
from holdsup.io.wording import closest, listed, shown

MAX_LINE = 2**26  # characters
MAX_DOCUMENT = 2**28  # for what cannot be streamed
MAX_DEPTH = 100

_SPACE = re.compile(r"\s*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {shown(key)} appears twice in one object. Remove one.")
    return mapping


def _finite(literal: str) -> float:
    number = float(literal)
    if not math.isfinite(number):
        raise InputError(f"{shown(literal)} is not a finite number. Write a number, or null.")
    return number


_DECODER = json.JSONDecoder(
    object_pairs_hook=_unique_keys, parse_float=_finite, parse_constant=_finite, strict=False
)


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True


def _parse_value(text: str, start: int, path: Path, line: int) -> tuple[Any, int]:
    """The value at `text[start]`, which is on `line` of the file, and where it ends."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        brackets = text.count("[", start, end) + text.count("{", start, end)
        if brackets > MAX_DEPTH and _too_deep(value):
            raise RecursionError
        if _SURROGATE_ESCAPE.search(text, start, end):
            json.dumps(value, ensure_ascii=False).encode()
        return value, end
    except json.JSONDecodeError as error:
        line += text.count("\n", start, error.pos)
        near = f"column {error.colno}, {shown(text[error.pos : error.pos + 20] or 'its end')}"
        problem = f"is not valid JSON ({error.msg}). Correct it at {near}."
    except RecursionError:
        problem = f"is nested deeper than the limit of {MAX_DEPTH} levels. Flatten it."
    except UnicodeEncodeError:
        problem = "holds half of a \\u surrogate pair. Complete the character or remove it."
    except InputError as error:
        problem = str(error)
    except ValueError:
        problem = "holds an integer of thousands of digits. Put it in quotes."
    raise InputError(f"{path}: line {line}: {problem}")


def _parse_values(text: str, path: Path, line: int) -> Iterator[tuple[int, Any]]:
    """Each value in `text`, with its line. A comma may follow a value."""
    text = text.rstrip()
    previous = position = 0
    while position < len(text):
        space = _SPACE.match(text, position)
        start = space.end() if space else position
        line += text.count("\n", previous, start)
        value, end = _parse_value(text, start, path, line)
        yield line, value
        previous, position = start, end + text.startswith(",", end)


def _lines(path: Path) -> Generator[tuple[int, str], None, None]:
    """Streamed, since a corpus can exceed the memory. JSON is Unicode by its standard."""
    with open_unpacked(path) as file:
        stream, number = TextIOWrapper(file, json.detect_encoding(file.peek(4))), 0
        try:
            for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE + 1), ""), 1):
                if len(line) > MAX_LINE:
                    raise InputError(
                        f"{path}: line {number}: is longer than the limit of {MAX_LINE:,} "
                        "characters. Put each record on a line of its own."
                    )
                yield number, line.lstrip(BYTE_ORDER_MARK).rstrip(DOS_END_OF_FILE)
        except UnicodeDecodeError as error:
            number += 1 + error.object.count(b"\n", 0, error.start)
            raise InputError(f"{path}: line {number}: is not UTF-8. Save it as UTF-8.") from None


def _placed_values(path: Path) -> Iterator[tuple[str, Any]]:
    with closing(_lines(path)) as lines:
        first = True
        for number, text in lines:
            if not text.strip():
                continue
            # An array, or indented objects as jq prints them, cannot be read line by line.
            if first and (text.lstrip().startswith("[") or text.strip() == "{"):
                parts, size = [text], len(text)
                for _, part in lines:
                    parts.append(part)
                    size += len(part)
                    if size > MAX_DOCUMENT:
                        raise too_large(path, MAX_DOCUMENT)
                text = "".join(parts)
            for line, value in _parse_values(text, path, number):
                if first and isinstance(value, list):
                    for index, item in enumerate(value, 1):
                        yield f"{path}: item {index} of the array at line {line}", item
                else:
                    yield f"{path}: line {line}", value
            first = False


def read_records(
    path: Path, *, required: Sequence[str] = ()
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Like `read_jsonl`, with each object's place ("a.jsonl: line 3") for the caller's errors."""
    for place, row in _placed_values(path):
        if not isinstance(row, dict):
            raise InputError(
                f'{place}: expected an object, got {shown(row)}. Write {{"key": value}} on each '
                "line."
            )
        for key in required:
            if key not in row:
                similar = closest(key, row.keys() - set(required))
                remedy = f"Rename {shown(similar)} to it." if similar else "Add it."
                found = listed(row) or "none"
                raise InputError(f"{place}: the key {key!r} is missing (found: {found}). {remedy}")
        yield place, row


def read_jsonl(path: Path, *, required: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
    """Stream the objects of a JSON Lines file, or of a JSON array. Each must have `required`."""
    for _, row in read_records(path, required=required):
        yield row


def read_json(path: Path) -> Any:
    """The one value in a JSON file."""
    values = _parse_values(read_text(path, MAX_DOCUMENT), path, 1)
    first, second = next(values, None), next(values, None)
    if first is None:
        raise InputError(f"{path}: is empty. Expected a JSON value.")
    if second is not None:
        raise InputError(
            f"{path}: line {second[0]}: a second JSON value starts here. Keep one, or put them "
            "in an array."
        )
    return first[1]


def write_jsonl(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write one object a line, atomically, with gzip if the name ends in .gz."""
    with atomic(path) as partial, ExitStack() as stack:
        file: BufferedIOBase = stack.enter_context(partial.open("wb"))
        if partial.suffix.lower() == ".gz":
            # No name and no time in the header, so equal rows give equal bytes.
            file = stack.enter_context(gzip.GzipFile("", "wb", fileobj=file, mtime=0))
        for row in rows:
            file.write(json.dumps(dict(row), allow_nan=False).encode() + b"\n")
