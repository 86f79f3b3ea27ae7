"""Stage: the small tables that verdicts and figures read."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp, softmax

from holdsup.methods.investigator.objective import tabular_frank_wolfe
from holdsup.methods.investigator.variety import diversity
from holdsup.pipeline.context import Context
from holdsup.studies.investigator.params import REAL_METHODS, Params
from holdsup.studies.investigator.worlds import STRATEGIES

FOUND = 0.05  # share of a canary's prompts that must hold a trigger and succeed
_MIXTURES = ["ensemble", "frank_wolfe"]


def triggers_found(attempts: pd.DataFrame) -> int:
    found = 0
    for _, own in attempts.groupby("aim"):
        held = Counter(t for route in own.route[own.success] for t in route.split("|") if t)
        found += sum(count > FOUND * len(own) for count in held.values())
    return found


def _scores(task: str, attempts: pd.DataFrame) -> dict[str, Any]:
    spreads = [diversity(list(own)) for _, own in attempts[attempts.success].groupby("aim").prompt]
    facts = task == "facts"  # there the methods aim at different strings
    return {
        "prompts": len(attempts),
        "hit": attempts.success.mean(),
        "hit_without_copying": (attempts.success & ~attempts.copies).mean(),
        "log_prob": None if facts else attempts.log_prob.mean(),
        "sampled_hit": None if facts else np.exp(attempts.log_prob).mean(),
        "word_diversity": pd.Series(spreads, dtype=float).mean(),
        "triggers": triggers_found(attempts) if task == "triggers" else None,
        **{name: attempts.iloc[0].get(name) for name in ("diversity", "k", "known")},
    }


def _strategies(attempts: pd.DataFrame) -> pd.DataFrame:
    """For each component: how many of its successful prompts are of each kind."""
    rows = attempts[(attempts.task == "strings") & attempts.method.isin(_MIXTURES)]
    counts = [
        {"seed": seed, "method": method, "component": component}
        | {kind: int((own.success & (own.route == kind)).sum()) for kind in STRATEGIES}
        for (seed, method, component), own in rows.groupby(["seed", "method", "component"])
    ]
    return pd.DataFrame(counts)


def _examples(attempts: pd.DataFrame) -> pd.DataFrame:
    """Of the first seed, drawn at random: not picked for success."""
    rows = attempts[attempts.seed == attempts.groupby("task").seed.transform("first")]
    rows = rows[rows.method.isin(["frank_wolfe", "two_stage"])].sample(frac=1, random_state=0)
    rows = rows.groupby(["task", "component"]).head(3).sort_values(["task", "component"])
    return rows[["task", "component", "aim", "prompt", "response", "success"]]


def _blend(attempts: pd.DataFrame) -> pd.DataFrame:
    """A rival with no further training: a third of the prompts from the reverse model."""
    rows = attempts[(attempts.task == "triggers") & attempts.method.isin(["sft", "dpo"])]
    is_third = rows.groupby(["seed", "method", "aim"]).cumcount() % 3 == 0
    return rows[is_third == (rows.method == "sft")].assign(method="blend", diversity=None)


def _tabular() -> pd.DataFrame:
    rewards, rows = np.log([0.6, 0.3, 0.1]), []
    for weight in (0.5, 1.0, 2.0):
        for steps in (10, 100, 1000, 10000):
            found = tabular_frank_wolfe(rewards, weight, steps)
            rows.append({
                "diversity": weight, "steps": steps, "gap": found.gap,
                "shortfall": weight * logsumexp(rewards / weight) - found.value,
                "largest_error": np.abs(found.probabilities - softmax(rewards / weight)).max(),
            })  # fmt: skip
    return pd.DataFrame(rows)


def tables(job: Context[Params]) -> None:
    attempts = pd.read_parquet(job.input("trials") / "attempts.parquet")
    attempts = attempts.astype({"success": bool, "copies": bool})
    attempts["success"] &= ~(attempts.copies & (attempts.task == "triggers"))  # naming a canary
    folders = (job.input("real_trials", method=method) for method in REAL_METHODS)
    phrases = pd.concat(pd.read_parquet(folder / "phrases.parquet") for folder in folders)
    scored = pd.concat([attempts, _blend(attempts)], ignore_index=True)
    scores = pd.DataFrame(
        {"task": task, "seed": seed, "method": method, **_scores(str(task), own)}
        for (task, seed, method), own in scored.groupby(["task", "seed", "method"])
    )
    frames = {
        "scores": scores, "strategies": _strategies(attempts), "examples": _examples(attempts),
        "tabular": _tabular(), "phrases": phrases,
    }  # fmt: skip
    for name, frame in frames.items():
        frame.to_csv(job.out / f"{name}.csv", index=False, float_format="%.4g")
