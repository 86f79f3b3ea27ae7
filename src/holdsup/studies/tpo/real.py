"""Stage: a real chat model, in this process or behind the user's server."""

from dataclasses import dataclass

import pandas as pd

from holdsup.core.errors import InputError
from holdsup.llm.cache import Cache, CachedModel
from holdsup.llm.opening import open_model
from holdsup.methods.tpo.classifier import ClassifierReward
from holdsup.methods.tpo.records import read_queries, write_traces
from holdsup.methods.tpo.rewards import Pairs
from holdsup.methods.tpo.settings import TpoSettings
from holdsup.methods.tpo.trace import Trace
from holdsup.pipeline.context import Context
from holdsup.studies.tpo import judges
from holdsup.studies.tpo.params import DEPTH, WIDTH, Params
from holdsup.studies.tpo.systems import Contest
from holdsup.studies.tpo.wishes import WISHES, wish_reward


@dataclass
class _Sum:
    parts: list[ClassifierReward]

    def score(self, pairs: Pairs) -> list[float]:
        return [sum(each) for each in zip(*(part.score(pairs) for part in self.parts), strict=True)]


def _open(job: Context[Params], name: str, cache: Cache) -> CachedModel:
    """The cache lets a killed job resume, and the systems share their first samples."""
    concurrency = job.params.real.concurrency
    model = open_model(name, device=job.device, concurrency=concurrency)
    return CachedModel(model, cache, max(80, 20 * concurrency))


def _judge(job: Context[Params], contest: Contest, cache: Cache) -> None:
    """Adds `judged` to each system's final row."""
    settings = job.params.real
    rows = [row for row in contest.rows if (row["width"], row["step"]) == (WIDTH, DEPTH)]
    pairs = [(contest.queries[row["query"]], row["response"]) for row in rows]
    if "answer" in contest.queries[0].row:
        values = [float(judges.is_correct(text, query.row["answer"])) for query, text in pairs]
    elif settings.judge is None:
        return
    elif settings.judge_by == "similarity":
        values = judges.similarities(settings.judge, pairs)
    else:
        single = {row["query"]: row["response"] for row in rows if row["system"] == "single"}
        duels = [(*p, single.get(row["query"], "")) for row, p in zip(rows, pairs, strict=True)]
        values = judges.win_rates(_open(job, settings.judge, cache), duels)
    for row, value in zip(rows, values, strict=True):
        row["judged"] = value


def real(job: Context[Params]) -> None:
    seed, given, cache = job.keys["seed"], job.params.real, Cache(job.resume / "replies")
    if given.policy is None:
        raise InputError("tpo.real.policy: is not set. Give your server's URL, or a model.")
    policy = _open(job, given.policy, cache)
    aligned = given.aligned and _open(job, given.aligned, cache)
    classifiers = [
        ClassifierReward(part.model, label=part.label, device=job.device, cache=cache)
        for part in given.rewards
    ]
    shared = {"max_tokens", "feedback_tokens", "tags", "templates"}
    settings = TpoSettings(**given.model_dump(include=shared))
    suites = sorted(job.input("prompts").glob("*.jsonl"))
    tables, tick = [], job.ticker(len(suites))
    traces: list[Trace] = []
    for path in suites:
        queries = read_queries(path)
        count = min(given.prompts_per_seed or len(queries), len(queries))
        has_wishes = path.stem == "wishes"
        drawn = min(2 * count, len(queries)) if has_wishes else count
        own = [queries[(seed * drawn + index) % len(queries)] for index in range(drawn)]
        contest = Contest(wish_reward if has_wishes else _Sum(classifiers), own, settings, seed)
        if has_wishes:
            contest.prefer_untied(policy, count)
        traces += contest.everything(policy, given.plan)
        if has_wishes:
            advice = [WISHES[query.row["wish"]].advice for query in contest.queries]
            contest.correctly_advised(policy, advice)
        if aligned:
            contest.aligned(aligned)
        _judge(job, contest, cache)
        tables.append(pd.DataFrame(contest.rows).assign(suite=path.stem, weights=given.weights))
        tick()
    pd.concat(tables, ignore_index=True).to_parquet(job.out / "rows.parquet")
    write_traces(job.out / "traces.jsonl", traces)
