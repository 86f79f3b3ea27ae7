"""The controlled task. A response is 12 words of 6 kinds, and a reader likes some kinds more.

Each query has a hidden, normal weight for each kind. The reward is the words' mean weight, scaled
so that random words give 0 and the best response 1.
"""

from collections.abc import Mapping
from typing import Any

from holdsup.core.seeds import stream
from holdsup.llm.protocol import user
from holdsup.methods.tpo.settings import TpoSettings
from holdsup.methods.tpo.templates import Templates
from holdsup.methods.tpo.trace import Query

WORDS = {
    "animals": ("cat", "fox", "owl", "seal"),
    "colours": ("red", "blue", "green", "gold"),
    "foods": ("rice", "plum", "bread", "soup"),
    "places": ("hill", "lake", "town", "cave"),
    "tools": ("saw", "rake", "drill", "spade"),
    "weather": ("rain", "snow", "fog", "wind"),
}
KINDS = tuple(WORDS)
KIND_OF = {word: index for index, words in enumerate(WORDS.values()) for word in words}
READERS = ("baker", "sailor", "farmer", "painter", "doctor", "pilot", "tailor", "miner")
LENGTH = 12

TEMPLATES = Templates(
    loss="compare rejected: {rejected} preferred: {chosen}",
    revision_loss="review {chosen}",
    gradient="advise {chosen} review: {critique}",
    update="{advice} rewrite {chosen}",
    with_tags="<improved>",
)
SETTINGS = TpoSettings(max_tokens=LENGTH + 4, feedback_tokens=8, tags=True, templates=TEMPLATES)
BATCH = 1000  # samples at a time


def question(reader: str) -> str:
    return f"write for the {reader}"


def draw_queries(count: int, seed: int) -> list[Query]:
    weights = stream(seed, "queries").standard_normal((count, len(KINDS))).tolist()
    return [
        Query(user(question(READERS[number % len(READERS)])), {"weights": row})
        for number, row in enumerate(weights)
    ]


def word_reward(prompt: str, response: str, row: Mapping[str, Any]) -> float:
    """A place among the first 12 that holds no known word counts as the worst kind."""
    weights = row["weights"]
    found = [weights[KIND_OF[word]] for word in response.split()[:LENGTH] if word in KIND_OF]
    mean = (sum(found) + (LENGTH - len(found)) * min(weights)) / LENGTH
    chance = sum(weights) / len(weights)
    return (mean - chance) / (max(weights) - chance)
