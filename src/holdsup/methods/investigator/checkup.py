"""For `holdsup doctor`: the reverse model's training, on a stand-in language model."""

from holdsup.llm.tiny_random import TINY_RANDOM
from holdsup.methods.investigator import Investigator, Recipe, train_reverse


def run(device: str) -> list[float]:
    recipe = Recipe.model_validate({"reverse": {"steps": 4, "batch": 32, "learning_rate": 1e-4}})
    pairs = [(f"Count {number} owls", f" and {number + 1} crows") for number in range(64)]
    train_reverse(Investigator.from_pretrained(TINY_RANDOM, 16, device=device), pairs, recipe)
    return []
