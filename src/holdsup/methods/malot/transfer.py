"""LoT-Transfer Learning: three stages of fine-tuning, none with reasoning about Lean.

1. reasoning    general questions, with worked thoughts; the system prompt says WITH
2. proofs       verified proofs, with a placeholder for a thought; it says WITHOUT
3. corrections  the same after a failed proof and Lean's errors, gathered from the model itself

A stage's first pass runs from its shortest replies to its longest, as a curriculum. Inference then
says WITH, in the hope that the habit of stage 1 carries over to Lean.
"""

import hashlib
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from holdsup.core.errors import InputError
from holdsup.core.files import atomic, write_json
from holdsup.core.seeds import derive_seed, stream
from holdsup.io.formats import Format, read_stamped
from holdsup.io.settings import Settings
from holdsup.llm.identity import weights_digest
from holdsup.llm.local import LocalModel
from holdsup.llm.tokens import Example, encode_example
from holdsup.llm.tuning import supervised_parts
from holdsup.methods.malot import memory
from holdsup.methods.malot.checker import Checker
from holdsup.methods.malot.lessons import Correction
from holdsup.methods.malot.loop import prove
from holdsup.methods.malot.problems import Problem, layouts
from holdsup.methods.malot.settings import Lesson, TransferSettings
from holdsup.methods.malot.templates import FENCE, Templates, feedback
from holdsup.methods.malot.verdict import Verdict
from holdsup.training.checkpoints import Monitor
from holdsup.training.loop import train_in_parts
from holdsup.training.parallel import from_leader
from holdsup.training.replicas import Loss

FORMAT, _KIND = Format(), "finished stage"
STAGES = ("reasoning", "proofs", "corrections")
Text = tuple[str, str]  # prompt, reply


@dataclass
class TransferReport:
    """By stage."""

    examples: dict[str, int] = field(default_factory=dict)
    too_long: dict[str, int] = field(default_factory=dict)  # for the context, and left out
    losses: dict[str, list[float]] = field(default_factory=dict)


def reasoning_text(templates: Templates, question: str, thought: str, answer: str) -> Text:
    output = templates.output_start + answer + templates.output_end
    return templates.opening(question, True), f"{thought}\n{templates.thought_end}{output}"


def proof_text(
    templates: Templates, problem: Problem, proof: str, failed: Verdict | None = None
) -> Text:
    """The prompt is exactly that of inference without long thoughts. The failure is not learned."""
    shown = (failed.proof, feedback(failed)) if failed else (None, ())
    code = f"{templates.force_proof(problem)}{layouts(proof)[-1]}\n{FENCE}"
    return str(
        templates.ask(problem, False, *shown)
    ), templates.placeholder + code + templates.output_end


def batch_at(
    step: int, rng: np.random.Generator, stages: Sequence[Sequence[Example]], lesson: Lesson
) -> list[Example]:
    """From the last of `stages`, which is sorted, or with chance `replay` from an earlier one."""
    *earlier, pool = stages
    earlier = [examples for examples in earlier if examples]
    if earlier and rng.random() < lesson.replay:
        pool = earlier[rng.integers(len(earlier))]
    elif step * lesson.batch < len(pool):
        return list(pool[step * lesson.batch : (step + 1) * lesson.batch])
    return [pool[i] for i in rng.choice(len(pool), min(lesson.batch, len(pool)), replace=False)]


def gather_corrections(
    model: LocalModel,
    proofs: Sequence[tuple[Problem, str]],
    checker: Checker,
    settings: TransferSettings,
    templates: Templates,
    seed: int,
) -> list[Correction]:
    """The model's distinct failures at theorems whose proofs are known."""
    chosen = stream(seed, "gather").permutation(len(proofs))[: settings.gather_theorems]
    problems = [proofs[index][0] for index in chosen]
    sampling = settings.gather.model_copy(update={"rounds": 0})
    results = prove(problems, checker, model, None, sampling, templates, seed=seed, recheck=False)
    return [
        Correction(problem, failed, proofs[index][1])
        for index, problem, attempts in zip(chosen, problems, results, strict=True)
        for failed in {attempt.verdict.proof: attempt.verdict for attempt in attempts}.values()
        if failed.errors or failed.status in ("axioms", "forbidden")
    ]


class _Finished(Settings):
    losses: list[float]


