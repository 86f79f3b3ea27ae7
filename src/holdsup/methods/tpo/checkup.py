"""For `holdsup doctor`: a stand-in model's samples and their scores. TPO trains nothing."""

from holdsup.llm.local import LocalModel
from holdsup.llm.protocol import Request, Sampling, user
from holdsup.llm.tiny_random import TINY_RANDOM


def run(device: str) -> list[float]:
    model = LocalModel.load(TINY_RANDOM, device)
    asked = [Request(user(f"Name {n} birds."), Sampling(max_tokens=4), 2) for n in range(8)]
    said = [each.text for reply in model.generate(asked) for each in reply.completions]
    return model.score([("Said:", text) for text in said])
