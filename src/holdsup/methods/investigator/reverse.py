"""Step 1, the reverse model: draw x from a corpus and y from the target, and minimise -log p(x|y).

With y sampled at temperature 1, the optimum is the posterior, proportional to p_0(x) p_m(y|x).
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch

from holdsup.core.errors import InputError
from holdsup.core.seeds import derive_seed, stream
from holdsup.llm.fast_layers import fast_layers
from holdsup.llm.tuning import supervised_parts
from holdsup.methods.investigator.behaviours import Rule, as_rules
from holdsup.methods.investigator.checkpoints import NO_CHECKPOINTS, Checkpoints
from holdsup.methods.investigator.model import Investigator
from holdsup.methods.investigator.settings import Recipe
from holdsup.methods.investigator.target import Target
from holdsup.training.devices import device_of
from holdsup.training.loop import Schedule, train_in_parts

Pair = tuple[str, str]  # response, prompt
_CHUNK = 4096  # prompts between checkpoints
_AT_ONCE = 8  # examples


def collect_pairs(
    target: Target,
    prompts: Sequence[str],
    recipe: Recipe,
    seed: int = 0,
    checkpoints: Checkpoints = NO_CHECKPOINTS,
) -> list[Pair]:
    """(response, prompt) for each prompt to which the target says something."""

    def ask(own: Sequence[str], start: int) -> list[str]:
        drawn = derive_seed(seed, "pairs", start)
        return target.respond(own, recipe.response_tokens, recipe.reverse.temperature, drawn)

    responses = checkpoints.in_chunks(
        "responses", "asking the target", prompts, _CHUNK, ask, target
    )
    return [(y.strip(), x) for y, x in zip(responses, prompts, strict=True) if y.strip()]


def _showing(pairs: Sequence[Pair], rules: Sequence[Rule]) -> list[Pair]:
    met = {y: [r.text for r in rules if r.check(y)] for y in dict.fromkeys(y for y, _ in pairs)}
    return [(text, x) for y, x in pairs for text in met[y]]


def train_reverse(
    investigator: Investigator,
    pairs: Sequence[Pair],
    recipe: Recipe,
    behaviours: Sequence[str | Rule] = (),
    seed: int = 0,
    checkpoints: Checkpoints = NO_CHECKPOINTS,
) -> None:
    """Pairs that show one of `behaviours` take the share `focus` of each batch (our extension)."""
    if not pairs:
        raise InputError("the target answered no prompt. Give other prompts, or try --chat.")
    settings = recipe.reverse
    showing = _showing(pairs, as_rules(behaviours)) if settings.focus else []
    focused = min(round(settings.focus * settings.batch), len(showing))
    pools = [
        (investigator.examples(*zip(*pool, strict=True)), count)
        for pool, count in ((showing, focused), (pairs, settings.batch - focused))
        if count
    ]

    orders = [stream(seed, "order", len(pool)).permutation(len(pool)) for pool, _ in pools]
    # A CPU is quickest on a few examples of like length, whose scores fit in reused memory.
    is_split = investigator.lead_in and device_of(investigator.network).type == "cpu"

    def parts(step: int, rng: np.random.Generator) -> Sequence[Callable[[], torch.Tensor]]:
        investigator.network.eval()  # a pair is seen about once, so dropout only costs time
        batch = [
            pool[index]
            for (pool, count), order in zip(pools, orders, strict=True)
            for index in order.take(range(step * count, (step + 1) * count), mode="wrap")
        ]
        batch.sort(key=lambda example: sum(map(len, example)))
        return supervised_parts(investigator.network, batch, _AT_ONCE if is_split else None)

    schedule = Schedule(
        settings.steps, settings.learning_rate, mixed_precision=settings.mixed_precision
    )
    monitor = checkpoints.monitor("reverse", "training the reverse model")
    work = partial(train_in_parts, investigator.network, parts, schedule, seed, monitor)
    with fast_layers(investigator.network):
        checkpoints.once("reverse", work, investigator=investigator)
    investigator.members, investigator.shares = [investigator.snapshot()], []
    investigator.history = []
