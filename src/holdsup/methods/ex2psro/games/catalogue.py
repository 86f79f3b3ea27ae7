"""Games by name, and from files."""

import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from holdsup.core.errors import InputError, MissingExtraError
from holdsup.io.tables import read_table
from holdsup.io.wording import listed, shown
from holdsup.methods.ex2psro.games.bargaining import Bargaining
from holdsup.methods.ex2psro.games.base import Game
from holdsup.methods.ex2psro.games.chain import Chain
from holdsup.methods.ex2psro.games.harvest import Harvest
from holdsup.methods.ex2psro.games.matrix import MatrixGame
from holdsup.methods.ex2psro.games.openspiel import OpenSpielGame

_PAIR = re.compile(r"\(?-?\d+,\d+\)?")
BUILT_IN: dict[str, Callable[[], Game]] = {
    "chain": Chain,
    "bargaining": Bargaining.sample,
    "bargaining-small": Bargaining.small,
    "harvest": lambda: Harvest("dense", 200),
    "harvest-sparse": lambda: Harvest("sparse", 200),
}


def names_a_file(spec: str) -> bool:
    """OpenSpiel's strings have dots and slashes only within their brackets."""
    if spec in BUILT_IN:
        return False
    head = spec.split("(")[0]
    bracketed = "(" in spec and spec.endswith(")")
    return Path(spec[:255]).is_file() or bool(set(head if bracketed else spec) & set("./\\"))


def _check_pairs(path: Path, reading: dict[str, Any], notes: list[str]) -> None:
    """Textbooks write both payoffs in one cell, which looks like a decimal comma."""
    reading = reading | {"decimal": "."}
    try:
        cells = read_table(path, header=False, **reading).frame.to_numpy(str)
    except InputError:
        return
    if not all(_PAIR.fullmatch(cell) for cell in cells.flat):
        return
    halves = np.char.partition(np.char.strip(cells, "()"), ",")
    if np.array_equal(halves[..., 0], halves[..., 2].T):
        raise InputError(
            f"{path}: each cell looks like a pair of payoffs. Keep the row player's only. If these "
            "are decimal commas, add --decimal ,"
        )
    notes.append(
        f"{path}: read '{cells[0, 0]}' and the like as decimals. If they are pairs of payoffs, "
        "split them into two files, and use --column-payoffs."
    )


def read_payoffs(path: Path, notes: list[str], **reading: Any) -> np.ndarray:
    """A table of numbers with no header. What was dropped or assumed is added to `notes`."""
    table = read_table(path, header=False, **reading)
    try:
        payoffs = table.matrix()
    except InputError as error:
        raise InputError(f"{error} A cell holds one payoff, with no header or labels.") from error
    if reading.get("decimal") is None:
        _check_pairs(path, reading, notes)
    notes += table.notes
    return payoffs


def load_game(spec: str | Path) -> Game:
    """A file of row payoffs, a built-in game, or an OpenSpiel string."""
    spec = str(spec)
    if spec in BUILT_IN:
        return BUILT_IN[spec]()
    if names_a_file(spec):
        notes: list[str] = []
        payoffs = read_payoffs(Path(spec), notes)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return MatrixGame(payoffs)
    try:
        return OpenSpielGame(spec)
    except MissingExtraError as error:
        raise MissingExtraError(
            f"{shown(spec)}: is no file and none of {listed(BUILT_IN)}. For OpenSpiel, {error}"
        ) from error
