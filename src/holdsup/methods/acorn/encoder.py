"""What the three encoders share: scoring candidates, answering, and their loss."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from holdsup.methods.acorn.examples import Waveforms
from holdsup.methods.acorn.settings import EncoderName, EncoderSettings, SpectralSettings
from holdsup.methods.acorn.tasks import TASKS, Task, TaskName
from holdsup.training.devices import device_of

SIDE_TARGETS = 10


class Encoder(nn.Module):
    """`forward(task, inputs)` gives a logit per candidate answer, then any side outputs."""

    settings: EncoderSettings | SpectralSettings

    def __init__(self, name: EncoderName) -> None:
        super().__init__()
        self.name = name

    def prepare(self, task: TaskName, clip: np.ndarray) -> np.ndarray:
        """The input for one clip, (channels, samples) at 16 kHz."""
        raise NotImplementedError

    def outputs(self, task: TaskName, inputs: np.ndarray) -> torch.Tensor:
        return self(task, torch.as_tensor(inputs, dtype=torch.float32, device=device_of(self)))

    @torch.no_grad()
    def probabilities(self, task: TaskName, inputs: np.ndarray | Waveforms) -> np.ndarray:
        """(clips, candidates)."""
        count = len(TASKS[task].candidates)
        batches = np.array_split(np.arange(len(inputs)), -(-len(inputs) // 32))
        logits = [self.outputs(task, inputs[rows])[:, :count] for rows in batches]
        return torch.cat(logits).softmax(dim=1).cpu().numpy()

    def predict(self, task: TaskName, inputs: np.ndarray | Waveforms) -> np.ndarray:
        """The task's value for each clip."""
        return TASKS[task].decide(self.probabilities(task, inputs))


def answer_loss(
    task: Task, outputs: torch.Tensor, values: np.ndarray, room: np.ndarray, widths: np.ndarray
) -> torch.Tensor:
    """A true number stands among the candidates as a Gaussian, of one width or one a clip."""
    outputs, offsets = outputs.float(), task.candidates - values[:, None]
    if not task.classes:
        target = outputs.new_tensor(-0.5 * (offsets / widths[:, None]) ** 2).softmax(dim=1)
        return functional.cross_entropy(outputs, target)
    logits, side = outputs.split([len(task.classes), SIDE_TARGETS], dim=1)
    classes = outputs.new_tensor(offsets).abs().argmin(dim=1)
    return functional.cross_entropy(logits, classes) + _side_loss(side, outputs.new_tensor(room))


def _side_loss(outputs: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """The simulator knows more of each room than the one label; predicting it teaches more."""
    switches = functional.binary_cross_entropy_with_logits(outputs[:, :4], truth[:, :4])
    reverberant = truth[:, 2:3]
    decay_error = functional.smooth_l1_loss(outputs[:, 4:] + 3, truth[:, 4:], reduction="none")
    return 2 * switches + 2 * (reverberant * decay_error).mean()
