"""The paper's whole system at a size that a CPU trains: audio tokens, projection and LoRA.

The language model gets what the listener's head would read, and never the head's answer. The
encoder is trained beforehand and frozen, and the question comes first, so that its keys are reused.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import nn

from holdsup.methods.acorn.dataset import Clip
from holdsup.methods.acorn.language import LanguageModel, Prompt
from holdsup.methods.acorn.questions import KINDS
from holdsup.methods.acorn.settings import LanguageSettings
from holdsup.methods.acorn.spectral.listener import SpectralEncoder
from holdsup.methods.acorn.storage import load_encoder
from holdsup.methods.acorn.tasks import TASKS, TaskName
from holdsup.pipeline.context import Context
from holdsup.studies.acorn import inputs
from holdsup.studies.acorn.params import Params
from holdsup.studies.acorn.training import monitor, save_losses
from holdsup.training.checkpoints import Monitor
from holdsup.training.devices import choose_device, device_of, seeded
from holdsup.training.loop import Schedule, train
from holdsup.training.weights import load_weights, save_weights

AUDIO_TOKENS = 2  # a clip; at the paper's 50 a second, a CPU would see too few examples
_CENTRING_CLIPS, _ANSWER_TOKENS = 64, 6
_INPUT_LENGTH = 4  # of a typical centred summary, which sets how fast the projection learns
_PROJECTIONS = "projections.safetensors"


class _Projection(nn.Module):
    centre: torch.Tensor
    scale: torch.Tensor

    def __init__(self, features: int, start: torch.Tensor) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(features))
        self.register_buffer("scale", torch.ones(()))
        self.weight = nn.Parameter(torch.zeros(AUDIO_TOKENS * len(start), features))
        self.bias = nn.Parameter(start.repeat(AUDIO_TOKENS))

    def centre_on(self, summaries: torch.Tensor) -> None:
        self.centre.copy_(summaries.mean(dim=0))
        self.scale.copy_(_INPUT_LENGTH / (summaries - self.centre).norm(dim=1).mean().clamp(1e-6))

    def forward(self, summary: torch.Tensor) -> torch.Tensor:
        tokens = self.weight @ ((summary - self.centre) * self.scale) + self.bias
        return tokens.unflatten(0, (AUDIO_TOKENS, -1))


class SmallSystem(nn.Module):
    def __init__(self, encoder: SpectralEncoder, settings: LanguageSettings) -> None:
        super().__init__()
        self.encoder, self.settings = encoder.requires_grad_(False), settings
        self.language = LanguageModel(settings)
        start = self.language.embed(self.language.tokens(" sound")[:1])[0].detach().float()
        self.projections = nn.ModuleDict(
            {task: _Projection(encoder.listener(task).head.in_features, start) for task in TASKS}
        )

    @torch.no_grad()
    def summary(self, task: TaskName, clip: np.ndarray) -> torch.Tensor:
        waveforms = torch.as_tensor(clip[None], dtype=torch.float32, device=device_of(self))
        return self.encoder.listener(task).clip_summary(waveforms)[0]

    def prompt(self, task: TaskName, clip: np.ndarray, question: str) -> Prompt:
        return Prompt(f"{question}\nAudio:", self.projections[task](self.summary(task, clip)))

    @torch.no_grad()
    def reply(self, task: TaskName, batch: Sequence[tuple[np.ndarray, str]]) -> list[str]:
        prompts = [self.prompt(task, *asked) for asked in batch]
        return self.language.generate(prompts, _ANSWER_TOKENS)


def train_system(
    system: SmallSystem, clips: Mapping[TaskName, Sequence[Clip]], seed: int, monitor: Monitor
) -> list[float]:
    """On the tokens of closed answers, with the kinds of question in turn."""
    for task, part in clips.items():
        summaries = [system.summary(task, clip.load()) for clip in part[:_CENTRING_CLIPS]]
        cast(_Projection, system.projections[task]).centre_on(torch.stack(summaries))
    kinds, settings = list(KINDS.values()), system.settings

    def batch_loss(step: int, rng: np.random.Generator) -> torch.Tensor:
        prompts, answers = [], []
        for turn in range(step * settings.batch, (step + 1) * settings.batch):
            kind = kinds[turn % len(kinds)]
            clip = clips[kind.task.name][int(rng.integers(len(clips[kind.task.name])))]
            asked = next(q for q in clip.questions if q["kind"] == kind.name)
            prompts.append(system.prompt(clip.task, clip.load(), asked["question"]))
            answers.append(asked["answer"])
        return system.language.loss(prompts, answers)

    schedule = Schedule(
        settings.steps, settings.learning_rate, mixed_precision=settings.mixed_precision
    )
    return train(system, batch_loss, schedule, seed, monitor)


def _untrained(job: Context[Params]) -> SmallSystem:
    encoder = cast(SpectralEncoder, load_encoder(job.input("first_encoder")))
    with seeded(0, "language"):
        return SmallSystem(encoder, job.params.llm).to(choose_device(job.device))


def load_system(job: Context[Params], folder: Path) -> SmallSystem:
    system = _untrained(job)
    load_weights(system.projections, folder / _PROJECTIONS)
    system.language.load_adapter(folder / "adapter")
    return system.eval()


def llm(job: Context[Params]) -> None:
    system = _untrained(job)
    save_losses(job, train_system(system, inputs.clips(job, "train"), 0, monitor(job)))
    save_weights(system.projections, job.out / _PROJECTIONS)
    system.language.save_adapter(job.out / "adapter")
