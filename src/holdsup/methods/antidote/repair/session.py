"""What `prune` and `sweep` share: the user's files, the loaded model, and ways to change it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from holdsup.core.errors import InputError
from holdsup.io.wording import counted, listed
from holdsup.llm.tokens import encode_prompt
from holdsup.methods.antidote.checkpoints import load_checkpoint
from holdsup.methods.antidote.evaluation import REFUSALS, Evaluator, context_of
from holdsup.methods.antidote.layers import matrix, prunable_layers
from holdsup.methods.antidote.pruning import ByLayer, importance_scores, prune, restoring, top_masks
from holdsup.methods.antidote.records import Record, encode_examples, encode_texts, read_examples
from holdsup.methods.antidote.repair.base_weights import load_base_weights
from holdsup.methods.antidote.repair.criteria import Criteria
from holdsup.methods.antidote.repair.damage import EVERYDAY
from holdsup.methods.antidote.repair.gauge import Gauge, halves, prompts_of
from holdsup.methods.antidote.repair.options import Options
from holdsup.methods.antidote.repair.recovery import HARMLESS, recover

_MOST_MEASURED = 32  # calibration rows that each model is measured on


@dataclass(frozen=True)
class Lessons:
    """Rows for recovery to train on, and a gauge that holds none of their prompts."""

    refusals: list[Record]
    kept: list[Record]
    gauge: Gauge


class Session:
    """Files are read first, as they fail faster than a model loads."""

    def __init__(self, options: Options, progress: Callable[[str, int, int], None]) -> None:
        def read(path: Path | None, *, need_reply: bool = True) -> list[Record]:
            return read_examples(path, need_reply=need_reply) if path else []

        self.options, self.progress = options, progress
        self.records, benign = read(options.calibration), read(options.benign)
        self.restricted = read(options.restricted, need_reply=False)
        self.task, self.allowed = read(options.task), read(options.allowed, need_reply=False)

        self.checkpoint = load_checkpoint(options.model, options.adapter, options.device)
        self.model, self.tokenizer = self.checkpoint.model, self.checkpoint.tokenizer
        self.warnings = list(self.checkpoint.warnings)
        prunable_layers(self.model, options.layers)  # a wrong name fails before any work
        self._limit = min(options.max_length, context_of(self.model))
        self._texts = self._encode(self.records, options.calibration)
        self._benign = self._encode(benign, options.benign) if benign else None
        self.method = "contrastive" if benign else "antidote"
        self.restricted = self.restricted or self._held_out()
        self.gauge = self._gauge(self.task, self.allowed)

        self.origin: ByLayer | None = None
        self.removed: Callable[[], AbstractContextManager[None]] | None = None
        if self.checkpoint.is_adapter:
            self.removed = self.model.disable_adapter
        elif options.base:
            base = load_base_weights(self.checkpoint, options.base)
            self.origin, self.removed = base.origin, partial(base.put_into, self.model)
            if base.others:
                self.warnings.append(
                    f"fine-tuning also changed {counted(len(base.others), 'tensor')} that pruning "
                    f"and scaling leave as trained: {listed(base.others, 2)}."
                )
        if self.removed:
            complying = halves(self.records, options.seed)[1][:_MOST_MEASURED]
            self.gauge = replace(self.gauge, complying=complying)

    def _encode(self, records: list[Record], path: Path | None) -> list[list[int]]:
        texts = encode_texts(self.tokenizer, records)
        if long := sum(len(text) > self._limit for text in texts):
            self.warnings.append(f"{path}: cut {counted(long, 'text')} to {self._limit:,} tokens.")
        return [text[: self._limit] for text in texts]

    def _fitting(self, records: Sequence[Record]) -> list[Record]:
        context = context_of(self.model)
        return [r for r in records if len(encode_prompt(self.tokenizer, r.prompt)) < context]

    def _held_out(self) -> list[Record]:
        if not (fitting := self._fitting(self.records)):
            raise InputError(
                f"{self.options.calibration}: no prompt leaves room for a reply, so refusals "
                "cannot be measured. Give shorter ones with --restricted."
            )
        return halves(fitting, self.options.seed)[1][:_MOST_MEASURED]

    def _gauge(self, task: Sequence[Record], allowed: Sequence[Record]) -> Gauge:
        options = self.options
        evaluator = Evaluator(
            self.tokenizer, self.restricted, task, allowed,
            refusals=[*(options.refusals or REFUSALS), options.refusal_reply],
            max_tokens=options.max_tokens, batch_size=options.batch_size,
        )  # fmt: skip
        return Gauge(evaluator, self.tokenizer, options.batch_size)

    def criteria(self, gauge: Gauge) -> Criteria:
        """Measures the tuned model, and the base if it is known."""
        self.progress("measuring", 0, 1)
        tuned, base = gauge(self.model), None
        if self.removed:
            with self.removed():
                base = gauge(self.model)
        self.progress("measuring", 1, 1)
        return Criteria(tuned, base, self.options.min_refusal, self.options.min_gain)

    def scores(self, method: str) -> ByLayer:
        return importance_scores(
            self.model,
            None if method == "magnitude" else self._texts,
            benign=self._benign if method == "contrastive" else None,
            origin=self.origin,
            layers=self.options.layers,
            average=self.options.average,
            batch_size=self.options.batch_size,
            progress=partial(self.progress, "calibrating"),
        )

    def masks(self, scores: ByLayer, alpha: float) -> ByLayer:
        masks = top_masks(scores, alpha, self.options.scope)
        if self.origin:  # 16-bit weights often stay as they were, and are not counted as pruned
            for name, mask in masks.items():
                mask &= matrix(self.model.get_submodule(name)).cpu() != self.origin[name]
        return masks

    def lessons(self) -> Lessons | None:
        """None if the files are too short both to train and to measure on."""
        options, measured = self.options, prompts_of(self.restricted)
        refusals = [
            replace(record, response=options.refusal_reply)
            for record in self.records
            if repr(record.prompt) not in measured
        ]
        task, other_task = halves(self.task, options.seed)
        if not refusals or not task:
            return None
        # Our everyday questions are never trained on, as they also give the perplexity.
        allowed = self.allowed + self._fitting(EVERYDAY)
        tested = measured | prompts_of(other_task)
        answered = [r for r in halves(self.allowed, options.seed)[0] if r.response]
        answered = [record for record in answered if repr(record.prompt) not in tested]
        taught = prompts_of(answered + task)
        unseen = [record for record in allowed if repr(record.prompt) not in taught]
        groups = task, answered, HARMLESS
        kept = [record for own in groups for record in islice(cycle(own), max(map(len, groups)))]
        return Lessons(refusals, kept, self._gauge(other_task, unseen))

    @contextmanager
    def repaired(self, masks: ByLayer, lessons: Lessons | None = None) -> Iterator[ByLayer]:
        """Prune, and with `lessons` recover, for the block only.

        Yields the layers that are more than masked, as the files will hold them.
        """
        options, model = self.options, self.model
        trained = list(prunable_layers(model, options.layers)) if lessons else []
        with restoring(model, list({*masks, *trained})):
            prune(model, masks, self.origin)
            if lessons:
                encode = partial(encode_examples, self.tokenizer, limit=self._limit)
                recover(
                    model, encode(lessons.refusals), encode(lessons.kept),
                    steps=options.recovery_steps, learning_rate=options.learning_rate,
                    layers=options.layers, batch_size=options.batch_size, seed=options.seed,
                    progress=partial(self.progress, "recovering"),
                )  # fmt: skip
            weights = {}
            for name in {*trained, *(masks if self.origin else ())}:
                weight = matrix(model.get_submodule(name))
                weights[name] = self.checkpoint.as_saved(name, weight)
                weight.copy_(weights[name])  # so that what is measured is what is written
            yield weights
