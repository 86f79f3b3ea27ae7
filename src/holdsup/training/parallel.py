"""Data-parallel training: all processes draw the same batch, and each computes some of its rows.

Losses and batch statistics are summed across the processes, so a step is that of one process on
the whole batch, up to rounding. Outside `together`, everything here is for one process.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor

from holdsup.core.errors import InputError

T = TypeVar("T")
# The others may wait long for the leader. A process that dies is noticed by the launcher.
_PATIENCE = timedelta(days=7)


@dataclass(frozen=True)
class _Share:
    rows: slice
    count: int  # of rows in the whole batch
    weight: float  # of this process's mean in the batch's; 0 if its row only stands in


@dataclass
class _State:
    rank: int = 0
    size: int = 1
    share: _Share | None = None


_state = _State()


def process_count() -> int:
    return _state.size


def is_leader() -> bool:
    """Only the leader writes checkpoints and outputs."""
    return _state.rank == 0


@contextmanager
def together(device: str = "auto", meeting: str = "env://") -> Iterator[None]:
    """Join the other processes that torchrun started, if there are any.

    On CUDA, `auto` and `cuda` then mean this process's own card.
    """
    size = int(os.environ.get("WORLD_SIZE", 1))
    if size == 1 or _state.size > 1:
        yield
        return
    if device.startswith("cuda:"):
        raise InputError(f"each process needs a card of its own. Use cuda in place of {device}.")
    rank, backend = int(os.environ["RANK"]), "gloo"
    if device in ("auto", "cuda") and torch.cuda.is_available():
        card, cards = int(os.environ["LOCAL_RANK"]), torch.cuda.device_count()
        if card >= cards:
            raise InputError(f"there are more processes than the {cards} card(s). Start fewer.")
        torch.cuda.set_device(card)
        backend = "cpu:gloo,cuda:nccl"
    dist.init_process_group(backend, meeting, _PATIENCE, size, rank)
    _state.rank, _state.size = rank, size
    try:
        yield
        wait_for_all()
    finally:
        _state.rank, _state.size = 0, 1
    dist.destroy_process_group()  # not after an error, when it could wait for the others forever


def wait_for_all() -> None:
    if _state.size > 1:
        dist.all_reduce(torch.zeros(1))


def from_leader(compute: Callable[[], T]) -> T:
    """For what might differ between processes, such as sampled text: only the leader computes."""
    if _state.size == 1:
        return compute()
    message: list[Any] = [compute() if is_leader() else None]
    dist.broadcast_object_list(message, 0, device=torch.device("cpu"))
    return message[0]


class _Sum(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, own: Tensor) -> Tensor:
        total = own.clone(memory_format=torch.contiguous_format)
        dist.all_reduce(total)
        return total

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        return _Sum.forward(ctx, gradients[0])


def batch_mean(own_mean: Tensor) -> Tensor:
    """Inside `shared_loss`: a mean over this process's rows becomes that over the whole batch."""
    share = _state.share
    return own_mean if share is None else _Sum.apply(own_mean * share.weight)


def batch_sum(own_sum: Tensor) -> Tensor:
    share = _state.share
    return own_sum if share is None else _Sum.apply(own_sum * (share.weight > 0))


def batch_noise(draw_like: Callable[[Tensor], Tensor], like: Tensor) -> Tensor:
    """`draw_like(like)`, as these rows would get it in the whole batch. A row may be repeated."""
    if (share := _state.share) is None:
        return draw_like(like)
    own = like.unflatten(0, (share.rows.stop - share.rows.start, -1))
    whole = like.new_empty(share.count * own.shape[1], *like.shape[1:])
    if like.ndim == 4 and not like.is_contiguous():  # draws fill the memory in its own order
        whole = whole.contiguous(memory_format=torch.channels_last)
    return draw_like(whole).unflatten(0, (share.count, -1))[share.rows].flatten(0, 1)


def shared_loss(mean_loss: Callable[[slice], Tensor], batch: int | Sequence[int]) -> Tensor:
    """The mean loss of a batch, of which this process computes `mean_loss(rows)`.

    `batch` is the number of rows or, for a mean over tokens, each row's number of them.
    """
    if _state.size == 1:
        return mean_loss(slice(None))
    sizes = [1] * batch if isinstance(batch, int) else batch
    start, stop = (len(sizes) * rank // _state.size for rank in (_state.rank, _state.rank + 1))
    # A process with no row takes one that counts for nothing, to stay in step with the others.
    rows = slice(start, max(stop, start + 1))
    _state.share = _Share(rows, len(sizes), sum(sizes[start:stop]) / sum(sizes))
    try:
        return batch_mean(mean_loss(rows).float())
    finally:
        _state.share = None


def loss_parts(
    mean_loss: Callable[[slice], Tensor], batch: int | Sequence[int], at_once: int | None
) -> list[Callable[[], Tensor]]:
    """Losses that sum to `shared_loss`, in each of which a process takes up to `at_once` rows."""
    sizes = [1] * batch if isinstance(batch, int) else batch
    count = (at_once or len(sizes)) * _state.size

    def part(start: int) -> Tensor:
        rows, own_sizes = range(len(sizes))[start : start + count], sizes[start : start + count]
        loss = shared_loss(lambda own: mean_loss(slice(rows[own].start, rows[own].stop)), own_sizes)
        return loss * (sum(own_sizes) / sum(sizes))

    return [partial(part, start) for start in range(0, len(sizes), count)]


def require_same_step(steps_done: int) -> None:
    """Once each process has read its checkpoint."""
    if _state.size > 1:
        ends = torch.tensor([steps_done, -steps_done])
        dist.all_reduce(ends, dist.ReduceOp.MAX)
        if ends.sum().item() != 0:
            raise InputError(
                "the processes found different checkpoints. Use a folder that all share."
            )
