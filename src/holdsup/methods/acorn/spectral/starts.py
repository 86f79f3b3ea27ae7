"""First weights that pass the spectrum through the convolutions, in place of Whisper's.

From random weights, a small network stays at chance on direction and Doppler. These starts hold no
answer: each only hands the Transformer a view of the input that suits the task.
"""

import math

import torch
from torch.nn.functional import normalize

from holdsup.methods.acorn.spectral_encoder import BINS, SpectralBackbone
from holdsup.methods.acorn.tasks import TaskName

_RANDOM_SHARE = 0.05  # of the usual first weights
_CHANGE_GAIN, _DETAIL_GAIN = 3, 4  # bring these small differences near the levels' own spread
_PAST, _PRESENT = 0, 1  # taps of a kernel


def _bands(count: int) -> torch.Tensor:
    """Means over equal stretches of frequency, (count, bins)."""
    return torch.nn.functional.adaptive_avg_pool1d(torch.eye(BINS), count).T


def _log_frequency_detail(count: int) -> torch.Tensor:
    """The spectrum less its trend, on a logarithmic axis, where Doppler is a shift."""
    centres = torch.logspace(math.log10(2), math.log10(110), count)[:, None]

    def blurred(widths: torch.Tensor) -> torch.Tensor:
        return normalize((-0.5 * ((torch.arange(BINS) - centres) / widths) ** 2).exp(), p=1)

    narrow, wide = (2 * centres / count).clamp(min=0.5), (centres / 5).clamp(min=2)
    return _DETAIL_GAIN * (blurred(narrow) - blurred(wide))


def _start_levels(kernel: torch.Tensor, task: TaskName) -> None:
    width, half = len(kernel), len(kernel) // 2
    if task == "doppler":
        kernel[..., _PRESENT] += _log_frequency_detail(width)
    elif task == "range":
        kernel[..., _PRESENT] += _bands(width)
    else:  # each band's level, and its change since the last frame
        kernel[:half, :, _PRESENT] += _bands(half)
        kernel[half:, :, _PRESENT] += _CHANGE_GAIN * _bands(half)
        kernel[half:, :, _PAST] -= _CHANGE_GAIN * _bands(half)


@torch.no_grad()
def start_backbone(backbone: SpectralBackbone, task: TaskName) -> None:
    """Only the paper's encoder on direction starts from phase. All others start from levels."""
    width = backbone.shape[0]
    for layer in (*backbone.branches, backbone.fuse, backbone.halve):
        layer.get_parameter("weight").mul_(_RANDOM_SHARE)
        layer.get_parameter("bias").zero_()
    levels, *others = (branch.get_parameter("weight") for branch in backbone.branches)
    for branch in backbone.branches:
        branch.get_parameter("bias").fill_(1)  # where GELU is nearly straight
    _start_levels(levels, task)
    # Direction starts from the low bins, where a delay's phase wraps least. The lowest has none.
    bins = torch.linspace(1, min(width, BINS - 2) if task == "doa" else BINS - 2, width).long()
    for kernel in others:
        kernel[torch.arange(width), bins, _PRESENT] += 1
    passed = torch.arange(width)
    if task == "doa" and backbone.name == "magnitude_phase":
        passed = torch.cat([part * width + passed[: width // 2] for part in (1, 2)])
    backbone.fuse.weight[torch.arange(width), passed, _PRESENT] += 1
    backbone.halve.weight[..., _PRESENT] += torch.eye(width)
