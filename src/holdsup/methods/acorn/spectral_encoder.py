"""The paper's audio encoder, and its magnitude-only control.

    STFT (window 254, hop 160, 128 bins, no mel scale)
    log magnitude, sin(phase), cos(phase): each through a kernel-3 convolution and GELU
    concatenation, two kernel-3 convolutions, sinusoidal positions, Transformer layers

The paper gives no strides; the last convolution halves the frame rate, as Whisper's does. The
control feeds the log magnitude to all three branches, so it has just as many weights.
"""

import math

import torch
from torch import nn
from torch.nn.functional import gelu

from holdsup.methods.acorn.settings import SpectralName

WINDOW, HOP, BINS = 254, 160, 128


def magnitude_and_phase(waveforms: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """Log magnitude, sine and cosine of (batch, samples): each (batch, bins, frames)."""
    window = torch.hann_window(WINDOW, device=waveforms.device)
    spectrum = torch.stft(waveforms, WINDOW, HOP, window=window, return_complex=True)
    magnitude = (spectrum.real.square() + spectrum.imag.square() + 1e-8).sqrt()
    return magnitude.log10(), spectrum.imag / magnitude, spectrum.real / magnitude


def sinusoids(length: int, width: int, device: torch.device) -> torch.Tensor:
    """Whisper's positions, (length, width)."""
    rates = torch.exp(-math.log(10_000) * torch.linspace(0, 1, width // 2, device=device))
    angles = torch.outer(torch.arange(length, device=device), rates)
    return torch.cat([angles.sin(), angles.cos()], dim=1)


class SpectralBackbone(nn.Module):
    """Mono waveforms (batch, samples) to audio tokens (batch, 50 a second, width)."""

    def __init__(self, name: SpectralName, width: int, layers: int, heads: int) -> None:
        super().__init__()
        self.name, self.shape = name, (width, layers, heads)
        self.branches = nn.ModuleList(nn.Conv1d(BINS, width, 3, padding=1) for _ in range(3))
        self.fuse = nn.Conv1d(3 * width, width, 3, padding=1)
        self.halve = nn.Conv1d(width, width, 3, stride=2, padding=1)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, heads, 4 * width, 0.0, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(layers)
        )
        self.norm = nn.LayerNorm(width)

    def forward(self, waveforms: torch.Tensor) -> torch.Tensor:
        planes = magnitude_and_phase(waveforms)
        if self.name == "magnitude":
            planes = (planes[0],) * 3
        parts = [gelu(branch(plane)) for branch, plane in zip(self.branches, planes, strict=True)]
        return self.transform(gelu(self.halve(gelu(self.fuse(torch.cat(parts, dim=1))))).mT)

    def transform(self, tokens: torch.Tensor) -> torch.Tensor:
        tokens = tokens + sinusoids(tokens.shape[1], tokens.shape[2], tokens.device)
        for layer in self.layers:
            tokens = layer(tokens)
        return self.norm(tokens)
