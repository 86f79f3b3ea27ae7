"""What `fit` does between reading a table and printing a result."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from holdsup.io.tables import Table
from holdsup.io.wording import listed
from holdsup.methods.sparse_iht.constraints import GroupBalls
from holdsup.methods.sparse_iht.estimators import SparseClassifier, SparseRegressor
from holdsup.methods.sparse_iht.tables.factors import term_names
from holdsup.methods.sparse_iht.tables.limits import active_limits
from holdsup.methods.sparse_iht.tables.reading import Examples
from holdsup.methods.sparse_iht.tables.storage import LinearModel
from holdsup.methods.sparse_iht.validation import choose_k


def _describe(model: LinearModel) -> dict[str, Any]:
    rows = [
        {name: weight for name, weight in zip(model.terms, row, strict=True) if weight}
        for row in model.weights
    ]
    if len(rows) == 1:
        return {"weights": rows[0], "intercept": model.intercepts[0]}
    return {
        "weights": dict(zip(model.classes, rows, strict=True)),
        "intercept": dict(zip(model.classes, model.intercepts, strict=True)),
    }


def _baselines(model: LinearModel) -> dict[str, str]:
    """For each factor, the commonest level without a weight, from which the others differ."""
    unweighted = {
        t for t, used in zip(model.terms, np.any(model.weights, 0), strict=True) if not used
    }
    baselines: dict[str, str] = {}
    for name in model.levels:
        if own := [term for term in term_names([name], model.levels) if term in unweighted]:
            baselines[name] = own[0].removeprefix(f"{name}=")
    return baselines


def row_times(table: Table, examples: Examples) -> np.ndarray | None:
    """From the first column that dates every example."""
    columns = (table.frame[name].iloc[examples.data.index] for name in table.frame.columns)
    dated = (cells for cells in columns if cells.dtype.kind == "M" and cells.notna().all())
    return next((cells.to_numpy() for cells in dated), None)


def _spans_of_time(
    examples: Examples, times: np.ndarray | None, folds: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Shuffled folds test a row beside its neighbours in time, so any drifting column would help.

    Empty if there are no such spans, or if a class lies wholly within one.
    """
    target = examples.target
    rows = np.arange(len(target)) if examples.weights is None else np.flatnonzero(examples.weights)
    if times is None or len(distinct := np.unique(times[rows])) < folds:
        return []
    span = np.searchsorted(distinct, times[rows]) * folds // len(distinct)
    splits = [(rows[span != each], rows[span == each]) for each in range(folds)]
    if target.dtype.kind == "U" and any({*target[rows]} - {*target[fit]} for fit, _ in splits):
        return []
    return splits


def fit_table(
    examples: Examples,
    k: int | None,
    constraint: GroupBalls,
    forced: list[str],
    *,
    max_k: int,
    folds: int,
    seed: int,
    times: np.ndarray | None,
    **settings: Any,
) -> tuple[LinearModel, dict[str, Any]]:
    """The model and a report on it. Without `k`, cross-validation chooses it."""
    data, target, notes = examples.data, examples.target, []
    columns, by_row = list(data.columns), examples.weights
    classifies = target.dtype.kind == "U"
    kind = SparseClassifier if classifies else SparseRegressor
    estimator = kind(constraint=constraint, forced=forced, random_state=seed % 2**32, **settings)
    classes = len(set(target)) if classifies else 0
    outputs = classes if classes > 2 else 1
    size, fewest = len(columns) * outputs, max(len(forced) * outputs, 1)
    validation = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        warnings.filterwarnings("ignore", "X: |.* only numbers the rows")  # the reader said so
        if k is None:
            most = min(max(max_k, fewest), size)
            ks = np.unique(np.geomspace(fewest, most, 40).round().astype(int))
            cv = _spans_of_time(examples, times, folds) or folds
            path = choose_k(estimator, data, target, ks, cv=cv, seed=seed, sample_weight=by_row)
            k = path.k
            validation = {str(k): loss for k, loss in zip(path.ks, path.losses, strict=True)}
            if k == most < size:
                notes.append(f"validation chose the largest k tried, {k}. Raise --max-k.")
        elif k > size:
            notes.append(f"k is {k}, but there are only {size} weights to choose from.")
        estimator.set_params(k=k).fit(data, target, by_row)
        score = estimator.score(data, target, by_row)
    notes += dict.fromkeys(str(warning.message) for warning in caught)
    model = LinearModel.from_estimator(estimator, columns, examples.target_name)
    if idle := [name for name in forced if name not in model.columns]:
        notes.append(f"kept, but their best weight within the limits is 0: {listed(idle)}")
    weights = np.atleast_2d(estimator.coef_)
    return model, {
        **_describe(model),
        "columns": list(model.columns),
        "baselines": _baselines(model),
        "classes": list(model.classes) or None,
        "k": k,
        "rows": len(target),
        "training_accuracy" if classifies else "training_r2": score,
        "active_limits": active_limits(constraint, weights, estimator.term_columns_, columns),
        "validation": validation,
        "solver": estimator.solver,
        "warnings": notes,
    }
