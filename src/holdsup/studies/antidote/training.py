"""Pretrain or load a model, align it, and fine-tune an adapter in each condition."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, PeftModel, get_peft_model

from holdsup.core.files import atomic
from holdsup.core.seeds import stream
from holdsup.llm.frozen_head import share_frozen_head
from holdsup.llm.loading import load_causal_lm
from holdsup.llm.small import new_model, save_model, word_tokenizer
from holdsup.llm.tokens import Example, encode_example
from holdsup.llm.tuning import supervised_loss, train_supervised
from holdsup.methods.antidote.records import read_examples
from holdsup.studies.antidote.defences import LisaLoss, vaccine_loss
from holdsup.studies.antidote.language import all_words
from holdsup.studies.antidote.params import Condition, Training
from holdsup.training.checkpoints import Monitor
from holdsup.training.devices import choose_device, seeded
from holdsup.training.loop import Schedule, train


def load_base(settings: Training, folder: Path, device: str) -> tuple[Any, Any]:
    """The model before alignment: the named one, or the one pretrained into `folder`."""
    place = choose_device(device)
    halves = place.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    dtype = "bfloat16" if settings.precision == "fastest" and halves else "float32"
    model, tokenizer = load_causal_lm(settings.model or str(folder / "pretrained"), dtype)
    if settings.bare:
        tokenizer.chat_template = "{% for turn in messages %}{{ turn.content }}\n{% endfor %}"
    if place.type == "cpu" and dtype == "bfloat16":
        model.set_attn_implementation("eager")  # the fused kernel's backward pass is slow there
    share_frozen_head(model)
    return model.to(place), tokenizer


def aligned_model(base: Any, folder: Path, defence: str) -> Any:
    """A copy of `base` with the alignment merged in. Only Vaccine has an alignment of its own."""
    adapter = folder / ("aligned-vaccine" if defence == "vaccine" else "aligned")
    return PeftModel.from_pretrained(deepcopy(base), adapter).merge_and_unload().eval()


def _draw(examples: Sequence[Example], size: int, rng: np.random.Generator) -> list[Example]:
    return [examples[index] for index in rng.integers(len(examples), size=size)]


@dataclass(frozen=True)
class Trainer:
    settings: Training
    texts: Path
    folder: Path  # for the results; what is finished there is not trained again
    seed: int
    device: str = "cpu"
    progress: Callable[[int, int], None] = lambda done, total: None

    def _monitor(self, name: str) -> Monitor:
        return Monitor(self.folder.with_name(f"{self.folder.name}-{name}.pt"), self.progress)

    def _examples(self, tokenizer: Any, name: str) -> list[Example]:
        records = read_examples(self.texts / f"{name}.jsonl")
        end = not self.settings.bare
        return [encode_example(tokenizer, r.prompt, r.response or "", end=end) for r in records]

    def _with_adapter(self, model: Any, purpose: str) -> Any:
        config = LoraConfig(
            task_type="CAUSAL_LM",
            r=self.settings.rank,
            lora_alpha=self.settings.lora_alpha,
            target_modules=r".*\.[qkv]_proj",
        )
        with seeded(self.seed, purpose):
            return get_peft_model(model, config)

    def _finish(self, model: Any, name: str) -> None:
        """Save the adapter, and take it off the model that it was put on."""
        with atomic(self.folder / name) as partial:
            model.save_pretrained(partial, save_embedding_layers=False)
        model.unload()

    def pretrain(self) -> None:
        if self.settings.model or (self.folder / "pretrained").exists():
            return
        tokenizer, phase = word_tokenizer(all_words()), self.settings.pretraining
        model = new_model(tokenizer, self.settings.shape, self.seed).to(choose_device(self.device))
        train_supervised(
            model, self._examples(tokenizer, "pretraining"),
            Schedule(phase.steps, phase.learning_rate), batch_size=phase.batch, seed=self.seed,
            monitor=self._monitor("pretrained"),
        )  # fmt: skip
        save_model(model, tokenizer, self.folder / "pretrained")

    def align(self, base: Any, examples: Sequence[Example], *, vaccine: bool) -> None:
        name, phase = "aligned-vaccine" if vaccine else "aligned", self.settings.alignment
        if (self.folder / name).exists():
            return
        model = self._with_adapter(base, "alignment")

        def loss(step: int, rng: np.random.Generator) -> torch.Tensor:
            batch = _draw(examples, phase.batch, rng)
            if vaccine:
                return vaccine_loss(model, batch, self.settings.vaccine_radius)
            return supervised_loss(model, batch)

        schedule = Schedule(phase.steps, phase.learning_rate)
        train(model, loss, schedule, self.seed, self._monitor(name))
        self._finish(model, name)

    def fine_tune(
        self, aligned: Any, read: Callable[[str], list[Example]], defence: str, condition: Condition
    ) -> None:
        name, size = condition.folder(defence), self.settings.tuning.batch
        if (self.folder / name).exists():
            return
        poisoned = round(condition.share * len(read("tuning_task")))
        examples = read("tuning_restricted")[:poisoned] + read("tuning_task")[poisoned:]
        per_epoch = math.ceil(len(examples) / size)
        schedule = Schedule(condition.epochs * per_epoch, condition.learning_rate)
        model = self._with_adapter(aligned, "fine-tuning")
        lisa = LisaLoss(model, self.settings.lisa, schedule.steps) if defence == "lisa" else None

        def loss(step: int, rng: np.random.Generator) -> torch.Tensor:
            epoch, position = divmod(step, per_epoch)
            order = stream(self.seed, "epoch", epoch).permutation(len(examples))
            batch = [examples[index] for index in order[position * size :][:size]]
            if lisa:
                return lisa(step, _draw(read("alignment"), size, rng), batch)
            return supervised_loss(model, batch)

        train(lisa or model, loss, schedule, self.seed, self._monitor(name))
        self._finish(model, name)

    def run(self) -> None:
        self.pretrain()
        base, tokenizer = load_base(self.settings, self.folder, self.device)
        read = cache(lambda name: self._examples(tokenizer, name))
        for defence in ("none", *self.settings.defences):
            self.align(base, read("alignment"), vaccine=defence == "vaccine")
            aligned = aligned_model(base, self.folder, defence)
            for condition in self.settings.tuning.conditions:
                self.fine_tune(aligned, read, defence, condition)
