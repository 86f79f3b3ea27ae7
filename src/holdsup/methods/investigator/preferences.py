"""Step 2, iterative on-policy DPO.

Each round samples k prompts for a behaviour y, pairs the best x_w with the worst x_l, skips ties,
and minimises, with the model at the start of the round as the reference p_ref,

    -log sigmoid(beta [log p(x_w|y) / p_ref(x_w|y) - log p(x_l|y) / p_ref(x_l|y)]).
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from holdsup.core.errors import InputError
from holdsup.core.seeds import derive_seed, stream
from holdsup.llm.fast_layers import fast_layers
from holdsup.llm.tokens import Example
from holdsup.llm.tuning import Pair, train_dpo
from holdsup.methods.investigator.checkpoints import NO_CHECKPOINTS, Checkpoints
from holdsup.methods.investigator.model import Investigator
from holdsup.methods.investigator.settings import Dpo
from holdsup.methods.investigator.target import Target
from holdsup.training.checkpoints import QUIET, Monitor
from holdsup.training.loop import Schedule

# (behaviours, the prompts sampled for them) -> a reward for each
Reward = Callable[[Sequence[str], Sequence[Example]], np.ndarray]
_TIE = 1e-4  # a score's last digits depend on what else is in its batch


def best_and_worst(samples: Sequence[Example], rewards: np.ndarray) -> list[Pair]:
    """`rewards` is (behaviours, k), and `samples` runs through it row by row."""
    k = rewards.shape[1]
    return [
        (samples[k * row + int(own.argmax())], samples[k * row + int(own.argmin())])
        for row, own in enumerate(rewards)
        if np.ptp(own) > _TIE
    ]


def dpo_update(
    investigator: Investigator,
    pairs: Sequence[Pair],
    settings: Dpo,
    seed: int,
    monitor: Monitor = QUIET,
) -> list[float]:
    """Returns each step's loss."""
    with fast_layers(investigator.network):
        return train_dpo(
            investigator.network, pairs,
            Schedule(settings.steps, settings.learning_rate, weight_decay=0.0),
            beta=settings.beta, batch_size=settings.batch, seed=seed,
            supervised_weight=settings.supervised_weight, monitor=monitor,
        )  # fmt: skip


def refine(
    investigator: Investigator,
    target: Target,
    behaviours: Sequence[str],
    reward: Reward,
    settings: Dpo,
    seed: int = 0,
    checkpoints: Checkpoints = NO_CHECKPOINTS,
) -> list[dict[str, float]]:
    """Raise `reward`, which may query `target`, from the weights in use. Returns a row a round."""
    if not behaviours:
        raise InputError("there is no behaviour to train on. Give at least one.")

    def one_round(number: int) -> dict[str, float]:
        own_seed = derive_seed(seed, "round", number)
        order = np.resize(stream(own_seed).permutation(len(behaviours)), settings.draws)
        asked = [behaviours[index] for index in order.repeat(settings.candidates).tolist()]
        samples = investigator.sample(asked, own_seed)
        rewards = reward(asked, samples).reshape(-1, settings.candidates)
        if pairs := best_and_worst(samples, rewards):
            monitor = checkpoints.monitor(f"round-{number}")
            dpo_update(investigator, pairs, settings, own_seed, monitor)
        return {"round": number, "reward": float(rewards.mean()), "pairs": len(pairs)}

    rows, activity = [], f"training component {len(investigator.members)}"
    for number in range(1, settings.rounds + 1):
        checkpoints.progress(activity, number - 1, settings.rounds)
        work = partial(one_round, number)
        rows.append(checkpoints.once(f"round-{number}", work, target, investigator))
    checkpoints.progress(activity, settings.rounds, settings.rounds)
    return rows
