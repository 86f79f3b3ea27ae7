"""A corpus for the pretrained model: everyday phrases, or openings of FineWeb pages."""

from itertools import islice, product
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
