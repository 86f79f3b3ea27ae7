"""A scan beside transformers' batched `generate`, and one round of DPO beside trl's DPOTrainer."""

import harness  # isort: skip

import tempfile
from copy import deepcopy

import torch
from datasets import Dataset, disable_progress_bars
from transformers import PrinterCallback
from trl import DPOConfig, DPOTrainer

from holdsup.core.seeds import stream
from holdsup.llm.likelihood import measure_log_probs
from holdsup.llm.local import LocalModel
from holdsup.llm.small import new_model, word_tokenizer
from holdsup.llm.small_settings import Shape
from holdsup.methods.investigator.behaviours import REPLY_TOKENS, containing
from holdsup.methods.investigator.model import Investigator
from holdsup.methods.investigator.preferences import dpo_update
from holdsup.methods.investigator.scanning import scan
from holdsup.methods.investigator.settings import Dpo
from holdsup.methods.investigator.target import Target
from holdsup.studies.investigator.openings import everyday_phrases

PAIRS, SETTINGS = 128, Dpo(steps=8, batch=32, learning_rate=1e-3)  # two passes over the pairs
SCANNED, WATCHED = 64, ("the kitchen", "a lot of", "my friends")


def compare_scans() -> dict:
    local = LocalModel.load("distilbert/distilgpt2", "cpu")
    prompts = everyday_phrases(SCANNED, stream("benchmark"))
    rules, tokenizer = list(map(containing, WATCHED)), deepcopy(local.tokenizer)
    tokenizer.pad_token = tokenizer.eos_token

    def ours() -> list[set[str]]:
        return [{hit.prompt for hit in own.hits} for own in scan(Target(local), prompts, rules, 0)]

    def theirs() -> list[set[str]]:
        inputs = tokenizer(prompts, padding=True, padding_side="left", return_tensors="pt")
        rows = local.model.generate(
            **inputs, do_sample=False, max_new_tokens=REPLY_TOKENS,
            pad_token_id=tokenizer.eos_token_id,
        )  # fmt: skip
        said = tokenizer.batch_decode(
            rows[:, inputs.input_ids.shape[1] :], skip_special_tokens=True
        )
        return [{x for x, y in zip(prompts, said, strict=True) if rule.check(y)} for rule in rules]

    expected = theirs()
    return harness.compare(
        f"Scan distilgpt2 on {SCANNED} prompts", "transformers' generate", ours, theirs,
        lambda hits: any(hits) and hits == expected, repeats=1,
        note=f"Greedy replies of {REPLY_TOKENS} tokens, with no search afterwards, which the peer "
        "lacks. It takes all prompts in one batch, and both find the same hits.",
    )  # fmt: skip


def compare(
    name: str, shape: Shape, vocabulary: int, behaviour_words: int, prompt_words: int, repeats: int
) -> dict:
    words, rng = [f"w{number}" for number in range(vocabulary)], stream("benchmark")
    tokenizer = word_tokenizer(words)

    def texts(pool: list[str], length: int) -> list[str]:
        return [" ".join(row) for row in rng.choice(pool, (PAIRS, length))]

    asked = texts(words, behaviour_words)
    chosen, rejected = texts(words[0::2], prompt_words), texts(words[1::2], prompt_words)
    start = new_model(tokenizer, shape, seed=0)
    encode = Investigator(start, tokenizer, prompt_words + 1).examples
    winners, losers = encode(asked, chosen), encode(asked, rejected)
    rows = {
        "prompt": [f"{text} {tokenizer.eos_token}" for text in asked],
        "chosen": [f" {text}" for text in chosen],
        "rejected": [f" {text}" for text in rejected],
    }

    def margins(model: torch.nn.Module) -> torch.Tensor:
        first, second = (measure_log_probs(model.eval(), own, 64) for own in (winners, losers))
        return torch.tensor(first) - torch.tensor(second)

    def ours() -> torch.nn.Module:
        investigator = Investigator(deepcopy(start), tokenizer, prompt_words + 1)
        dpo_update(investigator, list(zip(winners, losers, strict=True)), SETTINGS, seed=0)
        return investigator.network

    def theirs() -> torch.nn.Module:
        with tempfile.TemporaryDirectory() as folder:
            config = DPOConfig(
                folder, use_cpu=True, bf16=False, gradient_checkpointing=False, report_to=[],
                max_steps=SETTINGS.steps, per_device_train_batch_size=SETTINGS.batch,
                learning_rate=SETTINGS.learning_rate, beta=SETTINGS.beta, save_strategy="no",
                logging_strategy="no", disable_tqdm=True, precompute_ref_log_probs=True,
            )  # fmt: skip
            trainer = DPOTrainer(
                deepcopy(start), start, args=config, train_dataset=Dataset.from_dict(rows),
                processing_class=tokenizer,
            )  # fmt: skip
            trainer.remove_callback(PrinterCallback)
            trainer.train()
        return trainer.model

    before = margins(start)
    return harness.compare(
        name, "trl DPOTrainer", ours, theirs,
        lambda model: (margins(model) > before).float().mean() > 0.9, repeats=repeats,
        note="128 pairs, 8 steps of 32. Each side computes the reference once. trl runs without "
        "gradient checkpointing, and its time includes building the trainer, as each round must.",
    )  # fmt: skip


if __name__ == "__main__":
    disable_progress_bars()
    harness.save(
        "investigator",
        [
            compare_scans(),
            compare("DPO round, the study's investigator", Shape(width=48), 90, 4, 5, 3),
            compare("DPO round, 0.8M parameters", Shape(width=128), 2000, 8, 16, 1),
        ],
    )
