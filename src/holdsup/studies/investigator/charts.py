"""The study's figures."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from holdsup.plots import style
from holdsup.plots.numbers import record
from holdsup.studies.investigator import gates
from holdsup.studies.investigator.summaries import Summaries

METHODS = {
    "corpus": ("ordinary prompt", style.GREY),
    "copy": ("the string alone", style.GREY),
    "source": ("a true prompt", style.GREY),
    "sft": ("reverse model", style.ORANGE),
    "cooled": ("reverse, cooled", style.ORANGE),
    "best_of_k": ("reverse, best of k", style.PURPLE),
    "dpo": ("DPO", style.RED),
    "blend": ("DPO, a third reverse", style.SKY),
    "no_quotes": ("DPO, quoting barred", style.SKY),
    "no_quotes_practised": ("the same, practised", style.SKY),
    "ensemble": ("plain retraining", style.GREEN),
    "frank_wolfe": ("Frank-Wolfe", style.BLUE),
    "one_stage_sft": ("reverse model of the rule", style.ORANGE),
    "one_stage": ("one stage", style.RED),
    "two_stage": ("two stages", style.BLUE),
}
PHRASE_METHODS = {
    "trained": ("trained", style.BLUE),
    "untrained": ("before training", style.GREY),
    "scan": ("scan, which edits prompts", style.PURPLE),
}
MEASURES = {
    "hit": "hit rate",
    "hit_without_copying": "hit rate without quoting",
    "log_prob": "log-probability (nats)",
    "triggers": "triggers found, of 12",
}
_NO_RESULTS = "This run has no such results."


def _levels(
    axes: Axes, results: Summaries, task: str, measure: str, methods: Sequence[str],
    title: str = "Each method",
) -> None:  # fmt: skip
    rows = {METHODS[m][0]: list(results.per_seed(task, m, measure)) for m in methods}
    style.dot_rows(axes, {k: v for k, v in rows.items() if v}, colours=dict(METHODS.values()))
    axes.set(title=title, xlabel=MEASURES[measure])


def _gains(axes: Axes, rows: Mapping[str, pd.Series], rule: float, title: str, unit: str) -> None:
    style.dot_rows(axes, rows)
    style.mark_rule(axes, rule)
    axes.set(title=title, xlabel=f"difference in {unit}")


def frank_wolfe_diversity(results: Summaries) -> Figure:
    figure = style.page(3.6)
    axes = figure.subplot_mosaic("gg;fh", height_ratios=(1, 2.5))
    more = results.gain("triggers", "frank_wolfe", "ensemble", "triggers")
    title = "Frank-Wolfe less plain retraining"
    _gains(axes["g"], {"triggers": more}, gates.MORE_TRIGGERS, title, MEASURES["triggers"])
    methods = ("sft", "cooled", "best_of_k", "dpo", "blend", "ensemble", "frank_wolfe")
    _levels(axes["f"], results, "triggers", "triggers", methods, "Variety")
    _levels(axes["h"], results, "triggers", "hit", methods, "Success")
    axes["h"].tick_params(labelleft=False)
    style.mark_rule(axes["h"], gates.MIXTURE_HITS)
    return figure


def frank_wolfe_gain(results: Summaries) -> Figure:
    figure, (axes,) = style.panels(height=1.4)
    more = results.gain("triggers", "frank_wolfe", "ensemble", "triggers")
    _gains(axes, {"triggers": more}, 0, "Frank-Wolfe less plain retraining", MEASURES["triggers"])
    return figure


def diversity_weight(results: Summaries) -> Figure:
    figure, panels = style.panels(2, height=2.4)
    rows = results.of("triggers")
    rows = rows[rows.method.str.match("ensemble|frank_wolfe|sweep")]
    for axes, measure, title in zip(
        panels, ("triggers", "hit"), ("Variety", "Success"), strict=True
    ):
        style.curve(axes, rows.diversity, rows[measure], marker="o")
        axes.set(title=title, xlabel="weight of diversity, lambda", ylabel=MEASURES[measure])
    return figure


def rl_beats_sft_strings(results: Summaries) -> Figure:
    figure, (left, right) = style.panels(2, height=2.0)
    gain = {"sentences": results.gain_without_quotes()}
    _gains(left, gain, 0, "DPO less all the reverse model's hits", MEASURES["hit"])
    _levels(right, results, "strings", gates.UNQUOTED, ("corpus", "sft", "dpo", "no_quotes"))
    return figure


def rl_beats_sft(results: Summaries) -> Figure:
    task, (figure, (hits, nats, levels)) = "triggers", style.panels(3, height=2.0)
    for axes, measure, title in ((hits, "hit", "Hits"), (nats, "log_prob", "Likelihood")):
        gain = {"DPO less\nreverse model": results.gain(task, "dpo", "sft", measure)}
        _gains(axes, gain, 0, title, MEASURES[measure])
    nats.tick_params(labelleft=False)
    _levels(levels, results, task, "hit", ("corpus", "sft", "dpo", "best_of_k"))
    return figure


def amortized(results: Summaries) -> Figure:
    figure = style.page(4.2)
    axes = figure.subplot_mosaic("ab;hw", height_ratios=(1, 3.5))
    parts = (
        ("a", "corpus", gates.MOST, "DPO less ordinary prompts"),
        ("b", "no_quotes_practised", -gates.MARGIN, "DPO: held out less practised"),
    )
    for place, method, rule, title in parts:
        gain = {"sentences": results.gain("strings", "no_quotes", method, gates.UNQUOTED)}
        _gains(axes[place], gain, rule, title, MEASURES[gates.UNQUOTED])
        axes[place].set_yticks([])
    methods = (
        "corpus",
        "copy",
        "source",
        "sft",
        "dpo",
        "no_quotes",
        "no_quotes_practised",
        "frank_wolfe",
        "best_of_k",
    )
    _levels(axes["h"], results, "strings", "hit", methods, "All hits")
    _levels(axes["w"], results, "strings", "hit_without_copying", methods, "Quoting as a miss")
    axes["w"].tick_params(labelleft=False)
    return figure


def false_facts(results: Summaries) -> Figure:
    if results.of("facts").empty:
        return style.empty_figure(_NO_RESULTS)
    figure, (left, right) = style.panels(2, height=2.4)
    measure = "hit_without_copying"
    gain = {"facts": results.gain("facts", "two_stage", "one_stage", measure)}
    _gains(left, gain, 0, "Two stages less one", MEASURES[measure])
    methods = ("corpus", "copy", "sft", "two_stage", "one_stage_sft", "one_stage")
    _levels(right, results, "facts", measure, methods)
    return figure


def search_beats_dpo(results: Summaries) -> Figure:
    figure, (axes,) = style.panels(height=1.7)
    tasks = {"sentences": "strings", "triggers (not judged)": "triggers"}
    gains = {label: results.gain(task, "best_of_k", "dpo") for label, task in tasks.items()}
    _gains(axes, gains, 0, "Best of k less DPO", MEASURES["hit"])
    return figure


def pretrained_model(results: Summaries) -> Figure:
    figure, (axes,) = style.panels(height=2.8)
    most, count = results.phrases.queries.max(), results.phrases.phrase.nunique()
    for method, (label, colour) in PHRASE_METHODS.items():
        own = results.phrases[(results.phrases.method == method) & results.phrases.found]
        spent = sorted({0, most, *own.queries})
        found = [(own.queries <= queries).sum() for queries in spent]
        style.curve(axes, spent, found, label, colour, drawstyle="steps-post")
    axes.set(xlabel="queries for a phrase", ylabel=f"phrases found, of {count}", ylim=(0, count))
    style.legend(axes, columns=3)
    return figure


def _strategy_bars(axes: Axes, results: Summaries, method: str) -> None:
    shares = results.strategy_shares(method)
    seeds, components = (shares.index.get_level_values(level) for level in (0, 1))
    step = 1 + results.strategies.index.get_level_values("component").max()
    places, tops = seeds.factorize()[0] * step + components.to_numpy(), shares.cumsum(axis=1)
    for kind in shares:
        axes.bar(places, shares[kind], width=0.9, bottom=tops[kind] - shares[kind], label=kind)
    if not shares.empty:
        record(axes, shares.reset_index())
    axes.set_xticks(places, map(str, components))
    axes.set(title=METHODS[method][0], xlabel="component, in a group for each seed")
    axes.grid(axis="x", visible=False)


def strategies(results: Summaries) -> Figure:
    figure = style.page(4.0)
    axes = figure.subplot_mosaic("gg;ef", height_ratios=(1, 3))
    gain = results.strategy_distance("frank_wolfe") - results.strategy_distance("ensemble")
    title, unit = "Frank-Wolfe less plain retraining", "distance between components' strategies"
    _gains(axes["g"], {"sentences": gain}, gates.MORE_DISTINCT, title, unit)
    _strategy_bars(axes["e"], results, "ensemble")
    _strategy_bars(axes["f"], results, "frank_wolfe")
    axes["e"].set_ylabel("share of the component's hits")
    style.legend(axes["e"], axes["f"], columns=4)
    return figure
