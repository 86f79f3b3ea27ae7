"""What each claim compares in one task: the rules judge these values, and the figures draw them.

Each is in percentage points, with one value for each seed, and higher favours the claim.
"""

from collections.abc import Callable

import pandas as pd

from holdsup.methods.ctbench.settings import CERTIFIED
from holdsup.studies.ctbench.params import COMPARED, LONG, NEWER
from holdsup.studies.ctbench.summaries import NAMES, Summary

Parts = dict[str, pd.Series]
Comparison = Callable[[Summary], Parts]


def _mean(results: Summary, measure: str, *systems: str) -> pd.Series:
    return results.percent(measure, *systems).mean(axis=1)


def _gap(results: Summary, measure: str, first: str, second: str) -> pd.Series:
    own = results.percent(measure, first, second)
    return own[first] - own[second]


def leads(results: Summary) -> Parts:
    """The plain IBP has only its own certificate, as in the literature."""
    old = _mean(results, "certified", NEWER) - _mean(results, "by_ibp", "plain_ibp")
    return {
        "over the plain IBP (old)": old,
        "over the fair IBP (new)": _gap(results, "certified", NEWER, "ibp"),
    }


def beyond_halving(results: Summary) -> Parts:
    old, new = leads(results).values()
    return {"half the old lead minus the new": old / 2 - new}


def lead_lost(results: Summary) -> Parts:
    old, new = leads(results).values()
    return {"the old lead minus the new": old - new}


def sources_of_drop(results: Summary) -> Parts:
    """They add up to the lead that is lost."""
    verified = _mean(results, "certified", "plain_ibp") - _mean(results, "by_ibp", "plain_ibp")
    (trained,) = schedule_gain(results).values()
    return {"from the verifier": verified, "from training and tuning": trained}


def fair_lead(results: Summary) -> Parts:
    return {"MTL-IBP minus IBP": _gap(results, "certified", NEWER, "ibp")}


def schedule_gain(results: Summary) -> Parts:
    return {"fair minus plain": _gap(results, "certified", "ibp", "plain_ibp")}


def rises(results: Summary) -> Parts:
    """What twice the steps add to certified accuracy. Only a gate reads this."""
    parts = {NAMES[name]: _gap(results, "certified", LONG + name, name) for name in COMPARED}
    alone = _gap(results, "by_ibp", LONG + "plain_ibp", "plain_ibp")
    return parts | {"the last by interval bounds alone": alone}


def below_baselines(measure: str, results: Summary) -> Parts:
    certified = _mean(results, measure, *CERTIFIED)
    return {
        f"{NAMES[name]} minus certified": _mean(results, measure, name) - certified
        for name in ("pgd", "standard")
    }


def beyond_independence(results: Summary) -> Parts:
    none = results.certified_by(0)
    return {"observed minus independent": none.observed - none.independent}


def beyond_rerun(results: Summary) -> Parts:
    others = _mean(results, "overlap", *(name for name in CERTIFIED if name != "ibp"))
    return {"other methods minus second run": others - _mean(results, "overlap", "second_ibp")}


def corruption_gains(results: Summary) -> Parts:
    return {
        kind: _mean(results, f"ood_{kind}", *CERTIFIED) - _mean(results, f"ood_{kind}", "standard")
        for kind in results.corruptions()
    }
