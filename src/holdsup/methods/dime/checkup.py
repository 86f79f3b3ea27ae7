"""For `holdsup doctor`: the first updates of an agent on the pendulum."""

from holdsup.methods.dime.agent import DIME


def run(device: str) -> list[float]:
    DIME("MlpPolicy", "Pendulum-v1", seed=0, device=device, learning_starts=64).learn(72)
    return []
