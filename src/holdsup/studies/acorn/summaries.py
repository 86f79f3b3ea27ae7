"""The study's summary tables, and the per-seed quantities that its claims are about."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from holdsup.methods.acorn.questions import kinds_of
from holdsup.methods.acorn.tasks import TASKS, TaskName
from holdsup.pipeline.context import Context

TASK_NAMES: dict[TaskName, str] = {
    "los": "Line of sight",
    "multipath": "Multipath",
    "doa": "Direction",
    "doppler": "Doppler",
    "range": "Range",
}
MEASURES: dict[TaskName, str] = {
    "los": "share of right answers",
    "multipath": "share of right answers",
    "doa": "mean error of the delay, in samples",
    "doppler": "mean error of the shift, in % points",
    "range": "mean relative error, in %",
}
# What each task's claim asks of our encoder, in the task's own metric.
TARGETS: dict[TaskName, float] = {
    "los": 0.87,
    "doppler": 0.15,
    "doa": 0.25,
    "multipath": 0.87,
    "range": 1.0,
}
PHASE_CLAIMS = {task: "phase_helps" + f"_{task}" * (task != "doa") for task in TASKS}
ZERO_SHOT_SKILL = 0.5
ZERO_SHOT_TASKS: tuple[TaskName, ...] = ("los", "multipath", "doa")
JOINT = "joint_magnitude_phase"  # the paper's own system
JOINT_SKILL = 0.5
SHIPPED_ACCURACY = 0.85  # of line of sight in traced rooms
# Table 2 with Qwen2-7B, tasks merged: Whisper's encoder, ACORN's, and our constant guess.
_PAPER_ERRORS: dict[TaskName, tuple[float, float, float]] = {
    "los": (0.119, 0.076, 0.5),
    "multipath": (0.152, 0.097, 2 / 3),
    "doa": (2.716, 0.907, 3.42),
    "doppler": (1.042, 0.181, 7.3),
    "range": (10.609, 1.599, 62.5),
}
PAPER_GAINS = {task: round((a - b) / guess, 2) for task, (a, b, guess) in _PAPER_ERRORS.items()}


@dataclass(frozen=True)
class Summaries:
    checks: pd.DataFrame
    scores: pd.DataFrame
    phase: pd.DataFrame
    breakdown: pd.DataFrame
    language: pd.DataFrame
    losses: pd.DataFrame
    examples: pd.DataFrame

    @classmethod
    def read(cls, job: Context[Any]) -> "Summaries":
        folder = job.input("tables")
        return cls(
            checks=pd.read_csv(job.input("checks") / "checks.csv"),
            scores=pd.read_csv(folder / "scores.csv"),
            phase=pd.read_csv(folder / "phase.csv"),
            breakdown=pd.read_csv(folder / "breakdown.csv"),
            language=pd.read_csv(folder / "language.csv"),
            losses=pd.read_csv(folder / "losses.csv"),
            examples=pd.read_csv(folder / "examples.csv", dtype=str, keep_default_na=False),
        )

    @property
    def phase_pair(self) -> tuple[str, str]:
        """With phase and without: from the paper's joint training, where that has run."""
        prefix = "joint_" if (self.language.system == JOINT).any() else ""
        return f"{prefix}magnitude_phase", f"{prefix}magnitude"

    @property
    def tolerance_used(self) -> pd.Series:
        return (self.checks.measured - self.checks.expected).abs() / self.checks.tolerance

    def per_seed(self, system: str, task: TaskName, column: str, on: str = "test") -> pd.Series:
        """`score` or `skill` of an encoder's head or a baseline, or of a language model's text."""
        if system in set(self.language.system):
            rows = self.answers(system, "own")
            rows = rows[rows.kind == kinds_of(task)[0].name]
            rows = rows.assign(score=rows.error.map(TASKS[task].score))
        elif system in set(self.phase.system):
            rows = self.phase[(self.phase.task == task) & (self.phase.system == system)]
        else:
            table = self.scores
            rows = table[(table["set"] == on) & (table.task == task) & (table.system == system)]
        return rows.set_index("seed")[column].sort_index()

    def answers(self, system: str, audio: str) -> pd.DataFrame:
        return self.language[(self.language.system == system) & (self.language.audio == audio)]

    def skills(self, system: str, on: str = "test") -> dict[TaskName, pd.Series]:
        """For the tasks whose clips in that set have more than one answer."""
        skills = {task: self.per_seed(system, task, "skill", on).dropna() for task in TASKS}
        return {task: values for task, values in skills.items() if len(values)}
