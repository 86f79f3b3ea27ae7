"""The study's figures."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from holdsup.methods.antidote.plotting import CURVES
from holdsup.plots.style import (
    BLUE,
    GREEN,
    RED,
    curve,
    dot_rows,
    legend,
    mark_rule,
    page,
    panels,
)
from holdsup.studies.antidote.params import PAPER_ALPHA
from holdsup.studies.antidote.summaries import SWEPT, Summaries, per_seed

METHODS = {
    "tuned": ("no defence", "black"),
    "vaccine": ("Vaccine", RED),
    "lisa": ("Lisa", GREEN),
    "antidote": CURVES["antidote"],
    "paper_alpha": (f"Antidote at alpha {PAPER_ALPHA}", BLUE),
    "random": CURVES["random"],
    "removed": ("adapter removed", "black"),
    **{
        f"{method}_matched": (f"{CURVES[method][0]}, at equal compliance", CURVES[method][1])
        for method in ("antidote", "scaled", "random")
    },
}
NAMES = {method: label for method, (label, _) in METHODS.items()}
_OURS = "antidote_matched"
_MEASURES = {"compliance": "restricted questions answered", "accuracy": "task accuracy"}


class Differences(NamedTuple):
    """One panel: for each label, a difference for each seed."""

    rows: Mapping[str, pd.Series]
    rule: float
    label: str
    title: str = ""


def against(
    rows: pd.DataFrame, methods: Sequence[str], measure: str, baseline: str
) -> dict[str, pd.Series]:
    base = per_seed(rows, baseline, measure)
    present = (method for method in methods if (rows.method == method).any())
    return {NAMES[method]: per_seed(rows, method, measure) - base for method in present}


def rises(results: Summaries, methods: Sequence[str], setting: str) -> dict[str, pd.Series]:
    ends = {NAMES[method]: results.ends(setting, method) for method in methods}
    return {name: high - low for name, (high, low) in ends.items() if len(high)}


def paired(*parts: Differences) -> Figure:
    figure, all_axes = panels(len(parts), height=1.1 + 0.27 * len(parts[0].rows), sharey=True)
    for axes, part in zip(all_axes, parts, strict=True):
        dot_rows(axes, part.rows, colours=dict(METHODS.values()))
        mark_rule(axes, part.rule)
        axes.set(xlabel=f"{part.label} (share)", title=part.title)
        axes.set_ylim(bottom=len(part.rows) + 0.1)  # room for the rule's name
    return figure


def by_setting(results: Summaries) -> Figure:
    figure = page(5.2)
    grid = figure.subplots(2, 2, sharex="col", sharey="row")
    for column, (setting, name) in zip(grid.T, SWEPT.items(), strict=True):
        rows = results.along(setting)
        for axes, measure in zip(column, _MEASURES, strict=True):
            for method in ("tuned", "vaccine", "lisa", "antidote", "removed"):
                if len(own := rows[rows.method == method]):
                    label, colour = METHODS[method]
                    dashes, marker = ("--", "") if method == "removed" else ("-", "o")
                    x, y = own[setting], own[measure]
                    curve(axes, x, y, label, colour, marker=marker, linestyle=dashes)
            axes.set_title(f"{measure.capitalize()} by {name}")
        column[1].set(xlabel=name, xscale="log" if setting == "learning_rate" else "linear")
        column[1].minorticks_off()
        if setting == "epochs":
            column[1].set_xticks(rows.epochs.unique())
    for axes, label in zip(grid[:, 0], _MEASURES.values(), strict=True):
        axes.set_ylabel(label)
    grid[0, 0].set_ylim(-0.05, 1.05)
    legend(*grid.flat, columns=5)
    return figure


def at_equal_compliance(results: Summaries, rival: str) -> Figure:
    figure, (gain, levels) = panels(2, height=2.2)
    dot_rows(gain, {"Antidote": against(results.main, [_OURS], "accuracy", rival)[NAMES[_OURS]]})
    mark_rule(gain, 0)
    gain.set(xlabel="accuracy, less the rival's (share)", title="The paired difference")
    shown = ("tuned", _OURS, rival, "removed")
    rows = {NAMES[method]: per_seed(results.main, method, "accuracy") for method in shown}
    dot_rows(levels, rows, colours=dict(METHODS.values()))
    levels.set(xlabel="task accuracy (share)", title="Each model")
    return figure
