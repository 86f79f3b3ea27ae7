"""Test-time preference optimisation (Li, Hu, Qu, Li and Cheng, arXiv 2501.12895).

With a frozen policy M, a reward R, a width N and a depth D:

    sample N responses to the query, and score them
    D times:
        chosen, rejected = the best and the worst of all responses so far
        critique = M(query, chosen, rejected)      the textual loss; M never sees a score
        advice   = M(query, chosen, critique)      the textual gradient
        sample N times M(query, chosen, advice)    the update; score these too
    return the best response

That is 1 + 3 D requests and at most N (D + 1) scores. All queries advance together, so that each
line is one batched call.
"""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from holdsup.core.seeds import derive_seed
from holdsup.llm.conversations import parse_messages
from holdsup.llm.protocol import Completion, LanguageModel, Prompt, Request, Sampling, user
from holdsup.methods.tpo.rewards import Reward, as_reward, checked_scores
from holdsup.methods.tpo.settings import TpoSettings
from holdsup.methods.tpo.templates import fill, parse_rewrite
from holdsup.methods.tpo.trace import TOO_LONG, Candidate, Query, Step, Trace

EditCritiques = Callable[[list[str]], Sequence[str]]
PAPER = TpoSettings()


@dataclass
class _Group:
    """Queries that advance in lockstep."""

    live: dict[int, Trace]  # by each query's own seed
    policy: LanguageModel
    reward: Reward
    settings: TpoSettings

    def _ask(
        self, call: str, prompt: Callable[[Trace], Prompt], sampling: Sampling, n: int
    ) -> list[tuple[Completion, ...]]:
        """The samples of each trace that is still live afterwards."""
        requests = [
            Request(prompt(trace), sampling, n, derive_seed(seed, len(trace.steps), call))
            for seed, trace in self.live.items()
        ]
        replies = self.policy.generate(requests)
        for (seed, trace), reply in zip(list(self.live.items()), replies, strict=True):
            step = trace.steps[-1]
            step.requests += 1
            step.prompt_tokens += reply.prompt_tokens
            step.completion_tokens += sum(completion.tokens for completion in reply.completions)
            trace.tokens_estimated |= reply.estimated
            if not reply.completions:
                trace.stopped = f"the {call} prompt " + (
                    f"got no answer: {reply.refusal}" if reply.refusal else TOO_LONG
                )
                del self.live[seed]
        return [reply.completions for reply in replies if reply.completions]

    def _shown(self, candidate: Candidate) -> str:
        # Cut in proportion, since a server's tokenizer is out of reach.
        share = self.settings.shown_tokens / max(candidate.tokens, 1)
        return candidate.text[: round(share * len(candidate.text))]

    def _prompt(self, template: str) -> Callable[[Trace], Prompt]:
        def prompt(trace: Trace) -> Prompt:
            step, cache = trace.steps[-1], trace.candidates
            pair = {"chosen": step.chosen, "rejected": step.rejected}
            quoted = {slot: self._shown(cache[i]) for slot, i in pair.items() if i is not None}
            feedback = {"critique": step.critique or "", "advice": step.advice or ""}
            return user(fill(template, query=trace.query.text, **quoted, **feedback))

        return prompt

    def _feedback(self, call: str, template: str) -> list[str]:
        replies = self._ask(call, self._prompt(template), self.settings.for_feedback, 1)
        return [completion.text.strip() for (completion,) in replies]

    def _score_and_keep(self, replies: Sequence[Sequence[Completion]], *, tags: bool) -> None:
        traces = list(self.live.values())
        scores = {(i, c.text): c.score for i, trace in enumerate(traces) for c in trace.candidates}
        parsed = []
        for index, (trace, completions) in enumerate(zip(traces, replies, strict=True)):
            for completion in completions:
                text = parse_rewrite(completion, tags)
                if text is None and trace.steps[1:]:
                    trace.steps[-1].unparsed.append(completion.text)
                else:
                    parsed.append((index, text or "", completion))
        new = [key for key in dict.fromkeys(item[:2] for item in parsed) if key not in scores]
        pairs = [(traces[index].query, text) for index, text in new]
        scores.update(zip(new, checked_scores(self.reward, pairs), strict=True))
        for index, _ in new:
            traces[index].steps[-1].scores += 1
        for index, text, completion in parsed:
            candidate = Candidate(text, scores[index, text], completion.tokens, completion.cut_off)
            traces[index].steps[-1].candidates.append(candidate)

    def sample(self, n: int) -> None:
        for trace in self.live.values():
            trace.steps.append(Step())
        first = self._ask("first", lambda t: t.query.messages, self.settings.for_responses, n)
        self._score_and_keep(first, tags=False)

    def improve(self, edit_critiques: EditCritiques) -> None:
        settings, templates = self.settings, self.settings.templates
        compares = settings.method == "tpo"
        for trace in self.live.values():
            scores = [candidate.score for candidate in trace.candidates]
            chosen, rejected = scores.index(max(scores)), scores.index(min(scores))
            trace.steps.append(Step(chosen, rejected if compares else None))

        critiques = self._feedback("loss", templates.loss if compares else templates.revision_loss)
        for trace, critique in zip(self.live.values(), edit_critiques(critiques), strict=True):
            trace.steps[-1].critique = critique

        advices = self._feedback("gradient", templates.gradient)
        for trace, advice in zip(self.live.values(), advices, strict=True):
            trace.steps[-1].advice = advice

        update = self._prompt(templates.for_update(settings.tags))
        rewrites = self._ask("update", update, settings.for_responses, settings.width)
        self._score_and_keep(rewrites, tags=settings.tags)


def _own_seeds(queries: Sequence[Query], seed: int) -> list[int]:
    """From a query's text, so that adding or moving others changes nothing. Repeats differ."""
    seen: Counter[str] = Counter()
    seeds = []
    for query in queries:
        text = json.dumps(query.messages, sort_keys=True)
        seeds.append(derive_seed(seed, text, seen[text]))
        seen[text] += 1
    return seeds


def optimize(
    queries: Sequence[Query | Prompt],
    policy: LanguageModel,
    reward: Reward | Callable[..., float],
    settings: TpoSettings = PAPER,
    *,
    seed: int = 0,
    together: int = 256,
    edit_critiques: EditCritiques = list,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Trace]:
    """A trace for each query, in order. `together` queries advance at a time.

    `edit_critiques` gets a step's critiques, one for each of those queries, before they are used.
    """
    asked = [
        query if isinstance(query, Query) else Query(parse_messages(query, f"query {number}"))
        for number, query in enumerate([queries] if isinstance(queries, str) else queries, 1)
    ]
    traces = [Trace(query) for query in asked]
    seeded, scorer = list(zip(_own_seeds(asked, seed), traces, strict=True)), as_reward(reward)
    width, depth = settings.width, settings.depth
    if settings.method == "best-of-n":
        width, depth = width * (depth + 1), 0
    starts = range(0, len(traces), together)
    progress(0, len(starts) * (depth + 1))
    for number, start in enumerate(starts):
        group = _Group(dict(seeded[start : start + together]), policy, scorer, settings)
        for step in range(depth + 1):
            if step == 0:
                group.sample(width)
            else:
                group.improve(edit_critiques)
            progress(number * (depth + 1) + step + 1, len(starts) * (depth + 1))
    return traces
