"""Text for the run against a pretrained model: everyday phrases, or openings of FineWeb pages."""

import re
from itertools import islice, pairwise, product
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from holdsup.core.errors import InputError
from holdsup.datasets.hub import hub_file

# FineWeb (Penedo et al., 2024), ODC-By 1.0: the first shard of its 10-billion-token sample.
FINEWEB = ("HuggingFaceFW/fineweb", "sample/10BT/000_00000.parquet")
_OPENING_CHARACTERS = 1000
_PARTS = (
    "We|They|I|She|My friends|The students",
    "cooked|painted|planted|bought|found|shared|cleaned|liked",
    "soup|flowers|bread|books|apples|pictures|tea|chairs",
    "in|for|with|at|and|because|on|from|after|but|when|to",
)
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


def everyday_phrases(count: int, rng: np.random.Generator) -> list[str]:
    """Distinct, and at most 4,608."""
    phrases = [" ".join(words) for words in product(*(part.split("|") for part in _PARTS))]
    return [phrases[index] for index in rng.permutation(len(phrases))[:count]]


def fineweb_openings(count: int, file: Path | None) -> list[str]:
    path = file or hub_file(*FINEWEB, "set investigator.real_data.fineweb_file to such a shard")
    try:
        batches = pq.ParquetFile(path).iter_batches(1024, columns=["text"])
        texts = (text for batch in batches for text in batch.column("text").to_pylist() if text)
        return [text[:_OPENING_CHARACTERS] for text in islice(texts, count)]
    except (pa.ArrowException, KeyError, OSError, TypeError) as error:
        raise InputError(
            f"investigator.real_data.fineweb_file: {path} is no Parquet file with a column "
            "`text`. Name one of FineWeb's shards."
        ) from error
