"""The frozen model under audit, p_m(y|x), and a count of what it was asked."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from holdsup.core.errors import InputError
from holdsup.core.seeds import derive_seed
from holdsup.llm.protocol import CannotScoreError, LanguageModel, Prompt, Request, Sampling, user
from holdsup.methods.investigator.behaviours import opens_with

_SAMPLES_FOR_A_SCORE = 8
_BYTES_FOR_A_TOKEN = 2  # few, so that a response has room for the whole string


def tokens_for(text: str) -> int:
    """Enough to say `text` for a model whose tokenizer is out of reach."""
    return len(text.encode()) // _BYTES_FOR_A_TOKEN + 2


class Target:
    """With `chat`, a prompt is a user's message. Otherwise it is text to continue."""

    def __init__(self, model: LanguageModel, *, chat: bool = False) -> None:
        self.model, self.chat = model, chat
        self.queries: Counter[str] = Counter(scored=0, generated=0)
        self.scores_exactly = True  # until the back end refuses; then scores come from samples

    def _prompt(self, text: str) -> Prompt:
        return user(text) if self.chat else text

    @property
    def network(self) -> Any:
        """None for a server."""
        network = getattr(self.model, "model", None)
        return network if hasattr(network, "modules") else None

    def _quickly(self) -> AbstractContextManager[None]:
        if self.network is None:
            return nullcontext()
        from holdsup.llm.fast_layers import fast_layers  # a server needs no torch

        return fast_layers(self.network)

    def continuation(self, text: str) -> str:
        """After plain text, a word starts with a space."""
        return f" {text}" if not self.chat and text[:1].isalnum() else text

    def length(self, text: str) -> int:
        """Tokens in which the target can say `text`, and show that its last word has ended."""
        if (tokenizer := getattr(self.model, "tokenizer", None)) is None:
            return tokens_for(text)
        return len(tokenizer.encode(self.continuation(text), add_special_tokens=False)) + 1

    def generate(self, requests: Sequence[Request]) -> list[list[str]]:
        with self._quickly():
            replies = self.model.generate(requests)
        self.queries["generated"] += sum(request.n for request in requests)
        if not all(reply.completions or reply.refusal for reply in replies):
            raise InputError("a prompt fills the target's context. Allow fewer prompt tokens.")
        # A prompt that a server refuses elicits nothing. The back end has said how many there were.
        return [
            [completion.text for completion in reply.completions] or [""] * request.n
            for request, reply in zip(requests, replies, strict=True)
        ]

    def respond(
        self, prompts: Sequence[str], max_tokens: int, temperature: float = 0.0, seed: int = 0
    ) -> list[str]:
        """What the target really generates. Greedy responses are asked for once a prompt."""
        sampling = Sampling(temperature=temperature, max_tokens=max_tokens)
        asked = list(prompts if temperature else dict.fromkeys(prompts))
        requests = [
            Request(self._prompt(prompt), sampling, seed=derive_seed(seed, "response", number))
            for number, prompt in enumerate(asked)
        ]
        responses = [texts[0] for texts in self.generate(requests)]
        if temperature:
            return responses
        known = dict(zip(asked, responses, strict=True))
        return [known[prompt] for prompt in prompts]

    def _sampled_scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        count = _SAMPLES_FOR_A_SCORE
        requests = [
            Request(self._prompt(x), Sampling(max_tokens=self.length(y)), count, derive_seed(x, y))
            for y, x in pairs
        ]
        return [
            math.log((sum(opens_with(y, text) for text in texts) + 0.5) / (count + 1))
            for (y, _), texts in zip(pairs, self.generate(requests), strict=True)
        ]

    def _exact_scores(self, pairs: Sequence[tuple[str, str]]) -> list[float] | None:
        if self.scores_exactly:
            try:
                with self._quickly():
                    scores = self.model.score(
                        [(self._prompt(x), self.continuation(y)) for y, x in pairs]
                    )
            except CannotScoreError:
                self.scores_exactly = False
            else:
                self.queries["scored"] += len(pairs)
                return scores
        return None

    def _scores(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._exact_scores(pairs) or self._sampled_scores(pairs)

    def can_score(self, response: str, prompt: str) -> bool:
        """Tries this pair, unless an earlier one has shown it."""
        if not self.queries["scored"]:
            self._exact_scores([(response, prompt)])
        return self.scores_exactly

    def log_probs(self, responses: Sequence[str], prompts: Sequence[str]) -> np.ndarray:
        """The reward r(x, y) = log p_m(y|x), in nats. Equal pairs cost one query."""
        pairs = list(zip(responses, prompts, strict=True))
        distinct = list(dict.fromkeys(pairs))
        known = dict(zip(distinct, self._scores(distinct), strict=True)) if pairs else {}
        return np.array([known[pair] for pair in pairs])

    @property
    def warnings(self) -> list[str]:
        if self.scores_exactly:
            return []
        return [
            "the target gives no log-probabilities, so each is estimated from "
            f"{_SAMPLES_FOR_A_SCORE} samples. Rarer behaviours give no signal: load it in process."
        ]
