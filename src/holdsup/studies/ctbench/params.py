"""The `ctbench` section of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from holdsup.io.settings import Settings, parse_settings
from holdsup.methods.ctbench.settings import (
    ARCHITECTURES,
    CERTIFIED,
    Architecture,
    Effort,
    MethodName,
    Objective,
    Schedule,
)

# The last three are downloads.
Source = Literal["digits", "small_digits", "mnist", "cifar10", "tinyimagenet"]
NEWER: MethodName = "mtl_ibp"  # stands for the newer methods: the paper's best on CIFAR-10 at 2/255
RIVALS: tuple[MethodName, ...] = ("ibp", NEWER)  # the only two whose accuracies a claim ranks
COMPARED = (*RIVALS, "plain_ibp")  # each also trains for twice as long, under a name with LONG
LONG = "long_"


class Data(Settings):
    sources: tuple[Source, ...]
    validation: PositiveInt  # taken from the training set
    train: PositiveInt | None = None  # at most so many
    test: PositiveInt | None = None
    corrupted: PositiveInt = 1000  # test images for each corruption


class Task(Settings):
    """Each trial gives some keys of a method's objective. `shared` gives them for all methods.

    A method with one trial is not tuned.
    """

    source: Source
    eps: PositiveFloat
    network: Architecture = ARCHITECTURES["small"]
    schedule: Schedule
    plain_epochs: PositiveInt | None = None  # if the plain IBP needs more to level off
    shared: Objective = Objective()
    trials: dict[MethodName, Annotated[tuple[dict[str, int | float], ...], Field(min_length=1)]]

    @model_validator(mode="after")
    def _one_budget(self) -> "Task":
        if self.trials.keys() - {"edac"} != {"pgd", *CERTIFIED}:
            raise ValueError(f"give trials to pgd, {', '.join(CERTIFIED)} and, if you like, edac.")
        budgets = {len(own) for name, own in self.trials.items() if name in RIVALS or len(own) > 1}
        if len(budgets) > 1:
            raise ValueError(
                f"give the same number of trials to {', '.join(RIVALS)} and any other method that "
                "has several."
            )
        for method, trials in self.trials.items():
            for trial in range(len(trials)):
                self.objective(method, trial)
        return self

    def with_schedule(self, **keys: object) -> "Task":
        return self.model_copy(update={"schedule": self.schedule.model_copy(update=keys)})

    def objective(self, method: MethodName, trial: int) -> Objective:
        keys = {**self.shared.model_dump(), **self.trials[method][trial], "method": method}
        return parse_settings(Objective, keys, "", f"trials.{method}[{trial}]")


class Certification(Settings):
    effort: Effort
    # Bounds prove little of the networks that were not trained for them, and slowly.
    baseline_samples: PositiveInt

    @model_validator(mode="after")
    def _repeats(self) -> "Certification":
        if self.effort.timeout is not None:
            raise ValueError("a timeout makes verdicts depend on the machine. Limit nodes instead.")
        return self


class Params(Settings):
    seeds: tuple[NonNegativeInt, ...]  # of IBP, plain IBP and the newer method
    analysis_seeds: tuple[NonNegativeInt, ...]  # those on which all other networks train too
    tuning_seeds: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)]
    data: Data
    tasks: tuple[str, ...]  # names in `recipes`; the first has the primary claim
    recipes: dict[str, Task]
    certification: Certification
    analysed: PositiveInt  # test images for fragmentation, sparsity and tightness

    @model_validator(mode="after")
    def _fits_together(self) -> "Params":
        if set(self.tuning_seeds) & set(self.seeds):
            raise ValueError("one of tuning_seeds is among the seeds. Tune on others.")
        if not self.analysis_seeds or set(self.analysis_seeds) - set(self.seeds):
            raise ValueError("analysis_seeds must be one or more of the seeds.")
        if unknown := set(self.tasks) - self.recipes.keys():
            raise ValueError(f"add {', '.join(sorted(unknown))} to recipes.")
        if absent := {self.recipes[task].source for task in self.tasks} - set(self.data.sources):
            raise ValueError(f"add {', '.join(sorted(absent))} to data.sources.")
        return self
