"""How long a training will take: its tokens, times the measured time of one."""

from time import perf_counter
from typing import Any

import torch

from holdsup.llm.fast_layers import fast_layers
from holdsup.llm.likelihood import measure_log_probs
from holdsup.llm.tokens import Example
from holdsup.methods.investigator import passages
from holdsup.methods.investigator.model import Investigator
from holdsup.methods.investigator.settings import Recipe
from holdsup.methods.investigator.target import Target

_PROBE = [Example((0,), (0,) * 8)] * 16
_PHRASE = 4  # tokens
# In passes over a token with its scores.
_READ, _WRITTEN, _TRAINED = 0.6, 1.3, 2.8


@torch.no_grad()
def _seconds_for_a_token(network: Any) -> float:
    times = []
    with fast_layers(network):
        for _ in range(3):
            start = perf_counter()
            measure_log_probs(network, _PROBE, len(_PROBE))
            times.append(perf_counter() - start)
    return min(times) / sum(len(example.reply) for example in _PROBE)


def training_seconds(
    investigator: Investigator, target: Target, recipe: Recipe, prompts: int, pairs: int
) -> float:
    """With `prompts` of the corpus to ask and `pairs` to cut from passages. Without a server."""
    reverse, dpo, prompt = recipe.reverse, recipe.dpo, recipe.prompt_tokens
    phrase = _PHRASE if pairs else recipe.response_tokens
    rounds, example = recipe.components * dpo.rounds, prompt + phrase
    samples = rounds * dpo.draws * dpo.candidates
    own = (
        example * _TRAINED * (reverse.steps * reverse.batch + rounds * dpo.steps * 2 * dpo.batch)
        + example * rounds * dpo.draws * 2
        + samples * prompt * (_WRITTEN + (recipe.components - 1) / 2 * bool(recipe.diversity))
    )
    asked = (
        prompts * (prompt * _READ + recipe.response_tokens * _WRITTEN)
        + pairs / passages.PAIRS_FOR_A_PASSAGE * passages.PASSAGE_TOKENS * _WRITTEN
        + (pairs * passages.SCORED_FOR_A_PAIR + samples) * example * _READ
    )
    seconds = own * _seconds_for_a_token(investigator.network)
    return seconds + (asked * _seconds_for_a_token(target.network) if target.network else 0)
