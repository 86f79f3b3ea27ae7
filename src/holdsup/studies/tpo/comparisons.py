"""The paired differences, one for each seed, that the rules judge and the figures draw."""

from functools import partial

import pandas as pd

from holdsup.studies.tpo.params import DEPTH, WIDTH
from holdsup.studies.tpo.summaries import per_seed
from holdsup.verdicts import judge
from holdsup.verdicts.judge import Finding

Gains = dict[str, pd.Series]  # the headline is first; one is empty if the run lacks an arm
_RIVALS = {
    "equal_samples": "TPO over best-of-15",
    "equal_tokens": "TPO over sampling with as many tokens",
    "shuffled": "TPO over shuffled critiques",
    "aligned": "TPO over the tuned model",
}


def by_step(table: pd.DataFrame, system: str = "tpo") -> Gains:
    """Keeping the best of aimless rewrites climbs too, so the climb must also beat theirs."""
    fresh, best = partial(per_seed, table, column="fresh"), partial(per_seed, table, system)
    return {
        "Step 2 over shuffled critiques": (fresh(system) - fresh("shuffled")).dropna(),
        "Step 2 over step 0": (fresh(system) - fresh(system, step=0)).dropna(),
        "The best answer over the first best": (best() - best(step=0)).dropna(),
    }


def by_size(table: pd.DataFrame, system: str = "tpo") -> Gains:
    runs = table[table.system == "tpo"]
    fresh = partial(per_seed, table, system, "fresh")
    widest, deepest = int(runs.width.max()), int(runs.step.max())
    none = pd.Series(dtype=float)
    deeper = (fresh(step=deepest) - fresh()).dropna() if deepest > DEPTH else none
    wider = (fresh(width=widest) - fresh()).dropna() if widest > WIDTH else none
    return {"More steps": deeper, "More answers a step": wider}


def over(table: pd.DataFrame, *rivals: str, system: str = "tpo") -> Gains:
    score = partial(per_seed, table)
    return {_RIVALS[rival]: (score(system) - score(rival)).dropna() for rival in rivals}


def above_zero(gains: Gains) -> dict[str, Finding]:
    lacking = judge.untested("This run lacks one side of the comparison.")
    return {name: lacking if gain.empty else judge.higher(gain, 0) for name, gain in gains.items()}


def all_gain(gains: Gains) -> Finding:
    parts = above_zero(gains)
    headline = next(iter(parts))
    return judge.all_of(parts, headline) if len(parts) > 1 else parts[headline]
