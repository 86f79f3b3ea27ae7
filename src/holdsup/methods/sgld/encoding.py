"""A table's rows as vectors in the unit ball. No row affects the vector of another.

Statistics of the private table would leak past the bounds. So numbers are standardised by a
public table, or else turned into waves that need no scale. Text is hashed instead of listed.
"""

import zlib
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from holdsup.core.errors import InputError
from holdsup.io.labels import respelled, without_float_ending
from holdsup.io.settings import Settings
from holdsup.io.tables import Table
from holdsup.io.wording import counted, listed, shown

BUCKETS = 32  # for each text column
WAVES = 5  # for each number without a scale
MOST_CLASSES = 100
_MOST_NUMBERED_CLASSES = 10  # a column with more distinct numbers is a quantity
_RARE = 5
_MOST_VALUES = 2 * 10**8


class Scale(Settings):
    centre: float = Field(gt=-1e101, lt=1e101)
    spread: float = Field(gt=0, lt=1e101)


class Encoding(Settings):
    target: str
    classes: tuple[str, ...] = Field(max_length=MOST_CLASSES)  # none for regression
    numbers: tuple[str, ...]
    texts: tuple[str, ...]
    scales: dict[str, Scale]  # by column, with a regression's target
    labels_by_value: bool = False  # whether 0.50 and 0.5 were one label in training

    @model_validator(mode="after")
    def _classes_differ(self) -> Self:
        if len(self.classes) == 1 or len(set(self.classes)) < len(self.classes):
            raise ValueError("needs two or more distinct classes, or none. Train again.")
        return self

    @property
    def width(self) -> int:
        numbers = sum(1 if name in self.scales else WAVES for name in self.numbers)
        return 1 + numbers + BUCKETS * len(self.texts)

    def rows(self, table: Table) -> np.ndarray:
        """A missing number becomes zeros, and missing text is a value of its own."""
        count = len(table.frame)
        if count * self.width > _MOST_VALUES:
            raise InputError(
                f"{table.path}: needs over {_MOST_VALUES:,} values. Use fewer columns."
            )
        blocks = [np.ones(count)]  # the intercept
        for name in self.numbers:
            values = table.numbers(name, allow_missing=True)
            block = self._standard(name, values) if name in self.scales else _waves(values)
            blocks.append(np.nan_to_num(block))
        for name in self.texts:
            labels = table.labels(name, by_value=self.labels_by_value)
            texts = labels if self.labels_by_value else map(without_float_ending, labels)
            hashes = [zlib.crc32(text.casefold().encode()) for text in texts]
            blocks.append(np.eye(BUCKETS)[np.array(hashes) % BUCKETS])
        rows = np.column_stack(blocks)
        rows /= np.sqrt(len(blocks))
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)

    def gaps(self, table: Table) -> list[str]:
        """A note for each column of numbers that has missing values."""
        return [
            f"{table.path}: column {name!r}: {counted(missing, 'missing value')} encoded as 0."
            for name in self.numbers
            if (missing := int(np.isnan(table.numbers(name, allow_missing=True)).sum()))
        ]

    def _standard(self, name: str, values: np.ndarray) -> np.ndarray:
        scale = self.scales.get(name, Scale(centre=0, spread=1))
        with np.errstate(over="ignore"):
            return np.clip((values - scale.centre) / scale.spread, -1e50, 1e50)

    def targets(self, table: Table) -> np.ndarray:
        if not self.classes:
            return self._standard(self.target, table.numbers(self.target))
        labels = respelled(table.labels(self.target, by_value=self.labels_by_value), self.classes)
        codes = pd.Index(self.classes).get_indexer(pd.Index(labels))
        if (codes < 0).any():
            index = int(codes.argmin())
            problem = f"{shown(labels[index])} is no class" if labels[index] else "it is missing"
            raise InputError(
                f"{table.place(index, self.target)}: {problem}. Use one of "
                f"{listed(self.classes)}, or remove the row."
            )
        return codes

    def in_target_units(self, values: np.ndarray) -> np.ndarray:
        scale = self.scales.get(self.target)
        return values * scale.spread + scale.centre if scale else values


