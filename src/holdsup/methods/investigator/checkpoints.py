"""Keeps each finished piece of a training, so that a killed one ends as an unbroken one would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from holdsup.core.files import write_json
from holdsup.io.formats import Format, read_stamped
from holdsup.io.settings import Settings
from holdsup.methods.investigator.model import Investigator
from holdsup.methods.investigator.target import Target
from holdsup.methods.investigator.weights import read_weights, write_weights
from holdsup.training.checkpoints import Monitor

FORMAT, _KIND = Format(), "investigator checkpoint"


class _Piece(Settings):
    result: Any
    queries: dict[str, int]


@dataclass(frozen=True)
class Checkpoints:
    folder: Path | None = None  # for one training only; None keeps nothing
    progress: Callable[[str, int, int], None] = lambda activity, done, total: None

    def within(self, name: str) -> Self:
        return replace(self, folder=self.folder and self.folder / name)

    def monitor(self, name: str, activity: str | None = None) -> Monitor:
        path = self.folder and self.folder / f"{name}.pt"
        return Monitor(path, partial(self.progress, activity)) if activity else Monitor(path)

    def once(
        self,
        name: str,
        work: Callable[[], Any],
        target: Target | None = None,
        investigator: Investigator | None = None,
    ) -> Any:
        """The JSON result of `work`, which may query `target` and train `investigator`."""
        if self.folder is None:
            return work()
        record, weights = (self.folder / f"{name}.{kind}" for kind in ("json", "safetensors"))
        if record.exists():
            saved = read_stamped(record, _Piece, _KIND, FORMAT, "holdsup investigator train")
            if target:
                target.queries.update(saved.queries)
            if investigator:
                investigator.restore(read_weights(weights, investigator.snapshot()))
            return saved.result
        before = dict(target.queries) if target else {}
        result = work()
        spent = {kind: n - before[kind] for kind, n in target.queries.items()} if target else {}
        if investigator:
            write_weights(weights, investigator.snapshot())
        write_json(
            record, {"kind": _KIND, "format": FORMAT.number, "result": result, "queries": spent}
        )
        (self.folder / f"{name}.pt").unlink(missing_ok=True)
        return result

    def in_chunks(
        self, name: str, activity: str, items: Sequence, size: int,
        work: Callable[[Sequence, int], list], target: Target,
    ) -> list:  # fmt: skip
        """The results of `work(chunk, its start)`, joined. Each chunk is kept once it is done."""
        results = []
        for start in range(0, len(items), size):
            self.progress(activity, start, len(items))
            own = partial(work, items[start : start + size], start)
            results += self.once(f"{name}-{start}", own, target)
        self.progress(activity, len(items), len(items))
        return results


NO_CHECKPOINTS = Checkpoints()
