"""Replies kept in an SQLite file, so that work that was stopped goes on where it was."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from holdsup.core.errors import InputError
from holdsup.io.formats import Format
from holdsup.llm.opening import is_url
from holdsup.llm.protocol import Completion, LanguageModel, Prompt, Reply, Request
from holdsup.llm.thoughts import split_thought

FORMAT = Format()
_APPLICATION = 0x686F6C64  # "hold": a user's own database is never written to
Item = TypeVar("Item")


class Cache:
    """JSON values by JSON keys. The file appears with the first value."""

    def __init__(self, path: Path) -> None:
        self.path = Path(path)
        self.hits = 0  # values that were found in the file
        self._read([])

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        remedy = "Remove it, or name another cache."
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
                database.execute("BEGIN IMMEDIATE")
                if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                    database.execute(f"PRAGMA application_id = {_APPLICATION}")
                    database.execute(f"PRAGMA user_version = {FORMAT.number}")
                    database.execute("CREATE TABLE kept (key TEXT PRIMARY KEY, value TEXT)")
                if database.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                    raise InputError(f"{self.path}: is not a cache of holdsup. Name another file.")
                (found,) = database.execute("PRAGMA user_version").fetchone()
                if found != FORMAT.number:
                    FORMAT.upgrade(database, found, self.path)
                    database.execute(f"PRAGMA user_version = {FORMAT.number}")
                yield database
        except (sqlite3.Error, json.JSONDecodeError) as error:
            raise InputError(f"{self.path}: cannot serve as a cache ({error}). {remedy}") from error

    def _read(self, keys: Sequence[str]) -> dict[str, Any]:
        if not self.path.exists():
            return {}
        with self._database() as database:
            query = "SELECT key, value FROM kept WHERE key = ?"
            return {k: json.loads(v) for key in keys for k, v in database.execute(query, (key,))}

    def through(
        self,
        compute: Callable[[list[Item]], Sequence[Any]],
        items: Sequence[Item],
        keys: Sequence[Any],
        chunk: int,
        is_sound: Callable[[Any], bool] = lambda _: True,
    ) -> list[Any]:
        """A value for each item. New and unsound ones are computed and saved, `chunk` at a time."""
        texts = (json.dumps(key, sort_keys=True) for key in keys)
        digests = [hashlib.sha256(text.encode()).hexdigest() for text in texts]
        values = {key: kept for key, kept in self._read(digests).items() if is_sound(kept)}
        self.hits += len(values)
        missing = [p for p in dict(zip(digests, items, strict=True)).items() if p[0] not in values]
        for start in range(0, len(missing), chunk):
            batch = dict(missing[start : start + chunk])
            new = dict(zip(batch, compute(list(batch.values())), strict=True))
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._database() as database:
                rows = [(key, json.dumps(value)) for key, value in new.items() if value is not None]
                database.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", rows)
            values |= new
        return [values[digest] for digest in digests]


def _holds_answers(kept: dict[str, Any], *, served: bool) -> bool:
    """Without the field `thought`, a text may be a thought, or what a server's filter left."""
    return all(
        "thought" in c or (split_thought(c["text"])[0] is None and (c["text"] or not served))
        for c in kept["completions"]
    )


class CachedModel:
    """Any back end, with its replies saved after about every `chunk` samples."""

    def __init__(self, model: LanguageModel, cache: Cache, chunk: int = 80) -> None:
        self._model, self._cache, self._chunk = model, cache, chunk

    @property
    def identity(self) -> str:
        return self._model.identity

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        unanswered: dict[str, Reply] = {}  # not saved: a prompt may fit once the context is raised

        def compute(batch: list[Request]) -> list[Any]:
            replies = self._model.generate(batch)
            unanswered.update(
                (repr(asked), r) for asked, r in zip(batch, replies, strict=True) if r.refusal
            )
            return [asdict(reply) if reply.completions else None for reply in replies]

        who = self.identity
        keys = [("generate", who, r.prompt, r.sampling.model_dump(), r.n, r.seed) for r in requests]
        chunk = max(1, self._chunk // max((request.n for request in requests), default=1))
        is_sound = partial(_holds_answers, served=is_url(who))
        found = self._cache.through(compute, requests, keys, chunk, is_sound)
        return [
            Reply(**{**kept, "completions": tuple(Completion(**c) for c in kept["completions"])})
            if kept
            else unanswered.get(repr(request), Reply(()))
            for request, kept in zip(requests, found, strict=True)
        ]

    def score(self, pairs: Sequence[tuple[Prompt, str]]) -> list[float]:
        who = self.identity
        # What a server's entries hold under "score" may be off by a start token.
        kind = "served score" if is_url(who) else "score"
        keys = [(kind, who, *pair) for pair in pairs]
        return self._cache.through(self._model.score, pairs, keys, self._chunk)
