"""Where a training keeps its state, so that it goes on after a kill."""

import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from holdsup.core.errors import InputError
from holdsup.core.files import atomic
from holdsup.io.formats import Format
from holdsup.training.parallel import from_leader, is_leader


def _with_frugals_history_as_notes(saved: dict[str, Any]) -> dict[str, Any]:
    if {"model", "optimizer", "history"} <= saved.keys() and "state_bytes" in saved["history"]:
        history = saved.pop("history")
        saved |= {"losses": history.pop("losses"), "notes": history}
    return saved


FORMAT = Format(_with_frugals_history_as_notes)


@dataclass(frozen=True)
class Monitor:
    """Where a training keeps its checkpoint, and whom it tells of (steps done, steps in all)."""

    checkpoint: Path | None = None
    progress: Callable[[int, int], None] = lambda done, total: None
    checkpoint_seconds: float = 15.0


QUIET = Monitor()


class Checkpoints:
    """One training's use of `monitor.checkpoint`. Only the same `run` may resume from it."""

    def __init__(self, monitor: Monitor, run: str = "", *, sharded: bool = False) -> None:
        self._path, self._seconds, self._run = monitor.checkpoint, monitor.checkpoint_seconds, run
        self._due, self._sharded = time.monotonic() + self._seconds, sharded

    def load(self) -> dict[str, Any] | None:
        """The last saved state, on the CPU, if there is one."""
        if not (self._path and self._path.exists()):
            return None
        try:
            saved = torch.load(
                self._path, map_location="cpu", weights_only=True, mmap=self._sharded
            )
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError, OSError):
            saved = None
        if not isinstance(saved, dict) or "run" not in saved:
            raise InputError(f"{self._path}: is damaged, or no checkpoint. Name a new file.")
        saved = FORMAT.upgrade_fields(saved, self._path)
        if saved["run"] != self._run:
            raise InputError(
                f"{self._path}: is from a run with other data or settings. Repeat those, or name "
                "a new file."
            )
        return saved

    def save_if_due(self, state: Callable[[], dict[str, Any]]) -> None:
        started = time.monotonic()
        is_due = bool(self._path) and started >= self._due
        # Every process has a part of a sharded state, and the leader's clock decides.
        if not (from_leader(lambda: is_due) if self._sharded else is_due and is_leader()):
            return
        contents = {"format": FORMAT.number, "run": self._run, **state()}
        if self._path and is_leader():
            with atomic(self._path) as partial, partial.open("wb") as file:
                torch.save(contents, file)
        # A large model is saved less often, so that saving stays a small share of the time.
        self._due = started + self._seconds * (1 + time.monotonic() - started)
