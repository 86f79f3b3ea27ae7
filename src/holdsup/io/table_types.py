"""Decide whether each column holds numbers, dates, truth values or text."""

import shlex
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from holdsup.core.errors import InputError
from holdsup.io.table_dates import NotADateError, looks_like_date, parse_dates
from holdsup.io.table_grid import Column, blanked, folded, spread
from holdsup.io.table_numbers import (
    MISSING,
    NumberColumn,
    looks_like_number,
    plain_numbers,
    to_pandas,
    without_markers,
    without_missing,
)
from holdsup.io.wording import shown

_TRUTHS = ("true", "false")
_MOST_LABELS = 10_000  # more is free text


def _sample(column: Column) -> list[str]:
    """Cells spread over the column, none of them missing."""
    written = [cell for cell in spread(column.cells) if cell.lower() not in MISSING]
    return written if len(written) > 10 else spread(without_missing(column.cells).drop_null())


def _mostly(test: Callable[[str], bool], sample: list[str]) -> bool:
    return 2 * sum(map(test, sample)) >= len(sample)


def _as_text(column: Column) -> pd.Series:
    return blanked(column.cells, [""]).to_pandas()


@dataclass
class Interpreter:
    """Turns columns of text into values, by the conventions of one file."""

    path: Path
    decimal: str | None
    day_first: bool | None
    notes: list[str]
    point_is_usual: bool = True  # false for semicolons, which come with decimal commas
    _marks_shown: set[str] = field(default_factory=set)

    @property
    def expects_commas(self) -> bool:
        return self.decimal == "," or not self.point_is_usual

    def _misfit(self, column: Column, index: int, expected: str) -> str:
        text = column.text(index)
        misfit = f"{column.place(index)}: {shown(text)} is not {expected}."
        could_be_marker = len(text) <= 20 and text.isprintable() and not looks_like_number(text)
        return misfit + f" If it marks a gap, add --missing {shlex.quote(text)}." * could_be_marker

    def _mark(self, numbers: NumberColumn) -> str | None:
        shared = next(iter(self._marks_shown)) if len(self._marks_shown) == 1 else None
        return self.decimal or numbers.shown_mark() or shared

    def _number_misfit(self, numbers: NumberColumn) -> str | None:
        mark = self._mark(numbers)
        if (index := numbers.first_misfit(mark)) is None:
            return None
        expected = "a number"
        if mark and looks_like_number(numbers.column.text(index)):
            expected += f" with a decimal {'point' if mark == '.' else 'comma'}"
        return self._misfit(numbers.column, index, expected)

    def _values(self, numbers: NumberColumn) -> pd.Series:
        usual = self.point_is_usual and "," not in self._marks_shown
        mark = self._mark(numbers) or numbers.assume_mark(self.path, usual, self.notes)
        if numbers.unit:
            change = (
                "5% is read as 0.05"
                if numbers.unit == "%"
                else f"the unit {numbers.unit} is dropped"
            )
            self.notes.append(f"Column {numbers.column.name!r}: {change}.")
        return without_markers(numbers.values(mark), numbers.column.markers)

    def numbers(self, column: Column) -> np.ndarray:
        """The column as numbers, or an error that names the first other value."""
        numbers = NumberColumn(column)
        if misfit := self._number_misfit(numbers):
            raise InputError(f"{self.path}: {misfit} Correct it or remove the row.")
        return self._values(numbers).to_numpy(np.float64, na_value=np.nan)

    def dates(self, column: Column) -> pd.Series:
        """The column as dates, or an error that names the first other value."""
        try:
            return parse_dates(column, self.day_first, self.path, self.notes)
        except NotADateError as error:
            remedy = "Write it as YYYY-MM-DD."
            if looks_like_number(column.text(error.index)):
                remedy = "If it is a spreadsheet's serial number, format the column as dates."
            misfit = self._misfit(column, error.index, "a date")
            raise InputError(f"{self.path}: {misfit} {remedy}") from None

    def dates_or_text(self, column: Column) -> pd.Series:
        sample = _sample(column)
        if _mostly(looks_like_date, sample) and not _mostly(str.isdigit, sample):
            try:
                return parse_dates(column, self.day_first, self.path, self.notes)
            except NotADateError as error:
                self._note_text(self._misfit(column, error.index, "a date"))
        self._note_near_twins(column)
        return _as_text(column)

    def _note_near_twins(self, column: Column) -> None:
        if len(column.cells[: 2 * _MOST_LABELS].unique()) > _MOST_LABELS:
            return
        labels = column.cells.unique()[:_MOST_LABELS]
        seen: dict[str, str] = {}
        for label in filter(None, labels.to_pylist()):
            if (twin := seen.setdefault(folded(label).rstrip("."), label)) != label:
                self.notes.append(
                    f"Column {column.name!r} has both {shown(twin)} and {shown(label)}, which "
                    "count as different values."
                )
                return

    def _note_text(self, misfit: str) -> None:
        self.notes.append(f"In {misfit} The column is read as text.")

    def _infer(self, column: Column, numbers: NumberColumn | None) -> pd.Series:
        if numbers is None:
            if _mostly(lambda cell: cell.lower() in _TRUTHS, _sample(column)):
                words = pc.ascii_lower(without_missing(column.cells))
                if pc.all(pc.is_in(words.drop_null(), pa.array(_TRUTHS))).as_py():
                    truths = to_pandas(pc.equal(words, "true"))
                    return truths.astype("boolean" if words.null_count else "bool")
            return self.dates_or_text(column)
        if misfit := self._number_misfit(numbers):
            self._note_text(misfit)
        elif numbers.holds_codes():
            self.notes.append(
                f"Column {column.name!r} is read as text, to keep codes such as 007 or 1E1."
            )
        else:
            return self._values(numbers)
        return _as_text(column)

    def _quick_numbers(self, columns: list[Column]) -> dict[str, tuple[pd.Series, str]]:
        if self.decimal == ",":
            return {}
        with ThreadPoolExecutor(pa.cpu_count()) as threads:
            tried = zip(columns, threads.map(plain_numbers, columns), strict=True)
            plain = {column.name: found for column, found in tried if found}
        if any(mark == "." for _, mark in plain.values()):
            self._marks_shown.add(".")
        return plain

    def frame(self, columns: list[Column]) -> pd.DataFrame:
        def is_number(cell: str) -> bool:  # 31.01.2024 has the look of both
            return looks_like_number(cell) and not (cell.count(".") > 1 and looks_like_date(cell))

        plain = self._quick_numbers(columns)
        numeric = {
            column.name: NumberColumn(column)
            for column in columns
            if column.name not in plain and _mostly(is_number, _sample(column))
        }
        for numbers in numeric.values():
            if (mark := numbers.shown_mark()) and numbers.first_misfit(mark) is None:
                self._marks_shown.add(mark)

        def values(column: Column) -> pd.Series:
            if column.name not in plain:
                return self._infer(column, numeric.pop(column.name, None))
            found, mark = plain[column.name]
            is_settled = mark != "?" or self._marks_shown == {"."}
            return found if is_settled else self._infer(column, NumberColumn(column))

        return pd.DataFrame({column.name: values(column) for column in columns}, copy=False)
