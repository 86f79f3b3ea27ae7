"""Finds out what kind of model a name stands for."""

from pathlib import Path
from typing import Any

from holdsup.io.arrays import array_kind
from holdsup.methods.robust_rl.archives import read_archive
from holdsup.methods.robust_rl.environments import ENVIRONMENT_ID, from_gymnasium
from holdsup.methods.robust_rl.model import Model


def _is_archive(path: Path) -> bool:
    # A pipe can be read only once, so it is taken for a table.
    return path.is_file() and (path.suffix.lower() in (".npz", ".npy") or bool(array_kind(path)))


def read_model(source: str | Path, *, dead_ends: str | None = None, **reading: Any) -> Model:
    """From an .npz archive, a table of transitions or a Gymnasium id. A file takes precedence.

    `reading` goes to `read_table`.
    """
    path = Path(source)
    if isinstance(source, str) and ENVIRONMENT_ID.fullmatch(source) and not path.exists():
        return from_gymnasium(source)
    if _is_archive(path):
        return read_archive(path)
    from holdsup.io.tables import read_table
    from holdsup.methods.robust_rl.transitions import from_table

    return from_table(read_table(path, **reading), dead_ends)
