"""Stages: a language model's generated answers, with each clip's own audio and with another's."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
import pandas as pd

from holdsup.core.seeds import stream
from holdsup.methods.acorn.joint import JointModel
from holdsup.methods.acorn.questions import KINDS
from holdsup.methods.acorn.storage import load_model
from holdsup.methods.acorn.tasks import TaskName
from holdsup.pipeline.context import Context
from holdsup.studies.acorn import inputs
from holdsup.studies.acorn.demonstrations import demonstration
from holdsup.studies.acorn.evidence import ANSWERS, CURVES, EXAMPLES, loss_curve
from holdsup.studies.acorn.params import Params
from holdsup.studies.acorn.small_system import load_system

_BATCH = 16
_JOINT_TOKENS = 8  # enough for a closed answer, which an open one starts with too
# Texts for a task's (clip, question) pairs.
Reply = Callable[[TaskName, Sequence[tuple[np.ndarray, str]]], list[str]]


def _interview(job: Context[Params], system: str, seed: int, reply: Reply) -> pd.DataFrame:
    every, frames = inputs.clips(job, "test"), []
    tick = job.ticker(2 * len(KINDS))
    for kind in KINDS.values():
        clips = every[kind.task.name][: job.params.questions]
        # A clip's open question, where it has one, is its last. The small system learns none.
        place = 0 if system == "llm" else -1
        asked = pd.DataFrame(
            [[q for q in c.questions if q["kind"] == kind.name][place] for c in clips]
        )
        asked = asked.assign(
            system=system,
            seed=seed,
            value=[clip.labels["value"] for clip in clips],
            spacing=[clip.labels["spacing"] for clip in clips],
        )
        shuffled = stream("shuffle", seed, kind.name).permutation(len(clips))
        for audio, rows in (("own", np.arange(len(clips))), ("shuffled", shuffled)):
            pairs, texts = list(zip(rows, asked.question, strict=True)), []
            for start in range(0, len(pairs), _BATCH):
                batch = [(clips[row].load(), words) for row, words in pairs[start : start + _BATCH]]
                texts += reply(kind.task.name, batch)
            frames.append(asked.assign(audio=audio, text=texts))
            tick()
    return pd.concat(frames, ignore_index=True)


def llm_test(job: Context[Params]) -> None:
    system = load_system(job, job.input("llm"))
    _interview(job, "llm", 0, system.reply).to_parquet(job.out / ANSWERS)
    loss_curve(job.input("llm"), "llm", 0).to_parquet(job.out / CURVES)
    examples = []
    for kind in KINDS.values():
        clip, question, truth = demonstration(kind)
        (text,) = system.reply(kind.task.name, [(clip, question)])
        examples.append({"kind": kind.name, "question": question, "text": text, "truth": truth})
    pd.DataFrame(examples).to_parquet(job.out / EXAMPLES)


def joint_test(job: Context[Params]) -> None:
    model = cast(JointModel, load_model(job.input("joint"), job.device))
    system, seed = f"joint_{job.keys['variant']}", job.keys["seed"]
    answers = _interview(job, system, seed, lambda _, batch: model.reply(batch, _JOINT_TOKENS))
    answers.to_parquet(job.out / ANSWERS)
    loss_curve(job.input("joint"), system, seed).to_parquet(job.out / CURVES)
