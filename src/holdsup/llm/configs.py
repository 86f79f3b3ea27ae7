"""Limits on a Hugging Face config.json."""

import os
import re
from typing import Any

from holdsup.core.errors import InputError

MAX_LAYERS, MAX_LABELS = 10_000, 1_000_000
_COUNTS_LAYERS = re.compile(r"(\w+_)?(n_layer|layers|depths?|blocks)")


def refuse_key_in(name: str) -> None:
    """Messages show a model's name, and one with a query or a password may hold a key."""
    if re.search(r"\?|:.*@", name) and not os.path.exists(name):  # noqa: PTH110 (any length)
        raise InputError(
            "a model's name may hold no query and no password. Give a hub id, a folder or a URL "
            "like http://HOST:PORT/v1, and put the key in an environment variable."
        )


def check_counts(config: dict[str, Any], place: object) -> None:
    """transformers builds every layer and names every label before it looks at the weights."""
    for key, value in config.items():
        if isinstance(value, dict):
            check_counts(value, place)
        elif key == "num_labels" or _COUNTS_LAYERS.fullmatch(str(key)):
            most = MAX_LABELS if key == "num_labels" else MAX_LAYERS
            counts = value if isinstance(value, list) else [value]
            if any(isinstance(count, int) and count > most for count in counts):
                raise InputError(f"{place}: {key} is over the limit of {most:,}. Check the config.")
