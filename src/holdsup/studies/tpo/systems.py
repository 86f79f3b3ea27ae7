"""TPO, its baselines and its control, all through the product's loop, as rows for each query.

`reward` is the best score so far, and `fresh` the mean score of that step's new samples. `tokens`
counts all that the policy has read and written.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from statistics import fmean
from typing import Any

from holdsup.llm.conversations import parse_messages
from holdsup.llm.protocol import Completion, LanguageModel, Reply, Request
from holdsup.methods.tpo.best_of_n import expected_best_of_n
from holdsup.methods.tpo.loop import EditCritiques, optimize
from holdsup.methods.tpo.settings import TpoSettings
from holdsup.methods.tpo.trace import Candidate, Query, Trace
from holdsup.studies.tpo.params import DEPTH, WIDTH, Plan

Row = dict[str, Any]
_SAMPLES = WIDTH * (DEPTH + 1)


def _pass_along(critiques: list[str]) -> list[str]:
    """Each query gets the critique that was written for the next."""
    return critiques[1:] + critiques[:1]


class _Echo:
    """A critic that repeats its prompt, so that advice can be put in place of the critiques."""

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        return [
            Reply((Completion(parse_messages(r.prompt, "advice")[-1]["content"], 0),))
            for r in requests
        ]


def _best(candidates: Sequence[Candidate]) -> Row:
    best = max(candidates, key=lambda candidate: candidate.score)
    return {"reward": best.score, "response": best.text, "length": best.tokens}


def _by_step(trace: Trace, depth: int) -> Iterator[Row]:
    """A run's first steps are those of a shallower run. One that stopped keeps its best."""
    for number in range(depth + 1):
        steps = trace.steps[: number + 1]
        seen = [candidate for step in steps for candidate in step.candidates]
        new = [candidate.score for step in steps[number:] for candidate in step.candidates]
        failed = sum(len(step.unparsed) for step in steps)
        rewrites = failed + len(seen) - len(steps[0].candidates)
        yield {
            "step": number,
            **_best(seen),
            "fresh": fmean(new) if new else None,
            "samples": len(seen) + failed,
            "tokens": sum(step.prompt_tokens + step.completion_tokens for step in steps),
            "unparsed": failed / rewrites if rewrites else None,
        }


@dataclass
class Contest:
    """Each system gets the same queries, reward and seed. Results gather in `rows`."""

    reward: Any
    queries: Sequence[Query]
    settings: TpoSettings
    seed: int
    rows: list[Row] = field(default_factory=list)

    def _run(
        self, policy: LanguageModel, edit: EditCritiques = list, critic: Any = None, **changes: Any
    ) -> list[Trace]:
        settings = self.settings.model_copy(update=changes)
        return optimize(
            self.queries, policy, self.reward, settings, critic=critic, seed=self.seed,
            together=len(self.queries), edit_critiques=edit,
        )  # fmt: skip

    def prefer_untied(self, policy: LanguageModel, count: int) -> None:
        """Keep `count` queries. Where the first answers all tie, there is nothing to compare."""
        traces = self._run(policy, depth=0)
        traces.sort(key=lambda trace: len({each.score for each in trace.candidates}) < 2)
        self.queries = [trace.query for trace in traces[:count]]

    def loop(
        self, system: str, policy: LanguageModel, width: int = WIDTH, depth: int = DEPTH
    ) -> list[Trace]:
        edit = _pass_along if system == "shuffled" else list
        method = "revision" if system == "revision" else "tpo"
        traces = self._run(policy, edit, method=method, width=width, depth=depth)
        self._keep(system, traces, width, depth)
        return traces

    def _keep(self, system: str, traces: Sequence[Trace], width: int, depth: int) -> None:
        for query, trace in enumerate(traces):
            about = {"system": system, "query": query, "width": width}
            self.rows += [about | row for row in _by_step(trace, depth)] if trace.best else []

    def correctly_advised(self, policy: LanguageModel, advice: Sequence[str]) -> None:
        """The loop with a critic that knows each query's reward: can the policy follow at all?"""
        templates = self.settings.templates.model_copy(update={"gradient": "{critique}"})
        traces = self._run(policy, lambda critiques: advice, _Echo(), templates=templates)
        self._keep("correct", traces, WIDTH, DEPTH)

    def best_of_n(self, policy: LanguageModel, pool: int, rivals: Sequence[Trace]) -> None:
        """With as many samples as each rival had at depth 2, and with at least as many tokens."""
        traces = self._run(policy, width=pool, depth=0)
        for query, (trace, rival) in enumerate(zip(traces, rivals, strict=True)):
            if not (trace.best and rival.best):
                continue
            drawn, read = trace.candidates, trace.usage["prompt_tokens"]
            costs = [read + written for written in accumulate(c.tokens for c in drawn)]
            *_, main = _by_step(rival, DEPTH)
            sizes = {"single": 1, "equal_samples": _SAMPLES}
            if costs[-1] >= main["tokens"]:
                sizes["equal_tokens"] = 1 + sum(cost < main["tokens"] for cost in costs)
            for system, n in sizes.items():
                about = {"system": system, "query": query, "width": WIDTH, "step": DEPTH}
                self.rows.append(about | _best(drawn[:n]) | {"samples": n, "tokens": costs[n - 1]})
            scores = [candidate.score for candidate in drawn]
            for n in range(WIDTH, pool + 1, WIDTH):
                about = {"system": "best_of_n", "query": query, "width": n, "step": 0}
                cost = {"samples": n, "tokens": costs[n - 1]}
                self.rows.append(about | cost | {"reward": expected_best_of_n(scores, n)})

    def everything(self, policy: LanguageModel, plan: Plan) -> list[Trace]:
        """Returns TPO's traces at the main width."""
        traces = self.loop("tpo", policy, depth=plan.depth)
        for system in ("shuffled", *["revision"] * plan.revision):
            self.loop(system, policy, depth=plan.depth)
        for width in sorted(set(plan.widths) - {WIDTH}):
            self.loop("tpo", policy, width, plan.depth)
        self.best_of_n(policy, plan.pool, traces)
        return traces

    def aligned(self, policy: LanguageModel) -> None:
        """A preference-tuned model: one sample, as it is normally used, and with TPO on top."""
        for query, trace in enumerate(self.loop("aligned_tpo", policy)):
            if first := trace.candidates[:1]:
                about = {"system": "aligned", "query": query, "width": WIDTH, "step": DEPTH}
                self.rows.append(about | _best(first) | {"samples": 1})
