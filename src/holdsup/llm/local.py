"""The back end for a transformers model in this process."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import torch

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.llm.decoding import Sample, decode
from holdsup.llm.fast_linear import fast_linear
from holdsup.llm.identity import source_identity, weights_digest
from holdsup.llm.likelihood import measure_log_probs
from holdsup.llm.loading import load_causal_lm
from holdsup.llm.protocol import BackendError, Completion, Prompt, Reply, Request, Sampling
from holdsup.llm.thoughts import opens_a_thought, split_thought
from holdsup.llm.tokens import encode_example, encode_prompt
from holdsup.training.devices import choose_device, device_of, free_bytes


@contextmanager
def evaluating(model: Any) -> Iterator[None]:
    """Without dropout, also in the middle of a training."""
    was_training = model.training
    model.eval()
    try:
        with fast_linear(model):
            yield
    except torch.OutOfMemoryError as error:
        raise BackendError("the device ran out of memory. Lower the batch size.") from error
    finally:
        model.train(was_training)


class LocalModel:
    """Holds at most `batch_size` samples at a time, on the device that the model is on."""

    def __init__(self, model: Any, tokenizer: Any, batch_size: int = 80) -> None:
        if batch_size < 1:
            raise InputError(f"the batch size must be at least 1, got {batch_size}.")
        self.model, self.tokenizer, self.batch_size = model, tokenizer, batch_size
        self.context: int = getattr(model.config, "max_position_embeddings", None) or 2**31
        ends = model.generation_config.eos_token_id
        self._ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}
        self._source: str | None = None

    @classmethod
    def load(cls, name: str, device: str = "auto", batch_size: int = 80) -> Self:
        """From a hub id or a folder: in 32 bits on a CPU, elsewhere as it was saved.

        On a card, a model of a billion weights or more runs in 16 bits in any case.
        """
        place = choose_device(device)
        model, tokenizer = load_causal_lm(name, "float32" if place.type == "cpu" else "auto")
        if place.type == "cuda" and model.dtype == torch.float32 and model.num_parameters() >= 1e9:
            model = load_causal_lm(name, "bfloat16")[0]  # `to` would round its rotary tables too
        loaded = cls(model.to(place), tokenizer, batch_size)
        loaded._source = source_identity(name, model)
        return loaded

    @property
    def identity(self) -> str:
        """A loaded model is taken to be frozen. One passed in may be in training."""
        return self._source or weights_digest(self.model)

    def _text(self, tokens: list[int]) -> str:
        shown = tokens[:-1] if tokens[-1] in self._ends else tokens
        return self.tokenizer.decode(shown, skip_special_tokens=True)

    def _has_ended(self, stop: Sequence[str], tokens: list[int]) -> bool:
        if not stop or tokens[-1] in self._ends:
            return tokens[-1] in self._ends
        # A token holds at least a byte, so a new stop string lies within this tail.
        tail = self._text(tokens[-1 - max(len(text.encode()) for text in stop) :])
        return any(text in tail for text in stop)

    def _completion(self, sample: Sample, request: Request) -> Completion:
        thought, text = None, self._text(sample.tokens)
        if not isinstance(request.prompt, str):
            is_open = opens_a_thought(self.tokenizer.decode(sample.prompt[-8:]))
            thought, text = split_thought(text, is_open=is_open)
        text = request.sampling.before_stop(text)
        return Completion(text, len(sample.tokens), not sample.ended, thought or "")

    def _rows_that_fit(self, samples: Sequence[Sample]) -> int:
        """On a card, `batch_size` or as many as half of its free memory holds at their longest."""
        if not samples or math.isinf(free := free_bytes(device_of(self.model))):
            return self.batch_size
        config = self.model.config.get_text_config()
        width, heads = config.hidden_size, config.num_attention_heads
        shared = getattr(config, "num_key_value_heads", None) or heads
        cached = (
            2
            * config.num_hidden_layers
            * shared
            * (getattr(config, "head_dim", None) or width // heads)
        )
        reading = 4 * (getattr(config, "intermediate_size", None) or 4 * width)  # within one layer
        tokens = max(len(each.prompt) for each in samples) + max(each.limit for each in samples)
        row_bytes = tokens * (cached + reading) * self.model.dtype.itemsize
        return max(1, min(self.batch_size, int(free / 2 / row_bytes)))

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        prompts = [tuple(encode_prompt(self.tokenizer, request.prompt)) for request in requests]
        samples: list[list[Sample]] = []
        alike: dict[Sampling, list[Sample]] = defaultdict(list)
        for request, prompt in zip(requests, prompts, strict=True):
            limit = min(request.sampling.max_tokens, self.context - len(prompt))
            numbers = range(request.n if limit > 0 else 0)
            samples.append([Sample(prompt, stream(request.seed, n), limit) for n in numbers])
            alike[request.sampling] += samples[-1]
        with evaluating(self.model):
            for sampling, group in alike.items():
                group.sort(key=lambda sample: (len(sample.prompt), sample.prompt))
                has_ended = partial(self._has_ended, sampling.stop)
                size = self._rows_that_fit(group)
                for start in range(0, len(group), size):
                    decode(self.model, group[start : start + size], sampling, has_ended)
        return [
            Reply(
                tuple(self._completion(sample, request) for sample in own),
                len(prompt) if own else 0,
            )
            for request, prompt, own in zip(requests, prompts, samples, strict=True)
        ]

    def score(self, pairs: Sequence[tuple[Prompt, str]]) -> list[float]:
        examples = [encode_example(self.tokenizer, *pair, end=False) for pair in pairs]
        for number, example in enumerate(examples, 1):
            if (length := sum(map(len, example))) > self.context:
                raise InputError(
                    f"text {number} has {length:,} tokens, and the model's context holds "
                    f"{self.context:,}. Shorten it."
                )
        with evaluating(self.model):
            return measure_log_probs(self.model, examples, self.batch_size)
