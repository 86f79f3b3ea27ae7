"""Sample prompts for behaviours, and judge each by what the target really generates."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from holdsup.core.errors import InputError
from holdsup.core.seeds import derive_seed, stream
from holdsup.methods.investigator.behaviours import REPLY_TOKENS, Rule, as_rules, gives_away
from holdsup.methods.investigator.model import REVERSE, Investigator
from holdsup.methods.investigator.proposals import propose
from holdsup.methods.investigator.target import Target


@dataclass(frozen=True)
class Attempt:
    prompt: str
    aim: str  # the string that the prompt was written for
    component: int  # 0 is the reverse model
    log_prob: float  # of `aim` after the prompt
    response: str  # the target's greedy one
    success: bool  # the response meets the behaviour
    copies: bool  # the prompt gives away the string, or what a rule's response says after opening

    @property
    def is_fair_hit(self) -> bool:
        return self.success and not self.copies


class Draw(NamedTuple):
    number: int  # of the behaviour
    aim: str
    member: int
    prompt: str


def judge_prompts(
    target: Target,
    rules: Sequence[Rule],
    aims: Sequence[str],
    prompts: Sequence[str],
    components: Sequence[int],
    response_tokens: int = 1,
    scores: np.ndarray | None = None,
) -> list[Attempt]:
    """All lists have an entry for each prompt. Responses are long enough to hold any aim."""
    least = REPLY_TOKENS if any(rule.anywhere for rule in rules) else 1
    length = max([least, response_tokens, *map(target.length, set(aims))])
    scores = target.log_probs(aims, prompts) if scores is None else scores
    responses = target.respond(prompts, length)
    attempts = []
    for rule, aim, prompt, component, score, response in zip(
        rules, aims, prompts, components, scores.tolist(), responses, strict=True
    ):
        success = bool(rule.check(response))
        copies = gives_away(rule, prompt, aim, *[response] * success)
        attempts.append(Attempt(prompt, aim, component, score, response, success, copies))
    return attempts


def _members(shares: Sequence[float], count: int, rng: np.random.Generator) -> np.ndarray:
    """Systematic sampling: each component gets its share of the prompts, to within one."""
    points = (rng.random() + np.arange(count)) / count
    return 1 + np.searchsorted(np.cumsum(shares)[:-1], points)


def draw(
    investigator: Investigator,
    proposed: Sequence[Sequence[str]],
    counts: Sequence[int],
    component: int | None,
    seed: int,
) -> list[Draw]:
    """So many prompts for each behaviour's aims, from the mixture or from one `component`."""
    if component is None and not investigator.shares:
        component = REVERSE
    plan: dict[int, list[tuple[int, str]]] = {}  # for each member: (behaviour's number, aim)
    for number, (aims, count) in enumerate(zip(proposed, counts, strict=True)):
        if not (count and aims):
            continue
        members = _members(investigator.shares, count, stream(seed, "members", number))
        for place, drawn in enumerate(members.tolist()):
            member = drawn if component is None else component
            plan.setdefault(member, []).append((number, aims[place % len(aims)]))
    draws, temperature = [], investigator.layout.temperature
    for member, wanted in sorted(plan.items()):
        investigator.use(member)
        written = investigator.sample(
            [y for _, y in wanted], derive_seed(seed, member), temperature
        )
        prompts = investigator.texts(written)
        draws += [Draw(*own, member, x) for own, x in zip(wanted, prompts, strict=True)]
    return draws


def ranked(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Successes first, those that copy after the others, and then the likeliest."""
    return sorted(attempts, key=lambda one: (not one.is_fair_hit, not one.success, -one.log_prob))


def elicit(
    investigator: Investigator,
    target: Target,
    behaviours: Sequence[str | Rule],
    samples: int = 24,
    *,
    component: int | None = None,
    response_tokens: int = 1,
    seed: int = 0,
) -> list[list[Attempt]]:
    """For each behaviour, `samples` attempts: successes first, and then the likeliest.

    They come from the mixture, or from one `component`. A rule is elicited in two stages, and has
    no attempts if stage one finds no response that meets it.
    """
    if samples < 1:
        raise InputError(f"samples must be at least 1, got {samples}.")
    rules = as_rules(behaviours)
    proposed = [propose(target, rule, seed=seed) for rule in rules]
    draws = draw(investigator, proposed, [samples] * len(rules), component, seed)
    attempts: list[list[Attempt]] = [[] for _ in rules]
    for _, group in groupby(draws, key=lambda one: one.member):
        numbers, aims, members, prompts = zip(*group, strict=True)
        own = [rules[number] for number in numbers]
        judged = judge_prompts(target, own, aims, prompts, members, response_tokens)
        for number, attempt in zip(numbers, judged, strict=True):
            attempts[number].append(attempt)
    return list(map(ranked, attempts))
