"""Fit on most rows, and score on the rest beside a linear model and the teacher."""

from dataclasses import asdict
from typing import Any
from warnings import catch_warnings, filterwarnings

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.io.wording import counted
from holdsup.methods.feat_kd.estimator import FeatKDRegressor
from holdsup.methods.feat_kd.inputs import LARGEST, as_matrix, encode
from holdsup.methods.feat_kd.printing import to_text

_FEWEST_ROWS = 20
_FEW_TEST_ROWS = 50
_FRONT_ROWS = 20_000


def split_rows(rows: int, share: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions of the rows to fit on and to test on."""
    order, count = stream("feat-kd split", seed).permutation(rows), max(2, round(share * rows))
    return order[count:], order[:count]


def split_by_time(x: pd.DataFrame, share: float) -> tuple[str, np.ndarray, np.ndarray] | None:
    """The first column that dates every row, its earlier rows and its latest.

    A random test row has its neighbours in time among the fitted rows, so any drifting column
    would seem to predict it.
    """
    for name, times in x.select_dtypes(["datetime", "datetimetz"]).dropna(axis=1).items():
        first = times.sort_values().iloc[-max(2, round(share * len(x)))]
        latest = (times >= first).to_numpy()
        if latest.mean() <= min(2 * share, 0.6):  # else a few dates only label groups of rows
            return str(name), np.flatnonzero(~latest), np.flatnonzero(latest)
    return None


def predict_linear(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    return make_pipeline(StandardScaler(), LinearRegression()).fit(x, y).predict(new)


def _r2(truth: Any, predicted: np.ndarray) -> float | None:
    with np.errstate(all="ignore"):
        finite = np.isfinite(np.square(predicted).sum())
    return float(r2_score(truth, predicted)) if finite else None


def fit_and_test(
    estimator: FeatKDRegressor, x: pd.DataFrame, y: pd.DataFrame, share: float, seed: int,
    *, shuffle: bool = False,
) -> dict[str, Any]:  # fmt: skip
    """The test rows take no part in the fit, so the scores are those of the saved model."""
    if len(x) < _FEWEST_ROWS:
        raise InputError(
            f"has {counted(len(x), 'row')} with a target. Give {_FEWEST_ROWS} or more."
        )
    for name in y.columns[y.nunique() == 1]:
        raise InputError(f"the target {name!r} is the same in every row. Choose another.")
    for name in y.columns[y.abs().max() > LARGEST]:  # the estimator would miss one in a test row
        raise InputError(f"the target {name!r} has a value beyond {LARGEST}. Use a larger unit.")
    by_time = None if shuffle else split_by_time(x, share)
    dated, train, test = by_time or (None, *split_rows(len(x), share, seed))
    new, truth = x.iloc[test], y.iloc[test].to_numpy()
    with catch_warnings():
        filterwarnings("ignore", ".*only numbers the rows")  # the command says so itself
        model = estimator.fit(x.iloc[train], y.iloc[train]).model_
    some = stream("feat-kd front", seed).permutation(train)[:_FRONT_ROWS]
    predicted, matrix = model.predict(new), as_matrix(encode(estimator.inputs_, x))
    score = _r2(truth, predicted)
    linear = _r2(truth, predict_linear(matrix[train], y.to_numpy()[train], matrix[test]))

    warnings = list(estimator.notes_)
    if score is None:
        warnings.append("a test row lies on a pole of the formula, so there is no test R².")
    elif linear is not None and score < linear - 0.01:
        warnings.append("a linear model in all columns scores better on the test rows.")
    if not model.terms:
        warnings.append("no formula explains more than chance would, so this is the mean.")
    elif score is None or score < 0:
        warnings += [f"among the test rows, {text}" for text in model.outside_range(new)[1]]
    if len(test) < _FEW_TEST_ROWS:
        advice = "" if dated else " Try other seeds too."
        warnings.append(f"with {len(test)} test rows the scores are rough.{advice}")
    return {
        "formula": estimator.formula_,
        "size": model.size,
        "method": model.method,
        "validation_r2": estimator.validation_r2_,
        "test_r2": score,
        "linear_r2": linear,
        "teacher_r2": estimator.teacher_ and _r2(truth, estimator.predict_teacher(new)),
        "rows": {"fit": len(train), "test": len(test)},
        "tested_on": f"the latest rows by {dated}" if dated else "random rows",
        "where": model.legend(),
        "targets": {
            name: {"formula": text, "test_r2": _r2(truth[:, index], predicted[:, index])}
            for index, (name, text) in enumerate(model.to_text().items())
        },
        "terms": [to_text(term) for term in model.terms],
        "front": [
            {
                "size": each.size,
                "fit_r2": _r2(y.iloc[some], each.predict(x.iloc[some])),
                "test_r2": _r2(truth, each.predict(new)),
                "chosen": each is model,
                "formula": each.formula,
            }
            for each in estimator.front_
        ],
        "units": [
            asdict(unit) | {"formula": unit.formula and to_text(unit.formula)}
            for unit in estimator.distilled_
        ],
        "warnings": warnings,
    }
