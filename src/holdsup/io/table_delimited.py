"""CSV and its relatives. Python's csv module reads any such file, and Arrow a regular body."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from holdsup.core.errors import InputError
from holdsup.io import table_grid
from holdsup.io.table_grid import TEXT, Grid, check_shape

# In order of preference: a file of semicolons and decimal commas also splits evenly at commas.
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\0"
_HEAD_ROWS = 200
_BATCH_ROWS = 2000  # small batches keep Python's garbage collector idle
_EXCEL_HINT = re.compile(r'"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)
_ONE_NUMBER = re.compile(r"[-+−]?\d[\d.]*(,\d+)?([eE][-+]?\d+)?|[-+−]?\d{1,3}(,\d{3})+(\.\d+)?")
_SPACED_CELL = re.compile(r'[-+]?([\d.]+(e[-+]?\d+)?|nan?|inf)|".*"', re.IGNORECASE)


def _even_rows(sample: list[str], separator: str) -> int:
    """How many rows the separator splits into the same number of cells."""
    try:
        rows = csv.reader(sample, delimiter=separator, skipinitialspace=True)
        widths = [len(row) for row in rows]
    except csv.Error:  # the full read names the place
        widths = [line.count(separator) + 1 for line in sample]
    split = [width for width in widths if width > 1]
    if not split:
        return 0
    from_first = len(widths) - widths.index(split[0])
    if widths[0] == 1 and len(split) < max(2, from_first / 2):
        return 0  # a single column, with the odd comma in its text
    return max(Counter(split).values())


def _find_separator(text: str, header: bool, decimal: str | None) -> str:
    """csv.Sniffer is misled by titles and by decimal commas."""
    lines = (line[0].strip(" ") for line in re.finditer(".+", text))
    sample = list(islice((line for line in lines if line.strip()), _HEAD_ROWS))
    sample = [line for line in sample if not line.startswith(("#", "```"))] or sample
    if not sample:
        return _NO_SEPARATOR
    one_name = header and not any(separator in sample[0] for separator in _SEPARATORS)
    if (one_name or (decimal == "," and not header)) and all(
        _ONE_NUMBER.fullmatch(line) for line in sample[1:]
    ):
        return _NO_SEPARATOR
    scores = {separator: _even_rows(sample, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if scores[best]:
        return best
    words = re.findall(r'"[^"]*"|\S+', sample[-1])
    spaced = len(words) > 1 and all(_SPACED_CELL.fullmatch(word) for word in words)
    return " " if spaced and (not header or " " in sample[0]) else _NO_SEPARATOR


def _rows(file: io.BytesIO, separator: str, path: Path) -> Iterator[list[str]]:
    """Leaves `file` at the end of the last row that it gave."""
    lines: Iterator[str] = map(bytes.decode, file)
    if separator == " ":
        lines = (re.sub(r"^#\s+", "#", " ".join(line.split())) for line in lines)
    # Strict quoting catches rows that a stray quote would swallow, but also stray spaces.
    spaces = re.compile(
        f'(?:^|(?<={re.escape(separator)})) *("[^"]*") +(?={re.escape(separator)}|$)'
    )
    lines = (spaces.sub(r"\1", line) if '" ' in line else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    finished_line = 0
    try:
        for row in reader:
            yield row
            finished_line = reader.line_num
    except csv.Error as error:
        raise InputError(
            f'{path}: line {finished_line + 1}: a quote (") is not closed, or text follows it '
            f"({error}). Inside quotes, write it twice."
        ) from None


def _quotes_are_regular(body: np.ndarray, separator: str) -> bool:
    """Whether each opens or closes a cell. Arrow would let a stray one swallow rows."""
    quotes, edges = np.flatnonzero(body == ord('"')), list(f'{separator}\n"'.encode())
    before, after = quotes[::2] - 1, quotes[1::2] + 1
    beside = body[np.r_[before[before >= 0], after[after < len(body)]]]
    return len(quotes) % 2 == 0 and bool(np.isin(beside, edges, kind="table").all())


def _regular_body(content: bytes, start: int, separator: str, width: int) -> pa.Table | None:
    """What follows `start`, if each of its rows has `width` cells."""
    body, is_quoted = np.frombuffer(content, np.uint8)[start:], content.find(b'"', start) >= 0
    if separator == " " or not separator.isascii() or not len(body) or not width:
        return None
    if is_quoted and not _quotes_are_regular(body, separator):
        return None
    names = [str(position) for position in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.py_buffer(body),
            pyarrow.csv.ReadOptions(column_names=names, block_size=max(2**20, width * 2**13)),
            pyarrow.csv.ParseOptions(
                delimiter=separator.replace(_NO_SEPARATOR, "\x1f"),
                newlines_in_values=is_quoted,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None


def _split(content: bytes, separator: str, path: Path) -> Grid:
    file = io.BytesIO(content)
    rows = _rows(file, separator, path)
    parts: list[pa.Table] = []
    lengths, count, width = [], 0, 1
    while batch := list(islice(rows, _BATCH_ROWS if parts else _HEAD_ROWS)):
        lengths.append(np.fromiter(map(len, batch), np.int64))
        count, width = count + len(batch), max(width, lengths[-1].max())
        check_shape(count, width, path)
        cells = list(zip_longest(*batch, fillvalue="")) or [("",) * len(batch)]
        parts.append(pa.table({str(at): pa.array(each, TEXT) for at, each in enumerate(cells)}))
        if len(parts) == 1 and (
            body := _regular_body(content, file.tell(), separator, len(batch[-1]))
        ):
            check_shape(count + len(body), width, path)
            parts.append(body)
            lengths.append(np.full(len(body), body.num_columns))
            break
    if not parts:
        return Grid([], None)
    columns = pa.concat_tables(parts, promote_options="default").columns
    filled = [cells.fill_null("") if cells.null_count else cells for cells in columns]
    return Grid(filled, np.concatenate(lengths), quotes_names=bool(re.match(b'".*\n"', content)))


def read_delimited(
    content: bytes, path: Path, header: bool, decimal: str | None
) -> tuple[Grid, str]:
    """The cells of UTF-8 with plain line ends, and their separator."""
    head = content[: 2**22].decode(errors="ignore")
    if re.match(r'\s*+(<(!doctype|html|table|\?xml)|\[?\s*\{\s*")', head[:200], re.IGNORECASE):
        raise InputError(f"{path}: holds HTML, XML or JSON, not a table. Export it as CSV.")
    if hint := _EXCEL_HINT.match(head):
        separator, content = hint[1], content[content.index(b"\n") :]
    else:
        separator = _find_separator(head, header, decimal)
    if len(content) > table_grid.MAX_CELLS:  # a cell takes at least its separator
        check_shape(content.count(separator.encode()) + content.count(b"\n"), 1, path)
    return _split(content, separator, path), separator
