"""Whether the chat model, its prompts and the rules could have shown TPO's effect."""

from collections.abc import Callable

import pandas as pd

from holdsup.studies.tpo.comparisons import Gains, above_zero, all_gain, by_size, by_step, over
from holdsup.studies.tpo.params import DEPTH, WIDTH
from holdsup.studies.tpo.summaries import Summaries
from holdsup.verdicts.gates import Gate

_FAILED_IN_PAPER = 8e9  # weights


def follows(gains: Callable[[pd.DataFrame, str], Gains]) -> Gate[Summaries]:
    """An oracle must pass the rule. On benchmarks there is none, so the paper's finding serves."""

    def check(results: Summaries) -> tuple[bool, str]:
        weights = results.real.weights.min()
        model = f"the chat model of {weights / 1e9:.3g} billion weights"
        if "correct" not in set(results.real.system):
            return weights > _FAILED_IN_PAPER, (
                f"No correct advice is known for {model}, and the paper reports that one of "
                f"{_FAILED_IN_PAPER / 1e9:g} billion fails."
            )
        found = all_gain(gains(results.real, "correct"))
        passed = found.verdict == "holds"
        return passed, (
            f"Given correct advice, {model} gains {found.estimate or 0:.2f} in reward, which "
            f"{'meets' if passed else 'does not clearly meet'} the rule."
        )

    return Gate("The chat model can follow correct advice", check)


def _own_critiques(results: Summaries) -> tuple[bool, str]:
    """The paper grants that a small model's do not, and claims nothing further for one."""
    found = all_gain(by_step(results.real))
    return found.verdict == "holds", (
        f"The claim that they improve its answers at all has the verdict “{found.verdict}”."
    )


def _sizes(results: Summaries) -> tuple[bool, str]:
    runs = results.real[results.real.system == "tpo"]
    return not any(gain.empty for gain in by_size(results.real).values()), (
        f"The chat model ran for up to {runs.step.max()} steps with up to {runs.width.max()} "
        f"answers each, and the rule needs full results beyond {DEPTH} and {WIDTH}."
    )


def has_rival(name: str, rival: str, words: str) -> Gate[Summaries]:
    def check(results: Summaries) -> tuple[bool, str]:
        (gain,) = over(results.real, rival).values()
        if gain.empty:
            return False, f"This run lacks {words}."
        return True, f"This run has {words}, on {len(gain)} seeds."

    return Gate(name, check)


def control_fails(gains: Callable[[Summaries], Gains]) -> Gate[Summaries]:
    """Keeping the best of aimless rewrites climbs too. `gains` are those of shuffled critiques."""

    def check(results: Summaries) -> tuple[bool, str]:
        parts = above_zero(gains(results))
        judged = {name: part for name, part in parts.items() if part.verdict != "untested"}
        if not judged:
            return False, "This run lacks enough results with shuffled critiques for this rule."
        name = min(judged, key=lambda name: judged[name].verdict == "holds")
        passed = judged[name].verdict != "holds"
        outcome = "does not meet the rule" if passed else "meets the rule"
        lacking = "".join(f"; this control is lacking for “{n}”" for n in parts if n not in judged)
        return passed, (
            f"Given another prompt's critique, the loop's gain for “{name}” is "
            f"{judged[name].estimate:.2g}, which {outcome}{lacking}."
        )

    return Gate("Shuffled critiques do not meet the rule", check)


FOLLOWS = follows(by_step)
OWN_CRITIQUES = Gate("The chat model's own critiques help", _own_critiques)
SIZES = Gate("The run has wider and deeper searches", _sizes)
