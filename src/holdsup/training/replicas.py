"""How processes share a model: each holds all of it (DDP), or a part of each weight (FSDP2)."""

import copy
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map

from holdsup.training.blocks import blocks_of
from holdsup.training.devices import device_of
from holdsup.training.parallel import is_leader, process_count

Loss = Callable[[], Tensor]
_CONTENTS = ("_modules", "_parameters", "_buffers")


class _Caller(nn.Module):
    """DDP and FSDP2 act around a module's forward pass, and a loss is any function of the model."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, loss: Loss) -> Tensor:
        return loss()


class Replica:
    """This process's model. Call each loss through it, and `backward` within `accumulating`."""

    def __init__(self, caller: Callable[[Loss], Tensor]) -> None:
        self.loss = caller

    def accumulating(self, *, is_last: bool) -> AbstractContextManager[object]:
        """DDP need only exchange the sum. FSDP2 exchanges each part, to hold no whole gradient."""
        return nullcontext() if is_last else getattr(self.loss, "no_sync", nullcontext)()


@contextmanager
def _sharded(model: nn.Module) -> Iterator[Replica]:
    """FSDP2 cannot be undone, so it gets a twin, whose contents stand in for the model's."""
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard

    mesh = init_device_mesh(device_of(model).type, (process_count(),))
    shared = {id(tensor): tensor for tensor in (*model.parameters(), *model.buffers())}
    twin, own = copy.deepcopy(model, dict(shared)), {name: vars(model)[name] for name in _CONTENTS}
    weights, caller = dict(model.named_parameters()), _Caller(twin)
    for block in (*blocks_of(twin), caller):
        whole = [weight for weight in block.parameters() if id(weight) in shared]
        fully_shard(block, mesh=mesh)
        for weight in whole:
            weight.data = weight.new_empty(0)
    vars(model).update({name: vars(twin)[name] for name in _CONTENTS})
    try:
        yield Replica(caller)
    finally:
        vars(model).update(own)
    parts: dict[str, Any] = {name: part.detach() for name, part in twin.named_parameters()}
    for name, part in parts.items():
        weights[name].data = part.full_tensor().clone()  # without the padding of uneven parts
        part.to_local().untyped_storage().resize_(0)


@contextmanager
def replicated(model: nn.Module, *, shard: bool) -> Iterator[Replica]:
    """All processes must enter it. With `shard`, losses must reach every weight through `model`,
    and an error in the block leaves the model without its weights."""
    if process_count() == 1:
        yield Replica(lambda loss: loss())
    elif shard:
        with _sharded(model) as replica:
            yield replica
    else:
        # A weight that no process used keeps no gradient, and so does not decay. Batch norms sum
        # their own statistics.
        yield Replica(
            nn.parallel.DistributedDataParallel(
                _Caller(model),
                find_unused_parameters=True,
                broadcast_buffers=False,
                gradient_as_bucket_view=True,
            )
        )


def gathered(state: Any) -> Any:
    """Sharded state as one process would save it, in the leader's main memory."""

    def whole(value: Any) -> Any:
        if not hasattr(value, "full_tensor"):
            return value
        value = value.full_tensor()
        return value.to("cpu", copy=True) if is_leader() else None

    return tree_map(whole, state)


def load_optimizer(optimizer: torch.optim.Optimizer, saved: dict[str, Any]) -> None:
    """The state of a sharded weight is sharded like it."""
    weights: list[Any] = [weight for group in optimizer.param_groups for weight in group["params"]]
    for number, state in saved["state"].items():
        if hasattr(weight := weights[number], "device_mesh"):
            from torch.distributed.tensor import distribute_tensor

            for name, value in state.items():
                if torch.is_tensor(value) and value.shape == weight.shape:
                    state[name] = distribute_tensor(value, weight.device_mesh, weight.placements)
    optimizer.load_state_dict(saved)
