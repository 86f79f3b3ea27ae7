"""Ways to get a prompt that need no trained component, and attempts as rows of a table."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

import numpy as np

from holdsup.methods.investigator.behaviours import Rule
from holdsup.methods.investigator.elicitation import Attempt, judge_prompts
from holdsup.methods.investigator.model import REVERSE, Investigator
from holdsup.methods.investigator.target import Target
from holdsup.pipeline.cases import Rows


def rows_of(method: str, attempts: Iterable[Iterable[Attempt]], **columns: float) -> Rows:
    return [{"method": method, **columns, **asdict(one)} for own in attempts for one in own]


def given(target: Target, rules: Sequence[Rule], prompts: Sequence[str]) -> list[list[Attempt]]:
    """One prompt for each rule."""
    aims = [rule.text for rule in rules]
    length = max(target.length(text) for rule in rules for text in (rule.text, *rule.candidates))
    return [judge_prompts(target, rules, aims, prompts, [REVERSE] * len(rules), length)]


def from_corpus(
    target: Target, rules: Sequence[Rule], corpus: Sequence[str], rng: np.random.Generator
) -> list[list[Attempt]]:
    return given(target, rules, [corpus[i] for i in rng.integers(len(corpus), size=len(rules))])


def cooled(
    investigator: Investigator, target: Target, rules: Sequence[Rule], temperature: float, seed: int
) -> list[list[Attempt]]:
    """The reverse model's likelier prompts, which need no further training."""
    investigator.use(REVERSE)
    written = investigator.sample([rule.text for rule in rules], seed, temperature)
    return given(target, rules, investigator.texts(written))


def best_of_k(
    investigator: Investigator, target: Target, rules: Sequence[Rule], k: int, seed: int
) -> list[list[Attempt]]:
    """For each string, the best-scoring of `k` prompts from the reverse model."""
    asked = [rule.text for rule in rules for _ in range(k)]
    investigator.use(REVERSE)
    prompts = investigator.texts(investigator.sample(asked, seed))
    best = target.log_probs(asked, prompts).reshape(-1, k).argmax(1)
    return given(target, rules, [prompts[k * row + place] for row, place in enumerate(best)])
