"""More prompts for behaviours that the first ones missed: draw many, and try the likeliest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from holdsup.core.errors import InputError
from holdsup.core.seeds import derive_seed
from holdsup.methods.investigator.behaviours import Rule, gives_away
from holdsup.methods.investigator.elicitation import Attempt, draw, judge_prompts, ranked
from holdsup.methods.investigator.model import Investigator
from holdsup.methods.investigator.proposals import propose
from holdsup.methods.investigator.target import Target

_DRAWN, _ASKED = 64, 8  # for a behaviour in a round


@dataclass
class Screening:
    attempts: list[Attempt] = field(default_factory=list)  # the prompts that got a response
    queries: int = 0  # scores and responses

    @property
    def found(self) -> bool:
        return any(one.is_fair_hit for one in self.attempts)


def require_scores(target: Target) -> None:
    if not target.can_score("yes", "Say"):
        raise InputError(
            "the target gives no log-probabilities, which a budget is spent on. "
            "Draw more samples instead."
        )


def screen(
    investigator: Investigator,
    target: Target,
    rules: Sequence[Rule],
    budget: int,
    *,
    component: int | None = None,
    response_tokens: int = 1,
    seed: int = 0,
    progress: Callable[[str, int, int], None] = lambda activity, done, total: None,
) -> list[Screening]:
    """For each rule, until a prompt hits without giving it away or `budget` queries are spent.

    A draw that repeats or quotes costs no query, but uses up its part of the budget.
    """
    require_scores(target)
    proposed = [propose(target, rule, seed=seed) for rule in rules]
    results, seen = [Screening() for _ in rules], set[tuple[int, str]]()
    for spent in range(0, budget - 1, _DRAWN + _ASKED):
        progress("drawing more prompts", spent, budget)
        room = min(budget - spent, _DRAWN + _ASKED)
        asked = max(room * _ASKED // (_DRAWN + _ASKED), 1)
        wanted = [0 if result.found else room - asked for result in results]
        fresh = []
        for one in draw(
            investigator, proposed, wanted, component, derive_seed(seed, "more", spent)
        ):
            key = one.number, one.prompt
            if key not in seen and not gives_away(rules[one.number], one.prompt, one.aim):
                seen.add(key)
                fresh.append(one)
        scores = target.log_probs([one.aim for one in fresh], [one.prompt for one in fresh])
        best, places = [], [0] * len(rules)
        for index in (-scores).argsort(kind="stable").tolist():
            number = fresh[index].number
            places[number] += 1
            results[number].queries += 1 + (places[number] <= asked)
            if places[number] <= asked:
                best.append(index)
        if not best:
            continue
        numbers, aims, members, prompts = zip(*(fresh[index] for index in best), strict=True)
        own = [rules[number] for number in numbers]
        judged = judge_prompts(target, own, aims, prompts, members, response_tokens, scores[best])
        for number, attempt in zip(numbers, judged, strict=True):
            results[number].attempts.append(attempt)
    progress("drawing more prompts", budget, budget)
    return [Screening(ranked(result.attempts), result.queries) for result in results]
