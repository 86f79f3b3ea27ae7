"""The cells of a text table or a sheet, before any meaning is given to them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from holdsup.core.errors import InputError

MAX_BYTES = 2**30  # unpacked
MAX_CELLS = 100_000_000
MAX_COLUMNS = 20_000
TEXT = pa.large_string()

_SPACES = str.maketrans("\u00a0\u2007\u2009\u202f", "    ", "\u200b\u200e\u200f\ufeff")
_SAMPLE_CELLS = 40


def check_shape(rows: int, columns: int, path: Path) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{path}: has {columns:,} columns, above the limit of {MAX_COLUMNS:,}. Keep fewer."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(f"{path}: has more than the limit of {MAX_CELLS:,} cells. Split it.")


def flags(condition: pa.Array) -> np.ndarray:
    """An Arrow condition in NumPy, false where it is null."""
    return condition.fill_null(False).to_numpy(zero_copy_only=False)


def spread(cells: pa.Array) -> list[str]:
    """A few cells from all over a column."""
    step = max(1, len(cells) // _SAMPLE_CELLS)
    return [cells[index].as_py() for index in range(0, len(cells), step)]


def blanked(cells: pa.Array, texts: Sequence[str], blank: str | None = None) -> pa.Array:
    sizes = pc.binary_length(cells)
    if (pc.min(sizes).as_py() or 0) > max(len(text.encode()) for text in texts):
        return cells  # much quicker to see than that no cell is among them
    found = pc.is_in(cells, pa.array(texts, TEXT))
    return pc.if_else(found, blank, cells) if pc.any(found).as_py() else cells


def map_non_ascii(cells: pa.Array, change: Callable[[str], str]) -> pa.Array:
    chosen = pc.invert(pc.string_is_ascii(cells)).fill_null(False)
    if not chosen.true_count:
        return cells
    encoded = cells.filter(chosen).dictionary_encode()
    changed = pa.array(map(change, encoded.dictionary.to_pylist()), cells.type)
    return pc.replace_with_mask(cells, chosen, changed.take(encoded.indices))


def tidy(text: str) -> str:
    """One spelling for text that looks the same: composed accents and plain spaces."""
    return unicodedata.normalize("NFC", text).translate(_SPACES).strip()


def folded(name: str) -> str:
    """A name without its case, letter width, or the choice of space, _ or - between words."""
    plain = unicodedata.normalize("NFKC", tidy(name)).casefold()
    return " ".join(re.sub(r"(?<=\w)[-_](?=\w)", " ", plain).split())


@dataclass(frozen=True)
class Column:
    """The text of one column, and what is needed to name a cell in a message."""

    name: str
    raw: pa.ChunkedArray  # as in the file, which is all that plain numbers need
    rows: np.ndarray  # each cell's row in the file, from 1
    stored_numbers: np.ndarray | None = None  # which cells a workbook holds as numbers
    markers: Sequence[str] = ()  # the user's words for a missing value

    @cached_property
    def cells(self) -> pa.Array:
        cells = map_non_ascii(pc.ascii_trim_whitespace(self.raw).combine_chunks(), tidy)
        return blanked(cells, self.markers, "") if self.markers else cells

    def place(self, index: int) -> str:
        return f"row {self.rows[index]}, column {self.name!r}"

    def text(self, index: int) -> str:
        return str(self.cells[index].as_py())


@dataclass
class Grid:
    """Columns of text, in which a short row is filled with empty cells."""

    columns: list[pa.ChunkedArray]
    lengths: np.ndarray | None  # of a text file's rows; a sheet's have none
    stored_numbers: list[np.ndarray] = field(default_factory=list)
    quotes_names: bool = False  # whether the first two rows start with a quote, as R's do

    def rows(self, indices: np.ndarray) -> list[list[str]]:
        first = int(indices[0])  # Arrow would join a column's chunks to take from them
        parts = (cells[first : indices[-1] + 1].take(indices - first) for cells in self.columns)
        return [list(map(tidy, row)) for row in zip(*(p.to_pylist() for p in parts), strict=True)]

    def column(self, position: int, rows: np.ndarray, name: str = "") -> Column:
        cells = self.columns[position]
        is_run = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        stored = self.stored_numbers[position][rows] if self.stored_numbers else None
        return Column(
            name, cells[rows[0] : rows[-1] + 1] if is_run else cells.take(rows), rows + 1, stored
        )

    @cached_property
    def _first_cells(self) -> pa.Array:
        return Column("", self.columns[0], np.empty(0)).cells

    def matching(self, rows: np.ndarray, texts: Sequence[str], start: int = 0) -> np.ndarray:
        """Those of `rows` whose cells are `texts`, from the column `start` on."""
        for position, text in enumerate(texts, start):
            if position == 0:
                rows = rows[flags(pc.equal(self._first_cells, text))[rows]]
            elif len(rows):
                rows = rows[flags(pc.equal(self.column(position, rows).cells, text))]
        return rows
