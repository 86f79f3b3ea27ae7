"""The rows below a table's header that are provably no data: totals, remarks and comments."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from holdsup.core.errors import InputError
from holdsup.io.table_grid import Column, Grid, flags
from holdsup.io.table_header import filled, is_label, is_value, rows_named
from holdsup.io.table_numbers import NumberColumn, looks_like_number
from holdsup.io.wording import counted, shown

_FOOTER_ROWS = 20
_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|totale|totaal|sum|summe|gesamt|合计|合計|average|mean):?",
    re.IGNORECASE,
)
_FEWEST_AVERAGED = 5  # of fewer rows, one may be the mean by chance


def _summarises(column: Column) -> str | None:
    """Whether the last cell is the "sum" of those above, their "mean", or "neither"."""
    last = column.text(-1)
    # A stray marker is left out, as a spreadsheet leaves it out of a sum.
    is_number = pc.match_substring_regex(column.cells, r"^\W{0,3}\d")
    cells = pc.if_else(is_number, column.cells, "")
    numbers = NumberColumn(
        Column("", pa.chunked_array([cells]), column.rows, column.stored_numbers)
    )
    if not looks_like_number(last):
        return None
    found = "neither"
    for mark in ".,":
        if numbers.first_misfit(mark) is not None:
            continue
        values = numbers.values(mark).to_numpy(float, na_value=np.nan)
        above = values[:-1][np.isfinite(values[:-1])]
        if not above.any() and not values[-1]:
            return None
        # Each number may have been rounded to the digits that the last one shows.
        digits = re.search(rf"\{mark}(\d+)", last)
        step = 10.0 ** -len(digits[1] if digits else "") / (100 if numbers.unit == "%" else 1)
        slack = 1e-9 * np.abs(above).sum() + step / 2
        rounded_parts = np.sqrt(len(above)) * step / 2 if digits else 0
        if abs(above.sum() - values[-1]) <= slack + rounded_parts:
            return "sum"
        if len(above) and abs(above.mean() - values[-1]) <= slack:
            found = "mean"
    return found


def _is_summary(
    grid: Grid, rows: np.ndarray, last: list[str], path: Path, notes: list[str]
) -> bool:
    label = filled(last)[0]
    if not _SUMMARY.fullmatch(label) or len(grid.matching(rows, [label], last.index(label))) > 1:
        return False
    kinds = [_summarises(grid.column(at, rows)) for at, cell in enumerate(last) if cell]
    if not any(kinds):
        return False
    if "neither" not in kinds and ("sum" in kinds or len(rows) > _FEWEST_AVERAGED):
        return True
    if "sum" in kinds:
        raise InputError(
            f"{path}: row {rows[-1] + 1}: is called {shown(label)}, but only some of its numbers "
            "are the sums of the rows above. Remove it, or rename it if it is data."
        )
    notes.append(
        f"Row {rows[-1] + 1} is kept as data: it is called {shown(label)}, but its numbers are "
        "not the sums of the rows above."
    )
    return False


def _is_remark(grid: Grid, rows: np.ndarray, last: list[str]) -> bool:
    """Whether a last row with one text is a remark, and not a record with missing cells."""
    text, recent = filled(last)[0], rows[-_FOOTER_ROWS:]
    if len(filled(last)) > 1 or not is_label(text):
        return False
    wide = {
        at: row for at, row in zip(recent, grid.rows(recent), strict=True) if len(filled(row)) > 1
    }
    if text.startswith("```") or not wide:
        return text.startswith("```")
    above = max(wide)
    signs = (
        rows[-1] - above > (recent > above).sum(),  # an empty row sets it apart
        grid.lengths is not None and grid.lengths[rows[-1]] < grid.lengths[above],
        " " in text and any(is_value(row[last.index(text)]) for row in wide.values()),
        bool(re.match(r"[#*†]|.*: |(\S+ ){3}", text)),  # it reads like one
    )
    return sum(signs) >= 2


def without_footer(grid: Grid, rows: np.ndarray, path: Path, notes: list[str]) -> np.ndarray:
    """Totals are judged from the top down, so that an average is not held to include a total."""
    start = len(rows)
    while start > max(1, len(rows) - _FOOTER_ROWS):
        (last,) = grid.rows(rows[start - 1 : start])
        if not (_SUMMARY.fullmatch(filled(last)[0]) or _is_remark(grid, rows[:start], last)):
            break
        start -= 1
    kept = rows[:start]
    for index in range(start, len(rows)):
        (last,), with_it = grid.rows(rows[index : index + 1]), np.append(kept, rows[index])
        if _is_summary(grid, with_it, last, path, notes):
            kind = "a summary"
        elif _is_remark(grid, rows[: index + 1], last):
            kind = "a remark"
        else:
            kept = with_it
            continue
        text = shown(filled(last)[0])
        notes.append(f"Dropped row {rows[index] + 1}, {kind} below the table ({text}).")
    return kept


def without_interruptions(
    grid: Grid, rows: np.ndarray, header: list[str], notes: list[str]
) -> np.ndarray:
    """Without comment lines, and headers that came from joining files."""
    comments = repeats = rows[:0]
    if grid.lengths is not None and 0 < 2 * len(lone := rows[grid.lengths[rows] == 1]) <= len(rows):
        comments = lone[flags(pc.starts_with(grid.column(0, lone).cells, "# "))]
    if len(filled(header)) > 1:
        repeats = grid.matching(rows, header)
    for dropped, kind in ((comments, "comment"), (repeats, "repeated header")):
        if len(dropped):
            notes.append(f"Dropped {counted(len(dropped), kind)} ({rows_named(dropped)}).")
            rows = np.setdiff1d(rows, dropped, assume_unique=True)
    return rows
