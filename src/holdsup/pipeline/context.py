"""What a stage's function is given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from holdsup.core.errors import InputError
from holdsup.core.machine import visible_cards
from holdsup.pipeline.project import Job, Project

P = TypeVar("P")


class _DeclaredParams:
    """Reading an undeclared key would make a result depend on what no receipt records."""

    def __init__(self, project: Project, job: Job) -> None:
        self._project, self._job = project, job

    def __getattr__(self, key: str) -> Any:
        if key not in self._job.stage.params:
            raise AttributeError(f"add {key!r} to the params of the stage {self._job.stage.name}")
        return self._project.value(f"{self._job.study.slug}.{key}")


@dataclass(frozen=True)
class Context(Generic[P]):
    _project: Project
    _job: Job
    out: Path  # write outputs here; the folder moves into place when the job ends
    resume: Path  # survives a kill, for as long as the job's recipe and inputs stay the same
    progress: Callable[[int, int], None]  # (done, total); cheap to call often

    @property
    def params(self) -> P:
        return cast(P, _DeclaredParams(self._project, self._job))

    @property
    def keys(self) -> dict[str, Any]:
        """The job's value on each axis."""
        return self._job.keys

    @property
    def scale(self) -> str:
        return self._project.scale

    @property
    def device(self) -> str:
        if not self._job.stage.uses_device:
            raise AttributeError(f"set uses_device on the stage {self._job.stage.name}")
        device = self._project.value("device")
        # The job then holds a card, and must stop if it cannot use it.
        return "cuda" if device == "auto" and visible_cards() else device

    def path(self, key: str, layout: str = "") -> Path | None:
        """The user's file under one of the stage's `paths`, if params give one."""
        if key not in self._job.stage.paths:
            raise KeyError(f"add {key!r} to the paths of the stage {self._job.stage.name}")
        key = f"{self._job.study.slug}.{key}"
        path = self._project.user_paths(self._job.study, self._job.stage).get(key)
        if path and not path.exists():
            remedy = f" Name {layout}." if layout else ""
            raise InputError(f"{self._project.params_name}: {key}: {path} does not exist.{remedy}")
        return path

    def inputs(self, stage: str) -> list[tuple[dict[str, Any], Path]]:
        """Keys and folder of each upstream job of `stage`; none if this scale lacks the stage."""
        if stage not in self._job.stage.needs:
            raise KeyError(f"add {stage!r} to the needs of the stage {self._job.stage.name}")
        return [(job.keys, job.folder) for job in self._job.upstream if job.stage.name == stage]

    def input(self, stage: str, **keys: Any) -> Path:
        """The folder of the one upstream job of `stage` with these keys."""
        (folder,) = (path for have, path in self.inputs(stage) if keys.items() <= have.items())
        return folder

    def ticker(self, total: int) -> Callable[[], None]:
        """Call the result after each of `total` items."""
        done = iter(range(1, total + 1))
        return lambda: self.progress(next(done, total), total)
