"""What each job asks of a scheduler: memory, time and GPUs. Each process uses one thread."""

import math

from holdsup.core.machine import visible_cards
from holdsup.pipeline.project import Project
from holdsup.pipeline.stages import Demand, Kind, Stage

_LAPTOP_MEMORY_GB = 4
_LEAST_MINUTES = 15  # room for first downloads and a cold file system
_SLOW_NODE_FACTOR = 10
# Estimates, for stages that declare none: paper scale has never been run.
_AT_PAPER_SCALE: dict[Kind, Demand] = {
    "data": Demand(memory_gb=16, hours=12),
    "train": Demand(memory_gb=32, hours=24),
    "evaluate": Demand(memory_gb=32, hours=12),
    "summary": Demand(memory_gb=8, hours=1),
    "figures": Demand(memory_gb=4, hours=1),
}


def wants_card(project: Project, stage: Stage) -> bool:
    """A login node shows no card, so at paper scale `auto` asks for one regardless."""
    if not stage.uses_device:
        return False
    device = project.value("device")
    if device == "auto":
        return project.scale == "paper" or bool(visible_cards())
    return bool(device.startswith("cuda"))


def resources(project: Project, stage: Stage) -> dict[str, int]:
    """Under Snakemake's standard names, so that a profile can override each."""
    if project.scale == "paper":
        demand = stage.at_paper_scale or _AT_PAPER_SCALE[stage.kind]
        memory_gb, minutes = demand.memory_gb, demand.hours * 60
    else:
        memory_gb = _LAPTOP_MEMORY_GB
        minutes = _LEAST_MINUTES + _SLOW_NODE_FACTOR * stage.seconds / 60
    processes = project.processes(stage)
    asked = {"mem_mb": processes * memory_gb * 1024, "runtime": math.ceil(minutes)}
    asked["nodes"] = 1  # its processes are forked, and Slurm could spread its cards over machines
    return asked | ({"gpu": processes} if wants_card(project, stage) else {})
