"""How a study declares its stages. The Snakemake rules and dvc.yaml are both made from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from holdsup.io.settings import Settings

SCALES = ("smoke", "laptop", "paper")
# Summaries are small and tracked by git. The other kinds go to DVC's cache.
Kind = Literal["data", "train", "evaluate", "summary", "figures"]


@dataclass(frozen=True)
class Axis:
    """A stage runs once for each value: a fixed tuple, or the list under a params key."""

    name: str
    values: tuple[str, ...] | str


@dataclass(frozen=True)
class Demand:
    """What one job asks of a cluster."""

    memory_gb: int
    hours: float
    cards: int = 1  # the fewest that hold it, with a process each


class PaperNeeds(NamedTuple):
    """What a whole study needs at paper scale, in words."""

    downloads: str = ""
    bring: str = ""
    disk: str = ""
    hardware: str = ""


@dataclass(frozen=True)
class Stage:
    """Runs the function `name(job)` of `<module>.py` in the study's folder.

    That function, and all that it reaches, is the stage's code. A job of the stage gets the
    upstream jobs that agree with it on their leading axes, and all of them along other axes.
    """

    name: str
    module: str
    kind: Kind
    needs: tuple[str, ...] = ()
    params: tuple[str, ...] = ()  # keys of the study's section; the job can read no others
    over: tuple[Axis, ...] = ()
    paths: tuple[str, ...] = ()  # dotted params keys that may name a user's file or folder
    uses_device: bool = False
    data_parallel: bool = False  # runs in `processes` processes; see training/parallel.py
    metrics: tuple[str, ...] = ()  # output files for `dvc metrics`
    plots: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # for `dvc plots`
    seconds: float = 5  # one job at laptop scale, roughly
    scales: tuple[str, ...] = SCALES
    at_paper_scale: Demand | None = None  # else the estimate for its kind, in resources.py


@dataclass(frozen=True)
class Study:
    """The `study.py` of a study's folder defines one as `STUDY`, and imports nothing heavy."""

    slug: str
    name: str
    paper: str
    url: str
    summary: str
    params: type[Settings]
    stages: tuple[Stage, ...]  # upstream first
    notes: tuple[str, ...] = ()  # what a reader of the verdicts must know
    use: str = ""  # finishes "Use its method to ..."
    paper_needs: PaperNeeds = PaperNeeds()  # noqa: RUF009 (a tuple)
    question: str = ""  # that the primary claim answers, with its testbed and in plain words
    to_settle: str = ""  # what it would take; follows the finding while that claim is open
    package: str = ""  # set when the study is found

    @property
    def is_built_in(self) -> bool:
        return self.package.startswith("holdsup.")

    def __post_init__(self) -> None:
        earlier: dict[str, Stage] = {}
        for stage in self.stages:
            where = f"{self.slug}.{stage.name}"
            if stage.name in earlier or not set(stage.needs) <= earlier.keys():
                raise ValueError(f"{where}: stages need distinct names, and upstream ones first")
            keys = {*stage.params, *(a.values for a in stage.over if isinstance(a.values, str))}
            if unknown := {key.split(".")[0] for key in keys} - self.params.model_fields.keys():
                raise ValueError(f"{where}: {sorted(unknown)} are no params of the study")
            if not {path.split(".")[0] for path in stage.paths} <= set(stage.params):
                raise ValueError(f"{where}: each of `paths` must lie within its `params`")
            if stage.kind == "figures" and any(earlier[n].kind != "summary" for n in stage.needs):
                raise ValueError(f"{where}: figures may need only summaries, which a clone has")
            earlier[stage.name] = stage
        last = earlier.get("verdicts")
        if not last or last.kind != "summary" or last.over:
            raise ValueError(f"{self.slug}: needs one summary stage called verdicts, with no axes")


def shared_axes(stage: Stage, upstream: Stage) -> tuple[Axis, ...]:
    """The leading axes of `upstream` that `stage` has too."""
    count = 0
    while count < len(upstream.over) and upstream.over[count] in stage.over:
        count += 1
    return upstream.over[:count]
