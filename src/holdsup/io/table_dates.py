"""Dates as people write them: 2024-01-31, 31/01/2024, 1/31/24, 31 Jan 2024, with any time."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from holdsup.core.errors import InputError
from holdsup.io.table_grid import Column, flags
from holdsup.io.table_numbers import to_pandas, without_missing
from holdsup.io.wording import shown

_DAY_AND_TIME = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?P<day>.*?)(?:(?:T|,? +)(?P<time>\d\d?:\d\d.*))?$"
)
_MONTH = (
    "(jan(uary?)?|feb(r|ruary)?|mar(ch?)?|apr(il?)?|may|june?|july?|aug(u|ust)?|sep(t|tember)?"
    r"|oct(o|ober)?|nov(e|ember)?|dec(e|ember)?)\.?"
)
_DAY, _YEAR = r"\d\d?(st|nd|rd|th|\.)?", r"(\d{4}|\d\d)"
# Each spelling's parts, for strptime. 1.2.10 is more likely a version than a date.
_SPELLINGS = {
    re.compile(pattern, re.IGNORECASE | re.ASCII): parts
    for pattern, parts in {
        r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?": "%Y %m %d",
        r"(1[89]|2[01])\d{6}": "%Y%m%d",
        r"\d{4}-\d\d": "%Y %m",
        rf"\d\d?[-/]\d\d?[-/]{_YEAR}|\d\d\.\d\d\.\d\d|\d\d?\. ?\d\d?\. ?\d{{4}}": "{order} {year}",
        rf"{_DAY}[- /]?{_MONTH},?[- /]?{_YEAR}": "%d %b {year}",
        rf"{_MONTH}[- /]{_DAY}(, ?|[- /]){_YEAR}": "%b %d {year}",
        rf"{_MONTH}[- ]\d{{4}}": "%b %Y",
    }.items()
}


class NotADateError(Exception):
    def __init__(self, index: int) -> None:
        self.index = index


def _parts(day: str) -> str:
    return next((parts for pattern, parts in _SPELLINGS.items() if pattern.fullmatch(day)), "")


def looks_like_date(cell: str) -> bool:
    match = re.match(_DAY_AND_TIME, cell) if 6 <= len(cell) <= 60 else None
    return match is not None and bool(_parts(match["day"]))


def _has_short_year(day: str) -> bool:
    return "{year}" in _parts(day) and not day[-4:].isdigit()


def _midnight(day: str, day_first: bool) -> datetime | None:
    order, year = "%d %m" if day_first else "%m %d", "%y" if _has_short_year(day) else "%Y"
    words = re.findall(r"\d+|(?<![a-z])[a-z]{3}", day.lower())
    with suppress(ValueError):
        return datetime.strptime(" ".join(words), _parts(day).format(order=order, year=year) or "?")
    return None


def _clock(text: str) -> time | None:
    pattern = r"(\d+)(:[\d:.,]+) ?([AP]M)? ?(.*)"
    hour, rest, half, zone = re.findall(pattern, text.upper() or "0:00")[0]
    hours = int(hour) % 12 + 12 * (half == "PM") if half and int(hour) <= 12 else int(hour)
    with suppress(ValueError):
        return time.fromisoformat(f"{hours:02}{rest}{re.sub('^(UTC|GMT)$', 'Z', zone)}")
    return None


def _since_midnight(text: str) -> timedelta | None:
    """In UTC if the time has a zone."""
    if (clock := _clock(text)) is None:
        return None
    local = datetime.combine(datetime.min, clock, None) - datetime.min
    return local - (clock.utcoffset() or timedelta())


def _each_distinct(cells: pa.Array, convert: Callable[[str], Any], kind: pa.DataType) -> pa.Array:
    encoded = cells.dictionary_encode()
    return pa.array(map(convert, encoded.dictionary.to_pylist()), kind).take(encoded.indices)


def _find_order(days: pa.Array, column: Column, path: Path, notes: list[str]) -> bool:
    """Whether the day comes first in dates like 01/02/2024."""
    kinds: dict[tuple[bool, bool], list[str]] = {}
    for day in days.drop_null().unique().to_pylist():
        if "{order}" in _parts(day) and (one := _midnight(day, True)) != (
            other := _midnight(day, False)
        ):
            kinds.setdefault((one is not None, other is not None), []).append(day)
    day_first, month_first = kinds.get((True, False)), kinds.get((False, True))
    unclear = kinds.get((True, True))

    def located(text: str) -> str:
        return f"{column.place(pc.index(days, text).as_py())}: {shown(text)}"

    if day_first and month_first:
        raise InputError(
            f"{path}: {located(day_first[0])} has the day first, but {shown(month_first[0])} has "
            "the month first. Write all dates as YYYY-MM-DD."
        )
    if day_first or month_first or not unclear:
        return bool(day_first)
    if all("." in text for text in unclear):
        notes.append(f"Column {column.name!r}: {shown(unclear[0])} is read as day.month.year.")
        return True
    raise InputError(
        f"{path}: {located(unclear[0])} is ambiguous: the day or the month may come first. Use "
        "--day-first or --month-first, or write dates as YYYY-MM-DD."
    )


def parse_dates(column: Column, day_first: bool | None, path: Path, notes: list[str]) -> pd.Series:
    """Times with a zone come back in UTC. Raises NotADateError for the first other value."""
    cells, local, utc = without_missing(column.cells), pa.timestamp("us"), pa.timestamp("us", "UTC")
    for iso_type in (local, utc):
        with suppress(pa.ArrowInvalid):
            cells[:100].cast(iso_type)  # Arrow is slow to fail on a long array
            return to_pandas(cells.cast(iso_type))
    days, times = pc.extract_regex(cells, _DAY_AND_TIME).flatten()
    if day_first is None:
        day_first = _find_order(days, column, path, notes)
    midnights = _each_distinct(days, lambda day: _midnight(day, day_first), local)
    moments = pc.add(midnights, _each_distinct(times, _since_midnight, pa.duration("us")))
    present = flags(cells.is_valid())
    if (misfits := present & flags(moments.is_null())).any():
        raise NotADateError(int(misfits.argmax()))
    zoned = flags(pc.match_substring_regex(times, r"(?i)[-+zug]"))
    if zoned.any() and (bare := present & ~zoned).any():
        raise InputError(
            f"{path}: {column.place(int(bare.argmax()))}: has no time zone, but other rows do. "
            "Give all times a zone, or none."
        )
    if _has_short_year(days[example := int(present.argmax())].as_py() or ""):
        notes.append(
            f"Column {column.name!r} has two-digit years: {shown(column.text(example))} is read "
            f"as {midnights[example].as_py().date()}."
        )
    return to_pandas(moments.cast(utc if zoned.any() else local))
