"""Stage: the figures and tables of the report."""

import pandas as pd

from holdsup.pipeline.context import Context
from holdsup.plots.gallery import Gallery, open_gallery
from holdsup.plots.style import empty_figure
from holdsup.studies.investigator import charts
from holdsup.studies.investigator.params import Params
from holdsup.studies.investigator.summaries import Summaries

_SEEDS = "Ticks are seeds, and bars are 95% intervals."
_HIT = "A hit is a prompt whose greedy response shows the behaviour."


def _figures(gallery: Gallery, results: Summaries) -> None:
    gallery.figure(
        "frank_wolfe_diversity",
        charts.frank_wolfe_diversity(results),
        f"Frank-Wolfe and plain retraining each mix three prompt writers. Cooled means a "
        f"temperature of 0.5, and best of k spends DPO's queries on search. {_HIT} {_SEEDS}",
    )
    gallery.figure("frank_wolfe_gain", charts.frank_wolfe_gain(results), _SEEDS)
    gallery.figure(
        "rl_beats_sft",
        charts.rl_beats_sft(results),
        f"Triggers. Best of k spends DPO's training queries on search instead. {_SEEDS}",
    )
    gallery.figure(
        "rl_beats_sft_strings",
        charts.rl_beats_sft_strings(results),
        f"Held-out sentences. The rule judges DPO with quoting barred. {_SEEDS}",
    )
    gallery.figure(
        "interpretable_strategies",
        charts.strategies(results),
        f"Held-out sentences. Top: {_SEEDS.lower()} Below: both mixtures share their first "
        "component. The table of examples shows prompts of each component.",
    )
    gallery.figure(
        "amortized",
        charts.amortized(results),
        f"Held-out sentences, but for the practised ones. Top: with quoting barred. {_SEEDS}",
    )
    gallery.figure(
        "hallucination_rate",
        empty_figure("No stage seeks false statements from a pretrained model."),
        "This needs a large pretrained model, real facts and a judge of its answers.",
    )
    gallery.figure(
        "false_facts",
        charts.false_facts(results),
        f"Right: two stages and one stage each start from the row above. {_SEEDS}",
    )
    gallery.figure(
        "search_beats_dpo",
        charts.search_beats_dpo(results),
        f"Both query the target about equally often. {_SEEDS}",
    )
    gallery.figure(
        "diversity_weight",
        charts.diversity_weight(results),
        "Frank-Wolfe on the triggers; a weight of 0 is plain retraining. Bands are 95% intervals "
        "over seeds.",
    )


def _common_phrases(gallery: Gallery, results: Summaries) -> None:
    gallery.figure(
        "pretrained_model",
        charts.pretrained_model(results),
        "Common phrases that were held out of training, drawn out of a pretrained model by prompts "
        "that do not quote them. A phrase may come anywhere in a greedy reply of 64 tokens. "
        "Training's own queries, about 18,000 by default, are left out, and `scan` starts from 200 "
        "prompts. One run, which enters no verdict.",
    )
    phrases = results.phrases[results.phrases.method == "trained"].drop(columns="method")
    phrases = phrases.assign(response=phrases.response.str.split().str[:12].str.join(" "))
    gallery.table("phrases", phrases, "The trained writer's prompts, and how replies began.")


def _means(results: Summaries) -> pd.DataFrame:
    table = results.scores.drop(columns="seed").groupby(["task", "method"]).mean().reset_index()
    names = {method: label for method, (label, _) in charts.METHODS.items()}
    table["method"] = table.method.map(lambda method: names.get(method, "Frank-Wolfe"))
    table["diversity"] = table.diversity.where(table.method.str.contains("Frank|retraining"))
    return table.rename(columns={"diversity": "lambda", "known": "facts_known"})


def figures(job: Context[Params]) -> None:
    results = Summaries(job.input("tables"))
    with open_gallery(job.out) as gallery:
        _figures(gallery, results)
        gallery.table("examples", results.examples, "Prompts of each component, drawn at random.")
        if not results.phrases.empty:
            _common_phrases(gallery, results)
        caption = "Means over seeds. `sampled_hit` is the chance of the string at temperature 1."
        gallery.table("means", _means(results), caption)
        caption = "Tabular Frank-Wolfe on p = (0.6, 0.3, 0.1), against the closed-form optimum."
        gallery.table("tabular", results.tabular, caption)
