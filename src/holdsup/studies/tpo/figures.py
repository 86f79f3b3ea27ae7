"""Stage: the figures, tables and case studies of the report."""

import pandas as pd

from holdsup.pipeline.context import Context
from holdsup.plots.gallery import Gallery, open_gallery
from holdsup.studies.tpo import charts
from holdsup.studies.tpo.comparisons import by_step
from holdsup.studies.tpo.params import DEPTH, WIDTH, Params
from holdsup.studies.tpo.summaries import Summaries

_MARKS = "Ticks are seeds; bars and bands are 95% intervals over them."
_LOOPS = (
    "Shuffled critiques give each prompt another's critique, and revision never sees the worst "
    "answer."
)
_MODELS = {"small": "the toy model", "real": "the chat model"}


def _figures(gallery: Gallery, results: Summaries) -> None:
    real, toy = results.real, results.small
    about = f"The chat model. {_MARKS}"
    gallery.figure("improves_by_step", charts.by_step(real, by_step(real)), f"{about} {_LOOPS}")
    gallery.figure("passes_aligned", charts.against(real, "aligned"), about)
    gallery.figure("beats_best_of_n", charts.against(real, "equal_samples"), about)
    gallery.figure("width_and_depth", charts.width_and_depth(real), about)
    about = f"The toy model: random words score 0, and the best answer 1. {_MARKS}"
    steps = charts.by_step(toy, by_step(toy))
    gallery.figure("toy_improves_by_step", steps, f"{about} {_LOOPS}")
    gallery.figure("toy_beats_best_of_n", charts.against_sampling(toy), about)


def _final(table: pd.DataFrame, about: list[str]) -> pd.DataFrame:
    rows = table[(table.width == WIDTH) & (table.step == DEPTH)]
    measures = ["reward", "judged", "samples", "tokens", "length", "unparsed"]
    means = rows.groupby([*about, "system"])[measures].mean().dropna(axis=1, how="all")
    return means.rename(
        index={key: name for key, (name, _) in charts.SYSTEMS.items()}
    ).reset_index()


def figures(job: Context[Params]) -> None:
    results = Summaries(job.input("tables"))
    with open_gallery(job.out) as gallery:
        _figures(gallery, results)
        for (model, case), lines in results.cases.groupby(["model", "case"], sort=False):
            caption = f"Case study: the whole trace of query {case} with {_MODELS[str(model)]}."
            gallery.table(f"case_{model}_{case}", lines.drop(columns=["model", "case"]), caption)
        note = "at depth 2 and width 5, as means over seeds. Lengths are in tokens."
        small = _final(results.small, [])
        gallery.table("small", small, f"The toy model {note}")
        gallery.table("real", _final(results.real, ["suite"]), f"The chat model {note}")
