"""The paper's model: encoder, linear projection and LoRA, trained together on the answer's tokens.

The user's turn is `Audio 1: <start>tokens<end>`, the same for a second channel, then the question.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import nn

from holdsup.methods.acorn.dataset import Clip
from holdsup.methods.acorn.language import LanguageModel, Prompt
from holdsup.methods.acorn.settings import JointSettings, SpectralName
from holdsup.methods.acorn.spectral_encoder import SpectralBackbone
from holdsup.methods.acorn.tasks import TaskName
from holdsup.methods.acorn.whisper import backbone_from_whisper, load_whisper_encoder
from holdsup.training.checkpoints import QUIET, Monitor
from holdsup.training.devices import device_of
from holdsup.training.loop import Schedule, train_in_parts
from holdsup.training.parallel import loss_parts
from holdsup.training.replicas import Loss


class JointModel(nn.Module):
    def __init__(self, encoder: SpectralBackbone, settings: JointSettings) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = encoder
        self.language = LanguageModel(settings)
        self.projection = nn.Linear(encoder.shape[0], self.language.width)

    @classmethod
    def from_whisper(cls, name: SpectralName, settings: JointSettings) -> "JointModel":
        return cls(backbone_from_whisper(name, load_whisper_encoder(settings.whisper)), settings)

    def _prompt(self, clip: np.ndarray, question: str) -> Prompt:
        def text(words: str) -> torch.Tensor:
            return self.language.embed(self.language.tokens(words)).float()

        waveforms = torch.as_tensor(clip, dtype=torch.float32, device=device_of(self))
        parts = []
        for number, audio in enumerate(self.projection(self.encoder(waveforms)), start=1):
            parts += [text(f"Audio {number}: <start>"), audio, text("<end>\n")]
        return Prompt(None, torch.cat([*parts, text(question)]))

    def loss(self, batch: Sequence[tuple[np.ndarray, str]], answers: Sequence[str]) -> torch.Tensor:
        return self.language.loss([self._prompt(*asked) for asked in batch], answers)

    @torch.no_grad()
    def reply(self, batch: Sequence[tuple[np.ndarray, str]], max_tokens: int = 64) -> list[str]:
        """Generated text for each (clip at unit level, question)."""
        return self.language.generate([self._prompt(*asked) for asked in batch], max_tokens)


def train_joint(
    model: JointModel, clips: Mapping[TaskName, Sequence[Clip]], seed: int, monitor: Monitor = QUIET
) -> list[float]:
    """On closed and open questions of all tasks merged. Returns the losses."""
    pool = [clip for part in clips.values() for clip in part]

    def parts(step: int, rng: np.random.Generator) -> list[Loss]:
        chosen = [pool[row] for row in rng.integers(len(pool), size=model.settings.batch)]
        asked = [clip.questions[rng.integers(len(clip.questions))] for clip in chosen]
        answers = [q["answer"] for q in asked]

        def mean_loss(own: slice) -> torch.Tensor:
            batch = zip(chosen[own], asked[own], strict=True)
            return model.loss([(clip.load(), q["question"]) for clip, q in batch], answers[own])

        return loss_parts(mean_loss, model.language.sizes(answers), model.settings.micro_batch)

    settings = model.settings
    schedule = Schedule(
        settings.steps, settings.learning_rate, mixed_precision=settings.mixed_precision
    )
    return train_in_parts(model, parts, schedule, seed, monitor)
