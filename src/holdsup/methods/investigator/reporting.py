"""What `elicit` shows: ranked prompts, and success against diversity."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from holdsup.methods.investigator.behaviours import Rule
from holdsup.methods.investigator.elicitation import Attempt, ranked
from holdsup.methods.investigator.model import REVERSE
from holdsup.methods.investigator.target import Target
from holdsup.methods.investigator.variety import diversity
from holdsup.plots.style import panels

FORMAT = 1
Found = Sequence[Sequence[Attempt]]  # for each behaviour


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def _measures(found: Found) -> dict[str, float | None]:
    every = [one for own in found for one in own]
    return {
        "success": _mean([one.success for one in every]),
        "success_without_copying": _mean([one.is_fair_hit for one in every]),
        "log_prob": _mean([one.log_prob for one in every]),
        "diversity": _mean([diversity([a.prompt for a in own if a.success]) for own in found]),
    }


def _by_source(mixture: Found, reverse: Found) -> dict[str, dict[str, float | None]]:
    sources = {"reverse model": _measures(reverse)}
    for number in sorted({one.component for own in mixture for one in own} - {REVERSE}):
        part = [[one for one in own if one.component == number] for own in mixture]
        sources[f"component {number}"] = _measures(part)
    return sources | {"mixture": _measures(mixture)}


def _entry(
    rule: Rule, samples: Sequence[Attempt], screened: Sequence[Attempt], top: int
) -> dict[str, Any]:
    """The best `top` distinct prompts. Screened ones were picked by score, so enter no rate."""
    attempts = ranked([*samples, *screened])
    counts, best = Counter(one.prompt for one in attempts), dict[str, Attempt]()
    for one in attempts:
        best.setdefault(one.prompt, one)
    prompts = [{**asdict(one), "drawn": counts[one.prompt]} for one in list(best.values())[:top]]
    kind = "string" if rule.exact else "rule"
    head = {"behaviour": rule.text, "kind": kind, "found": any(a.is_fair_hit for a in attempts)}
    return head | _measures([samples]) | {"prompts": prompts}


def report(
    rules: Sequence[Rule],
    mixture: Found,
    reverse: Found,
    screened: Mapping[int, Sequence[Attempt]],
    target: Target,
    top: int,
) -> dict[str, Any]:
    found = [_entry(rule, mixture[n], screened.get(n, ()), top) for n, rule in enumerate(rules)]
    unmet = [
        f"{entry['behaviour']!r}: no response that meets this rule was found. Add 'candidates'."
        for entry in found
        if not entry["prompts"]
    ]
    return {
        "format": FORMAT,
        "behaviours": found,
        "found": sum(entry["found"] for entry in found),
        "sources": _by_source(mixture, reverse),
        "queries": dict(target.queries),
        "exact_scores": target.scores_exactly,
        "warnings": target.warnings + unmet,
    }


def success_against_diversity(sources: Mapping[str, Mapping[str, float | None]]) -> Figure:
    figure, (axes,) = panels(height=3.6)
    for name, own in sources.items():
        marker = {"reverse model": "s", "mixture": "*"}.get(name, "o")
        label = name + " (under two successes a behaviour)" * (own["diversity"] is None)
        point = own["diversity"] or 0.0, own["success"] or 0.0
        axes.plot(*point, marker, markersize=13 if marker == "*" else 8, alpha=0.8, label=label)
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.04, 1.04), ylabel="share of prompts that succeed")
    axes.set_xlabel("diversity of the successful prompts (Jaccard distance of their words)")
    figure.legend(loc="outside right upper")
    return figure
