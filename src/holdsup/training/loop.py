"""The training loop. Killed and started again, it ends with the weights of an unbroken run.

All chance in a step comes from the seed and the step's number, so a checkpoint needs only the
weights and the optimiser, and it may resume on another device or number of processes.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.training.blocks import recomputing
from holdsup.training.checkpoints import QUIET, Checkpoints, Monitor
from holdsup.training.devices import exact_float32, mixed_precision, seeded
from holdsup.training.parallel import process_count, require_same_step
from holdsup.training.replicas import Loss, Replica, gathered, load_optimizer, replicated

Parts = Callable[[int, np.random.Generator], Sequence[Loss]]


class DivergedError(InputError):
    """The loss is no longer finite."""


@dataclass(frozen=True)
class Schedule:
    """A linear warm-up to `learning_rate`, then half a cosine down."""

    steps: int
    learning_rate: float
    warmup: float = 0.05  # share of the steps
    weight_decay: float = 0.1
    betas: tuple[float, float] = (0.9, 0.95)
    clip_norm: float | None = 1.0
    mixed_precision: bool = False
    recompute: bool = False  # see `blocks.recomputing`
    shard: bool = False  # weights, gradients and AdamW's state among the processes

    def rate_at(self, step: int) -> float:
        rising = math.ceil(self.warmup * self.steps)
        if step < rising:
            return self.learning_rate * (step + 1) / rising
        done = (step - rising) / (self.steps - rising)
        return self.learning_rate * (1 + math.cos(math.pi * done)) / 2


def _changing_state(model: nn.Module) -> dict[str, torch.Tensor]:
    frozen = {n for n, p in model.named_parameters(remove_duplicate=False) if not p.requires_grad}
    return {name: value for name, value in model.state_dict().items() if name not in frozen}


def _adamw(model: nn.Module, schedule: Schedule) -> torch.optim.Optimizer:
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [p for p in trained if p.ndim > 1], "weight_decay": schedule.weight_decay},
        {"params": [p for p in trained if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, betas=schedule.betas, fused=True)


def _backward(
    model: nn.Module, replica: Replica, parts: Sequence[Loss], schedule: Schedule, step: int
) -> float:
    # Autocast would keep a 16-bit copy of every weight that it has seen.
    keeps_casts, total = not (schedule.shard or schedule.recompute), 0.0
    for number, part in enumerate(parts, 1):
        with replica.accumulating(is_last=number == len(parts)):
            with mixed_precision(model, schedule.mixed_precision, keeps_casts):
                loss = replica.loss(part)
            if not math.isfinite(total := total + loss.item()):
                raise DivergedError(
                    f"the loss became {total} at step {step}. Lower the learning rate."
                )
            loss.backward()
    return total


def train_in_parts(
    model: nn.Module,
    parts: Parts,
    schedule: Schedule,
    seed: int,
    monitor: Monitor = QUIET,
    *,
    optimizer: torch.optim.Optimizer | None = None,
    run: str = "",
    notes: dict[str, Any] | None = None,
    after_step: Callable[[int], None] = lambda step: None,
) -> list[float]:
    """Minimise the sum of the losses in `parts(step, rng)`, of which one at a time is in memory.

    Returns each step's loss, and ends in eval mode. The optimizer is AdamW, unless one is given;
    then the schedule scales each group's own rate. A checkpoint resumes only the same `run`. It
    holds `notes`, which `after_step` may change.
    """
    shard, notes = schedule.shard and process_count() > 1, {} if notes is None else notes
    if shard and optimizer:
        raise InputError("only the built-in AdamW can be sharded. Give no optimizer.")
    losses: list[float] = []
    checkpoints = Checkpoints(monitor, run, sharded=shard)
    if saved := checkpoints.load():
        model.load_state_dict(saved["model"], strict=False)
        losses = saved["losses"]
        notes.update(saved.get("notes", {}))
    require_same_step(len(losses))

    with ExitStack() as stack:
        stack.enter_context(exact_float32())
        replica = stack.enter_context(replicated(model, shard=shard))
        if schedule.recompute:
            stack.enter_context(recomputing(model))
        updater = optimizer or _adamw(model, schedule)
        groups = updater.param_groups
        scales = [g["lr"] / schedule.learning_rate if optimizer else 1.0 for g in groups]
        if saved:
            load_optimizer(updater, saved["optimizer"])
            del saved
        if not optimizer:
            stack.callback(updater.state.clear)  # to make room for the gathered weights

        def state() -> dict[str, Any]:
            tensors = {"model": _changing_state(model), "optimizer": updater.state_dict()}
            return (gathered(tensors) if shard else tensors) | {"losses": losses, "notes": notes}

        model.train().zero_grad()
        for step in range(len(losses), schedule.steps):
            for group, scale in zip(updater.param_groups, scales, strict=True):
                group["lr"] = scale * schedule.rate_at(step)
            with seeded(seed, "step", step):
                batch = parts(step, stream(seed, "batch", step))
                losses.append(_backward(model, replica, batch, schedule, step))
            if schedule.clip_norm is not None:
                weights = [weight for group in groups for weight in group["params"]]
                nn.utils.clip_grad_norm_(weights, schedule.clip_norm)
            updater.step()
            updater.zero_grad()
            after_step(step)
            checkpoints.save_if_due(state)
            monitor.progress(step + 1, schedule.steps)
    model.eval()
    return losses


def train(
    model: nn.Module,
    batch_loss: Callable[[int, np.random.Generator], torch.Tensor],
    schedule: Schedule,
    seed: int,
    monitor: Monitor = QUIET,
) -> list[float]:
    """`train_in_parts` for a batch that fits at once: minimise `batch_loss(step, rng)`."""
    return train_in_parts(
        model, lambda step, rng: [partial(batch_loss, step, rng)], schedule, seed, monitor
    )
