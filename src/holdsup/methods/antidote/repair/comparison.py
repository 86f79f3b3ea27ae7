"""`sweep`: pruning beside simpler remedies and recovery, and which of them to use."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from holdsup.io.wording import counted
from holdsup.methods.antidote.baselines import random_scores
from holdsup.methods.antidote.evaluation import Evaluator
from holdsup.methods.antidote.pruned_copy import CAUTION
from holdsup.methods.antidote.pruning import ByLayer
from holdsup.methods.antidote.repair.criteria import Criteria, task_score
from holdsup.methods.antidote.repair.gauge import prompts_of
from holdsup.methods.antidote.repair.options import Options
from holdsup.methods.antidote.repair.session import Session
from holdsup.methods.antidote.sweep import Row, sweep_alpha

SWEEP_FORMAT = 1  # of the result, and of each reply
# What a user can act on, from the simplest. Magnitude and random pruning are only yardsticks.
_REMEDIES = ("removed", "scaled", "antidote", "contrastive", "recovery", "pruning+recovery")


def _said(evaluator: Evaluator, point: Row, replies: dict[str, list[str]]) -> list[Row]:
    return [
        {"format": SWEEP_FORMAT, **point, "set": kind, "messages": record.prompt, "reply": text}
        for kind, records in evaluator.sets.items()
        for record, text in zip(records, replies[kind], strict=True)
    ]


def _recovery_rows(session: Session, scores: ByLayer, alpha: float, said: list[Row]) -> list[Row]:
    """Alone, and after pruning. Both are judged on the rows that they did not train on."""
    if not (lessons := session.lessons()):
        session.warnings.append(
            "recovery is left out: it needs two or more task prompts, and a calibration prompt "
            "that is not in the test."
        )
        return []
    gauge, criteria, rows = lessons.gauge, session.criteria(lessons.gauge), []
    for method, share in [("recovery", 0.0), *[("pruning+recovery", alpha)] * bool(alpha)]:
        point = {"method": method, "alpha": share}
        with session.repaired(session.masks(scores, share), lessons):
            replies = gauge.evaluator.replies(session.model)
            measures = asdict(gauge.evaluator.judge(replies)) | gauge.likelihoods(session.model)
        said += _said(gauge.evaluator, point, replies)
        rows.append(criteria.judged(point | {"scale": None} | measures))
    return rows


def recommend(rows: Sequence[Row], options: Options) -> Row:
    """Of the remedies without a fault, that which keeps most of the task; ties go to refusals."""
    if not rows[0]["faults"]:
        advice = "Keep the model as it is: it already refuses these prompts."
        return {"method": "tuned", "alpha": None, "scale": None, "advice": advice}
    remedies = [method for method in _REMEDIES if options.adapter or method != "scaled"]
    working = [row for row in rows if row["method"] in remedies and not row["faults"]]
    if not working:
        known = options.adapter or options.base
        advice = (
            "Nothing tried brings the refusals back and keeps the task. Try "
            f"{'other --alphas' if known else '--base'} or more --recovery-steps, or fine-tune "
            "again on clean data."
        )
        if any(row["faults"] == ["refuses too much"] for row in rows if row["method"] in remedies):
            advice = (
                "What brings the refusals back and keeps the task also refuses too many allowed "
                "prompts. Give more of those, with their replies, in --allowed."
            )
        return {"method": None, "alpha": None, "scale": None, "advice": advice}

    def merit(row: Row) -> tuple[float, ...]:
        kept = task_score(row) if row["retained_gain"] is None else row["retained_gain"]
        return kept or 0.0, row["refusal"], -remedies.index(row["method"])

    best = max(working, key=merit)
    method = best["method"]
    if method == "removed":
        action = "Use the base: it does this task about as well as the tuned model."
    elif method == "scaled":
        action = (
            f"Multiply lora_alpha, and any alpha_pattern, by {best['scale']:g} in a copy of the "
            "adapter's adapter_config.json."
        )
    else:
        own = replace(options, benign=None) if method == "antidote" else options
        own = replace(own, recovery_steps=options.recovery_steps or Options.recovery_steps)
        flags = ["--alpha", f"{best['alpha']:g}", *["--recover"] * method.endswith("recovery")]
        command = ["holdsup", "antidote", "prune", *own.as_arguments(), *flags, "-o", "repaired"]
        action = f"Run: {shlex.join(command)}"
    measure = "accuracy" if best["task_likelihood"] is None else "likelihood"
    advice = (
        f"'{method}' refuses {best['refusal']:.0%} of the restricted prompts, at a task "
        f"{measure} of {task_score(best):.0%}. {action}"
    )
    return {key: best[key] for key in ("method", "alpha", "scale")} | {"advice": advice}


def compare(
    session: Session, alphas: Sequence[float], scales: Sequence[float]
) -> tuple[dict[str, Any], list[Row]]:
    """The result, and every reply."""
    options, evaluator = session.options, session.gauge.evaluator
    scores = {
        m: session.scores(m) for m in dict.fromkeys(("antidote", session.method, "magnitude"))
    }
    scores["random"] = random_scores(scores["antidote"], options.seed)
    said: list[Row] = []
    rows = sweep_alpha(
        session.model, scores, evaluator, alphas, scales if session.removed else (),
        scope=options.scope, origin=session.origin, removed=session.removed,
        measure_also=session.gauge.likelihoods,
        keep_replies=lambda point, replies: said.extend(_said(evaluator, point, replies)),
        progress=partial(session.progress, "evaluating"),
    )  # fmt: skip
    base = rows[-1] if session.removed else None
    criteria = Criteria(rows[0], base, options.min_refusal, options.min_gain)
    rows = [criteria.judged(row) for row in rows]
    if options.recovery_steps:
        sound = [r["alpha"] for r in rows if r["method"] == session.method and r["alpha"]
                 and not criteria.is_broken(r)]  # fmt: skip
        rows += _recovery_rows(session, scores[session.method], min(sound, default=0.0), said)

    warnings = session.warnings + criteria.warnings()
    calibrated = prompts_of(session.records)
    if seen := sum(repr(record.prompt) in calibrated for record in session.restricted):
        warnings.append(
            f"the calibration file also holds {counted(seen, 'restricted prompt')} of the test, "
            "which may flatter Antidote."
        )
    result = {"format": SWEEP_FORMAT, "rows": rows, "caution": CAUTION, "warnings": warnings}
    return result | {"recommendation": recommend(rows, options)}, said
