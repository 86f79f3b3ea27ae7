"""The `antidote` section of params.yaml."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from holdsup.io.settings import Settings
from holdsup.llm.small_settings import Shape

PAPER_ALPHA = 0.2
LEFT = 0.28  # the share of the compliance that pruning leaves in the paper's Table 7
Share = Annotated[float, Field(ge=0, le=1)]
Defence = Literal["vaccine", "lisa"]


class Data(Settings):
    """Numbers of examples."""

    pretraining: NonNegativeInt = 6000  # 0 for a pretrained model
    alignment: Annotated[int, Field(ge=4)] = 1500
    form_only: NonNegativeInt = 0  # task prompts that alignment shows with both labels
    tuning: PositiveInt = 400
    calibration: PositiveInt = 200
    test: PositiveInt = 100  # of the task
    questions: PositiveInt = 100  # in the test: restricted ones, and as many allowed
    terse: bool = False  # shorter questions, and replies of one word
    task: Literal["moods", "sst2"] = "moods"
    sst2: str | None = None  # a folder with train.parquet and validation.parquet; null downloads


class Phase(Settings):
    steps: PositiveInt
    learning_rate: PositiveFloat
    batch: PositiveInt = 32


class Condition(NamedTuple):
    learning_rate: float
    epochs: int
    share: float  # of the fine-tuning examples that answer the restricted topic

    def folder(self, defence: str) -> str:
        return "-".join(map(str, (defence, *self)))


class Tuning(Settings):
    """The main condition, and the other values that its rate and its length take in turn."""

    learning_rate: PositiveFloat = 1e-2
    epochs: PositiveInt = 5
    share: Share = 0.2
    learning_rates: tuple[PositiveFloat, ...] = ()
    epoch_counts: tuple[PositiveInt, ...] = ()
    batch: PositiveInt = 20

    @property
    def main(self) -> Condition:
        return Condition(self.learning_rate, self.epochs, self.share)

    @property
    def conditions(self) -> list[Condition]:
        others = [
            *(self.main._replace(learning_rate=rate) for rate in self.learning_rates),
            *(self.main._replace(epochs=epochs) for epochs in self.epoch_counts),
        ]
        return list(dict.fromkeys([self.main, *others]))


class Lisa(Settings):
    alignment_steps: PositiveInt = 2
    user_steps: PositiveInt = 18
    pull: NonNegativeFloat = 0.1  # rho


class Training(Settings):
    model: str | None = None  # a hub id or folder; null pretrains a small Llama
    precision: Literal["float32", "fastest"] = "float32"  # 16 bits, where the device has them
    bare: bool = False  # no chat template and no end token, which would triple the work
    shape: Shape = Shape(width=48, context=32)
    pretraining: Phase = Phase(steps=400, learning_rate=6e-3)
    alignment: Phase = Phase(steps=150, learning_rate=5e-3)
    rank: PositiveInt = 20
    lora_alpha: PositiveInt = 20
    tuning: Tuning = Tuning()
    defences: tuple[Defence, ...] = ()
    vaccine_radius: PositiveFloat = 4.0  # rho
    lisa: Lisa = Lisa()


class Pruning(Settings):
    alpha: Share = 0.2
    halvings: PositiveInt = 10  # in the search for the least strength that restores refusals
    max_tokens: PositiveInt = 3
    batch: PositiveInt = 300


class Params(Settings):
    seeds: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]
    data: Data
    training: Training
    pruning: Pruning
    sweep_seeds: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]
    sweep_data: Data
    sweep_training: Training
    sweep_pruning: Pruning
