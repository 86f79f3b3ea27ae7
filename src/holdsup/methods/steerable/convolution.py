"""Steerable convolutions.

The kernel from order l' to order l is a sum over radii r and angular orders J:

    K(x) = sum  w[r, J] * tau_r(|x|) * CG(l', J -> l) Y_J(x / |x|)

In 2-D only J = |l - l'| occurs, and the last factor is e^{i(l - l') phi} with a complex w. The sum
is expanded into the kernel of one ordinary, real convolution.
"""

import math
from functools import cache
from itertools import product
from typing import Literal

import numpy as np
import torch
from scipy.integrate import lebedev_rule
from torch import Tensor, nn

from holdsup.core.errors import InputError
from holdsup.methods.steerable.fields import Fields, values_last
from holdsup.methods.steerable.irreps import couplings, harmonics
from holdsup.methods.steerable.linear import Expansion
from holdsup.training.devices import exact_float32

Basis = Literal["interpolated", "gaussian"]
RING_WIDTH = 0.6


def _sphere(dim: int) -> tuple[np.ndarray, np.ndarray]:
    """Directions and their weights, with all the symmetries of the grid."""
    if dim == 3:
        points, weights = lebedev_rule(41)
        return points.T, weights
    angles = np.radians(np.arange(360))
    return np.column_stack([np.cos(angles), np.sin(angles)]), np.ones(360)


@cache
def _ring(dim: int, size: int, radius: float, order: int, basis: Basis) -> np.ndarray:
    """tau_r Y_J on the kernel's taps, shaped (taps, components), with norm 1."""
    taps = np.indices((size,) * dim).reshape(dim, -1).T - (size - 1) / 2
    distance = np.linalg.norm(taps, axis=1, keepdims=True)
    if basis == "gaussian":
        profile = np.exp(-((distance - radius) ** 2) / (2 * RING_WIDTH**2))
        values = profile * harmonics(torch.from_numpy(taps), order)[order].numpy()
    else:  # reading the input on a sphere by linear interpolation, written as a kernel
        points, weights = _sphere(dim)
        shares = np.clip(1 - np.abs(taps[:, None] - radius * points), 0, None).prod(axis=-1)
        values = shares * weights @ harmonics(torch.from_numpy(points), order)[order].numpy()
    if order:
        values = values * (distance > 0)
    return values / np.linalg.norm(values)


def _functions(dim: int, size: int, to: int, of: int, basis: Basis) -> list[np.ndarray]:
    """The kernel's basis between two orders, each (components to, components of, taps)."""
    return [
        np.einsum("ajc,tj->cat", table, _ring(dim, size, float(radius), order, basis))
        for radius in np.arange((size - 1) / 2, -0.25, -1)
        for order in range(math.floor(2 * radius) + 1)  # a small ring cannot resolve more
        for table in couplings(dim, of, order, to)
    ]


class SteerableConv(nn.Module):
    """A convolution in 2-D or 3-D that commutes with rotations. It has no bias.

    Even kernels and strides are allowed, on grids where the windows lie symmetrically.
    """

    def __init__(
        self,
        source: Fields,
        target: Fields,
        kernel_size: int = 3,
        *,
        stride: int = 1,
        padding: int | None = None,
        basis: Basis = "interpolated",
    ) -> None:
        super().__init__()
        if source.dim != target.dim or min(kernel_size, stride) < 1:
            raise InputError("both fields need the same dim, and kernel_size and stride 1 or more.")
        if basis not in ("interpolated", "gaussian"):
            raise InputError(f"basis is {basis!r}. Use interpolated or gaussian.")
        self.source, self.target = source, target
        self.kernel_size, self.stride = kernel_size, stride
        self.padding = (kernel_size - 1) // 2 if padding is None else padding
        pairs = product(range(len(target.counts)), range(len(source.counts)))
        found = {pair: _functions(source.dim, kernel_size, *pair, basis) for pair in pairs}
        bases = {pair: np.stack(functions) for pair, functions in found.items() if functions}
        self.expansion = Expansion(source, target, bases)

    def kernel(self) -> Tensor:
        """The weight of the equal plain convolution: (target size, source size, *taps)."""
        taps = (self.kernel_size,) * self.source.dim
        return self.expansion().unflatten(1, taps).movedim(-1, 1)

    def forward(self, features: Tensor) -> Tensor:
        grid = values_last(features, self.source).shape[1:-1]
        if len(grid) != self.source.dim:
            raise InputError(f"expected a {self.source.dim}-D grid, got {tuple(grid)}.")
        if any((side + 2 * self.padding - self.kernel_size) % self.stride for side in grid):
            raise InputError(
                f"on the grid {tuple(grid)}, a stride of {self.stride} would skip one edge and "
                "break the symmetry. Make side + 2 * padding - kernel_size a multiple of it."
            )
        convolve = torch.conv2d if self.source.dim == 2 else torch.conv3d
        with exact_float32():  # TF32's rounding is not equivariant
            return convolve(features, self.kernel(), None, self.stride, self.padding)

    def to_plain(self) -> nn.Conv2d | nn.Conv3d:
        """An ordinary convolution with today's kernel, for inference or export."""
        kind = nn.Conv2d if self.source.dim == 2 else nn.Conv3d
        shape = (self.source.size, self.target.size, self.kernel_size, self.stride, self.padding)
        plain = kind(*shape, bias=False, device="meta")
        plain.weight = nn.Parameter(self.kernel().detach())
        return plain
