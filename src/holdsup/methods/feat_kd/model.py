"""The fitted model, y = β0 + Σ βj φj(x) for each target, and its JSON file. It needs no torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import field_validator, model_validator

from holdsup.core.files import write_json
from holdsup.io.formats import Format, read_stamped
from holdsup.io.settings import Settings
from holdsup.io.wording import counted, listed, shown
from holdsup.methods.feat_kd import printing
from holdsup.methods.feat_kd.formulas import (
    MOST_SYMBOLS,
    OPERATORS,
    Formula,
    constants,
    evaluate,
    leaves,
    size,
)
from holdsup.methods.feat_kd.inputs import Input, as_text, encode, identifier

KIND, FORMAT = "holdsup feat-kd model", Format()
_MOST_TERMS = 200
_ROUNDING = 1e-4  # of a target's spread: how far a rounded weight may move a training prediction


def _as_formula(stored: Any) -> Formula:
    if isinstance(stored, str):
        return stored
    if isinstance(stored, int | float) and not isinstance(stored, bool) and abs(stored) < 1e308:
        return float(stored)
    if isinstance(stored, list | tuple) and len(stored) == 3 and stored[0] in tuple(OPERATORS):
        return stored[0], _as_formula(stored[1]), _as_formula(stored[2])
    raise ValueError(f"{shown(stored)} is no name, number or [operator, left, right].")


class FormulaModel(Settings):
    method: Literal["distill", "greedy"]
    targets: tuple[str, ...]
    inputs: tuple[Input, ...]  # only those that a term uses
    levels: dict[str, tuple[str, ...]]  # of their text columns, all that training saw
    terms: tuple[Any, ...]  # the formulas φ, which the targets share
    weights: tuple[tuple[float, ...], ...]  # (targets, 1 + terms), the intercept first

    @field_validator("terms")
    @classmethod
    def _are_formulas(cls, terms: tuple[Any, ...]) -> tuple[Formula, ...]:
        formulas = tuple(map(_as_formula, terms))
        for formula in formulas:
            # SymPy would try to write out 99^(99^99), or the factor of ((98 x)^98)^98...
            if size(formula) > MOST_SYMBOLS or len(constants(formula)) == len(leaves(formula)):
                raise ValueError(
                    f"{shown(formula)} must have a name, and at most {MOST_SYMBOLS} symbols."
                )
        return formulas

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        names = {item.name for item in self.inputs}
        used = {leaf for term in self.terms for leaf in leaves(term) if isinstance(leaf, str)}
        if not (
            len(set(self.targets)) == len(self.targets) > 0
            and len(self.terms) <= _MOST_TERMS
            and [len(row) for row in self.weights] == [1 + len(self.terms)] * len(self.targets)
            and len(names) == len(self.inputs)
            and used <= names
            and all(name == identifier(name) for name in names)
        ):
            raise ValueError("its targets, inputs, terms and weights disagree. Fit it again.")
        return self

    @property
    def equations(self) -> dict[str, Formula]:
        """Each target's whole formula."""
        equations = {}
        for target, (intercept, *weights) in zip(self.targets, self.weights, strict=True):
            total: Formula = intercept
            for weight, term in zip(weights, self.terms, strict=True):
                is_inverse = isinstance(term, tuple) and term[:2] == ("/", 1.0)
                part = ("/", weight, term[2]) if is_inverse else ("*", weight, term)
                if weight:
                    total = ("+", total, part) if total else part
            equations[target] = total
        return equations

    @property
    def size(self) -> int:
        """The names, numbers and operators of the longest equation."""
        return max(map(size, self.equations.values()))

    def to_text(self) -> dict[str, str]:
        return {target: printing.to_text(tree) for target, tree in self.equations.items()}

    def to_sympy(self) -> dict[str, Any]:
        return {target: printing.to_sympy(tree) for target, tree in self.equations.items()}

    def to_latex(self) -> dict[str, str]:
        return {
            target: f"{printing.latex_name(identifier(target))} = {printing.to_latex(tree)}"
            for target, tree in self.equations.items()
        }

    def legend(self) -> dict[str, str]:
        """What each name in the formulas stands for."""
        return {item.name: item.meaning() for item in self.inputs}

    def encode(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        """The value of each name in the formulas, for each row."""
        return encode(self.inputs, frame)

    def _values(self, formulas: Sequence[Formula], frame: pd.DataFrame) -> np.ndarray:
        inputs, values = self.encode(frame), np.empty((len(frame), len(formulas)))
        for position, formula in enumerate(formulas):
            values[:, position] = evaluate(formula, inputs)
        return values

    def transform(self, frame: pd.DataFrame) -> np.ndarray:
        """(rows, terms)"""
        return self._values(self.terms, frame)

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        """(rows, targets). Not finite at a pole, which lies outside the training range."""
        return self._values(list(self.equations.values()), frame)

    def outside_range(self, frame: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
        """Which rows leave the training range in a column that the formula uses, and how."""
        rows, messages, inputs = np.zeros(len(frame), bool), [], self.encode(frame)
        for item in self.inputs:
            outside = (inputs[item.name] < item.low) | (inputs[item.name] > item.high)
            if outside.any():
                ends = f"{item.shown(item.low)} to {item.shown(item.high)}"
                messages.append(
                    f"column {item.column!r} is outside the training range, {ends}, "
                    f"in {counted(int(outside.sum()), 'row')}."
                )
            rows |= outside
        for column in dict.fromkeys(item.column for item in self.inputs if item.kind == "level"):
            texts = as_text(frame[column])
            if (new := ~texts.isin(self.levels.get(column, ())).to_numpy()).any():
                values = listed(map(shown, texts[new].unique()), 5)
                messages.append(
                    f"column {column!r} has values that training never saw, in "
                    f"{counted(int(new.sum()), 'row')}: {values}."
                )
            rows |= new
        return rows, messages


def _rounded(value: float, tolerance: float) -> float:
    shorter = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(short for short in (0.0, *shorter) if abs(short - value) <= tolerance)


def linear_weights(features: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Least squares, shaped (targets, 1 + terms), with no more digits than matter."""
    means, centred = features.mean(0), features - features.mean(0)
    reach = np.abs(centred).max(0)
    exact = np.linalg.lstsq(centred / reach, targets - targets.mean(0))[0].T / reach
    rows = []
    for target, weights in zip(targets.T, exact, strict=True):
        tolerance = _ROUNDING * target.std()
        short = [_rounded(w, tolerance / far) for w, far in zip(weights, reach, strict=True)]
        rows.append([_rounded(target.mean() - means @ short, tolerance), *short])
    return np.array(rows)


def save_model(model: FormulaModel, path: Path | str) -> None:
    write_json(Path(path), {"kind": KIND, "format": FORMAT.number, **model.model_dump()})


def load_model(path: Path | str) -> FormulaModel:
    return read_stamped(Path(path), FormulaModel, KIND, FORMAT, "holdsup feat-kd fit -o")
