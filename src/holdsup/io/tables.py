"""Tables as people save them: CSV, TSV, gzip, Parquet and xlsx."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from holdsup.core.errors import InputError
from holdsup.io import table_grid
from holdsup.io.labels import without_float_ending
from holdsup.io.sources import read_bytes
from holdsup.io.table_delimited import read_delimited
from holdsup.io.table_grid import TEXT, Column, folded, tidy
from holdsup.io.table_layout import check_names, find_columns
from holdsup.io.table_numbers import looks_like_number, to_pandas, without_markers
from holdsup.io.table_types import Interpreter
from holdsup.io.text import decode
from holdsup.io.wording import closest, counted, listed

_CODE = re.compile(r"0\d+|\d{20,}|\d+E\d+")


def _spelled(cell: object, rounded: bool) -> str:
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:.15g}" if rounded else without_float_ending(repr(float(cell)))


class Table:
    """A table's values, with what is needed to name a cell of its file in a message."""

    def __init__(
        self,
        frame: pd.DataFrame,
        rows: np.ndarray,
        interpreter: Interpreter,
        written: Sequence[Column] = (),
    ) -> None:
        self.path = interpreter.path
        self.frame = frame
        self.rows = rows  # for each row of `frame`, its number in the file, from 1
        self.notes = interpreter.notes  # what was dropped or assumed, for stderr
        self._interpreter = interpreter
        self._written = {column.name: column for column in written}

    def column(self, name: str) -> str:
        """The file's spelling of a column's name, whatever its case, spaces, _ and -."""
        if name in self.frame.columns:
            return name
        names = list(self.frame.columns)
        matches = [other for other in names if folded(other) == folded(name)]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise InputError(
                f"{self.path}: {name!r} matches the columns {listed(matches)}. Spell one exactly."
            )
        hint = f" Did you mean {similar!r}?" if (similar := closest(name, names)) else ""
        raise InputError(f"{self.path}: has no column {name!r}. Use one of: {listed(names)}.{hint}")

    def place(self, index: int, name: str) -> str:
        """Where row `index` of the frame is, as in "a.csv: row 7, column 'price'"."""
        return f"{self.path}: row {self.rows[index]}, column {self.column(name)!r}"

    def _as_text(self, name: str) -> Column:
        series = self.frame[name]
        if series.dtype.kind == "f":
            series = series.map(lambda value: f"{value:.15g}")
        texts = series.astype(str).str.strip().where(series.notna(), "")
        return Column(name, pa.chunked_array([texts.tolist()], TEXT), self.rows)

    def _refuse_missing(self, missing: np.ndarray, name: str) -> None:
        if missing.any():
            raise InputError(
                f"{self.place(int(missing.argmax()), name)}: the value is missing "
                f"({counted(int(missing.sum()), 'row')} in all). Fill it in or remove the row."
            )

    def numbers(self, name: str, *, allow_missing: bool = False) -> np.ndarray:
        """A column as finite float64, with NaN for missing cells if those are allowed."""
        name = self.column(name)
        if self.frame[name].dtype.kind in "biuf":
            values = self.frame[name].to_numpy(np.float64, copy=True, na_value=np.nan)
        else:
            values = self._interpreter.numbers(self._as_text(name))
        if np.isinf(values).any():
            index = int(np.isinf(values).argmax())
            raise InputError(
                f"{self.place(index, name)}: {values[index]} is not a finite number. Correct it or "
                "remove the row."
            )
        if not allow_missing:
            self._refuse_missing(np.isnan(values), name)
        return values

    def labels(self, name: str, *, by_value: bool = False) -> np.ndarray:
        """A column as text, with "" for a missing cell. 1.1 and 1.10 stay two labels.

        A column of whole numbers loses its .0, truth values are True and False, and dates have the
        year first. With `by_value`, a number is spelt with up to 15 digits, whatever the file has.
        """
        name = self.column(name)
        values = self.frame[name]
        as_written = name in self._written and values.dtype.kind in "iufM" and not by_value
        if as_written:
            written = self._written[name].cells.to_pandas().where(values.notna())
            if values.dtype.kind == "M" and not written.dropna().str.match(r"\d{4}-").all():
                written = values.astype(str).where(values.notna())
            values = written
        elif values.dtype == object:  # lists, from Parquet
            values = values.map(str, na_action="ignore")
        codes, distinct = pd.factorize(values)
        texts = [_spelled(cell, by_value) for cell in distinct]
        if as_written and self._interpreter.expects_commas and self.frame[name].dtype.kind == "f":
            texts = [text if "." in text else text.replace(",", ".") for text in texts]
        whole = list(map(without_float_ending, texts))
        if as_written and not any("." in text for text in whole):
            texts = whole
        return np.array([*texts, ""], object)[codes]

    def share_of_numbers(self, name: str) -> float:
        """Near 1 for numbers with typos or markers among them, which `numbers` would name."""
        cells = self.frame[self.column(name)].dropna()
        if cells.dtype.kind in "biufmM" or cells.empty:
            return float(cells.dtype.kind in "biuf")
        counts = cells.astype(str).value_counts()
        are = np.array(
            [looks_like_number(text) and not _CODE.fullmatch(text) for text in counts.index]
        )
        # One marker can fill most of a column, but is still one of many values.
        return max(counts[are].sum() / len(cells), are.mean() if len(counts) > 10 else 0)

    def matrix(
        self, names: Sequence[str] | None = None, *, allow_missing: bool = False
    ) -> np.ndarray:
        """`numbers` for several columns, by default all, shaped (rows, columns)."""
        chosen = list(self.frame.columns) if names is None else names
        columns = [self.numbers(name, allow_missing=allow_missing) for name in chosen]
        return np.column_stack(columns) if columns else np.empty((len(self.frame), 0))

    def dates(self, name: str, *, allow_missing: bool = False) -> np.ndarray:
        """A column as datetime64[us], in UTC if it has a zone. 20240131 counts as a date here."""
        name = self.column(name)
        series = self.frame[name]
        if series.dtype.kind != "M":
            series = self._interpreter.dates(self._as_text(name))
        if series.dt.tz is not None:
            series = series.dt.tz_convert(None)
        values = series.to_numpy("datetime64[us]", copy=True)
        if not allow_missing:
            self._refuse_missing(np.isnat(values), name)
        return values


