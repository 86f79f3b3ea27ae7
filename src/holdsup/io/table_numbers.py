"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, (12), $3, 5%."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from holdsup.core.errors import InputError
from holdsup.io.table_grid import Column, blanked, flags, map_non_ascii, spread
from holdsup.io.wording import shown

# Missing among numbers or dates. In text only an empty cell is: NA is also Namibia.
MISSING = frozenset(
    [
        "",
        *[
            "na",
            "n/a",
            "n.a.",
            "#n/a",
            "<na>",
            "nan",
            "nat",
            "null",
            "none",
            "-",
            "--",
            "—",
            "?",
            ".",
        ],
    ]
)
_MISSING_SPELLINGS = sorted(
    {
        "NaN",
        "NaT",
        *MISSING,
        *map(str.upper, MISSING),
        *map(str.title, MISSING),
        *map(str.capitalize, MISSING),
    }
)

_PLAIN_CHARACTERS = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | str.maketrans(
    "−–’", "--'"
)
_CURRENCY = "[$€£¥₹]"
_SYMBOL = (
    "(?:[nµμumcdkMG]?(?:m|g|s|l|L|Hz|Pa|N|J|Wh|W|V|A|mol)|min|h|days|years|deg|rad|°[CF]?|K|dB|ppm"
    "|ft|lb|USD|EUR|GBP)[23²³]?"
)
UNIT = rf"(?:{_SYMBOL}(?:/{_SYMBOL})?|%|{_CURRENCY})"
_WITH_UNIT = re.compile(rf"[-+−]?[\d.,]*\d (?P<unit>{UNIT})")
_LOOKS_NUMERIC = re.compile(
    rf"[-+−–(]?{_CURRENCY}? ?[-−]?[.,]?\d[\d.,'’ ]*(e[-+]?\d+)? ?(%|{_CURRENCY})?[-)]?|[-+]?inf",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"-?\d*\.?\d+(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_EITHER_MARK = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
# By decimal mark. Groups of two digits are Indian: 12,34,567.
_PATTERNS = {
    ".": r"(?i)^[-+]?(((\d+|[1-9]\d{0,2}([, ']\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+)"
    r"(e[-+]?\d+)?|inf|infinity)$",
    ",": r"(?i)^[-+]?(((\d+|[1-9]\d{0,2}([. ']\d{3})+)(,\d*)?|,\d+)(e[-+]?\d+)?|inf|infinity)$",
}


def looks_like_number(cell: str) -> bool:
    return len(cell) < 400 and bool(_LOOKS_NUMERIC.fullmatch(cell) or _WITH_UNIT.fullmatch(cell))


def without_missing(cells: pa.Array) -> pa.Array:
    return blanked(cells, _MISSING_SPELLINGS)


def to_pandas(cells: pa.Array) -> pd.Series:
    """Integers with gaps become floats, unless that would change one."""
    if cells.null_count and pa.types.is_integer(cells.type):
        ends = pc.min_max(cells).as_py().values()
        if any(abs(end or 0) > 2**53 for end in ends):
            return cells.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
    values = cells.to_pandas()
    # One piece would stay in Arrow's memory, which is read-only.
    return values if getattr(cells, "num_chunks", 1) > 1 else values.copy()


def without_markers(values: pd.Series, markers: Sequence[str]) -> pd.Series:
    """The marker -999 also stands for -999.0."""
    numbers = [float(text) for text in markers if _PLAIN.fullmatch(text)]
    return values.mask(values.isin(numbers)) if numbers and values.dtype.kind in "iuf" else values


def plain_numbers(column: Column) -> tuple[pd.Series, str] | None:
    """A quick way for numbers as programs write them, and the decimal mark that they show.

    That is "" for integers, and "?" if the points that were seen may group digits, as in 1.234.
    """
    sample = spread(column.raw)
    written = [cell for cell in sample if cell.lower() not in MISSING]
    if column.markers or not written or not all(map(_PLAIN.fullmatch, written)):
        return None
    pointed = [cell for cell in written if "." in cell]
    kind = pa.float64() if pointed else pa.int64()
    for has_gaps in (False, True)[len(written) < len(sample) :]:
        cells = without_missing(column.raw) if has_gaps else column.raw
        try:
            numbers = cells.cast(kind)
        except pa.ArrowInvalid:
            continue
        if pointed:
            is_unclear = all(re.match(_EITHER_MARK, cell) for cell in pointed)
            return to_pandas(numbers), "?" if is_unclear else "."
        padded = pc.and_(pc.starts_with(cells, "0"), pc.greater(pc.binary_length(cells), 1))
        return None if pc.any(padded).as_py() else (to_pandas(numbers), "")
    return None


class NumberColumn:
    """A column on its way to numbers. Its decimal mark may have to come from other columns."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.unit = ""
        self._cells = without_missing(column.cells)
        self._stored = None
        if column.stored_numbers is not None and column.stored_numbers.any():
            self._stored = pc.if_else(column.stored_numbers, self._cells, None).cast(pa.float64())
            self._cells = pc.if_else(column.stored_numbers, None, self._cells)
        self._present = flags(self._cells.is_valid())
        try:
            self._cells[:100].cast(pa.float64())  # Arrow is slow to fail on a long array
            self._plain = self._cells.cast(pa.float64())
        except pa.ArrowInvalid:
            self._plain = None
            self._simplify()
            self._fits = {mark: self._matches(pattern) for mark, pattern in _PATTERNS.items()}
        else:
            # A plain number fits a decimal comma too if it is whole, or like 1.234.
            pointed = flags(pc.match_substring(self._cells, "."))
            self._fits = {".": self._present, ",": self._present & ~pointed}
        self._unclear = self._matches(_EITHER_MARK)
        self._fits[","] = self._fits[","] | self._unclear

    def _matches(self, pattern: str) -> np.ndarray:
        return flags(pc.match_substring_regex(self._cells, pattern))

    def _simplify(self) -> None:
        """Plain digits and signs, without a unit that every cell shares."""
        cells = map_non_ascii(self._cells, lambda cell: cell.translate(_PLAIN_CHARACTERS))
        first = cells[self._present.argmax()].as_py()
        if unit := _WITH_UNIT.fullmatch(first) or re.search(f"(?P<unit>%|{_CURRENCY})", first):
            symbol = re.escape(unit["unit"])
            pattern = f" {symbol}$" if unit["unit"][0].isalpha() else f" ?{symbol} ?"
            if pc.all(pc.match_substring_regex(cells, pattern)).as_py():
                self.unit = unit["unit"]
                cells = pc.replace_substring_regex(cells, pattern, "", max_replacements=1)
        if pc.any(pc.ends_with(cells, ")")).as_py():
            cells = pc.replace_substring_regex(cells, r"^\((.+)\)$", r"-\1")
        if pc.any(pc.ends_with(cells, "-")).as_py():
            cells = pc.replace_substring_regex(cells, r"^(.+)-$", r"-\1")
        self._cells = cells

    def shown_mark(self) -> str | None:
        """The decimal mark that this column's own values prove, if any."""
        points, commas = self._fits["."].sum(), self._fits[","].sum()
        return None if points == commas else "." if points > commas else ","

    def first_misfit(self, mark: str | None) -> int | None:
        misfits = self._present & ~self._fits[mark or "."]
        return int(misfits.argmax()) if misfits.any() else None

    def assume_mark(self, path: Path, point_is_usual: bool, notes: list[str]) -> str:
        """The mark when nothing proves one: refuses where it changes a value and is in doubt."""
        if not self._unclear.any():
            return "."
        doubtful = self._unclear & self._matches(",") if point_is_usual else self._unclear
        index = int((doubtful if doubtful.any() else self._unclear).argmax())
        text, plain = shown(self.column.text(index)), self._cells[index].as_py()
        if doubtful.any():
            raise InputError(
                f"{path}: {self.column.place(index)}: {text} is ambiguous: it may be "
                f"{plain.replace(',', '.')} or {re.sub('[.,]', '', plain)}. Name the decimal mark "
                "with --decimal . or --decimal ,"
            )
        notes.append(f"Column {self.column.name!r}: the point in {text} is read as a decimal mark.")
        return "."

    def holds_codes(self) -> bool:
        """Whether the digits are identifiers, like 007 or the well 1E1."""
        if self._present.any() and (self._matches(r"^\d+E\d+$") == self._present).all():
            return True
        return bool(self._matches(r"^(0\d+|\d{20,})$").any()) and not self._matches(r"\D").any()

    def values(self, mark: str) -> pd.Series:
        """int64 if every cell is written as an integer, else float64 with NaN for missing."""
        cells, numbers = self._cells, self._plain
        if numbers is None or mark == ",":
            for separator in " '" + ("," if mark == "." else "."):
                cells = pc.replace_substring(cells, separator, "")
            cells = pc.replace_substring(cells, ",", ".")
            numbers = cells.cast(pa.float64())
        if self.unit == "%":
            numbers = pc.divide(numbers, 100.0)
        if self._stored is not None:
            numbers = pc.coalesce(self._stored, numbers)
            cells = pc.if_else(self.column.stored_numbers, self.column.cells, cells)
        floats = numbers.to_numpy(zero_copy_only=False)
        if self.unit != "%" and np.array_equal(floats, np.rint(floats), equal_nan=True):
            with suppress(pa.ArrowInvalid):
                cells[:100].cast(pa.int64())
                return to_pandas(cells.cast(pa.int64()))
        return to_pandas(numbers)
