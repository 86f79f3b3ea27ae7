"""Fitting the training of all weights onto cards, and finding out at the start if it does not."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from holdsup.core.errors import InputError
from holdsup.llm.tokens import Example
from holdsup.llm.tuning import supervised_parts
from holdsup.methods.malot.settings import Lesson
from holdsup.training.devices import card_bytes, device_of
from holdsup.training.loop import Schedule, train_in_parts
from holdsup.training.parallel import process_count

_COPIES = 4  # of each weight: itself, its gradient, and AdamW's two moments


def _state_bytes(model: Any) -> int:
    return _COPIES * sum(weight.nbytes for weight in model.parameters() if weight.requires_grad)


def plan(model: Any, lesson: Lesson, steps: int) -> tuple[Schedule, int | None]:
    """The schedule, and the examples that a process takes at a time."""
    saving = lesson.save_memory
    if saving is None:
        saving = _state_bytes(model) > card_bytes(device_of(model)) / 4
    schedule = Schedule(
        steps, lesson.learning_rate, mixed_precision=lesson.mixed_precision, recompute=saving,
        shard=saving,
    )  # fmt: skip
    return schedule, 1 if saving else None


def rehearse(model: Any, examples: Sequence[Example], lesson: Lesson) -> None:
    """Two steps at the rate 0 on the longest examples, which a stage comes to only at its end."""
    device, needed = device_of(model), _state_bytes(model)
    if device.type == "cpu" or not examples:
        return
    longest = sorted(examples, key=lambda example: sum(map(len, example)))[-lesson.batch :]
    schedule, at_once = plan(model, lesson, 2)
    try:
        train_in_parts(
            model,
            lambda step, rng: supervised_parts(model, longest, at_once),
            replace(schedule, learning_rate=0.0),
            seed=0,
        )
    except torch.OutOfMemoryError as error:
        cards = max(process_count() + 1, math.ceil(1.3 * needed / card_bytes(device)))
        raise InputError(
            f"an example of {sum(map(len, longest[-1])):,} tokens does not fit beside the "
            f"{needed / 1e9:,.0f} GB that training this model takes. Use {cards} cards (torchrun "
            f"--nproc-per-node {cards}), --bf16, or shorter examples."
        ) from error


def for_sampling(model: Any, lesson: Lesson) -> Any:
    """In mixed precision on a card, a 16-bit copy, whose attention cache is half the size."""
    if device_of(model).type == "cpu" or not lesson.mixed_precision:
        return model
    halves = {
        id(weight): torch.nn.Parameter(weight.detach().bfloat16(), requires_grad=False)
        for weight in model.parameters()
    }
    return copy.deepcopy(model, halves)
