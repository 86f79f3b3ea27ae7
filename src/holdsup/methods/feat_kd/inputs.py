"""From a table's columns to the named numbers that formulas use. Nothing is rescaled.

A number keeps its unit, a duration counts seconds, and a date days since 1970. A missing one
becomes the training median, and gets a 0/1 input that marks it. Dates also give the sine and cosine
of the season and of the time of day. Text gets a 0/1 input for each common value.
"""

import keyword
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from numbers import Real
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from holdsup.core.errors import InputError
from holdsup.io.settings import Settings
from holdsup.io.wording import counted, listed, shown
from holdsup.methods.feat_kd.formulas import FUNCTIONS

_MOST_LEVELS = 20
_RARE = 0.01  # of the rows
_CYCLES = {"season": 365.2425, "daytime": 1.0}  # in days
_SUFFIXES = {"number": "", "date": "_days", "duration": "_seconds"}
LARGEST = 1e150  # squares must stay finite, and those of its inverse above 0


def as_text(column: pd.Series) -> pd.Series:
    """Missing is "". The number 2.0 is "2", since a reader's types can differ between files."""

    def spelled(value: Any) -> str:
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

    if isinstance(column.dtype, pd.StringDtype):
        return column.fillna("")
    return column.astype(object).map(spelled).where(column.notna(), "")


def _kind(column: pd.Series) -> Literal["number", "date", "duration", "level"]:
    if column.dtype.kind == "m":
        return "duration"
    if column.dtype.kind == "M":
        return "date"
    if column.dtype == object:
        if column.notna().any() and all(isinstance(cell, timedelta) for cell in column.dropna()):
            return "duration"
        return "number" if all(isinstance(cell, Real) for cell in column.dropna()) else "level"
    return "number" if column.dtype.kind in "biuf" else "level"


def _numbers(column: pd.Series, kind: str) -> np.ndarray:
    try:
        found = _kind(column) if column.notna().any() else kind
        if found != kind and (found, kind) != ("level", "number"):
            raise TypeError("convert it to the type that it had in training")
        if kind == "duration":
            return pd.to_timedelta(column).dt.total_seconds().to_numpy(float, na_value=np.nan)
        if kind == "date":
            # In NumPy, since pandas would go through nanoseconds, which end in the year 2262.
            times = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy()
            return (times - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
        values = pd.to_numeric(column).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"column {column.name!r} must hold {kind}s: {error}.") from error
    if (np.abs(values) > LARGEST).any():
        raise InputError(
            f"column {column.name!r} has a value that is infinite or beyond {LARGEST}. "
            "Correct it, or leave the cell empty."
        )
    return values