def _restore(model: Any, weights: Path, record: Path) -> list[float]:
    losses = read_stamped(record, _Finished, _KIND, FORMAT, "holdsup malot train").losses
    try:
        load_model(model.eval(), weights)
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InputError(
            f"{weights}: is missing or damaged. Delete its folder, and train again."
        ) from error
    return losses


def _teach(
    model: Any, stages: Sequence[Sequence[Example]], lesson: Lesson, seed: int, monitor: Monitor
) -> list[float]:
    steps = math.ceil(len(stages[-1]) / lesson.batch) if lesson.steps is None else lesson.steps
    schedule, at_once = memory.plan(model, lesson, steps)

    def parts(step: int, rng: np.random.Generator) -> list[Loss]:
        return supervised_parts(model, batch_at(step, rng, stages, lesson), at_once)

    if monitor.checkpoint is None:
        return train_in_parts(model, parts, schedule, seed, monitor)
    # Named after all that the stage depends on, so that other work's files are never picked up.
    recipe = repr((weights_digest(model), stages, lesson, seed)).encode()
    stem = monitor.checkpoint / hashlib.sha256(recipe).hexdigest()[:20]
    weights, losses = stem.with_suffix(".safetensors"), stem.with_suffix(".json")
    if losses.exists():
        return _restore(model, weights, losses)
    values = train_in_parts(
        model,
        parts,
        schedule,
        seed,
        Monitor(stem, monitor.progress, monitor.checkpoint_seconds),
    )
    with atomic(weights) as partial_file:
        save_model(model, str(partial_file))
    write_json(losses, {"kind": _KIND, "format": FORMAT.number, "losses": values})
    stem.unlink(missing_ok=True)
    return values


def transfer_learn(
    model: Any,
    tokenizer: Any,
    reasoning: Iterable[tuple[str, str, str]],
    proofs: Sequence[tuple[Problem, str]],
    checker: Checker | None,
    settings: TransferSettings | None = None,
    templates: Templates | None = None,
    *,
    corrections: Sequence[Correction] | None = None,
    seed: int = 0,
    resume: Path | None = None,
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None,
    after_stage: Callable[[str], None] = lambda stage: None,
) -> TransferReport:
    """Tune all weights of a transformers model in place, on its own device.

    `reasoning` holds (question, thought, answer), and `proofs` are taken to be right. The
    `checker` gathers `corrections` if none are given. With the folder `resume`, a killed run goes
    on. A stage without data or steps is skipped.
    """
    settings, templates = settings or TransferSettings(), templates or Templates()
    templates = templates.model_copy(update={"prompting": "completion"})
    context, report = LocalModel(model, tokenizer).context, TransferReport()
    if corrections is None and checker is None:
        raise InputError("stage 3 needs corrections, or a checker to gather them.")

    def gather(checker: Checker) -> list[Correction]:
        sampler = LocalModel(memory.for_sampling(model, settings.corrections), tokenizer)
        return gather_corrections(sampler, proofs, checker, settings, templates, seed)

    def texts(stage: str) -> Iterable[Text]:
        if stage == "reasoning":
            return (reasoning_text(templates, *item) for item in reasoning)
        if stage == "proofs":
            return (proof_text(templates, *item) for item in proofs)
        found = corrections or []
        if corrections is None and checker:
            found = from_leader(lambda: gather(checker))
        return (proof_text(templates, c.problem, c.proof, c.failed) for c in found)

    def prepared(stage: str) -> list[Example]:
        lesson: Lesson = getattr(settings, stage)
        encoded = [] if lesson.steps == 0 else [encode_example(tokenizer, *t) for t in texts(stage)]
        kept = [example for example in encoded if sum(map(len, example)) <= context]
        report.examples[stage], report.too_long[stage] = len(kept), len(encoded) - len(kept)
        memory.rehearse(model, kept, lesson)
        return sorted(kept, key=lambda example: len(example.reply))

    known = {stage: prepared(stage) for stage in STAGES[:2]}  # the third needs the trained model
    stages: list[list[Example]] = []
    for stage in STAGES:
        stages.append(known[stage] if stage in known else prepared(stage))
        if stages[-1]:
            lesson, monitor = getattr(settings, stage), Monitor(resume, partial(progress, stage))
            report.losses[stage] = _teach(model, stages, lesson, derive_seed(seed, stage), monitor)
        after_stage(stage)
    return report
