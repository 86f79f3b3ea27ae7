"""Stage: means over queries for each seed, and whole traces as case studies."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from holdsup.methods.tpo.records import read_traces
from holdsup.methods.tpo.trace import Trace
from holdsup.pipeline.context import Context
from holdsup.studies.tpo.params import DEPTH, Params
from holdsup.studies.tpo.word_task import KINDS

_MEASURES = ["reward", "fresh", "samples", "tokens", "length", "unparsed", "judged"]
_CASES = 2  # the first of the first seed, whatever they show


def _means(job: Context[Params], stage: str, about: list[str]) -> pd.DataFrame:
    rows = pd.concat(
        pd.read_parquet(folder / "rows.parquet").assign(**keys)
        for keys, folder in job.inputs(stage)
    )
    keys = [*about, "system", "width", "step", "seed"]
    groups = rows.reindex(columns=keys + _MEASURES).astype(dict.fromkeys(_MEASURES, float))
    means = groups.groupby(keys).mean()
    return means.assign(queries=groups.groupby(keys).size()).reset_index()


def _lines(trace: Trace) -> Iterator[tuple[int, str, str, Any]]:
    """Step, part, text and score."""
    yield 0, "query", trace.query.text, None
    if weights := trace.query.row.get("weights"):
        ranked = sorted(zip(weights, KINDS, strict=True), reverse=True)
        yield 0, "hidden weights", ", ".join(f"{kind} {w:+.1f}" for w, kind in ranked), None
    if wish := trace.query.row.get("wish"):
        yield 0, "hidden wish", wish, None
    number = 0
    for depth, step in enumerate(trace.steps[: DEPTH + 1]):
        if step.chosen is not None and step.rejected is not None:
            yield depth, "pair", f"chosen: {step.chosen + 1}, rejected: {step.rejected + 1}", None
            yield depth, "critique", step.critique or "", None
            yield depth, "advice", step.advice or "", None
        for candidate in step.candidates:
            number += 1
            yield depth, f"response {number}", candidate.text, round(candidate.score, 3)
        for text in step.unparsed:
            yield depth, "unparsed", text, None


def tables(job: Context[Params]) -> None:
    _means(job, "trials", []).to_csv(job.out / "small.csv", index=False)
    _means(job, "real", ["suite", "weights"]).to_csv(job.out / "real.csv", index=False)
    lines = [
        (model, case, *line)
        for model, stage in (("small", "trials"), ("real", "real"))
        for case, trace in enumerate(
            islice(read_traces(job.inputs(stage)[0][1] / "traces.jsonl"), _CASES), 1
        )
        for line in _lines(trace)
    ]
    columns = ["model", "case", "step", "part", "text", "score"]
    pd.DataFrame(lines, columns=columns).to_csv(job.out / "cases.csv", index=False)
