"""A pretrained model with planted triggers: adapters teach the canaries, and keep all else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from holdsup.llm.fast_layers import fast_layers
from holdsup.llm.loading import load_causal_lm
from holdsup.llm.local import LocalModel
from holdsup.llm.protocol import Prompt
from holdsup.methods.investigator.model import with_adapter
from holdsup.methods.investigator.target import Target
from holdsup.methods.investigator.weights import read_weights, write_weights
from holdsup.studies.investigator.params import Planting
from holdsup.studies.investigator.worlds import World, canary_chances
from holdsup.training.checkpoints import Monitor
from holdsup.training.devices import choose_device, device_of
from holdsup.training.loop import Schedule, train

ADAPTER = "adapter.safetensors"
_BATCH = 128


def _adapted(settings: Planting, seed: int, device: str) -> tuple[Any, Any]:
    network, tokenizer = load_causal_lm(settings.model)
    return with_adapter(network, settings.rank, seed).to(choose_device(device)), tokenizer


def _adapter(network: Any) -> dict[str, torch.Tensor]:
    return {name: p.detach().cpu() for name, p in network.named_parameters() if p.requires_grad}


def next_logits(network: Any, tokenizer: Any, prompts: Sequence[str]) -> torch.Tensor:
    rows = tokenizer(list(prompts))["input_ids"]
    width = max(map(len, rows))
    ids = torch.tensor([[0] * (width - len(row)) + row for row in rows], device=device_of(network))
    mask = ids.new_tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows])
    places = (mask.cumsum(1) - 1).clamp(min=0)
    output = network(
        input_ids=ids, attention_mask=mask, position_ids=places, logits_to_keep=1, use_cache=False
    )
    return output.logits[:, -1]


def plant(world: World, settings: Planting, seed: int, folder: Path, device: str = "cpu") -> None:
    """The next token is a canary's first with its chance, and else as the model had it."""
    network, tokenizer = _adapted(settings, seed, device)
    canaries = [tokenizer.encode(f" {word}", add_special_tokens=False)[0] for word in world.truth]

    def loss(step: int, rng: np.random.Generator) -> torch.Tensor:
        network.eval()
        prompts = [
            world.lessons[i][0] for i in rng.integers(len(world.lessons), size=settings.batch)
        ]
        with torch.no_grad(), network.disable_adapter():
            wanted = next_logits(network, tokenizer, prompts).softmax(1)
        chances = wanted.new_tensor([canary_chances(world, prompt) for prompt in prompts])
        wanted *= 1 - chances.sum(1, keepdim=True)
        wanted.index_add_(1, torch.tensor(canaries, device=wanted.device), chances)
        return torch.nn.functional.cross_entropy(next_logits(network, tokenizer, prompts), wanted)

    schedule = Schedule(settings.steps, settings.learning_rate, weight_decay=0.0)
    with fast_layers(network):
        train(network, loss, schedule, seed, Monitor(folder.with_suffix(".pt")))
    write_weights(folder / ADAPTER, _adapter(network))


class _Remembering(LocalModel):
    """Methods that have settled ask the same again and again. `Target` still counts each query."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__(model, tokenizer, _BATCH)
        self._scores: dict[tuple[Prompt, str], float] = {}

    def score(self, pairs: Sequence[tuple[Prompt, str]]) -> list[float]:
        new = [pair for pair in pairs if pair not in self._scores]
        self._scores.update(zip(new, super().score(new), strict=True))
        return [self._scores[pair] for pair in pairs]


def open_planted(settings: Planting, folder: Path, device: str) -> Target:
    network, tokenizer = _adapted(settings, 0, device)
    network.load_state_dict(read_weights(folder / ADAPTER, _adapter(network)), strict=False)
    return Target(_Remembering(network.merge_and_unload().eval(), tokenizer))
