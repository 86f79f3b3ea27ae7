"""The paper's backbone with a head for one task, and the encoder that holds one for each."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import gelu

from holdsup.methods.acorn.encoder import SIDE_TARGETS, Encoder
from holdsup.methods.acorn.physics import RATE
from holdsup.methods.acorn.scenes import unit_level
from holdsup.methods.acorn.settings import ListenerSettings, SpectralName, SpectralSettings
from holdsup.methods.acorn.spectral.starts import start_backbone
from holdsup.methods.acorn.spectral_encoder import SpectralBackbone
from holdsup.methods.acorn.tasks import TASKS, Task, TaskName


class Listener(nn.Module):
    """Channels enter as separate clips, as in the paper. The head compares them by a sum and a
    product, which is the part of the language model's attention there."""

    def __init__(self, name: SpectralName, task: Task, settings: ListenerSettings) -> None:
        super().__init__()
        self.task, self.settings, width = task, settings, settings.width
        self.backbone = SpectralBackbone(name, width, settings.layers, settings.heads)
        start_backbone(self.backbone, task.name)
        self.mixer = nn.Linear(task.channels * width, 2 * width)
        self.factors = nn.ModuleList(
            nn.Linear(width, 2 * width) for _ in range(2 * (task.channels == 2))
        )
        self.head = nn.Linear(4 * width, len(task.candidates) + SIDE_TARGETS * bool(task.classes))

    def crop_length(self, samples: int) -> int:
        return min(samples, round((self.settings.crop_seconds or samples) * RATE))

    def summary(self, crops: torch.Tensor) -> torch.Tensor:
        """What the head reads: (batch, channels, samples) to (batch, 4 x width)."""
        tokens = self.backbone(crops.flatten(0, 1)).unflatten(0, crops.shape[:2])
        if not self.settings.aligned:
            tokens = tokens.mean(dim=2, keepdim=True)
        mixed = gelu(self.mixer(tokens.transpose(1, 2).flatten(2)))  # (batch, time, width)
        if self.factors:
            mixed = mixed + self.factors[0](tokens[:, 0]) * self.factors[1](tokens[:, 1])
        return torch.cat([mixed.mean(dim=1), mixed.amax(dim=1)], dim=1)

    def clip_summary(self, clips: torch.Tensor) -> torch.Tensor:
        """The mean over crops of the trained length that overlap by half."""
        length = self.crop_length(clips.shape[2])
        crops = clips.unfold(2, length, length // 2).transpose(1, 2)
        return self.summary(crops.flatten(0, 1)).unflatten(0, crops.shape[:2]).mean(dim=1)

    def forward(self, clips: torch.Tensor) -> torch.Tensor:
        return self.head(self.clip_summary(clips))


class SpectralEncoder(Encoder):
    """The paper's encoder, or its control without phase, trained on each task alone."""

    settings: SpectralSettings

    def __init__(self, name: SpectralName, settings: SpectralSettings) -> None:
        super().__init__(name)
        self.settings = settings
        self.listeners = nn.ModuleDict(
            {key: Listener(name, task, getattr(settings, key)) for key, task in TASKS.items()}
        )

    def listener(self, task: TaskName) -> Listener:
        return self.listeners[task]  # type: ignore[return-value]

    def prepare(self, task: TaskName, clip: np.ndarray) -> np.ndarray:
        return unit_level(clip.astype(np.float32, copy=False))

    def forward(self, task: TaskName, inputs: torch.Tensor) -> torch.Tensor:
        return self.listeners[task](inputs)
