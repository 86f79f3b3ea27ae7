"""Supervised and preference training of any causal language model. Both resume after a kill.

DPO (Rafailov et al., 2023) minimises -log sigmoid(beta * (m - m_ref)), where the margin m is
log p(chosen | prompt) - log p(rejected | prompt), and m_ref is the reference model's margin.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch

from holdsup.core.errors import InputError
from holdsup.llm.likelihood import log_probs, measure_log_probs
from holdsup.llm.tokens import Example
from holdsup.training.checkpoints import QUIET, Monitor
from holdsup.training.devices import device_of
from holdsup.training.loop import Schedule, train
from holdsup.training.parallel import loss_parts, shared_loss

Pair = tuple[Example, Example]  # chosen, rejected


def _draw(count: int, batch_size: int, rng: np.random.Generator) -> list[int]:
    if not count:
        raise InputError("there is nothing to train on. Give at least one example.")
    return rng.choice(count, min(batch_size, count), replace=False).tolist()


def _mean_loss(model: Any, examples: Sequence[Example], own: slice) -> torch.Tensor:
    return -log_probs(model, examples[own]).sum() / sum(len(each.reply) for each in examples[own])


def supervised_loss(model: Any, examples: Sequence[Example]) -> torch.Tensor:
    """The mean cross-entropy of the replies' tokens."""
    sizes = [len(example.reply) for example in examples]
    return shared_loss(partial(_mean_loss, model, examples), sizes)


def supervised_parts(
    model: Any, examples: Sequence[Example], at_once: int | None
) -> list[Callable[[], torch.Tensor]]:
    """`supervised_loss` in parts of `at_once` examples, for `train_in_parts`."""
    sizes = [len(example.reply) for example in examples]
    return loss_parts(partial(_mean_loss, model, examples), sizes, at_once)


def train_supervised(
    model: Any,
    examples: Sequence[Example],
    schedule: Schedule,
    *,
    batch_size: int,
    seed: int,
    monitor: Monitor = QUIET,
) -> list[float]:
    """Returns each step's loss."""

    def batch_loss(step: int, rng: np.random.Generator) -> torch.Tensor:
        return supervised_loss(model, [examples[i] for i in _draw(len(examples), batch_size, rng)])

    return train(model, batch_loss, schedule, seed, monitor)


def dpo_loss(margins: torch.Tensor, reference_margins: torch.Tensor, beta: float) -> torch.Tensor:
    return -torch.nn.functional.logsigmoid(beta * (margins - reference_margins)).mean()


def train_dpo(
    model: Any,
    pairs: Sequence[Pair],
    schedule: Schedule,
    *,
    beta: float,
    batch_size: int,
    seed: int,
    reference: Any = None,
    supervised_weight: float = 0.0,
    monitor: Monitor = QUIET,
) -> list[float]:
    """The reference, by default `model` as it is passed in, is run once and needs no copy.

    DPO alone may make both replies unlikely. `supervised_weight` adds that much of the chosen
    replies' cross-entropy, which keeps them likely.
    """
    reference = (model if reference is None else reference).eval()
    before = measure_log_probs(reference, [e for pair in pairs for e in pair], 2 * batch_size)
    reference_margins = torch.tensor(np.subtract(before[0::2], before[1::2]).tolist())
    reference_margins = reference_margins.to(device_of(model))

    def batch_loss(step: int, rng: np.random.Generator) -> torch.Tensor:
        model.eval()  # dropout would add noise to one margin and not to the other
        batch = _draw(len(pairs), batch_size, rng)
        now = log_probs(model, [example for index in batch for example in pairs[index]])
        loss = dpo_loss(now[0::2] - now[1::2], reference_margins[batch], beta)
        tokens = sum(len(pairs[index][0].reply) for index in batch)
        return loss - supervised_weight * now[0::2].sum() / max(tokens, 1)

    return train(model, batch_loss, schedule, seed, monitor)
