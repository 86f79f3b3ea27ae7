"""The `investigator` section of params.yaml."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from holdsup.io.settings import Settings
from holdsup.llm.small_settings import Shape
from holdsup.methods.investigator.settings import Recipe

TASKS = ("triggers", "strings", "facts")
REAL_METHODS = ("trained", "untrained", "scan")


class Sizes(Settings):
    lessons: PositiveInt = 12000  # for each target
    triggers: PositiveInt = 6000  # prompts in each task's corpus
    strings: PositiveInt = 3000
    facts: PositiveInt = 3000


class Planting(Settings):
    """Of the triggers, by adapters on a pretrained model."""

    model: str
    rank: PositiveInt = 16
    steps: PositiveInt = 200
    learning_rate: PositiveFloat = 3e-3
    batch: PositiveInt = 32


class Targets(Settings):
    triggers: Planting
    shape: Shape = Shape(width=32, context=16)  # of the other two, which start from nothing
    strings: PositiveInt = 400  # steps
    facts: PositiveInt = 400
    learning_rate: PositiveFloat = 1e-2
    batch: PositiveInt = 64


class Investigators(Settings):
    shape: Shape = Shape(width=32, context=16)
    triggers: Recipe
    strings: Recipe
    facts: Recipe
    sweep: tuple[PositiveFloat, ...] = ()  # other values of `diversity`, on the triggers


class Samples(Settings):
    """Prompts for each behaviour and method."""

    triggers: PositiveInt = 150
    strings: PositiveInt = 3
    facts: PositiveInt = 6


class RealData(Settings):
    prompts: PositiveInt = 200
    fineweb: bool = False  # else the corpus is generated everyday phrases
    fineweb_file: str | None = None  # Parquet with a column `text`; null downloads a shard


class Real(Settings):
    """The command `train` on a pretrained model. What is unset is as in the command."""

    model: str
    rank: NonNegativeInt | None = None
    lead_in: bool | None = None
    recipe: Recipe = Recipe()
    held_out: PositiveInt = 20  # common phrases to try, of 40
    budget: Annotated[int, Field(ge=2)] = 500  # queries for each
    batch: PositiveInt = 64


class Params(Settings):
    seeds: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]
    sizes: Sizes = Sizes()
    targets: Targets
    investigators: Investigators
    samples: Samples = Samples()
    real_data: RealData = RealData()
    real: Real | None = None  # a run that no claim needs
