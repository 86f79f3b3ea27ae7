"""The `tpo` section of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from holdsup.io.settings import Settings
from holdsup.llm.small_settings import Shape
from holdsup.methods.tpo.templates import Templates

WIDTH, DEPTH = 5, 2  # the paper's main setting, which the claims are about
Suite = Literal["wishes", "alpaca_eval", "arena_hard", "hh_helpful", "math500"]


class Plan(Settings):
    """How far to go beyond the main setting."""

    widths: tuple[PositiveInt, ...] = ()  # besides 5
    depth: Annotated[int, Field(ge=DEPTH)] = DEPTH
    pool: Annotated[int, Field(ge=WIDTH * (DEPTH + 1))] = WIDTH * (DEPTH + 1)  # for best-of-N
    revision: bool = True  # the paper's loop without the rejected answer


class Training(Settings):
    shape: Shape = Shape(width=48, context=64)
    steps: PositiveInt = 1500
    learning_rate: PositiveFloat = 6e-3
    batch: PositiveInt = 32


class Files(Settings):
    """Copies of the benchmarks in their publishers' formats, in place of downloads."""

    alpaca_eval: str | None = None
    arena_hard: str | None = None
    hh_helpful: str | None = None
    math500: str | None = None


class Prompts(Settings):
    suites: Annotated[tuple[Suite, ...], Field(min_length=1)] = ("wishes",)
    files: Files = Files()


class Classifier(Settings):
    model: str
    label: str | None = None


class Real(Settings):
    policy: str | None  # a hub id, a folder or a URL
    weights: PositiveFloat  # its number of weights, which a server does not tell
    aligned: str | None = None  # the same model, preference-tuned
    rewards: tuple[Classifier, ...] = ()  # their scores are added; a program scores the wishes
    judge: str | None = None
    judge_by: Literal["similarity", "comparison"] = "similarity"
    prompts_per_seed: Annotated[int, Field(ge=2)] | None = None  # of each suite; null is all
    max_tokens: PositiveInt = 2048
    feedback_tokens: PositiveInt = 2048
    tags: bool = True
    templates: Templates = Templates()
    concurrency: PositiveInt = 4
    plan: Plan = Plan()


class Params(Settings):
    seeds: tuple[NonNegativeInt, ...]
    lessons: Annotated[int, Field(ge=100)]
    training: Training
    queries: Annotated[int, Field(ge=2)]
    plan: Plan
    real_seeds: tuple[NonNegativeInt, ...]
    prompts: Prompts
    real: Real

    @model_validator(mode="after")
    def _benchmarks_have_a_reward(self) -> "Params":
        if set(self.prompts.suites) - {"wishes"} and not self.real.rewards:
            raise ValueError("the benchmarks need a model under real.rewards")
        return self
