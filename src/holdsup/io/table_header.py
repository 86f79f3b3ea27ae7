"""Find a table's column names among the titles, notes and units at its top."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from holdsup.core.errors import InputError
from holdsup.io.table_dates import looks_like_date
from holdsup.io.table_grid import Grid
from holdsup.io.table_numbers import MISSING, UNIT, looks_like_number
from holdsup.io.wording import listed, shown

_SAMPLE_ROWS = 100
_REMARK = ("#", "```")
_BRACKETED = re.compile(r"\(\D.*\)|\[\D.*\]|-*")


def is_value(cell: str) -> bool:
    return looks_like_number(cell) or looks_like_date(cell)


def is_label(cell: str) -> bool:
    return cell.lower() not in MISSING and not is_value(cell)


def filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell]


def rows_named(rows: np.ndarray) -> str:
    numbers = listed((row + 1 for row in rows[:5]), 5) + (", ..." if len(rows) > 5 else "")
    return f"row{'' if len(rows) == 1 else 's'} {numbers}"


@dataclass(frozen=True)
class _Body:
    """What the data rows look like, judged from the later half of a sample."""

    used: list[int]  # the columns that hold anything
    valued: list[int]  # those that mostly hold numbers or dates

    @classmethod
    def of(cls, sample: list[list[str]]) -> "_Body":
        rows = sample[len(sample) // 2 :]
        # Long metadata above a short table reaches into the later half.
        widest = max(len(filled(row)) for row in rows)
        rows = [row for row in rows if 2 * len(filled(row)) > widest][-9:]
        columns = [filled(column) for column in zip(*rows, strict=True)]
        return cls(
            [index for index, cells in enumerate(columns) if cells],
            [
                index
                for index, cells in enumerate(columns)
                if (values := sum(map(is_value, cells))) and values >= sum(map(is_label, cells))
            ],
        )

    def spans(self, row: list[str]) -> bool:
        """Whether a row is about as wide as the table, unlike a title."""
        count = sum(bool(row[index]) or index == 0 for index in self.used)
        return 2 * count > len(self.used) and not row[0].startswith("```")

    def holds_data(self, row: list[str]) -> bool:
        values = sum(is_value(row[index]) for index in self.valued)
        return self.spans(row) and 2 * values > len(self.valued)

    def holds_names(self, row: list[str]) -> bool:
        labels = sum(is_label(row[index]) for index in self.valued)
        return self.spans(row) and labels > sum(is_value(row[index]) for index in self.valued)

    def holds_units(self, row: list[str]) -> bool:
        """Only above numbers is a bare symbol a unit: elsewhere A may be a site."""
        return (
            any(row[index] for index in self.valued)
            and (len(row) > 1 or row[0].startswith(("(", "[")))
            and all(
                _BRACKETED.fullmatch(cell) or (re.fullmatch(UNIT, cell) and index in self.valued)
                for index, cell in enumerate(row)
            )
        )


def _find_header(sample: list[list[str]], rows: np.ndarray, body: _Body) -> int:
    """The header's position in the sample, whose rows in the grid are `rows`."""
    pairs = enumerate(pairwise(map(body.holds_data, sample)))
    end = next((index for index, pair in pairs if all(pair)), len(sample))

    def merit(index: int) -> tuple[int, bool, bool]:
        row = sample[index]
        # "Key, value" lines look like the header of two columns; a gap sets the true one apart.
        after_gap = len(body.used) == 2 and index > 0 and rows[index] - rows[index - 1] > 1
        names = {row[position] for position in body.used} - {""}
        # An index often has no name, and R leaves out even its cell.
        unnamed = len(names) == len(body.used) - 1 > 0 and "" in (row[0], row[-1])
        is_first = unnamed and index == 0 and not body.holds_data(sample[min(1, len(sample) - 1)])
        is_apart = after_gap and not body.holds_data(sample[index - 1])
        return len(names) + (is_first and len(names) > 1), not row[0].startswith(_REMARK), is_apart

    candidates = [
        index
        for index, row in enumerate(sample[:end])
        if body.holds_names(row)
        and not (body.holds_units(row) and index and body.spans(sample[index - 1]))
    ]
    if candidates:
        return max(candidates, key=merit)
    wide = (index for index, row in enumerate(sample) if body.spans(row) and row[0][:2] != "# ")
    return next(wide, 0)


def _check_header(row: list[str], number: int, path: Path, notes: list[str]) -> None:
    names = filled(row)
    values = [name for name in names if is_value(name)]
    # Years, or the 0, 1, 2 that pandas writes.
    counting = len(values) > 1 and all(
        first.isdecimal() and second.isdecimal() and float(first) + 1 == float(second)
        for first, second in pairwise(values)
    )
    if len(values) == len(names) and not counting:
        raise InputError(
            f"{path}: row {number}: expected column names, got {listed(names, 5)}. Add a header "
            "row above the data."
        )
    if values:
        notes.append(f"Row {number} is taken as the header, though it holds {listed(values, 5)}.")


def _levels_of_names(sample: list[list[str]], body: _Body) -> tuple[list[str], int] | None:
    """pandas writes each level of names on a row, and then the index's name alone on one."""
    end = next((at for at, row in enumerate(sample[:5]) if not all(row[1:])), 0)
    levels = [row[1:] for row in sample[:end]]
    if end < 2 or 0 not in body.valued or any(sample[end][1:]) or not is_label(sample[end][0]):
        return None
    if any(is_value(row[0]) for row in sample[:end]):
        return None
    telling = [level for level in levels if len(set(level)) > 1] or levels[-1:]
    return [sample[end][0], *map(" ".join, zip(*telling, strict=True))], end + 1


def split_header(
    grid: Grid, rows: np.ndarray, header: bool, markers: Sequence[str], path: Path, notes: list[str]
) -> tuple[list[str], int | None, np.ndarray]:
    """The columns' names, the row that has them, and the rows below."""
    sample = grid.rows(rows[:_SAMPLE_ROWS])
    body = _Body.of(sample)
    if header and (stacked := _levels_of_names(sample, body)):
        names, below = stacked
        notes.append(f"The column names come from {rows_named(rows[:below])}: {listed(names, 4)}.")
        return names, rows[0], rows[below:]
    if header:
        start = _find_header(sample, rows, body)
        _check_header(sample[start], rows[start] + 1, path, notes)
    else:
        titles = (
            row[0].startswith(_REMARK) or (not body.spans(row) and is_label(filled(row)[0]))
            for row in sample
        )
        start = next((index for index, title in enumerate(titles) if not title), 0)
    if start:
        first = shown(filled(sample[0])[0])
        notes.append(f"Dropped {rows_named(rows[:start])} above the table ({first}).")
    if not header:
        return [""] * len(grid.columns), None, rows[start:]
    below = start + 1
    if below < len(sample) and sample[below] != sample[start] and body.holds_units(sample[below]):
        notes.append(f"Dropped row {rows[below] + 1}, which holds units.")
        below += 1
    elif below < len(sample) and sample[below] != sample[start]:
        # ND and <0.5 are data, but words that all differ are hardly that.
        words = {sample[below][index] for index in body.valued} - set(markers)
        names = [word for word in words if is_label(word) and word[0] not in "<>"]
        if len(names) == len(body.valued) > 1:
            raise InputError(
                f"{path}: row {rows[below] + 1}: looks like units or a second header "
                f"({listed(filled(sample[below]), 5)}). Keep one row of column names. If these "
                "mark gaps, name each with --missing."
            )
    return sample[start], rows[start], rows[below:]
