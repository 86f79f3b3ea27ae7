"""Stages: the three scores of every system, two audits of what is left, and the updates' depth."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from safetensors.torch import load_file
from torch import nn

from holdsup.core.seeds import stream
from holdsup.methods.knowledge_swap import swapping
from holdsup.methods.knowledge_swap.heads import masked
from holdsup.methods.knowledge_swap.lora import Adapters
from holdsup.methods.knowledge_swap.phases import run_phase
from holdsup.methods.knowledge_swap.probe import linear_probe, sample
from holdsup.methods.knowledge_swap.settings import SwapSettings, TaskName
from holdsup.methods.knowledge_swap.tasks import Sets
from holdsup.pipeline.cases import Row, run_cases
from holdsup.pipeline.context import Context
from holdsup.studies.knowledge_swap.data import seed_of
from holdsup.studies.knowledge_swap.params import TASKS, Audit, Params
from holdsup.studies.knowledge_swap.runs import ORDERS, TRACE, Run, runs
from holdsup.studies.knowledge_swap.setups import Setup, open_setup

_AUDITED = ("start", *ORDERS, "FJ", "JJ", "masked", "retrained")


def _audit(setup: Setup, model: nn.Module, swap: SwapSettings, audit: Audit, seed: int) -> Row:
    """A probe on the frozen features. Then new adapters learn the forgotten set for a few steps."""
    task, classes = setup.task, setup.classes
    share = audit.probe_examples / sum(map(len, setup.train))
    train = [sample(p, 1 + int(share * len(p)), stream(seed, "probe")) for p in setup.train]
    head, test = setup.head(model), [setup.test.forget]
    probe = linear_probe(model, head, task, train, test, classes.forget, audit.batch)
    adapters = Adapters(model, swap.rank, swap.lora_alpha, seed)
    short = swap.model_copy(update={"steps": audit.relearning_steps, "sparsity": 0})
    run_phase(
        adapters, task, Sets(setup.train.retain, [], setup.train.forget), (), "L", short, seed
    )
    scores = swapping.evaluate(adapters.merge(), task, setup.test, classes, audit.batch)
    return {"probe": 100 * probe, "relearned": 100 * scores.forget}


def _row(job: Context[Params], setup: Setup, seed: int, system: str, model: nn.Module) -> Row:
    recipe, audit = getattr(job.params, setup.name), job.params.audit
    # At the start, new rows must not take predictions from the model that we compare with.
    hidden = {"start": setup.classes.learn, "masked": setup.classes.forget}.get(system, ())
    with masked(setup.head(model), hidden):
        scores = swapping.evaluate(model, setup.task, setup.test, setup.classes, audit.batch)
    row = {"task": setup.name, "seed": seed, "system": system}
    row |= {name: 100 * score for name, score in scores._asdict().items()}
    return row | (_audit(setup, model, recipe.swap, audit, seed) if system in _AUDITED else {})


def _scores(job: Context[Params], name: TaskName) -> Iterator[Row]:
    setup = open_setup(name, job.input("data"), job.input("pretrain"), job.device)
    recipe, seed = getattr(job.params, name), job.keys["seed"]
    yield _row(job, setup, seed, "start", setup.widened(seed))
    shown = {run.name: run for run in runs(recipe) if not run.short or run.after in ORDERS}
    for system, run in (shown | {"masked": Run("L")}).items():
        adapters = Adapters(setup.widened(seed), recipe.swap.rank, recipe.swap.lora_alpha)
        adapters.load(load_file(job.input(name) / run.file))
        yield _row(job, setup, seed, system, adapters.merge())


def _norms(job: Context[Params]) -> Iterator[Row]:
    for name, phase in product(TASKS, "LF"):
        trace = load_file(job.input(name) / Run(phase).file)[TRACE]
        about = {"task": name, "seed": job.keys["seed"], "phase": phase}
        for tenth, norms in enumerate(trace[1:].tolist(), 1):
            for block, norm in enumerate(norms):
                depth = block / max(len(norms) - 1, 1)
                yield {**about, "tenth": tenth, "depth": depth, "norm": norm}


def evaluate(job: Context[Params]) -> None:
    run_cases(job, "norms", [partial(_norms, job)])
    run_cases(job, "scores", [partial(_scores, job, name) for name in TASKS])


def evaluate_retrained(job: Context[Params]) -> None:
    data = job.input("first_data")

    def case(name: TaskName) -> list[Row]:
        setup = open_setup(name, data, job.input("retrain"), job.device)
        return [_row(job, setup, seed_of(data), "retrained", setup.retrained())]

    run_cases(job, "scores", [partial(case, name) for name in TASKS])
