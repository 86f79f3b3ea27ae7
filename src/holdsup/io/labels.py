"""Labels that look like numbers. They are text: 1.1 and 1.10 are two."""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation

_WHOLE = re.compile(r"(-?\d+)\.0")


def without_float_ending(label: str) -> str:
    """pandas writes the labels 1 and 2 as 1.0 and 2.0 if their column has a gap."""
    return match[1] if (match := _WHOLE.fullmatch(label)) else label


def _value(label: str) -> Decimal | str:
    try:
        number = Decimal(label.replace(",", "."))
    except InvalidOperation:
        return label.removesuffix(" 00:00:00")
    return number if number.is_finite() else label


def respelled(labels: Iterable[str], known: Iterable[str]) -> list[str]:
    """Each unknown label as the one of `known` with its value, if no other label has that value.

    A spreadsheet saves 0.50 as 0.5, and so did format 1 of what holdsup saves.
    """
    labels, known = list(labels), set(known)
    strangers: dict[object, list[str]] = defaultdict(list)
    unused: dict[object, list[str]] = defaultdict(list)
    for label in set(labels) ^ known:
        (unused if label in known else strangers)[_value(label)].append(label)
    twins = {
        own[0]: unused[value][0]
        for value, own in strangers.items()
        if len(own) == len(unused[value]) == 1
    }
    return [twins.get(label, label) for label in labels]
