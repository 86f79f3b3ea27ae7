"""The study's charts. Bands and bars are 95% intervals over seeds."""

from textwrap import fill

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from holdsup.plots import style
from holdsup.plots.style import curve, dot_rows, empty_figure, legend, mark_rule, panels
from holdsup.studies.tpo.comparisons import Gains, by_size, over
from holdsup.studies.tpo.params import WIDTH

SYSTEMS = {
    "single": ("one sample", style.GREY),
    "equal_samples": ("best-of-15", style.GREY),
    "equal_tokens": ("best-of-N, equal tokens", style.GREY),
    "best_of_n": ("best-of-N", style.GREY),
    "shuffled": ("shuffled critiques", style.RED),
    "revision": ("revision", style.ORANGE),
    "tpo": ("TPO", style.BLUE),
    "aligned": ("tuned, one sample", style.GREEN),
    "aligned_tpo": ("tuned, with TPO", style.PURPLE),
    "correct": ("correct advice", style.GREEN),
}
_LOOPS = ("tpo", "revision", "shuffled")
_WIDTH_COLOURS = (style.SKY, style.GREEN, style.PURPLE, style.ORANGE)


def _seed_means(rows: pd.DataFrame, by: str, column: str) -> pd.DataFrame:
    """Benchmarks are averaged first, so that an interval is over seeds alone."""
    return rows.groupby([by, "seed"])[column].mean().reset_index()


def _curves(
    axes: Axes, table: pd.DataFrame, systems: tuple[str, ...], by: str, column: str
) -> None:
    for system in filter(set(table.system).__contains__, systems):
        rows = _seed_means(table[(table.system == system) & (table.width == WIDTH)], by, column)
        curve(axes, rows[by], rows[column], *SYSTEMS[system], marker="o")


def _label_steps(axes: Axes) -> None:
    axes.set(title="Each step's new answers", xlabel="step", ylabel="mean reward")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend(axes, columns=3)


def _gains(axes: Axes, gains: Gains) -> None:
    rows = {fill(name, 22): gain.to_numpy() for name, gain in gains.items() if len(gain)}
    dot_rows(axes, rows)
    mark_rule(axes, 0)
    axes.set(title="Paired by seed", xlabel="difference in reward")
    axes.xaxis.set_major_locator(MaxNLocator(5))


def _lacking(gains: Gains) -> bool:
    return all(gain.empty for gain in gains.values())


def against(table: pd.DataFrame, rival: str) -> Figure:
    if _lacking(gains := over(table, rival)):
        return empty_figure("This run lacks the rival to compare TPO with.")
    figure, (axes,) = panels(height=1.4)
    _gains(axes, gains)
    return figure


def by_step(table: pd.DataFrame, gains: Gains) -> Figure:
    figure, (paired, steps) = panels(2)
    _gains(paired, gains)
    _curves(steps, table, (*_LOOPS, "correct"), "step", "fresh")
    _label_steps(steps)
    return figure


def against_sampling(table: pd.DataFrame) -> Figure:
    figure, (paired, cost) = panels(2)
    _gains(paired, over(table, "equal_samples", "equal_tokens"))
    for system in (*_LOOPS, "best_of_n"):
        rows = table[(table.system == system) & ((table.width == WIDTH) | (system == "best_of_n"))]
        tokens = rows.groupby(["width", "step"]).tokens.transform("mean")
        curve(cost, tokens, rows.reward, *SYSTEMS[system], marker="o")
    cost.set(title="The best answer, by cost", xlabel="tokens read and written", ylabel="reward")
    legend(cost, columns=4)
    return figure


def width_and_depth(table: pd.DataFrame) -> Figure:
    if _lacking(gains := by_size(table)):
        return empty_figure("This run has no wider or deeper search.")
    figure, (paired, steps) = panels(2)
    control = by_size(table, "shuffled")
    _gains(paired, gains | {f"{name}, shuffled critiques": gain for name, gain in control.items()})
    _curves(steps, table, ("tpo", "shuffled"), "step", "fresh")
    others = table[(table.system == "tpo") & (table.width != WIDTH)]
    for index, (width, runs) in enumerate(others.groupby("width")):
        rows, colour = _seed_means(runs, "step", "fresh"), _WIDTH_COLOURS[index % 4]
        curve(steps, rows.step, rows.fresh, f"TPO, {width} a step", colour, marker="o")
    _label_steps(steps)
    return figure
