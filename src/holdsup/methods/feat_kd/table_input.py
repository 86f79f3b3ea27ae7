"""A user's table as the frames that the estimator and a saved model take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from holdsup.core.errors import InputError
from holdsup.io.labels import respelled
from holdsup.io.tables import Table
from holdsup.io.wording import counted
from holdsup.methods.feat_kd.model import FormulaModel


def _levels(table: Table, name: str, known: Sequence[str] = ()) -> pd.Series:
    return pd.Series(respelled(table.labels(name), known), dtype=str)


def _training_column(table: Table, name: str) -> np.ndarray | pd.Series:
    column = table.frame[name]
    if column.dtype.kind == "M":
        return table.dates(name, allow_missing=True)
    if column.dtype.kind in "biuf":
        return table.numbers(name, allow_missing=True)
    # Numbers with a typo among them must not pass for thousands of categories.
    if column.nunique() > 10 and table.share_of_numbers(name) > 0.8:
        try:
            table.numbers(name, allow_missing=True)
        except InputError as error:
            raise InputError(
                f"{error} If it holds categories, add --categorical {name!r}."
            ) from error
    return _levels(table, name)


def read_examples(
    table: Table, targets: Sequence[str], ignore: Sequence[str], categorical: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """Inputs, targets and notes. Rows without a target are dropped."""
    wanted, ignored, texts = (
        [table.column(n) for n in names] for names in (targets, ignore, categorical)
    )
    y = pd.DataFrame({name: table.numbers(name, allow_missing=True) for name in wanted})
    x = pd.DataFrame({
        name: _levels(table, name) if name in texts else _training_column(table, name)
        for name in table.frame.columns
        if name not in wanted + ignored
    })  # fmt: skip
    if not len(x.columns):
        raise InputError(f"{table.path}: has no column left to predict from. Add or keep one.")
    known, notes = y.notna().all(axis=1).to_numpy(), []
    if not known.all():
        notes.append(
            f"{table.path}: dropped {counted(int((~known).sum()), 'row')} without a target, "
            f"first row {table.rows[~known][0]}."
        )
    return x[known], y[known], notes


def read_new_rows(table: Table, model: FormulaModel) -> tuple[pd.DataFrame, list[str]]:
    """The columns that the model uses, under its spelling of their names, and notes."""
    frame, notes = pd.DataFrame(index=range(len(table.frame))), []
    for item in sorted(model.inputs, key=lambda item: item.kind != "missing"):
        if item.kind in ("number", "date"):
            read = table.numbers if item.kind == "number" else table.dates
            frame[item.column] = read(item.column, allow_missing=True)
            if missing := int(frame[item.column].isna().sum()):
                cells = counted(missing, "cell")
                notes.append(f"column {item.column!r}: the training median fills {cells}.")
        elif item.kind == "level":
            frame[item.column] = _levels(table, item.column, model.levels.get(item.column, ()))
        else:
            frame[item.column] = table.frame[table.column(item.column)]
    return frame, notes
