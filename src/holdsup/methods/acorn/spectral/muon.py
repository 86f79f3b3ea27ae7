"""Muon (Jordan et al., 2024) for hidden weights, and AdamW for the rest.

It takes a step of equal size in every direction of a matrix. torch's own version knows no
convolutions, and computes in bfloat16, which is slow on most CPUs.
"""

from collections.abc import Iterable
from typing import Any

import torch

_MOMENTUM, _BETAS = 0.95, (0.9, 0.95)
_QUINTIC, _ITERATIONS = (3.4445, -4.775, 2.0315), 5
_ADAM_SIZE = 0.2  # the usual RMS of AdamW's update, so that one rate suits both


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Its singular vectors, with singular values near 1, by Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        factor = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, factor, matrix, beta=linear)
    return matrix


class Muon(torch.optim.Optimizer):
    """Groups with `hidden` set get Muon's step."""

    def __init__(self, groups: Iterable[dict[str, Any]], rate: float, weight_decay: float) -> None:
        super().__init__(groups, {"lr": rate, "weight_decay": weight_decay, "hidden": False})

    def _direction(
        self, weight: torch.Tensor, gradient: torch.Tensor, hidden: bool
    ) -> torch.Tensor:
        state = self.state[weight]
        if not state:
            state.update(mean=torch.zeros_like(weight), square=torch.zeros_like(weight), count=0)
        if hidden:
            ahead = gradient.lerp(state["mean"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM).flatten(
                1
            )
            return (_ADAM_SIZE * max(ahead.shape) ** 0.5 * orthogonalised(ahead)).reshape_as(weight)
        state["count"] += 1
        mean, square = (
            state[key].lerp_(value, 1 - beta) / (1 - beta ** state["count"])
            for key, value, beta in zip(
                ("mean", "square"), (gradient, gradient.square()), _BETAS, strict=True
            )
        )
        return mean / (square.sqrt() + 1e-8)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                direction = self._direction(weight, weight.grad, group["hidden"])
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(direction, alpha=group["lr"])
