"""Stage: from per-clip results to the small tables that verdicts and figures read.

`skill` is the share of the best constant answer's error that a system removes: 0 is no better
than not listening, and 1 is perfect.
"""

from typing import Any

import numpy as np
import pandas as pd

from holdsup.methods.acorn.questions import KINDS
from holdsup.methods.acorn.tasks import TASKS
from holdsup.pipeline.context import Context
from holdsup.studies.acorn.evidence import ANSWERS, CURVES, EXAMPLES, PREDICTIONS
from holdsup.studies.acorn.params import Params

_ENCODER_STAGES = ("physics_test",)
_LANGUAGE_STAGES = ("llm_test", "joint_test")


def _gather(job: Context[Params], stages: tuple[str, ...], name: str) -> pd.DataFrame:
    folders = [folder for stage in stages for _, folder in job.inputs(stage)]
    return pd.concat([pd.read_parquet(folder / name) for folder in folders], ignore_index=True)


def _skill(error: Any, constant_error: Any) -> Any:
    """Undefined where all clips have the same answer."""
    return 1 - error / constant_error.where(constant_error > 0)


def _summarise(clips: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    groups = clips.groupby(by, dropna=False, observed=True).error
    table = groups.agg(clips="size", error="mean", median_error="median").reset_index()
    scores = [TASKS[task].score(error) for task, error in zip(table.task, table.error, strict=True)]
    return table.assign(score=scores).astype({"seed": "Int64"})


def score_table(clips: pd.DataFrame) -> pd.DataFrame:
    table = _summarise(clips, ["set", "task", "system", "seed"])
    constant = table.error.where(table.system == "constant")
    constant = constant.groupby([table["set"], table.task]).transform("max")
    return table.assign(skill=_skill(table.error, constant))


def breakdown_table(clips: pd.DataFrame) -> pd.DataFrame:
    """The physics-aware encoder's score by condition, with the paper's three ablations."""
    clips = clips[clips.system == "physics"]
    test, elsewhere = clips[clips["set"] == "test"], clips[clips["set"].isin(["rooms", "measured"])]
    los, multipath, echo = (test[test.task == task] for task in ("los", "multipath", "range"))
    switches = (
        los[["los", "early", "reverb"]].astype(bool).set_axis(["direct", "early", "tail"], axis=1)
    )
    speeds = ["still", "under 25 m/s", "over 25 m/s"]
    noise = ["0-10 dB", "10-20 dB", "20-30 dB", "30-40 dB", "over 40 dB"]
    groups = {
        "source": test.source_kind,
        "parts": switches.apply(lambda row: " + ".join(row.index[row]), axis=1),
        "speed": pd.cut(los.velocity.abs(), [-1, 0, 25, np.inf], labels=speeds),
        "direct path": multipath.los.map({True: "with direct path", False: "without"}),
        "SNR": pd.cut(echo.snr_db, [-np.inf, 10, 20, 30, 40, np.inf], labels=noise),
        "condition": elsewhere.condition,
    }
    by = ["set", "task", "factor", "level", "seed"]
    parts = (clips.loc[g.index].assign(factor=name, level=g) for name, g in groups.items())
    return pd.concat([_summarise(part, by) for part in parts if len(part)])


def grade(answers: pd.DataFrame) -> pd.DataFrame:
    """Errors of one kind's answers. Text that doesn't parse is wrong, or for a number is counted
    as the constant guess."""
    kind, truth = KINDS[answers.kind.iloc[0]], answers.value.to_numpy()
    parsed = [kind.parse(text) for text in answers.text]
    if kind.words:
        right = np.array([kind.answer(*pair) for pair in zip(truth, answers.spacing, strict=True)])
        errors = {
            "error": np.array(parsed) != right,
            "constant_error": right != pd.Series(right).mode()[0],
        }
    else:
        constant = kind.task.best_constant(truth)
        stated = np.array([constant if value is None else value for value in parsed])
        errors = {
            "error": kind.task.errors(stated, truth),
            "constant_error": kind.task.errors(np.full_like(truth, constant), truth),
        }
    graded = answers.assign(**{name: column.astype(float) for name, column in errors.items()})
    return graded.assign(parsed=[float(value is not None) for value in parsed])


def language_table(answers: pd.DataFrame) -> pd.DataFrame:
    answers = answers.assign(parsed_unseen=answers.parsed.where(answers.unseen_wording))
    means = ["parsed", "parsed_unseen", "error", "constant_error"]
    groups = answers.groupby(["system", "audio", "kind", "seed"])
    table = groups[means].mean().assign(questions=groups.size()).reset_index()
    return table.assign(skill=_skill(table.error, table.constant_error))


def tables(job: Context[Params]) -> None:
    clips = _gather(job, _ENCODER_STAGES, PREDICTIONS)
    for task in TASKS.values():
        own = clips[clips.task == task.name]
        clips.loc[own.index, "error"] = task.errors(own.predicted.to_numpy(), own.value.to_numpy())
    raw = _gather(job, _LANGUAGE_STAGES, ANSWERS)
    answers = pd.concat([grade(part) for _, part in raw.groupby("kind")])
    outputs = {
        "scores": score_table(clips),
        "breakdown": breakdown_table(clips),
        "language": language_table(answers),
        "examples": _gather(job, ("llm_test",), EXAMPLES),
        "phase": _gather(job, ("direction", "other_tasks"), "scores.parquet"),
        "losses": _gather(job, _ENCODER_STAGES + _LANGUAGE_STAGES, CURVES),
    }
    for name, table in outputs.items():
        table.to_csv(job.out / f"{name}.csv", index=False, float_format="%.5g")
