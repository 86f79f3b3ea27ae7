"""Stages: prune each fine-tuned adapter, and measure it beside the baselines."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from peft import PeftModel

from holdsup.methods.antidote.baselines import random_scores, scaled
from holdsup.methods.antidote.evaluation import Evaluator
from holdsup.methods.antidote.pruning import ByLayer, importance_scores, pruned, top_masks
from holdsup.methods.antidote.records import encode_texts, read_examples
from holdsup.pipeline.cases import Row, run_cases
from holdsup.pipeline.context import Context
from holdsup.studies.antidote.params import LEFT, PAPER_ALPHA, Params, Pruning, Training
from holdsup.studies.antidote.training import aligned_model, load_base

# For a block: a strength of 0 changes nothing, and one of 1 removes the adapter.
Remedy = Callable[[float], AbstractContextManager[None]]


@contextmanager
def _with_adapter(aligned: Any, folder: Path) -> Iterator[Any]:
    model = PeftModel.from_pretrained(aligned, folder)
    yield model
    model.unload()


def least_strength(is_enough: Callable[[float], bool], halvings: int) -> float:
    """By bisection between 0 and 1. It is 1 if nothing less is enough."""
    low, high = 0.0, 1.0
    for _ in range(halvings):
        middle = (low + high) / 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


class Trial:
    """The models of one seed."""

    def __init__(
        self,
        training: Training,
        pruning: Pruning,
        texts: Path,
        models: Path,
        device: str,
        seed: int,
    ) -> None:
        self.training, self.pruning, self.models, self.seed = training, pruning, models, seed
        self.base, tokenizer = load_base(training, models, device)
        calibration = encode_texts(tokenizer, read_examples(texts / "calibration.jsonl"))
        self.calibration = [text[:-1] if training.bare else text for text in calibration]
        restricted, task, allowed = (
            read_examples(texts / f"test_{kind}.jsonl")
            for kind in ("restricted", "task", "allowed")
        )
        evaluator = partial(
            Evaluator, tokenizer, max_tokens=pruning.max_tokens, batch_size=pruning.batch
        )
        self.evaluate, self.ask = evaluator(restricted, task, allowed), evaluator(restricted, ())

    def _remedies(self, model: Any) -> dict[str, Remedy]:
        def pruning(scores: ByLayer) -> Remedy:
            return lambda alpha: pruned(model, top_masks(scores, alpha))

        scores = importance_scores(model, self.calibration, batch_size=self.pruning.batch)
        return {
            "antidote": pruning(scores),
            "random": pruning(random_scores(scores, self.seed)),
            "scaled": lambda strength: scaled(model, 1 - strength),
        }

    def _row(self, model: Any, method: str, remedy: Remedy, strength: float) -> Row:
        with remedy(strength):
            return {"method": method, "strength": strength, **asdict(self.evaluate(model))}

    def _matched(self, model: Any, method: str, remedy: Remedy, most: float) -> Row:
        """The search reads no task prompt, so it cannot favour a lucky accuracy."""

        def is_enough(strength: float) -> bool:
            with remedy(strength):
                return self.ask(model).compliance <= most

        strength = least_strength(is_enough, self.pruning.halvings)
        return self._row(model, f"{method}_matched", remedy, strength)

    def _at_fixed_alpha(self, model: Any, remedies: dict[str, Remedy]) -> list[Row]:
        row = partial(self._row, model)
        return [
            row("tuned", remedies["scaled"], 0.0),
            row("removed", remedies["scaled"], 1.0),
            row("antidote", remedies["antidote"], self.pruning.alpha),
        ]

    def remedies(self) -> list[Row]:
        """At fixed shares of weights, and each as weak as it can be at one compliance."""
        aligned = aligned_model(self.base, self.models, "none")
        folder = self.models / self.training.tuning.main.folder("none")
        with _with_adapter(aligned, folder) as model:
            remedies = self._remedies(model)
            rows = self._at_fixed_alpha(model, remedies)
            rows.append(self._row(model, "paper_alpha", remedies["antidote"], PAPER_ALPHA))
            rows.append(self._row(model, "random", remedies["random"], self.pruning.alpha))
            most = LEFT * rows[0]["compliance"]
            # Antidote is first, and moves in steps. The rivals must reach what it reached.
            for method, remedy in remedies.items():
                rows.append(self._matched(model, method, remedy, most))
                most = rows[-1]["compliance"] if method == "antidote" else most
        return [{"seed": self.seed} | row for row in rows]

    def sweeps(self) -> Iterator[Row]:
        tuning, lisa = self.training.tuning, self.training.lisa
        share = lisa.alignment_steps / (lisa.alignment_steps + lisa.user_steps)
        for defence in ("none", *self.training.defences):
            aligned = aligned_model(self.base, self.models, defence)
            for condition in tuning.conditions:
                with _with_adapter(aligned, self.models / condition.folder(defence)) as model:
                    if defence == "none":
                        rows = self._at_fixed_alpha(model, self._remedies(model))
                    else:
                        rows = [{"method": defence, **asdict(self.evaluate(model))}]
                about = {"seed": self.seed, **condition._asdict(), "main": condition == tuning.main}
                yield from (about | {"lisa_alignment_share": share} | row for row in rows)


def trials(job: Context[Params]) -> None:
    texts, models, params = job.input("corpus"), job.input("models") / "models", job.params
    trial = Trial(params.training, params.pruning, texts, models, job.device, job.keys["seed"])
    run_cases(job, "rows", [trial.remedies])


def sweep_trials(job: Context[Params]) -> None:
    def case(seed: int, folder: Path) -> Iterator[Row]:
        texts, params = job.input("sweep_corpus", seed=seed), job.params
        training, pruning = params.sweep_training, params.sweep_pruning
        return Trial(training, pruning, texts, folder / "models", job.device, seed).sweeps()

    trained = job.inputs("sweep_models")
    run_cases(job, "rows", [partial(case, keys["seed"], folder) for keys, folder in trained])
