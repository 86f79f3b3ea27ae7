"""Ask a trained model about a recording of any length."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from holdsup.core.errors import InputError
from holdsup.methods.acorn import estimators, questions
from holdsup.methods.acorn.analysis import analyze, check_sound
from holdsup.methods.acorn.channel import Array
from holdsup.methods.acorn.encoder import Encoder
from holdsup.methods.acorn.physics import RATE
from holdsup.methods.acorn.scenes import unit_level
from holdsup.methods.acorn.tasks import Task

if TYPE_CHECKING:
    from holdsup.methods.acorn.anchored import AnchoredModel
    from holdsup.methods.acorn.joint import JointModel

_LONGEST_QUESTION = 2000
_MOST_WINDOWS = 16
_TRAINED_RANGE = {"doa": (-7.0, 7.0), "doppler": (-14.6, 14.6), "range": (5.0, 100.0)}
LOS_WARNING = (
    "line of sight is unreliable in real rooms: from afar, a first reflection sounds much like a "
    "direct path. See the answer's confidence; a longer recording helps"
)


@dataclass(frozen=True)
class Answer:
    question: str
    kind: str  # what the question was taken to ask
    text: str  # as generated
    answer: str | float | None  # parsed from `text`
    unit: str | None
    confidence: float | None  # the encoder's probability of its answer, if that is a word
    explanation: str | None  # calculated in code from the answer
    encoder_answer: str | None  # what an anchored language model was handed
    classical_estimate: float | None  # in the task's unit; None if no better than chance
    warnings: list[str]


def _signal(
    task: Task, samples: np.ndarray, reference: np.ndarray | None, name: str, warnings: list[str]
) -> tuple[np.ndarray, float | None]:
    """The channels that the task listens to, and the classical estimate."""
    if task.name == "doppler":
        if reference is None:
            if len(samples) != 2:
                raise InputError(f"{name}: Doppler needs the original sound. Add --reference FILE.")
            warnings.append("no --reference, so the first channel is taken as the original")
            reference, samples = samples[0], samples[1:]
        check_sound(np.atleast_2d(reference), "the reference")
        check_sound(samples[:1], name)
        pair = [
            np.trim_zeros(sound.ravel(), "f")[: task.samples] for sound in (reference, samples[0])
        ]
        length = max(len(sound) for sound in pair)
        signal = np.stack([unit_level(np.pad(sound, (0, length - len(sound)))) for sound in pair])
        return signal, analyze(samples[0], reference=reference).doppler_percent
    if len(samples) < task.channels:
        raise InputError(f"{name} is mono, and a direction needs two channels.")
    if len(samples) > task.channels:
        warnings.append(f"only the first {task.channels} of {len(samples)} channels were heard")
    signal = samples[: task.channels]
    check_sound(signal, name)
    if task.name == "range":
        return estimators.echo_clip(signal[0])[None], analyze(signal, echo=True).echo_ms
    return signal, analyze(signal).tdoa_samples if task.name == "doa" else None


def _windows(task: Task, signal: np.ndarray, name: str, warnings: list[str]) -> list[np.ndarray]:
    """Clips of the trained length, the loudest first."""
    length = signal.shape[1]
    if length < task.samples:
        if task.classes and length < RATE:
            raise InputError(f"{name} lasts under a second, too short to judge a room by.")
        warnings.append(f"the sound is shorter than the {task.seconds} s that the model learned on")
        # Added silence would pass for a dry room.
        return [signal if task.classes else np.pad(signal, ((0, 0), (0, task.samples - length)))]
    starts = np.linspace(0, length - task.samples, math.ceil(length / task.samples)).astype(int)
    windows = sorted((signal[:, s : s + task.samples] for s in starts), key=lambda w: -w.std())
    return [window for window in windows[:_MOST_WINDOWS] if window.std() >= 0.1 * windows[0].std()]


def ask(
    model: "Encoder | AnchoredModel | JointModel",
    samples: np.ndarray,
    question: str,
    *,
    spacing: float | None = None,
    reference: np.ndarray | None = None,
    kind: str | None = None,
    name: str = "the recording",
) -> Answer:
    """Answer `question` about (channels, samples) at 16 kHz.

    Keywords decide what is asked, unless `kind` names it. Direction needs two channels, and the
    `spacing` in metres for a side or an angle. Doppler needs the mono `reference`.
    """
    if not question.strip() or len(question) > _LONGEST_QUESTION:
        raise InputError(f"a question must have 1 to {_LONGEST_QUESTION} characters")
    if kind is not None and kind not in questions.KINDS:
        raise InputError(f"{kind!r} is no kind of question. Use {', '.join(questions.KINDS)}.")
    asked = questions.KINDS[kind] if kind else questions.route(question)
    task = asked.task
    warnings = [LOS_WARNING] if task.name == "los" else []
    signal, classical = _signal(task, np.atleast_2d(samples), reference, name, warnings)
    windows = _windows(task, signal, name, warnings)

    stated = questions.stated_spacing(question)
    spacing = stated if spacing is None else spacing
    worded = question
    if task.name == "doa" and spacing is not None:
        Array(spacing, 0)  # checks it
        worded = question if stated else questions.with_spacing(question, spacing)
    elif asked.name == "side":
        raise InputError("telling the side needs the microphones' distance. Add --spacing METRES.")
    elif task.name == "doa":
        warnings.append("give --spacing to turn the delay into an angle")
    if classical is not None:
        low, high = _TRAINED_RANGE[task.name]
        if not low - 0.2 <= classical <= high + 0.2:
            warnings.append(
                f"the classical estimate, {classical:.1f} {task.unit}, is outside the trained "
                f"range of {low:g} to {high:g}, so do not trust the model's answer"
            )
    elif task.name in _TRAINED_RANGE:
        warnings.append(
            "no classical estimate beats chance here, so do not trust the model's answer"
        )

    text, handed, confidence = _reply(model, asked, windows, worded, spacing)
    parsed = asked.parse(text)
    if parsed is None:
        warnings.append("the language model's text is no answer to this kind of question")
    elif handed is not None and parsed != asked.parse(handed):
        warnings.append(f"the language model departed from the encoder's answer, {handed}")
    value = asked.value(text)
    return Answer(
        question=question,
        kind=asked.name,
        text=text,
        answer=parsed,
        unit=None if asked.words else task.unit,
        confidence=confidence,
        explanation=None if math.isnan(value) else questions.explain(task.name, value, spacing),
        encoder_answer=handed,
        classical_estimate=classical,
        warnings=warnings,
    )


def _reply(
    model: "Encoder | AnchoredModel | JointModel",
    kind: questions.Kind,
    windows: list[np.ndarray],
    question: str,
    spacing: float | None,
) -> tuple[str, str | None, float | None]:
    """The text and, if the encoder has a head, its answer and how sure it is of a word."""
    encoder = model if isinstance(model, Encoder) else model.encoder
    if not isinstance(encoder, Encoder):
        return model.reply([(unit_level(windows[0]), question)])[0], None, None  # type: ignore
    task = kind.task
    inputs = np.stack([encoder.prepare(task.name, window) for window in windows])
    belief = encoder.probabilities(task.name, inputs).mean(axis=0, keepdims=True)
    handed = kind.answer(float(task.decide(belief)[0]), spacing)
    confidence = None
    if kind.words:
        agrees = [kind.answer(value, spacing) == handed for value in task.candidates]
        confidence = round(float(belief[0, agrees].sum()), 3)
    if isinstance(model, Encoder):
        return handed, handed, confidence
    return model.reply([(question, handed)])[0], handed, confidence  # type: ignore[list-item]
