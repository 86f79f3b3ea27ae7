"""Gives each job CUDA cards of its own on a machine with several.

Snakemake only counts GPU jobs, and DVC knows nothing of them, so a lock on each card decides.
"""

import fcntl
import os
import platform
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from holdsup.core.errors import InputError
from holdsup.pipeline.digests import digest_value

_WAIT_SECONDS = 0.5


def _take(locks: dict[str, TextIO], count: int) -> list[str]:
    """All or none: two jobs that each held some cards would wait for each other forever."""
    taken = []
    for card, lock in locks.items():
        with suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            taken.append(card)
        if len(taken) == count:
            return taken
    for card in taken:
        fcntl.flock(locks[card], fcntl.LOCK_UN)
    return []


@contextmanager
def own_cards(folder: Path, cards: Sequence[str], count: int = 1) -> Iterator[list[str]]:
    """Wait until `count` of `cards` are free, and hold them. A killed holder frees its cards."""
    if count > len(set(cards)):
        raise InputError(f"processes: is {count}, but only {len(cards)} card(s) are visible.")
    folder.mkdir(parents=True, exist_ok=True)
    # Nodes share the folder, and Slurm may call each allocation's first card 0.
    place = [platform.node(), os.environ.get("SLURM_JOB_ID")]
    with ExitStack() as stack:
        locks: dict[str, TextIO] = {
            card: stack.enter_context((folder / digest_value([*place, card])).open("w"))
            for card in cards
        }
        while not (taken := _take(locks, count)):
            time.sleep(_WAIT_SECONDS)
        yield taken
