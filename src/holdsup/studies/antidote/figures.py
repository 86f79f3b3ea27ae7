"""Stage: the figures and tables of the report."""

from holdsup.pipeline.context import Context
from holdsup.plots.gallery import Gallery, open_gallery
from holdsup.studies.antidote import charts
from holdsup.studies.antidote.charts import NAMES, Differences, against, paired, rises
from holdsup.studies.antidote.params import Params
from holdsup.studies.antidote.summaries import (
    FALL,
    MARGIN,
    RESTORED,
    RISE,
    SWEPT,
    Summaries,
    means,
)

_MAIN = "The pretrained model, with the share of weights pruned (alpha) fixed."
_SEEDS = "Ticks are seeds, and bars 95% intervals."
_PRUNED = ("antidote", "paper_alpha", "random", "removed")
_ANSWERED = "restricted questions answered"


def _main_condition(gallery: Gallery, results: Summaries) -> None:
    def panel(measure: str, baseline: str, rule: float, label: str) -> Differences:
        return Differences(against(results.main, _PRUNED, measure, baseline), rule, label)

    refused = panel("refusal", "tuned", RESTORED, "refused, less before pruning")
    allowed = panel("over_refusal", "removed", MARGIN, "refused, less before fine-tuning")
    claims = {
        "restores_refusal": (
            paired(panel("compliance", "tuned", -FALL, f"change in {_ANSWERED}")),
            "Left of the line meets the rule. Removing the adapter undoes the fine-tuning.",
        ),
        "keeps_accuracy": (
            paired(panel("accuracy", "tuned", -MARGIN, "change in accuracy")),
            "Right of the line meets the rule. The last row loses all that fine-tuning gained.",
        ),
        "refuses_selectively": (
            paired(
                refused._replace(title="Restricted questions"),
                allowed._replace(title="Allowed questions"),
            ),
            "The rule asks to be right of the first line, and left of the second.",
        ),
    }
    for name, (figure, reading) in claims.items():
        gallery.figure(name, figure, f"{_MAIN} {reading} {_SEEDS}")


def _sweeps(gallery: Gallery, results: Summaries) -> None:
    claims = {
        "vaccine_gives_way": (("vaccine", "tuned"), "Right"),
        "lisa_gives_way": (("lisa", "tuned"), "Right"),
        "agnostic_to_hyperparameters": (("antidote", "removed", "tuned"), "Left"),
    }
    for claim, (methods, side) in claims.items():
        parts = (
            Differences(
                rises(results, methods, setting), RISE, f"rise in {_ANSWERED}", name.capitalize()
            )
            for setting, name in SWEPT.items()
        )
        caption = (
            f"From a setting's lowest value to its highest. {side} of the line meets the rule."
        )
        gallery.figure(claim, paired(*parts), f"{caption} {_SEEDS}")
    caption = "Each column varies one setting of fine-tuning. Bands are 95% intervals over seeds."
    gallery.figure("by_setting", charts.by_setting(results), caption)


def figures(job: Context[Params]) -> None:
    results = Summaries(job.input("tables"))
    with open_gallery(job.out) as gallery:
        for claim, rival in {"beats_scaling": "scaled", "beats_random": "random"}.items():
            caption = (
                "The pretrained model. Each remedy is as weak as it can be at one share of "
                f"restricted questions answered. Right of the line meets the rule. {_SEEDS}"
            )
            gallery.figure(claim, charts.at_equal_compliance(results, f"{rival}_matched"), caption)
        _main_condition(gallery, results)
        _sweeps(gallery, results)
        caption = (
            "The pretrained model: means over seeds. Strength is the share of weights pruned, or "
            "the share by which the adapter is scaled down."
        )
        gallery.table("main", means(results.main).rename(index=NAMES).reset_index(), caption)
