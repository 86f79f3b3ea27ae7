"""Opening what holdsup saved. Each file states its format, and older ones are migrated as read."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from holdsup.core.errors import InputError
from holdsup.io.jsonl import read_json
from holdsup.io.settings import S, parse_settings
from holdsup.io.wording import shown

Stored = TypeVar("Stored")


class Format:
    """The history of one kind of saved file. `Format()` is format 1, and each migration adds one.

    A migration takes what the reader found in one format, and returns it as the next has it.
    """

    def __init__(self, *migrations: Callable[[Any], Any]) -> None:
        self.migrations = migrations

    @property
    def number(self) -> int:
        """What is written today."""
        return 1 + len(self.migrations)

    def upgrade(self, stored: Stored, found: object, place: object) -> Stored:
        """`stored`, which says that it has the format `found`, in today's format."""
        if type(found) is int and 1 <= found <= self.number:
            for migration in self.migrations[found - 1 :]:
                stored = migration(stored)
            return stored
        newer = type(found) is int and found > self.number
        remedy = "Upgrade holdsup." if newer else "It is damaged or not ours: copy it again."
        stated = "states no format" if found is None else f"has format {shown(found)}"
        raise InputError(f"{place}: {stated}, and this version reads up to {self.number}. {remedy}")

    def upgrade_fields(self, stored: Any, place: object, key: str = "format") -> dict[str, Any]:
        """For a mapping that states its own format under `key`."""
        found = stored.get(key) if isinstance(stored, dict) else None
        return self.upgrade(stored, found, place) | {key: self.number}


def read_manifest(path: Path, model: type[S], history: Format, writer: str) -> S:
    """The JSON file that describes a saved folder. `writer` is the command that makes one."""
    if not path.is_file():
        raise InputError(f"{path.parent}: has no {path.name}. Name a folder from `{writer}`.")
    return parse_settings(model, history.upgrade_fields(read_json(path), path), str(path))


def read_stamped(path: Path, model: type[S], kind: str, history: Format, writer: str) -> S:
    """A JSON file that stands alone, with `kind` and `format` beside the fields of `model`."""
    stored = read_json(path)
    if not isinstance(stored, dict) or stored.pop("kind", None) != kind:
        raise InputError(f"{path}: is no {kind}. Save one with `{writer}`.")
    found = stored.pop("format", None)
    return parse_settings(model, history.upgrade(stored, found, path), str(path))
