"""A fitted model by column name, and its JSON file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import model_validator

from holdsup.core.errors import InputError
from holdsup.core.files import write_json
from holdsup.io.formats import Format, read_stamped
from holdsup.io.settings import Settings
from holdsup.methods.sparse_iht.logistic import log_probabilities

KIND, FORMAT = "holdsup sparse-iht model", Format()


class LinearModel(Settings):
    target: str
    columns: tuple[str, ...]  # only those with a weight
    weights: tuple[tuple[float, ...], ...]  # (outputs, columns)
    intercepts: tuple[float, ...]  # (outputs,)
    classes: tuple[str, ...] = ()  # none for a regression; two share one output

    @model_validator(mode="after")
    def _shapes_agree(self) -> Self:
        outputs = len(self.classes) if len(self.classes) > 2 else 1
        rows_fit = [len(row) for row in self.weights] == [len(self.columns)] * outputs
        distinct = all(len(set(names)) == len(names) for names in (self.columns, self.classes))
        if not (rows_fit and distinct) or len(self.intercepts) != outputs or len(self.classes) == 1:
            raise ValueError("its weights do not match its columns and classes. Fit it again.")
        return self

    @classmethod
    def from_estimator(cls, estimator: Any, columns: Sequence[str], target: str = "y") -> Self:
        return cls(
            target=target,
            columns=tuple(columns[position] for position in estimator.support_),
            weights=np.atleast_2d(estimator.coef_)[:, estimator.support_].tolist(),
            intercepts=np.atleast_1d(estimator.intercept_).tolist(),
            classes=tuple(map(str, getattr(estimator, "classes_", ()))),
        )

    def _scores(self, data: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            scores = data @ np.array(self.weights).T + self.intercepts
        if not (sound := (np.abs(scores) < 1e300).all(axis=1)).all():
            raise InputError(
                f"prediction {sound.argmin() + 1:,} of {len(sound):,} is NaN or overflows. Check "
                "its values, and the model's weights."
            )
        return scores

    def probabilities(self, data: np.ndarray) -> np.ndarray:
        """(rows, classes), for data shaped (rows, self.columns)."""
        return np.exp(log_probabilities(self._scores(data)))

    def predict(self, data: np.ndarray) -> np.ndarray:
        if self.classes:
            return np.array(self.classes)[self.probabilities(data).argmax(axis=1)]
        return self._scores(data)[:, 0]


def save_model(model: LinearModel, path: Path | str) -> None:
    write_json(Path(path), {"kind": KIND, "format": FORMAT.number, **model.model_dump()})


def load_model(path: Path | str) -> LinearModel:
    return read_stamped(Path(path), LinearModel, KIND, FORMAT, "holdsup sparse-iht fit -o")
