"""The settings of proving and of training. Defaults are the paper's, or its code's."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from holdsup.io.settings import Settings
from holdsup.llm.protocol import TopP

Samples = Annotated[int, Field(ge=1, le=2**16)]
Tokens = Annotated[int, Field(ge=2, le=2**24)]


class LoopSettings(Settings):
    """A theorem gets at most samples + rounds * corrections attempts: 16 + 2 x 8 in the paper."""

    samples: Samples = 16
    rounds: Annotated[int, Field(ge=0, le=2**10)] = 2  # 0 is whole-proof sampling
    corrections: Samples | None = None  # in each round; None is half the samples
    long_cot: bool = True
    # What the corrector is told. The last two are controls; shuffled errors are another theorem's.
    errors: Literal["real", "blank", "shuffled"] = "real"
    temperature: NonNegativeFloat = 0.8
    top_p: TopP = 0.8
    max_tokens: Tokens = 2048
    corrector_tokens: Tokens = 8192

    @property
    def width(self) -> int:
        return self.corrections or max(1, self.samples // 2)

    @property
    def budget(self) -> int:
        return self.samples + self.rounds * self.width


class Lesson(Settings):
    """One stage of training."""

    learning_rate: PositiveFloat
    steps: Annotated[int, Field(ge=0, le=10**9)] | None = None  # None is one pass over the data
    batch: Annotated[int, Field(ge=1, le=2**20)] = 8
    # The share of steps that go back to an earlier stage. Ours: small models forget at once.
    replay: Annotated[float, Field(ge=0, lt=1)] = 0.0
    mixed_precision: bool = False
    # One example at a time, gradient checkpointing, and the model sharded among the processes.
    # None decides by the card's memory. It changes no result, so it names no checkpoint.
    save_memory: bool | None = Field(None, repr=False)


class TransferSettings(Settings):
    reasoning: Lesson = Lesson(learning_rate=1e-5)
    proofs: Lesson = Lesson(learning_rate=1e-7)
    corrections: Lesson = Lesson(learning_rate=1e-6)
    # Stage 3 learns from the model's failures, in this many samples of this many theorems.
    gather: LoopSettings = LoopSettings(samples=4, rounds=0, long_cot=False)
    gather_theorems: PositiveInt | None = None  # None is all