class Input(Settings):
    name: str  # an identifier, as it stands in formulas
    column: str
    kind: Literal["number", "date", "duration", "sine", "cosine", "level", "missing"]
    level: str = ""  # the text that makes a level's input 1
    fill: float = 0.0  # for a missing number or date
    low: float = 0.0  # the training range
    high: float = 1.0
    period: Annotated[float, Field(gt=0)] = 1.0  # of a sine or cosine of a date, in days

    @property
    def source(self) -> str:
        """What its column holds."""
        return "date" if self.kind in ("sine", "cosine") else self.kind

    def values(self, column: pd.Series) -> np.ndarray:
        if self.kind == "level":
            return (as_text(column) == self.level).to_numpy(float)
        if self.kind == "missing":
            return column.isna().to_numpy(float)
        values = _numbers(column, self.source)
        values = np.where(np.isnan(values), self.fill, values)
        if self.kind == self.source:
            return values
        angles = 2 * np.pi * (values / self.period % 1)
        return np.sin(angles) if self.kind == "sine" else np.cos(angles)

    def shown(self, value: float) -> str:
        if self.kind == "date" and abs(value) < 1e9:
            return str(np.datetime64("1970-01-01") + np.timedelta64(int(value // 1), "D"))
        return f"{value:g}"

    def meaning(self) -> str:
        if self.kind in ("level", "missing"):
            what = repr(self.level) if self.level else "missing"
            return f"1 if {self.column!r} is {what}, else 0"
        unit = {"date": " in days since 1970-01-01", "duration": " in seconds"}.get(self.source, "")
        value = f"{self.column!r}{unit}, or {self.fill!r} if missing"
        if self.kind == self.source:
            return value
        return f"{self.kind[:3]}(2 pi d / {self.period!r}), where d is {value}"


def identifier(text: str, taken: Iterable[str] = (), functions: Iterable[str] = FUNCTIONS) -> str:
    letters = (c if f"a{c}".isidentifier() else " " for c in unicodedata.normalize("NFKC", text))
    stem = "_".join("".join(letters).split()).strip("_")
    name = stem = stem if stem.isidentifier() else f"x{stem}"
    number, reserved = 1, {*taken, "abs", *functions, *keyword.kwlist}
    while name in reserved:
        number += 1
        name = f"{stem}_{number}"
    return name


def _cycles(title: Any, days: np.ndarray) -> list[tuple[str, dict[str, Any]]]:
    """Those that the dates go through for the most part, and meet at four places or more."""
    # A calendar year keeps its season when its last fifth is held out.
    spec = {"column": title, "fill": float(np.median(days)), "low": -1.0}
    return [
        (f"{title}_{name}_{kind[:3]}", spec | {"kind": kind, "period": period})
        for name, period in _CYCLES.items()
        if np.ptp(days) >= 0.7 * period and len(set(np.round(days / period * 24) % 24)) >= 4
        for kind in ("sine", "cosine")
    ]


def learn_inputs(frame: pd.DataFrame) -> tuple[list[Input], list[str]]:
    """The inputs of these training rows, and notes on what was filled in or left out."""
    found: list[tuple[str, dict[str, Any]]] = []
    notes, unused = [], []
    for title, column in frame.items():
        before, kind = len(found), _kind(column)
        if kind == "level":
            counts = as_text(column).value_counts().sort_index().sort_values(
                ascending=False, kind="stable"
            )  # fmt: skip
            common = counts[counts.between(max(2, _RARE * len(frame)), len(frame) - 2)]
            levels = common.index[:_MOST_LEVELS]
            for level in levels:
                spec = {"column": title, "kind": kind, "level": level}
                found.append((f"{title}_{level or 'missing'}", spec))
            if len(levels) and (rare := len(counts) - len(levels)):
                notes.append(f"column {title!r}: {counted(rare, 'rarer value')} got no input.")
        else:
            values = _numbers(column, kind)
            known = values[~np.isnan(values)]
            if len(known) and np.ptp(known) >= 1 / LARGEST:
                spec = {"column": title, "kind": kind, "fill": float(np.median(known))}
                spec |= {"low": float(known.min()), "high": float(known.max())}
                found.append((f"{title}{_SUFFIXES[kind]}", spec))
                found += _cycles(title, known) if kind == "date" else []
                if missing := len(values) - len(known):
                    notes.append(f"column {title!r}: the median fills {counted(missing, 'cell')}.")
            if 2 <= len(known) <= len(values) - 2:
                found.append((f"{title}_missing", {"column": title, "kind": "missing"}))
        if len(found) == before:
            unused.append(shown(title))
    if unused:
        notes.append(f"left out, as constant or as text with no common value: {listed(unused)}.")
    # A column whose name is fit for a formula keeps it, whatever else would be spelt that way.
    own = {t for t, spec in found if t == spec["column"] and t == identifier(t)}
    inputs, taken = [], set(own)
    for text, spec in found:
        name = text if text == spec["column"] and text in own else identifier(text, taken)
        taken.add(name)
        inputs.append(Input(name=name, **spec))
    return inputs, notes


def encode(inputs: Sequence[Input], frame: pd.DataFrame) -> dict[str, np.ndarray]:
    if absent := sorted({item.column for item in inputs} - set(frame.columns)):
        raise InputError(f"the formula needs the missing columns {listed(absent)}. Add them.")
    return {item.name: item.values(frame[item.column]) for item in inputs}


def as_numbers(data: Any) -> np.ndarray:
    """An array, Series or DataFrame of numbers, shaped (rows, columns)."""
    try:
        values = np.asarray(data, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{error}. Give numbers, or use FeatKDRegressor.") from error
    if not np.isfinite(values).all():
        raise InputError("a value is missing or infinite. Fill it in, or use FeatKDRegressor.")
    return values.reshape(len(values), -1)


def as_columns(data: Mapping[str, np.ndarray] | pd.DataFrame) -> dict[str, np.ndarray]:
    return {str(name): as_numbers(column)[:, 0] for name, column in data.items()}


def as_matrix(values: dict[str, np.ndarray]) -> np.ndarray:
    return np.column_stack(list(values.values()))
