"""For `holdsup doctor`: one iteration of the neural agent on the cart-pole."""

from functools import partial

import gymnasium

from holdsup.methods.robust_rl.neural import train_neural
from holdsup.methods.robust_rl.settings import NeuralSettings


def run(device: str) -> list[float]:
    settings = NeuralSettings(iterations=1, rollout=32)
    train_neural(partial(gymnasium.make, "CartPole-v1"), 0.05, 0.99, 0, settings, device=device)
    return []
