"""For `holdsup doctor`: the gradients of the tiny network's loss, in 64 bits."""

from holdsup.core.seeds import stream
from holdsup.methods.sgd_time.network import tiny_network


def run(device: str) -> list[float]:
    points = stream("checkup").uniform(-2, 2, (2000, 3))
    return tiny_network(device=device).gradient(points).ravel().tolist()
