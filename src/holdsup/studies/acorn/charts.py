"""The study's figures, each drawn from the summary tables alone."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from holdsup.methods.acorn.tasks import TASKS, TaskName
from holdsup.plots import style
from holdsup.studies.acorn.summaries import (
    JOINT,
    JOINT_SKILL,
    MEASURES,
    SHIPPED_ACCURACY,
    TARGETS,
    TASK_NAMES,
    ZERO_SHOT_SKILL,
    Summaries,
)

SYSTEMS = {
    "constant": ("Best constant", style.GREY),
    "curve_peak": ("Classical, no learning", style.GREY),
    "magnitude": ("Small ACORN, no phase", style.ORANGE),
    "magnitude_phase": ("Small ACORN", style.RED),
    "physics": ("Our encoder", style.BLUE),
    "shipped": ("Ours, with traced rooms", style.SKY),
    "llm": ("Small ACORN, in words", style.GREEN),
    "joint_magnitude": ("Joint, magnitude only", style.SKY),
    "joint_magnitude_phase": ("Joint, as in the paper", style.PURPLE),
}
KIND_NAMES = {
    "los": "Line of sight",
    "multipath": "Multipath",
    "tdoa": "Delay",
    "side": "Left, front or right",
    "doppler": "Doppler shift",
    "motion": "Coming or going",
    "flight": "Echo time",
}
_SKILL = "skill (0 is a constant guess, 1 is perfect)"


def _present(rows: dict[str, pd.Series]) -> dict[str, pd.Series]:
    """Not every system runs at every scale, and a skill can be undefined."""
    return {label: values.dropna() for label, values in rows.items() if values.notna().any()}


def _conditions(axes: Axes, results: Summaries, name: TaskName, on: str) -> int:
    """Returns the number of rows."""
    table = results.breakdown
    parts = table[(table["set"] == on) & (table.task == name) & (table.level != "chirp")]
    rows = {str(level): part.score for level, part in parts.groupby("level", sort=False)}
    style.dot_rows(axes, rows)
    axes.set(title="Our encoder, by condition", xlabel=MEASURES[name])
    axes.locator_params(axis="x", nbins=5)
    return len(rows)


def _skills(axes: Axes, skills: dict[TaskName, pd.Series], least: float) -> None:
    style.dot_rows(axes, {TASK_NAMES[name]: values for name, values in skills.items()})
    style.mark_rule(axes, least)
    axes.set(xlabel=_SKILL, xlim=(min(-0.02, axes.get_xlim()[0]), 1.05))


def closed_forms(results: Summaries) -> Figure:
    figure, (axes,) = style.panels(height=2.2)
    groups = results.tolerance_used.groupby(results.checks.check, sort=False)
    style.dot_rows(axes, {str(check): used for check, used in groups}, intervals={})
    style.mark_rule(axes, 1)
    axes.set(title="The simulator against closed forms", xlabel="error, as a share of tolerance")
    axes.set_xlim(left=-0.02, right=max(1.1, axes.get_xlim()[1]))
    return figure


def task(results: Summaries, name: TaskName) -> Figure:
    figure, (left, right) = style.panels(2)
    rows = {
        label: results.per_seed(system, name, "score") for system, (label, _) in SYSTEMS.items()
    }
    rows = _present(rows)
    style.dot_rows(left, rows, colours=dict(SYSTEMS.values()))
    style.mark_rule(left, TARGETS[name])
    left.set(title=TASK_NAMES[name], xlabel=MEASURES[name])
    if not TASKS[name].classes:
        every = [TARGETS[name], *pd.concat(rows.values())]
        left.set(xscale="log", xlim=(max(min(every), 1e-3) / 2, 2.5 * max(every)))
        left.xaxis.set_major_formatter("{x:g}")
        left.minorticks_off()
    figure.set_figheight(max(3.0, 0.3 * _conditions(right, results, name, "test") + 0.6))
    return figure


def phase(results: Summaries, name: TaskName) -> Figure:
    figure, (left, right) = style.panels(2, height=2.2)
    scores = {SYSTEMS[arm][0]: results.per_seed(arm, name, "score") for arm in results.phase_pair}
    style.dot_rows(left, scores, colours=dict(SYSTEMS.values()))
    left.set(title=TASK_NAMES[name], xlabel=MEASURES[name])
    gains = {}
    for each, label in TASK_NAMES.items():
        with_phase, without = (results.per_seed(arm, each, "skill") for arm in results.phase_pair)
        gains[label] = with_phase - without
    style.dot_rows(right, _present(gains), colours={TASK_NAMES[name]: style.RED})
    style.mark_rule(right, 0)
    right.set(title="What phase adds", xlabel="skill with phase, minus without")
    for axes in (left, right):
        axes.locator_params(axis="x", nbins=4)
    return figure


def language(results: Summaries) -> Figure:
    """The paper's joint training where it has run, and else our small system."""
    system = JOINT if results.skills(JOINT) else "llm"
    figure, panels = style.panels(2, height=2.8, sharey=True, sharex=True)
    titles = {"own": "With the question's own clip", "shuffled": "With another clip"}
    for axes, (audio, title) in zip(panels, titles.items(), strict=True):
        answers = results.answers(system, audio)
        rows = {label: answers.skill[answers.kind == kind] for kind, label in KIND_NAMES.items()}
        style.dot_rows(axes, _present(rows))
        style.mark_rule(axes, JOINT_SKILL)
        axes.set(title=title, xlabel="skill (0 is a constant guess)")
    return figure


def shipped(results: Summaries) -> Figure:
    figure, panels = style.panels(2, height=1.8, sharey=True, sharex=True)
    titles = {"rooms": "In traced rooms", "test": "In the paper's simulator"}
    for axes, (on, title) in zip(panels, titles.items(), strict=True):
        systems = ("physics", "shipped")
        rows = {SYSTEMS[name][0]: results.per_seed(name, "los", "score", on) for name in systems}
        style.dot_rows(axes, rows, colours=dict(SYSTEMS.values()))
        axes.set(title=title, xlabel="share of right answers on line of sight")
    style.mark_rule(panels[0], SHIPPED_ACCURACY)
    return figure


def zero_shot(results: Summaries, on: str, tasks: Sequence[TaskName]) -> Figure:
    """The first of `tasks` that has a skill is also shown by condition."""
    known = results.skills("physics", on)
    if not (skills := {name: known[name] for name in tasks if name in known}):
        return style.empty_figure("This run has no such clips with more than one answer.")
    figure, (left, right) = style.panels(2, height=2.2)
    _skills(left, skills, ZERO_SHOT_SKILL)
    left.set_title("Our encoder, without further training")
    first = next(iter(skills))
    _conditions(right, results, first, on)
    right.set_title(f"{TASK_NAMES[first]}, by condition")
    return figure


def losses(results: Summaries) -> Figure:
    figure, panels = style.panels(2, height=2.4)
    for axes, system in zip(panels, ("physics", "llm"), strict=True):
        label, colour = SYSTEMS[system]
        runs = results.losses[results.losses.system == system]
        style.curve(axes, runs.step, runs.loss, colour=colour)
        axes.set(title=label, xlabel="step", ylabel="training loss", ylim=(0, None))
    return figure
