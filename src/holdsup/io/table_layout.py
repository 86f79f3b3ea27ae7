"""From a grid of cells to named columns of data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from holdsup.core.errors import InputError
from holdsup.io.table_grid import Column, Grid
from holdsup.io.table_header import rows_named, split_header
from holdsup.io.table_margins import without_footer, without_interruptions
from holdsup.io.wording import counted, listed, shown


def check_names(names: list[str], place: object) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{place}: {count} columns are named {shown(name)}. Rename one.")


def _check_lengths(
    grid: Grid, lengths: np.ndarray, rows: np.ndarray, model: int, path: Path
) -> None:
    """Refuse rows whose cells would land in the wrong columns. A trailing separator is fine."""
    most = lengths[model]
    least = max(index for index, cell in enumerate(grid.rows(np.array([model]))[0], 1) if cell)
    long = rows[lengths[rows] > most]
    harmless = grid.matching(long, [""] * (len(grid.columns) - most), most)
    wrong = np.r_[rows[lengths[rows] < least], np.setdiff1d(long, harmless)]
    if len(wrong):
        row = wrong.min()
        remedy = "Give every row all its cells, and check that the file is complete."
        if lengths[row] > most:
            remedy = "Put quotes around values that contain the separator, or name every column."
        raise InputError(
            f"{path}: row {row + 1}: has {counted(lengths[row], 'cell')}, but row "
            f"{model + 1} has {most}. {remedy}"
        )


def _has_row_names(grid: Grid, lengths: np.ndarray, rows: np.ndarray, header_row: int) -> bool:
    """R's write.table starts each row with its name, in quotes, and gives that column no cell."""
    if not (grid.quotes_names and (lengths[rows] == lengths[header_row] + 1).all()):
        return False
    ends_empty = len(grid.matching(rows, [""], lengths[header_row])) == len(rows)
    return not ends_empty and len(grid.column(0, rows).cells.unique()) == len(rows)


def _numbers_the_rows(cells: pa.Array) -> bool:
    first = cells[0].as_py()
    return first in ("0", "1") and cells.equals(
        pa.array(np.arange(len(cells)) + int(first)).cast(cells.type)
    )


def find_columns(
    grid: Grid, header: bool, markers: Sequence[str], path: Path, notes: list[str]
) -> list[Column]:
    """The named columns of data. Whatever is left out goes into `notes`."""
    rows = np.arange(len(grid.columns[0]) if grid.columns else 0)
    empty = grid.matching(rows, [""] * len(grid.columns))
    if not len(rows := np.delete(rows, empty)):
        raise InputError(f"{path}: is empty. Export the table again.")
    names, header_row, rows = split_header(grid, rows, header, markers, path, notes)
    rows = without_footer(grid, without_interruptions(grid, rows, names, notes), path, notes)
    if not len(rows):
        raise InputError(f"{path}: has a header but no rows of data. Export the table again.")
    if grid.lengths is not None:
        if header_row == 0 and _has_row_names(grid, grid.lengths, rows, header_row):
            names = ["", *names[:-1]]
        else:
            _check_lengths(
                grid, grid.lengths, rows, rows[0] if header_row is None else header_row, path
            )
        if re.match(r"#\s*[^\W\d]", names[0]):
            names[0] = re.sub(r"^#\s*(?!of |\s)", "", names[0])  # as numpy.savetxt writes a header
    if len(empty := empty[(rows[0] < empty) & (empty < rows[-1])]):
        notes.append(f"Dropped {counted(len(empty), 'empty row')} ({rows_named(empty)}).")

    columns: list[Column] = []
    unused = []
    for position, name in enumerate(" ".join(name.split()) for name in names):
        column = grid.column(position, rows, name or f"column_{len(columns) + 1}")
        if not name and not pc.any(pc.not_equal(column.cells, "")).as_py():
            unused.append(position + 1)
        elif header and not name and not columns and _numbers_the_rows(column.cells):
            notes.append(f"Dropped column {position + 1}, which only numbers the rows.")
        else:
            if header and not name:
                notes.append(f"Column {position + 1} has no name, so it is called {column.name}.")
            columns.append(replace(column, markers=markers))
    if unused:
        notes.append(f"Dropped {counted(len(unused), 'empty column')} ({listed(unused, 5)}).")
    check_names([column.name for column in columns], f"{path}: row {(header_row or 0) + 1}")
    return columns
