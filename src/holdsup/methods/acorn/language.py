"""A causal language model with LoRA that continues prompts given partly as embeddings."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from peft.utils import TRANSFORMERS_MODELS_TO_LORA_TARGET_MODULES_MAPPING as USUAL_TARGETS
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache

from holdsup.core.errors import InputError
from holdsup.llm.loading import load_causal_lm
from holdsup.methods.acorn.settings import LanguageSettings
from holdsup.training.devices import device_of
from holdsup.training.parallel import shared_loss

_IGNORED = -100
_MEMORY_LIMIT = 256  # questions whose keys and values are kept
_ADAPTER_FILE = "adapter_model.safetensors"


@dataclass(frozen=True)
class Prompt:
    """The user's turn: `preamble`, then `body`, (tokens, width).

    A preamble is read once, without LoRA, and its keys and values are reused. That is what lets a
    CPU train the model. With none, LoRA sees the whole prompt, as in the paper.
    """

    preamble: str | None
    body: torch.Tensor


def _pad_left(rows: Sequence[torch.Tensor], value: float = 0) -> torch.Tensor:
    return pad_sequence(list(rows), batch_first=True, padding_value=value, padding_side="left")


class LanguageModel(nn.Module):
    def __init__(self, settings: LanguageSettings) -> None:
        super().__init__()
        base, self.tokenizer = load_causal_lm(settings.model, settings.dtype)
        lora = LoraConfig(
            r=settings.lora_rank,
            lora_alpha=settings.lora_alpha,
            lora_dropout=settings.lora_dropout,
            target_modules=USUAL_TARGETS.get(base.config.model_type, "all-linear"),
            fan_in_fan_out=base.config.model_type == "gpt2",
            task_type="CAUSAL_LM",
        )
        # transformers is renaming this argument, and a model ignores a name that it doesn't know.
        renamed = "cache" in inspect.signature(base.forward).parameters
        self._cache_name = "cache" if renamed else "past_key_values"
        self.model = get_peft_model(base, lora)
        self.width: int = base.get_input_embeddings().embedding_dim
        template = "Question: \0\nAnswer:\n"
        if self.tokenizer.chat_template:
            template = self.tokenizer.apply_chat_template(
                [{"role": "user", "content": "\0"}], tokenize=False, add_generation_prompt=True
            )
        self._opening, self._closing = (
            self.tokenizer.encode(part, add_special_tokens=False) for part in template.split("\0")
        )
        self._memories: dict[str, torch.Tensor] = {}

    def tokens(self, text: str) -> list[int]:
        """Text stays text: a question that spells out a control token does not become one."""
        return self.tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)

    def embed(self, tokens: Sequence[int]) -> torch.Tensor:
        ids = torch.tensor(tokens, dtype=torch.long, device=device_of(self))
        return self.model.get_input_embeddings()(ids)

    @torch.no_grad()
    def _memory(self, preamble: str) -> torch.Tensor:
        """Keys and values of the opening and the preamble: (tokens, layer, 2, heads, size)."""
        if preamble not in self._memories:
            cache = self._cache([self._memory("")]) if preamble else DynamicCache()
            embedded = self.embed(self.tokens(preamble) if preamble else self._opening)
            training = self.model.training
            with self.model.eval().disable_adapter():
                self.model(
                    inputs_embeds=embedded[None], logits_to_keep=1, **{self._cache_name: cache}
                )
            self.model.train(training)
            layers = [torch.cat([layer.keys, layer.values]) for layer in cache.layers]
            if len(self._memories) >= _MEMORY_LIMIT:
                self._memories.popitem()
            self._memories[preamble] = torch.stack(layers).movedim(3, 0)
        return self._memories[preamble].to(device_of(self))

    @staticmethod
    def _cache(memories: Sequence[torch.Tensor]) -> DynamicCache:
        cache = DynamicCache()
        for index, (keys, values) in enumerate(_pad_left(memories).permute(2, 3, 0, 4, 1, 5)):
            cache.update(keys, values, index)
        return cache

    def _inputs(self, prompts: Sequence[Prompt], answers: Sequence[list[int]]) -> dict[str, Any]:
        """Remembered and new tokens, each padded on the left, so that all rows end together."""
        memories = [self._memory(p.preamble) for p in prompts if p.preamble is not None]
        opening = self.embed([] if memories else self._opening)
        rows = [
            torch.cat([opening, prompt.body.to(opening.dtype), self.embed(self._closing + answer)])
            for prompt, answer in zip(prompts, answers, strict=True)
        ]
        masks = [
            _pad_left([opening.new_ones(len(row), dtype=torch.long) for row in part])
            for part in (memories, rows)
            if part
        ]
        mask = torch.cat(masks, dim=1)
        return {
            "inputs_embeds": _pad_left(rows),
            "attention_mask": mask,
            "position_ids": (mask.cumsum(dim=1) - 1).clamp_min(0)[:, -masks[-1].shape[1] :],
            self._cache_name: self._cache(memories) if memories else DynamicCache(),
        }

    def sizes(self, answers: Sequence[str]) -> list[int]:
        """The tokens of each that the loss counts."""
        return [len(self.tokens(answer)) + 1 for answer in answers]

    def shared_loss(self, prompt: Callable[[int], Prompt], answers: Sequence[str]) -> torch.Tensor:
        """`loss`, for which each process builds only its own rows' prompts."""
        rows, sizes = range(len(answers)), self.sizes(answers)
        return shared_loss(lambda own: self.loss([*map(prompt, rows[own])], answers[own]), sizes)

    def loss(self, prompts: Sequence[Prompt], answers: Sequence[str]) -> torch.Tensor:
        """Mean next-token loss over the answers and their end tokens."""
        tokens = [self.tokens(answer) for answer in answers]
        end = self.tokenizer.eos_token_id
        targets = _pad_left([torch.tensor([*row, end]) for row in tokens], _IGNORED)
        kept = targets.shape[1]
        logits = self.model(**self._inputs(prompts, tokens), logits_to_keep=kept).logits[:, -kept:]
        return nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), targets.flatten().to(logits.device), ignore_index=_IGNORED
        )

    @torch.no_grad()
    def generate(self, prompts: Sequence[Prompt], max_tokens: int) -> list[str]:
        """Greedy and over the whole vocabulary: nothing forces an answer to be well formed."""
        inputs = self._inputs(prompts, [[] for _ in prompts])
        end = self.tokenizer.eos_token_id
        written = inputs["attention_mask"].new_empty(len(prompts), 0)
        for _ in range(max_tokens):
            chosen = self.model(**inputs, logits_to_keep=1).logits[:, -1:].argmax(dim=-1)
            written = torch.cat([written, chosen], dim=1)
            if (written == end).any(dim=1).all():
                break
            inputs["inputs_embeds"] = self.model.get_input_embeddings()(chosen)
            inputs["attention_mask"] = nn.functional.pad(inputs["attention_mask"], (0, 1), value=1)
            inputs["position_ids"] = inputs["position_ids"][:, -1:] + 1
        rows = [[*row, end] for row in written.tolist()]
        return [self.tokenizer.decode(row[: row.index(end)]).strip() for row in rows]

    def save_adapter(self, folder: Path) -> None:
        """In the layout that `peft.PeftModel.from_pretrained` loads."""
        config = self.model.active_peft_config
        if isinstance(config.target_modules, set):  # a set is written in a different order each run
            config.target_modules = sorted(config.target_modules)
        config.save_pretrained(folder)
        state = get_peft_model_state_dict(self.model, save_embedding_layers=False)
        (folder / _ADAPTER_FILE).write_bytes(save({k: v.cpu() for k, v in state.items()}))

    def load_adapter(self, folder: Path) -> None:
        path = folder / _ADAPTER_FILE
        try:
            state = load_file(path)
            expected = get_peft_model_state_dict(self.model, save_embedding_layers=False)
            if state.keys() != expected.keys():
                raise RuntimeError("other layers")
            if not all(weight.isfinite().all() for weight in state.values()):
                raise RuntimeError("not finite")
            set_peft_model_state_dict(self.model, state)
        except (OSError, SafetensorError, RuntimeError) as error:
            raise InputError(
                f"{path}: is missing, damaged or for another language model. Train again."
            ) from error
