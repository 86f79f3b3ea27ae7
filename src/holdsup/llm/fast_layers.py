"""`fast_linear`, and what it leaves out: GPT-2's layers, and gradients through frozen ones."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

from holdsup.llm.fast_linear import product

_FEWEST_WEIGHTS = 2**16


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.weight = weight
        return product(rows, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return product(gradients[0].contiguous(), context.weight.T), None, None


def _dense(layer: Any, rows: Tensor) -> Tensor:
    trains = torch.is_grad_enabled() and any(each.requires_grad for each in layer.parameters())
    if trains or not rows.is_cpu or torch.is_autocast_enabled("cpu"):
        return type(layer).forward(layer, rows)
    weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
    return _FrozenProduct.apply(rows.contiguous(), weight, layer.bias)


def _faster(layer: Any) -> Callable[[Tensor], Tensor] | None:
    if type(layer) is NewGELUActivation:  # the same formula, in one pass
        return partial(nn.functional.gelu, approximate="tanh")
    if type(layer) in (nn.Linear, Conv1D) and layer.weight.numel() >= _FEWEST_WEIGHTS:
        return partial(_dense, layer)
    return None


@contextmanager
def fast_layers(model: nn.Module) -> Iterator[None]:
    changed = []
    for layer in model.modules():
        if "forward" not in vars(layer) and (forward := _faster(layer)):
            vars(layer)["forward"] = forward
            changed.append(layer)
    try:
        yield
    finally:
        for layer in changed:
            del vars(layer)["forward"]
