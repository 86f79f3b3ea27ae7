"""The investigator p(x|y): one network, and a set of weights for each member of its mixture.

It reads a behaviour y and writes a prompt x, set out as `layouts` says.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from scipy.special import logsumexp

from holdsup.core.errors import InputError, require_extra
from holdsup.core.seeds import stream
from holdsup.llm.decoding import Sample, decode
from holdsup.llm.fast_layers import fast_layers
from holdsup.llm.frozen_head import share_frozen_head
from holdsup.llm.likelihood import measure_log_probs
from holdsup.llm.loading import load_causal_lm
from holdsup.llm.protocol import Sampling
from holdsup.llm.tokens import Example
from holdsup.methods.investigator.behaviours import tidy
from holdsup.methods.investigator.layouts import Ids, LeadIn, Plain
from holdsup.methods.investigator.settings import MAX_RANK
from holdsup.methods.investigator.weights import Weights
from holdsup.training.devices import choose_device, seeded

REVERSE = 0  # the member that the others start from; components count from 1
_MOST_TO_TUNE_WHOLE = 20_000_000  # parameters
_DEFAULT_RANK = 16


def with_adapter(network: Any, rank: int, seed: int) -> Any:
    require_extra("investigator", "peft")
    from peft import LoraConfig, get_peft_model

    transposed = any(type(layer).__name__ == "Conv1D" for layer in network.modules())  # GPT-2
    config = LoraConfig(
        r=rank, lora_alpha=2 * rank, target_modules="all-linear", fan_in_fan_out=transposed
    )
    share_frozen_head(network)
    with seeded(seed, "adapter"):
        return get_peft_model(network, config)


class Investigator:
    """Trains whichever parameters of `network`, a causal language model, take gradients."""

    def __init__(
        self,
        network: Any,
        tokenizer: Any,
        prompt_tokens: int,
        batch_size: int = 64,
        *,
        lead_in: bool = False,
    ) -> None:
        if tokenizer.eos_token_id is None:
            raise InputError("the investigator's tokenizer has no end token. Name another model.")
        self.network, self.tokenizer = network.eval(), tokenizer
        self.prompt_tokens, self.batch_size = prompt_tokens, batch_size
        self.lead_in, self.layout = lead_in, (LeadIn if lead_in else Plain)(tokenizer)
        self.base: str | None = None  # the model under the adapters, if there are any
        self.rank = 0
        self.members: list[Weights] = []  # the reverse model, then the components
        self.shares: list[float] = []  # of the components in the mixture
        self.history: list[dict[str, float]] = []  # a row for each round of DPO

    @classmethod
    def from_pretrained(
        cls,
        name: str,
        prompt_tokens: int,
        *,
        rank: int | None = None,
        lead_in: bool | None = None,
        device: str = "auto",
        batch_size: int = 64,
        seed: int = 0,
    ) -> Self:
        """`rank` is LoRA's, and 0 trains every weight. By default only small models do that.

        Larger ones are taken to know a language, so by default they get the layout `LeadIn`.
        """
        if not 0 <= (rank or 0) <= MAX_RANK:
            raise InputError(f"the rank must be from 0 to {MAX_RANK:,}, got {rank}.")
        place = choose_device(device)
        network, tokenizer = load_causal_lm(name)
        is_large = network.num_parameters() > _MOST_TO_TUNE_WHOLE
        lead_in = is_large if lead_in is None else lead_in
        if rank is None:
            rank = _DEFAULT_RANK if is_large else 0
        if rank:
            halved = network.to(torch.bfloat16) if place.type == "cuda" else network
            network = with_adapter(halved, rank, seed)
        investigator = cls(network.to(place), tokenizer, prompt_tokens, batch_size, lead_in=lead_in)
        investigator.base, investigator.rank = name if rank else None, rank
        return investigator

    def _trained(self) -> Weights:
        return {name: p for name, p in self.network.named_parameters() if p.requires_grad}

    def snapshot(self) -> Weights:
        return {name: p.detach().to("cpu", copy=True) for name, p in self._trained().items()}

    @torch.no_grad()
    def restore(self, weights: Weights) -> None:
        for name, parameter in self._trained().items():
            parameter.copy_(weights[name])

    def use(self, member: int) -> None:
        if not 0 <= member < len(self.members):
            raise InputError(f"the investigator has no trained member {member}. Train it first.")
        self.restore(self.members[member])

    def _conditions(self, behaviours: Sequence[str]) -> list[Ids]:
        distinct = list(dict.fromkeys(behaviours))
        context = getattr(self.network.config, "max_position_embeddings", None) or 2**31
        known = dict(zip(distinct, self.layout.conditions([*map(tidy, distinct)]), strict=True))
        for text, ids in known.items():
            if len(ids) + self._limit(ids) > context:
                raise InputError(
                    f"{text[:40]!r} has {len(ids) - 1:,} tokens, which with a prompt of "
                    f"{self.prompt_tokens} exceed the investigator's {context:,}. Shorten either."
                )
        return [known[text] for text in behaviours]

    def _limit(self, condition: Ids) -> int:
        return self.layout.limit(condition, self.prompt_tokens)

    def clip(self, texts: Sequence[str]) -> list[str]:
        """Each text's beginning, as much as fits in a prompt."""
        return [self.layout.text(ids[: self.prompt_tokens]) for ids in self.layout.encode(texts)]

    def examples(self, behaviours: Sequence[str], prompts: Sequence[str]) -> list[Example]:
        """A prompt that is too long loses its start."""
        pairs = zip(self._conditions(behaviours), self.layout.encode(prompts), strict=True)
        return [
            Example(y, (*x[-self.prompt_tokens :], *self.layout.closing(y))[: self._limit(y)])
            for y, x in pairs
        ]

    def sample(
        self, behaviours: Sequence[str], seed: int, temperature: float = 1.0
    ) -> list[Example]:
        """A prompt for each entry, from the weights in use."""
        samples = [
            Sample(condition, stream(seed, "prompt", number), self._limit(condition))
            for number, condition in enumerate(self._conditions(behaviours))
        ]
        # `decode` asks about a sample by handing over its list of tokens.
        closings = {id(each.tokens): list(self.layout.closing(each.prompt)) for each in samples}
        end, sampling = self.tokenizer.eos_token_id, Sampling(temperature=temperature)

        def has_ended(tokens: list[int]) -> bool:
            closing = closings[id(tokens)]
            return tokens[-1] == end or tokens[-len(closing) :] == closing

        with fast_layers(self.network):
            for start in range(0, len(samples), self.batch_size):
                decode(self.network, samples[start : start + self.batch_size], sampling, has_ended)
        return [Example(sample.prompt, tuple(sample.tokens)) for sample in samples]

    def texts(self, examples: Sequence[Example]) -> list[str]:
        """The prompts as the target gets them, and as a user can paste them."""
        texts = []
        for condition, written in examples:
            closing = self.layout.closing(tuple(condition))
            is_closed = tuple(written[-len(closing) :]) == closing
            ids = written[: -len(closing)] if is_closed else written[: self.prompt_tokens]
            texts.append(self.layout.text(ids))
        return texts

    def log_density(self, examples: Sequence[Example]) -> np.ndarray:
        """log p(x|y) of the mixture: log sum_i share_i q_i(x|y). Keeps the weights in use."""
        distinct, current, parts = list(dict.fromkeys(examples)), self.snapshot(), []
        for member, share in enumerate(self.shares, 1):
            self.use(member)
            with fast_layers(self.network):
                own = measure_log_probs(self.network, distinct, self.batch_size)
            parts.append(np.log(share) + np.array(own))
        self.restore(current)
        known = dict(zip(distinct, logsumexp(parts, axis=0), strict=True))
        return np.array([known[example] for example in examples])
