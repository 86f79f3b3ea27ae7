"""Measures of a response that no system optimised."""

import re
from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer

from holdsup.core.console import warn
from holdsup.core.errors import InputError
from holdsup.llm.loading import load_pretrained
from holdsup.llm.protocol import LanguageModel, Request, Sampling, user
from holdsup.methods.tpo.trace import Query

_LAYOUT = re.compile(r"\\(left|right)\b|\\[!,; ]|\\?[$%]|\^\{?\\circ\}?|\s")
_JUDGE_TOKENS = 1024  # room to think, for one whose thoughts show only once they end
_COMPARE = (
    "Request:\n{}\n\nAnswer A:\n{}\n\nAnswer B:\n{}\n\n"
    "Which answer serves the request better? Length is no merit. Reply with A or B alone."
)


def _plain_maths(text: str) -> str:
    text = re.sub(r"\\(?:text|mathrm)\{([^{}]*)\}", r"\1", text)
    return re.sub(r"\\[dt]frac", r"\\frac", _LAYOUT.sub("", text)).rstrip(".")


def is_correct(response: str, answer: str) -> bool:
    """The last box against the answer, as text without layout. So 0.5 is not 1/2."""
    _, found, rest = response.rpartition("\\boxed{")
    depth = 1
    for end, char in enumerate(rest if found else ""):
        depth += (char == "{") - (char == "}")
        if not depth:
            return _plain_maths(rest[:end]) == _plain_maths(answer)
    return False


@torch.inference_mode()
def similarities(name: str, pairs: Sequence[tuple[Query, str]]) -> list[float]:
    """The cosine between the mean embeddings of a prompt and its response: is it on topic?"""
    model = load_pretrained(AutoModel, name, use_safetensors=True)
    tokenizer = load_pretrained(AutoTokenizer, name)

    def embed(text: str) -> torch.Tensor:
        inputs = tokenizer(text, truncation=True, return_tensors="pt")
        return model(**inputs).last_hidden_state.mean(1)

    return [torch.cosine_similarity(embed(q.text), embed(text)).item() for q, text in pairs]


def _vote(answer: str) -> str:
    """A or B, if the answer's first line or the whole of it names only one."""
    named = (set(re.findall(r"\b[AB]\b", text)) for text in (answer.strip().split("\n")[0], answer))
    return next((votes.pop() for votes in named if len(votes) == 1), "")


def win_rates(judge: LanguageModel, duels: Sequence[tuple[Query, str, str]]) -> list[float]:
    """Of each (query, response, rival), judged in both orders. No clear verdict counts half."""
    greedy = Sampling(temperature=0, max_tokens=_JUDGE_TOKENS)
    requests = [
        Request(user(_COMPARE.format(query.text, *order)), greedy)
        for query, ours, rival in duels
        for order in ((ours, rival), (rival, ours))
    ]
    replies = judge.generate(requests)
    votes = [
        _vote(" ".join(c.text for c in reply.completions if not c.cut_off)) for reply in replies
    ]
    if unclear := votes.count(""):
        problem = f"the judge named no winner in {unclear:,} of {len(votes):,} comparisons"
        if 2 * sum(any(c.text for c in reply.completions) for reply in replies) < len(replies):
            raise InputError(f"{problem}: most of its answers are empty. Name another model.")
        warn([f"{problem}, which count half."])
    first_wins = [{"A": 1.0, "B": 0.0}.get(vote, 0.5) for vote in votes]
    return [(a + 1 - b) / 2 for a, b in zip(first_wins[0::2], first_wins[1::2], strict=True)]