def _parquet_table(content: bytes, interpreter: Interpreter, markers: list[str]) -> Table:
    from holdsup.io.table_parquet import read_parquet

    path = interpreter.path
    named = [(tidy(name), cells) for name, cells in read_parquet(content, path, interpreter.notes)]
    if not named or not len(named[0][1]):
        raise InputError(f"{path}: has no rows of data. Export the table again.")
    check_names([name for name, _ in named], path)
    rows = np.arange(len(named[0][1])) + 1
    texts = {
        name: Column(name, pa.chunked_array([cells.fill_null("")]), rows, markers=markers)
        for name, cells in named
        if cells.type == TEXT
    }
    frame = {
        name: interpreter.dates_or_text(texts[name])
        if name in texts
        else without_markers(to_pandas(cells), markers)
        for name, cells in named
    }
    return Table(pd.DataFrame(frame), rows, interpreter, list(texts.values()))


def read_table(
    path: Path,
    *,
    header: bool = True,
    decimal: str | None = None,
    day_first: bool | None = None,
    sheet: str | None = None,
    missing: Sequence[str] | None = None,
    encoding: str | None = None,
) -> Table:
    """Read a table, whose format is told by its content and not by its name.

    Without a `header`, the columns are column_1, column_2 and so on. `decimal` ("." or ",") and
    `day_first` are needed only where the file does not show them; the errors call them --decimal
    and --day-first or --month-first. `missing` lists more texts that stand for a missing value.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"{path}: {decimal!r} is no decimal mark. Use --decimal . or --decimal ,")
    content = read_bytes(path, table_grid.MAX_BYTES)
    notes: list[str] = []
    markers = [tidy(text) for text in ([missing] if isinstance(missing, str) else missing or ())]
    interpreter = Interpreter(path, decimal, day_first, notes)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            f"{path}: is an old .xls workbook, or has a password. Save it as plain xlsx or CSV."
        )
    if content.startswith(b"PK\x03\x04"):
        from holdsup.io.table_workbook import read_workbook

        grid = read_workbook(content, path, sheet, notes)
    elif sheet is not None:
        raise InputError(f"{path}: is not an xlsx workbook, so it has no sheets. Drop --sheet.")
    elif content.startswith(b"PAR1") and b"\0" in content:  # a CSV may start with PAR1 too
        return _parquet_table(content, interpreter, markers)
    else:
        text = decode(content, path, notes, encoding, "Name its encoding, as in --encoding cp1250.")
        is_unchanged = text.isascii() and len(text) == len(content) and b"\r" not in content
        content = content if is_unchanged else text.encode(errors="replace")
        del text
        grid, separator = read_delimited(content, path, header, decimal)
        interpreter.point_is_usual = separator != ";"
    del content  # a large file should not be held thrice
    columns = find_columns(grid, header, markers, path, notes)
    return Table(interpreter.frame(columns), columns[0].rows, interpreter, columns)
