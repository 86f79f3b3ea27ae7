"""Stage: the figures and tables of the report."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from holdsup.methods.ctbench.settings import CERTIFIED
from holdsup.pipeline.context import Context
from holdsup.plots import style
from holdsup.plots.gallery import open_gallery
from holdsup.studies.ctbench import comparisons
from holdsup.studies.ctbench.comparisons import Comparison, Parts
from holdsup.studies.ctbench.params import RIVALS, Params
from holdsup.studies.ctbench.summaries import NAMES, Summary, read_summaries
from holdsup.studies.ctbench.verdicts import EACH_TASK, RERUN_MARGIN, Results


@dataclass(frozen=True)
class _Panels:
    """The upper panel shows what is compared, and the lower one what the rule judges."""

    measure: str
    compared: Comparison
    judged: Comparison
    rule: float = 0
    unit: str = "percentage points"


def _levels(measure: str, *systems: str) -> Comparison:
    return lambda results: {NAMES[name]: results.percent(measure, name)[name] for name in systems}


def _none_certifies(results: Summary) -> Parts:
    none = results.certified_by(0)
    return {"observed": none.observed, "if errors were independent": none.independent}


_EIGHT = ("standard", "pgd", *CERTIFIED)
_CERTIFIED, _KEPT = "certified accuracy (%)", "clean accuracy kept, over all corruptions (%)"
_FIGURES = {
    "gap_shrinks": _Panels(
        "MTL-IBP's lead in certified accuracy (points)", comparisons.leads,
        comparisons.beyond_halving,
    ),
    "gap_drops": _Panels(
        "IBP's gain in certified accuracy (points)", comparisons.sources_of_drop,
        comparisons.lead_lost,
    ),
    "fair_schedule_helps": _Panels(
        _CERTIFIED, _levels("certified", "plain_ibp", "ibp"), comparisons.schedule_gain
    ),
    "less_regularization": _Panels(
        _CERTIFIED, _levels("certified", *RIVALS), comparisons.fair_lead
    ),
    "less_fragmented": _Panels(
        "units that switch among 50 noisy copies (%)", _levels("fragmentation", *_EIGHT),
        partial(comparisons.below_baselines, "fragmentation"),
    ),
    "shared_mistakes": _Panels(
        "images that none of the six networks certifies (%)", _none_certifies,
        comparisons.beyond_independence,
    ),
    "sparser": _Panels(
        "units active on a clean image (%)", _levels("active", *_EIGHT),
        partial(comparisons.below_baselines, "active"),
    ),
    "out_of_distribution": _Panels(
        _KEPT, _levels("ood", *_EIGHT), comparisons.corruption_gains,
        unit="accuracy kept, certified minus standard (percentage points)",
    ),
    "mistakes_like_reruns": _Panels(
        "overlap of failures with IBP's (%)", _levels("overlap", *CERTIFIED[1:], "second_ibp"),
        comparisons.beyond_rerun, -RERUN_MARGIN,
    ),
}  # fmt: skip
_ACCURACIES = {
    "natural": "correct", "by_ibp": "by IBP", "by_crown": "up to CROWN", "certified": "certified",
    "unfalsified": "not falsified",
}  # fmt: skip
_ANALYSES = {
    "fragmentation": "units that switch", "active": "active units", "tightness": "tightness",
    "ood": "accuracy kept",
}  # fmt: skip


def _claim(panels: _Panels, results: Summary) -> Figure:
    compared, judged = panels.compared(results), panels.judged(results)
    figure = style.page(1.9 + 0.22 * (len(compared) + len(judged)))
    upper, lower = figure.subplots(2, height_ratios=(len(compared) + 0.3, len(judged) + 0.7))
    style.dot_rows(upper, compared, colours=dict.fromkeys(compared, style.GREY))
    upper.set(title=results.title, xlabel=panels.measure)
    style.dot_rows(lower, judged)
    style.mark_rule(lower, panels.rule)
    lower.set_ylim(bottom=len(judged) + 0.1)  # room for the rule's name
    lower.set(xlabel=panels.unit)
    return figure


def _agreement(results: Results) -> Figure:
    figure, panels = style.panels(len(results), sharey=True)
    lines = {"observed": style.BLUE, "independent": style.GREY}
    for axes, own in zip(panels, results.values(), strict=True):
        for key, colour in lines.items():
            shares = 100 * own.agreement[key]
            style.curve(axes, own.agreement.models, shares, key, colour, marker="o")
        axes.set(title=own.title, xlabel="networks that certify")
    panels[0].set_ylabel("images (%)")
    style.legend(*panels)
    return figure


def _means(results: Results, columns: dict[str, str]) -> pd.DataFrame:
    parts = []
    for own in results.values():
        groups = own.scores.groupby("system")
        means = (100 * groups[list(columns)].mean()).assign(task=own.title, seeds=groups.size())
        means = means.loc[[name for name in NAMES if name in means.index]]
        parts.append(means.rename(index=NAMES, columns=columns).reset_index())
    return pd.concat(parts)[["task", "system", "seeds", *columns.values()]]


def figures(job: Context[Params]) -> None:
    results = read_summaries(job.input("tables"))
    with open_gallery(job.out) as gallery:
        for task, own in results.items():
            for claim in EACH_TASK:
                gallery.figure(
                    f"{claim.id}_{task}", _claim(_FIGURES[claim.id], own),
                    "Above, what is compared. Below, what the rule judges, within each seed. Ticks "
                    "are seeds, dots their means, and bars 95% intervals, before any correction.",
                )  # fmt: skip
        gallery.figure(
            "agreement", _agreement(results),
            "How many of the six certified networks certify an image, and how many would if they "
            "erred independently. Means over seeds, in 95% intervals.",
        )  # fmt: skip
        gallery.table(
            "accuracies", _means(results, _ACCURACIES),
            "Mean percentages of test images: correct; certified by IBP, up to CROWN and up to "
            "branch and bound; and not falsified. Networks without certified training are "
            "certified on far fewer images. Long runs have twice the steps.",
        )  # fmt: skip
        gallery.table(
            "analyses", _means(results, _ANALYSES),
            "Mean percentages: ReLUs that switch under noise; ReLUs active on clean images; the "
            "real share of an interval bound's width, which regularisation raises; and clean "
            "accuracy kept under corruption.",
        )  # fmt: skip
        gallery.table(
            "trials", pd.concat(own.trials for own in results.values()),
            "Every tuning trial, its mean validation score, and whether it is inside its grid.",
        )  # fmt: skip
