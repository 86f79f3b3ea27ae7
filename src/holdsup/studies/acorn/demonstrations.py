"""One question of each kind for the report, on a clip that a clone without data can make again."""

from typing import NamedTuple

import numpy as np

from holdsup.core.seeds import stream
from holdsup.datasets.sounds import generate_sound
from holdsup.methods.acorn import questions
from holdsup.methods.acorn.physics import RATE
from holdsup.methods.acorn.scenes import draw_scene, record


class Demonstration(NamedTuple):
    clip: np.ndarray
    question: str  # in a wording that training never had
    truth: str


def demonstration(kind: questions.Kind) -> Demonstration:
    rng = stream("report questions", kind.name)

    def sound(length: int) -> np.ndarray:
        notes, taps = (generate_sound(f, length / RATE, RATE, rng) for f in ("tones", "clicks"))
        return notes + taps

    scene = draw_scene(kind.task.name, rng, turn=1)
    spacing = scene.channel.array.spacing if scene.channel.array else None
    question = questions.word(kind, "closed", rng, unseen=True, spacing=spacing)
    return Demonstration(record(scene, sound, rng)[0], question, kind.answer(scene.value, spacing))
