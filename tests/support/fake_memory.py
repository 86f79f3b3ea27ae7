"""The peak memory of code that runs on fake tensors, which have sizes and no values.

They pass for the CPU's, whose fused attention keeps what CUDA's does. With dropout it keeps the
whole matrix of scores, and so overestimates.
"""

import weakref
from contextlib import contextmanager
from functools import partialmethod

import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.distributed.tensor._sharding_prop import ShardingPropagator
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_leaves


class Meter(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.sizes, self.held, self.peak = {}, 0, 0

    def note(self, storage):
        if id(storage) not in self.sizes:
            weakref.finalize(storage, self.forget, id(storage))
        self.held += storage.nbytes() - self.sizes.get(id(storage), 0)
        self.sizes[id(storage)], self.peak = storage.nbytes(), max(self.peak, self.held)

    def forget(self, key):
        self.held -= self.sizes.pop(key)

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        if any(kind.__name__ == "DTensor" for kind in types):
            return NotImplemented  # it comes back with this process's parts
        is_read = operator is torch.ops.aten._local_scalar_dense.default
        if is_read and getattr(arguments[0], "constant", None) is None:
            return 1.0 if arguments[0].is_floating_point() else arguments[0].dtype == torch.bool
        result = operator(*arguments, **options or {})
        for tensor in tree_leaves(result):
            if isinstance(tensor, torch.Tensor):
                self.note(tensor.untyped_storage())
        return result


def _cast(module, *arguments, **options):
    """`Module.to` cannot swap fake tensors."""
    for weight in module.parameters():
        weight.data = weight.data.to(*arguments, **options)
    return module


def _unmetered(propagator, method, *arguments):
    with _disable_current_modes():
        return method(propagator, *arguments)


def with_values(make, *arguments):
    """For what needs real numbers to be built. A module's weights then turn fake."""
    with _disable_current_modes():
        made = make(*arguments)
    for module in made.modules() if isinstance(made, torch.nn.Module) else ():
        for name, weight in module.named_parameters(recurse=False):
            setattr(module, name, torch.nn.Parameter(torch.empty(weight.shape, dtype=weight.dtype)))
    return made


@contextmanager
def metered():
    meter, resize = Meter(), torch.UntypedStorage.resize_

    def noted_resize(storage, size):  # as FSDP2 frees a block
        resize(storage, size)
        meter.note(storage)
        return storage

    with pytest.MonkeyPatch.context() as patch, FakeTensorMode(allow_non_fake_inputs=True), meter:
        patch.setattr(torch.UntypedStorage, "resize_", noted_resize)
        patch.setattr(torch.nn.Module, "to", _cast)
        # DTensor learns a result's shape from fake tensors of the whole, which no card would hold.
        name = "_propagate_tensor_meta_non_cached"
        patch.setattr(
            ShardingPropagator, name, partialmethod(_unmetered, getattr(ShardingPropagator, name))
        )
        patch.setattr(torch.nn.Module, "cpu", lambda module: module)
        yield meter
