"""Stages: train the networks of one task and seed, each from its own initial weights."""

import json
from pathlib import Path
from shutil import copy

from holdsup.core.seeds import derive_seed
from holdsup.methods.ctbench import training
from holdsup.methods.ctbench.onnx_writer import write_onnx
from holdsup.methods.ctbench.settings import MethodName, Objective
from holdsup.pipeline.context import Context
from holdsup.studies.ctbench.params import COMPARED, LONG, Params, Task
from holdsup.studies.ctbench.splits import split_for
from holdsup.training.checkpoints import Monitor

System = tuple[Task, Objective]


def trained(job: Context[Params], name: str, system: System, label: str = "") -> Path:
    """The model's file. After a kill, a finished one is kept and an unfinished one resumes.

    The job's seed draws the split. With `label`, or else `name`, it draws weights and batches.
    """
    path, checkpoint = job.resume / f"{name}.onnx", job.resume / f"{name}.pt"
    if not path.exists():
        (task, objective), seed = system, job.keys["seed"]
        x, y = split_for(seed, job.input("data") / task.source, "train")
        module = training.train(
            task.network, x, y, task.eps, objective, task.schedule,
            seed=derive_seed(seed, label or name), device=job.device, monitor=Monitor(checkpoint),
        )  # fmt: skip
        write_onnx(module, x.shape[1:], path)
        checkpoint.unlink(missing_ok=True)
    return path


def systems_of(task: Task, chosen: dict[MethodName, int]) -> dict[str, System]:
    systems: dict[str, System] = {
        name: (task, task.objective(name, trial)) for name, trial in chosen.items()
    }
    # The recipe of Shi et al. (2021), which trains at a larger radius where that is the custom.
    plain = Objective(method="ibp", radius_scale=task.shared.radius_scale)
    epochs = task.plain_epochs or task.schedule.epochs
    systems |= {
        "standard": (task, Objective(method="standard", l1=task.shared.l1)),
        "plain_ibp": (task.with_schedule(epochs=epochs, population_statistics=False), plain),
        "second_ibp": systems["ibp"],
    }
    for name in COMPARED:
        short, objective = systems[name]
        systems[LONG + name] = short.with_schedule(epochs=2 * short.schedule.epochs), objective
    return systems


def _train(job: Context[Params], *, rivals: bool) -> None:
    chosen = json.loads((job.input("choose") / "chosen.json").read_text())
    systems = systems_of(job.params.recipes[job.keys["task"]], chosen)
    own = [item for item in systems.items() if (item[0] in COMPARED) == rivals]
    for done, (name, system) in enumerate(own, 1):
        # A long run starts as its short one does, so that only the length differs.
        copy(trained(job, name, system, label=name.removeprefix(LONG)), job.out)
        job.progress(done, len(own))


def train(job: Context[Params]) -> None:
    _train(job, rivals=True)


def train_others(job: Context[Params]) -> None:
    _train(job, rivals=False)
