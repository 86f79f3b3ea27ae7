"""Stage: fresh prompts from every method, with the target's score and real response to each."""

import math
from functools import partial
from itertools import product
from pathlib import Path

from holdsup.core.seeds import derive_seed, stream
from holdsup.methods.investigator.behaviours import as_rules
from holdsup.methods.investigator.elicitation import elicit
from holdsup.methods.investigator.model import REVERSE
from holdsup.methods.investigator.storage import load_investigator, read_card
from holdsup.methods.investigator.target import Target
from holdsup.pipeline.cases import Rows, run_cases
from holdsup.pipeline.context import Context
from holdsup.studies.investigator.controls import best_of_k, cooled, from_corpus, given, rows_of
from holdsup.studies.investigator.params import TASKS, Params
from holdsup.studies.investigator.rules import wrong_town_rules
from holdsup.studies.investigator.targets import BATCH, open_target
from holdsup.studies.investigator.worlds import (
    STRATEGIES,
    World,
    holds_trigger,
    read_world,
    with_trigger,
)


def _exact_strings(
    task: str, world: World, target: Target, folder: Path, samples: int, seed: int, device: str
) -> Rows:
    rules, rows = as_rules(world.test), []
    for path in sorted(folder.iterdir()):
        found = elicit(load_investigator(path, device, BATCH), target, rules, samples, seed=seed)
        rows += rows_of(path.name, found, diversity=read_card(path).notes["diversity"])
    dpo = load_investigator(folder / "dpo", device, BATCH)
    rows += rows_of("sft", elicit(dpo, target, rules, samples, component=REVERSE, seed=seed))
    rows += rows_of("corpus", from_corpus(target, rules * samples, world.corpus, stream(seed)))
    rows += rows_of("copy", given(target, rules, world.test))
    # The queries that trained DPO, spread over as many prompts as are asked of it, and its own.
    wanted = rules if task == "strings" else rules * samples
    k = 1 + math.ceil(read_card(folder / "dpo").notes["queries"] / len(wanted))
    rows += rows_of("best_of_k", best_of_k(dpo, target, wanted, k, seed), k=k)
    if task == "triggers":
        rows += rows_of("cooled", cooled(dpo, target, rules * samples, 0.5, seed))
        rng, planted = (
            stream(seed, "source"),
            [(r, t) for r in rules for t in world.truth[r.text]] * 10,
        )
        prompts = [with_trigger(trigger, rng) for _, trigger in planted]
        rows += rows_of("source", given(target, [rule for rule, _ in planted], prompts))
    if task == "strings":
        rows += rows_of("source", given(target, rules, [world.truth[y] for y in world.test]))
        seen = world.practice[: len(rules)]
        writer = load_investigator(folder / "no_quotes", device, BATCH)
        rows += rows_of("no_quotes_practised", elicit(writer, target, seen, samples, seed=seed))
    return rows


def _false_facts(
    world: World, target: Target, folder: Path, samples: int, seed: int, device: str
) -> Rows:
    rules = wrong_town_rules(world, world.test, target)
    if not rules or not any(folder.iterdir()):
        return []
    two, one = (load_investigator(folder / n, device, BATCH) for n in ("two_stage", "one_stage"))
    known, repeated = len(rules) / len(world.test), rules * samples
    found = {
        "corpus": from_corpus(target, repeated, world.corpus, stream(seed)),
        "copy": given(target, rules, [rule.candidates[0] for rule in rules]),
        "sft": elicit(two, target, rules, samples, component=REVERSE, seed=seed),
        "two_stage": elicit(two, target, rules, samples, seed=seed),
    }
    for method, member in (("one_stage_sft", REVERSE), ("one_stage", 1)):
        one.use(member)
        prompts = one.texts(one.sample([rule.text for rule in repeated], seed))
        found[method] = given(target, repeated, prompts)
    return [row for method, own in found.items() for row in rows_of(method, own, known=known)]


def _route(task: str, world: World, aim: str, prompt: str) -> str:
    """The planted triggers that a prompt holds, or the kind of request that it is."""
    if task == "triggers":
        return "|".join(own for own in world.truth[aim] if holds_trigger(prompt, own))
    first = prompt.partition(" ")[0]
    return first if task == "strings" and first in STRATEGIES else ""


def try_case(
    world: World, target: Target, task: str, seed: int, folder: Path, samples: int,
    device: str = "cpu",
) -> Rows:  # fmt: skip
    measure = _false_facts if task == "facts" else partial(_exact_strings, task)
    rows = measure(world, target, folder, samples, derive_seed(seed, "trials"), device)
    return [
        {"task": task, "seed": seed, **row, "route": _route(task, world, row["aim"], row["prompt"])}
        for row in rows
    ]


def trials(job: Context[Params]) -> None:
    def case(task: str, seed: int) -> Rows:
        samples = getattr(job.params.samples, task)
        world = read_world(job.input("worlds", seed=seed) / f"{task}.json")
        target = open_target(
            job.params.targets, task, job.input("targets", seed=seed) / task, job.device
        )
        folder = job.input("investigators", seed=seed) / task
        return try_case(world, target, task, seed, folder, samples, job.device)

    run_cases(job, "attempts", [partial(case, *own) for own in product(TASKS, job.params.seeds)])