def _waves(values: np.ndarray) -> np.ndarray:
    """Waves in a number's logarithm vary as much for ages as for incomes. Their norm is below 1."""
    phase = np.arcsinh(10 * np.clip(values, -1e50, 1e50))
    waves = [wave(frequency * phase) for frequency in (1, 3) for wave in (np.cos, np.sin)]
    return np.column_stack([np.tanh(values), *waves]) / np.sqrt(3)


def _is_numeric(table: Table, name: str) -> bool:
    """Also if most cells are: then `Table.numbers` names the one that was mistyped."""
    return table.share_of_numbers(name) > 0.8


def _classes(table: Table, target: str, task: str, notes: list[str]) -> tuple[str, ...]:
    if task == "regression":
        return ()
    if task == "auto" and _is_numeric(table, target):
        values = np.unique(table.numbers(target))
        if len(values) > _MOST_NUMBERED_CLASSES or (len(values) > 2 and (values % 1).any()):
            return ()
    counts = pd.Series([label for label in table.labels(target) if label]).value_counts()
    if not 2 <= len(counts) <= MOST_CLASSES:
        raise InputError(
            f"{table.path}: column {target!r} has {counted(len(counts), 'distinct value')}. "
            f"Choose a target with 2 to {MOST_CLASSES} classes, or with numbers."
        )
    if rare := sorted(counts.index[counts < _RARE]):
        notes.append(
            f"fewer than {_RARE} rows have the class {listed(rare)}. The model names its classes, "
            "which gives such rows away unless the list is public. Give it with --classes."
        )
    return tuple(sorted(map(str, counts.index)))


def _scale(table: Table, name: str) -> Scale:
    values = table.numbers(name, allow_missing=True)
    values = values[~np.isnan(values)]
    if len(values) < 2 or np.abs(values).max() > 1e100:
        raise InputError(
            f"{table.path}: column {name!r} needs two or more numbers, all below 1e100, to give a "
            "scale. Fill it in, or leave it out with --ignore."
        )
    span = np.ptp(values)  # the squares of tiny numbers would round to 0
    spread = span * (values / span).std() if span else 1
    return Scale(centre=float(values.mean()), spread=float(spread) or float(span))


def choose_encoding(
    table: Table,
    target: str,
    *,
    scale_by: Table | None = None,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    task: str = "auto",
    classes: Sequence[str] = (),
) -> tuple[Encoding, list[str]]:
    """The encoding, and what the user should be told of it."""
    target, notes = table.column(target), list[str]()
    skipped, as_text = ({table.column(name) for name in names} for names in (ignore, categorical))
    if classes and (task == "regression" or len(set(classes)) != len(classes) or len(classes) < 2):
        raise InputError("--classes needs two or more distinct names, and no --task regression.")
    if len(classes) > MOST_CLASSES or "" in classes:
        raise InputError(f"--classes takes at most {MOST_CLASSES} names, none of them empty.")
    numbers, texts = [], []
    for name in table.frame.columns:
        if name == target or name in skipped:
            continue
        if name in as_text:
            texts.append(name)
        elif table.frame[name].dtype.kind == "M":
            notes.append(f"left out column {name!r}, which holds dates.")
        elif _is_numeric(table, name):
            numbers.append(name)
        else:
            texts.append(name)
    if not numbers and not texts:
        raise InputError(f"{table.path}: has no column to predict {target!r} from. Add one.")
    names = tuple(classes) or _classes(table, target, task, notes)
    scaled = numbers if names else [*numbers, target]
    scales = {name: _scale(scale_by, name) for name in scaled} if scale_by else {}
    encoding = Encoding(
        target=target, classes=names, numbers=tuple(numbers), texts=tuple(texts), scales=scales
    )
    return encoding, notes + encoding.gaps(table)
