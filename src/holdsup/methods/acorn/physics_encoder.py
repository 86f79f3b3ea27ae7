"""Our extension: a small network over hand-built acoustic statistics. Not the paper's encoder."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from holdsup.methods.acorn.curves import CURVES
from holdsup.methods.acorn.encoder import SIDE_TARGETS, Encoder
from holdsup.methods.acorn.examples import Examples, front_end
from holdsup.methods.acorn.room_features import LONG_TOKENS, SHORT_TOKENS
from holdsup.methods.acorn.settings import EncoderSettings
from holdsup.methods.acorn.tasks import CURVE_TASKS, ROOM_TASKS, TASKS, TaskName
from holdsup.training.parallel import batch_noise

_SIZES = [math.prod(SHORT_TOKENS), math.prod(LONG_TOKENS)]
_STATISTICS_CLIPS = 10_000  # of each task: enough for a mean and a spread


class _BandPool(nn.Module):
    """One MLP for all bands, then attention and mean pooling over them."""

    def __init__(self, shape: tuple[int, int], width: int) -> None:
        super().__init__()
        self.shape = shape
        self.embed = nn.Linear(shape[1], width)
        self.band = nn.Parameter(torch.zeros(shape[0], width))
        self.mix = nn.Sequential(nn.GELU(), nn.Linear(width, width), nn.GELU())
        self.attend = nn.Linear(width, width)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        tokens = self.mix(self.embed(features.unflatten(1, self.shape)) + self.band)
        attended = (self.attend(tokens).softmax(dim=1) * tokens).sum(dim=1)
        return torch.cat([attended, tokens.mean(dim=1)], dim=1)


class PhysicsEncoder(Encoder):
    """A room branch for line of sight and multipath, and a curve branch for the other tasks."""

    settings: EncoderSettings
    mean: torch.Tensor
    spread: torch.Tensor

    def __init__(self, settings: EncoderSettings) -> None:
        super().__init__("physics")
        self.settings = settings
        width, narrow = settings.width, settings.width // 2
        self.register_buffer("mean", torch.zeros(sum(_SIZES)))
        self.register_buffer("spread", torch.ones(sum(_SIZES)))
        self.pools = nn.ModuleList(_BandPool(shape, width) for shape in (SHORT_TOKENS, LONG_TOKENS))
        self.joint = nn.Sequential(nn.Linear(4 * width, 128), nn.GELU())
        self.heads = nn.ModuleDict({t: nn.Linear(128, len(TASKS[t].classes)) for t in ROOM_TASKS})
        self.side = nn.Linear(128, SIDE_TARGETS)

        self.stems = nn.ModuleDict(
            {t: nn.Conv1d(CURVES, narrow, 5, padding=2) for t in CURVE_TASKS}
        )
        self.context = nn.ModuleList(
            nn.Conv1d(narrow, narrow, 5, padding=2 * gap, dilation=gap) for gap in (1, 3)
        )
        self.scores = nn.ModuleDict({task: nn.Conv1d(narrow, 1, 1) for task in CURVE_TASKS})

    def prepare(self, task: TaskName, clip: np.ndarray) -> np.ndarray:
        return front_end(task, clip)

    def adapt(self, examples: Mapping[TaskName, Examples]) -> None:
        """Standardise the room statistics as in the training set."""
        parts = [examples[task] for task in ROOM_TASKS]
        rows = [part.inputs[np.arange(min(len(part), _STATISTICS_CLIPS))] for part in parts]
        features = torch.from_numpy(np.concatenate(rows)).float()
        self.mean.copy_(features.mean(dim=0))
        self.spread.copy_(features.std(dim=0) + 1e-3)

    def forward(self, task: TaskName, inputs: torch.Tensor) -> torch.Tensor:
        if task in CURVE_TASKS:
            hidden = nn.functional.gelu(self.stems[task](inputs))  # (batch, width, candidates)
            for layer in self.context:
                hidden = hidden + nn.functional.gelu(layer(hidden))
            return self.scores[task](hidden)[:, 0]
        features = ((inputs - self.mean) / self.spread).clamp(-6, 6)
        if self.training:
            noise = batch_noise(torch.randn_like, features)
            features = features + self.settings.feature_noise * noise
        parts = features.split(_SIZES, dim=1)
        pooled = [pool(part) for pool, part in zip(self.pools, parts, strict=True)]
        hidden = self.joint(torch.cat(pooled, dim=1))
        return torch.cat([self.heads[task](hidden), self.side(hidden)], dim=1)
