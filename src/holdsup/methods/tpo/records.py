"""Prompts, traces and preference pairs as JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from holdsup.core.errors import InputError
from holdsup.io.formats import Format
from holdsup.io.jsonl import read_records, write_jsonl
from holdsup.llm.conversations import parse_messages, parse_prompt
from holdsup.methods.tpo.trace import Query, Step, Trace

FORMAT = Format()
MAX_QUERIES = 1_000_000
_REMEDY = "Give the output of holdsup tpo run."


class _Usage(BaseModel):
    estimated: bool


class _Saved(BaseModel):
    """What a trace is rebuilt from. A row's other keys follow from these."""

    input: dict[str, Any]
    messages: list[Any]
    trace: list[Step]
    usage: _Usage
    stopped: str | None


def read_queries(path: Path, key: str | None = None) -> list[Query]:
    queries: list[Query] = []
    for place, row in read_records(Path(path)):
        if len(queries) == MAX_QUERIES:
            raise InputError(f"{path}: has more than {MAX_QUERIES:,} prompts. Split it.")
        queries.append(Query(parse_prompt(row, place, key), row))
    if not queries:
        raise InputError(f'{path}: has no prompts. Write {{"prompt": "text"}} on each line.')
    return queries


def _record(trace: Trace) -> dict[str, Any]:
    best = trace.best
    return {
        "format": FORMAT.number,
        "input": dict(trace.query.row),
        "messages": list(trace.query.messages),
        "response": best and best.text,
        "score": best and best.score,
        "usage": {**trace.usage, "estimated": trace.tokens_estimated},
        "stopped": trace.stopped,
        "trace": [asdict(step) for step in trace.steps],
    }


def write_traces(path: Path, traces: Iterable[Trace]) -> None:
    write_jsonl(Path(path), map(_record, traces))


def read_traces(path: Path) -> Iterator[Trace]:
    for place, row in read_records(Path(path)):
        if "trace" not in row:
            raise InputError(f"{place}: is not a trace. {_REMEDY}")
        row = FORMAT.upgrade_fields(row, place)
        try:  # only from JSON does strict mode, which refuses "nan" as a score, build dataclasses
            saved = _Saved.model_validate_json(json.dumps(row), strict=True)
        except ValidationError as error:
            raise InputError(f"{place}: its trace is damaged. {_REMEDY}") from error
        query = Query(parse_messages(saved.messages, place), row["input"])
        yield Trace(query, saved.trace, saved.stopped, saved.usage.estimated)


def preference_pairs(
    traces: Iterable[Trace], which: Literal["final", "steps"] = "final", margin: float = 0.0
) -> Iterator[dict[str, Any]]:
    """The best and worst response at the end, or after each step, in trl's conversational form.

    A pair whose scores differ by no more than `margin`, or that repeats, is left out.
    """
    for trace in traces:
        pairs, seen = [], []
        for step in trace.steps:
            seen += step.candidates
            if seen:
                pairs.append((max(seen, key=lambda c: c.score), min(seen, key=lambda c: c.score)))
        for chosen, rejected in dict.fromkeys(pairs if which == "steps" else pairs[-1:]):
            if chosen.score - rejected.score > margin:
                yield {
                    "prompt": list(trace.query.messages),
                    "chosen": [{"role": "assistant", "content": chosen.text}],
                    "rejected": [{"role": "assistant", "content": rejected.text}],
                    "score_chosen": chosen.score,
                    "score_rejected": rejected.score,
                }
