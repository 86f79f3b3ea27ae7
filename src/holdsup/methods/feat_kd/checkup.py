"""For `holdsup doctor`: the teacher's training."""

from holdsup.core.seeds import stream
from holdsup.methods.feat_kd.teacher import train_teacher


def run(device: str) -> list[float]:
    inputs = stream("checkup").normal(size=(256, 8))
    targets = inputs[:, :1] * inputs[:, 1:2]
    train_teacher(inputs, targets, (inputs, targets), updates=10, learning_rate=1e-4, device=device)
    return []
