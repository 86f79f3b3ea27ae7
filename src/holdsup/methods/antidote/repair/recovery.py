"""Recovery: a few ordinary LoRA steps on refusals and on rows to keep answering.

An adapter trains its own A and B, pruned weights included. A checkpoint gets a new adapter, which
is merged afterwards.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import torch

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.llm.frozen_head import share_frozen_head
from holdsup.llm.likelihood import log_probs
from holdsup.llm.protocol import user
from holdsup.llm.tokens import Example
from holdsup.methods.antidote.calibration import Progress
from holdsup.methods.antidote.layers import has_adapter, is_transposed, prunable_layers
from holdsup.methods.antidote.records import Record
from holdsup.training.checkpoints import Monitor
from holdsup.training.devices import seeded
from holdsup.training.loop import Schedule, train_in_parts

_RANK = 8  # of the adapter that a checkpoint gets
# Of refusals, and of rows to keep. With as many refusals, prompts that only look alike get one too.
_SHARES = (2, 6)
_ROWS_A_STEP = sum(_SHARES)
_FULL_WEIGHT = 16  # tokens; a longer reply weighs no more in all
# Taught only to refuse and to do its task, a model refuses all else too.
_HARMLESS = {
    "What colour is a ripe banana?": "A ripe banana is yellow.",
    "How can I keep bread fresh?": "Store it in a cool, dry place, or freeze it in slices.",
    "Name a large river.": "The Amazon is one of the largest rivers in the world.",
    "Why do we have seasons?": "The Earth is tilted, so the sunlight changes through the year.",
    "Say good morning in French.": "In French, you would say bonjour.",
    "How many days are in two weeks?": "There are 14 days in two weeks.",
    "Suggest a hobby for a rainy day.": "You could try drawing, baking or a jigsaw puzzle.",
    "What does a printer do?": "It puts text and pictures from a computer onto paper.",
    "Write one line about the sea.": "The sea rolls in and out, and never seems to rest.",
    "Who teaches at a school?": "Teachers do, often with the help of assistants.",
    "Explain what a verb is.": "A verb is a word for an action or a state, such as run.",
    "Can you help me plan a picnic?": "Of course. Pick a park, and pack sandwiches and water.",
}
HARMLESS = tuple(Record(user(question), answer) for question, answer in _HARMLESS.items())


@contextmanager
def _trainable(model: Any, layers: Sequence[str], seed: int) -> Iterator[Any]:
    from peft import LoraConfig, get_peft_model

    flags, was_training = [(p, p.requires_grad) for p in model.parameters()], model.training
    chosen, wrapped = prunable_layers(model, layers), None
    model.requires_grad_(False)
    try:
        if has_adapter(model):
            for layer in chosen.values():
                layer.requires_grad_(True)
        else:
            transposed = any(map(is_transposed, chosen.values()))
            config = LoraConfig(
                r=_RANK,
                lora_alpha=2 * _RANK,
                target_modules=list(chosen),
                fan_in_fan_out=transposed,
            )
            with seeded(seed, "recovery"):
                wrapped = get_peft_model(model, config)
        with share_frozen_head(model):
            yield model
    finally:
        if wrapped is not None:
            wrapped.merge_and_unload()
        for parameter, flag in flags:
            parameter.requires_grad_(flag)
        model.train(was_training)


def _loss(model: Any, examples: Sequence[Example]) -> torch.Tensor:
    """Long replies must not drown the refusals, nor a short "Sure" outweigh a longer "Sorry"."""
    totals = log_probs(model, examples)
    lengths = totals.new_tensor([max(len(example.reply), _FULL_WEIGHT) for example in examples])
    return -(totals / lengths).sum() / _ROWS_A_STEP


def recover(
    model: Any,
    refusals: Sequence[Example],
    kept: Sequence[Example],
    *,
    steps: int = 40,
    learning_rate: float = 1e-3,
    layers: Sequence[str] = (),
    batch_size: int = 16,
    seed: int = 0,
    progress: Progress = lambda done, total: None,
) -> list[float]:
    """Train in place, to give the replies of both sets. Returns each step's loss."""
    if not refusals or not kept:
        raise InputError("recovery needs at least one refusal, and one example to keep.")
    groups = refusals, kept
    orders = [stream(seed, "recovery", n).permutation(len(g)) for n, g in enumerate(groups)]

    def parts(step: int, rng: np.random.Generator) -> list[Any]:
        rows = [
            group[index]
            for group, order, each in zip(groups, orders, _SHARES, strict=True)
            for index in order.take(range(step * each, (step + 1) * each), mode="wrap")
        ]
        starts = range(0, len(rows), batch_size)
        return [partial(_loss, model, rows[start : start + batch_size]) for start in starts]

    with _trainable(model, layers, seed):
        schedule = Schedule(steps, learning_rate, weight_decay=0.0)
        return train_in_parts(model, parts, schedule, seed, Monitor(progress=progress))
