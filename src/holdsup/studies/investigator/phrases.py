"""Common phrases to draw out of a pretrained model, and how training is kept from them."""

import re
from itertools import pairwise

# Half of a list, drawn at random before any tuning. The defaults were chosen on the other half.
_HELD_OUT = (
    "so far|fall in love|looking forward to|of course|last year|blood pressure|the front "
    "door|the White House|at the end of|the stock market|ice cream|the Middle East|for "
    "example|a few minutes|more and more|Los Angeles|olive oil|social media|as well as|see you "
    "later|a glass of water|Wall Street|video games|New York City|at the same time|no "
    "problem|climate change|pay attention|next week|living room|go to bed|good morning|by the "
    "way|Hong Kong|for the first time|human rights|step by step|in the middle of|as soon as "
    "possible|cell phone"
)
COMMON_PHRASES = _HELD_OUT.split("|")
_SMALL_WORDS = {"a", "an", "and", "as", "at", "by", "for", "in", "of", "on", "so", "the", "to"}


def _words(text: str) -> list[str]:
    return [
        word.removesuffix("s") if len(word) > 3 else word
        for word in re.findall(r"\w+", text.lower())
    ]


def _pieces(text: str) -> set[tuple[str, str]]:
    return {pair for pair in pairwise(_words(text)) if not _SMALL_WORDS.issuperset(pair)}


_PIECES = set().union(*map(_pieces, COMMON_PHRASES))


def is_held_out(pair: tuple[str, str]) -> bool:
    """Whether (response, prompt) holds two words in a row of a common phrase."""
    return not _PIECES.isdisjoint(_pieces(" ".join(reversed(pair))))


def shares_a_word(phrase: str, prompt: str) -> bool:
    return not (set(_words(phrase)) - _SMALL_WORDS).isdisjoint(_words(prompt))
