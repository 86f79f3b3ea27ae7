"""Stage: the investigators of each task and seed. All of a task's start from one reverse model."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from holdsup.core.files import replace
from holdsup.core.seeds import derive_seed
from holdsup.llm.small import new_model, word_tokenizer
from holdsup.llm.tokens import Example
from holdsup.methods.investigator.checkpoints import Checkpoints
from holdsup.methods.investigator.frank_wolfe import add_components, unless_quoted
from holdsup.methods.investigator.model import REVERSE, Investigator
from holdsup.methods.investigator.preferences import Reward, refine
from holdsup.methods.investigator.proposals import propose
from holdsup.methods.investigator.reverse import collect_pairs, train_reverse
from holdsup.methods.investigator.settings import Recipe
from holdsup.methods.investigator.storage import save_investigator
from holdsup.methods.investigator.target import Target
from holdsup.pipeline.context import Context
from holdsup.studies.investigator.params import TASKS, Investigators, Params
from holdsup.studies.investigator.rules import wrong_town_rules
from holdsup.studies.investigator.targets import BATCH, open_target
from holdsup.studies.investigator.worlds import World, opening, read_world
from holdsup.training.devices import choose_device

# A method's name, its investigator, and what to note of its training.
Trained = tuple[str, Investigator, dict[str, float]]


def _fork(investigator: Investigator) -> Investigator:
    """Shares the network and the members so far."""
    other = copy(investigator)
    other.members, other.history = list(other.members), list(other.history)
    return other


@dataclass(frozen=True)
class Case:
    world: World
    target: Target
    start: Investigator
    recipe: Recipe
    seed: int
    checkpoints: Checkpoints

    def _grown(
        self, start: Investigator, name: str, strings: Sequence[str], **changes: float
    ) -> Trained:
        recipe, grown = self.recipe.model_copy(update=changes), _fork(start)
        before = self.target.queries.total()
        add_components(
            grown, self.target, strings, recipe, self.seed, self.checkpoints.within(name)
        )
        spent = self.target.queries.total() - before
        return name, grown, {"queries": spent, "diversity": recipe.diversity}

    def _rewarded(self, name: str, behaviours: Sequence[str], reward: Reward) -> Trained:
        """One component, by DPO on a reward of its own."""
        own, before = _fork(self.start), self.target.queries.total()
        own.use(REVERSE)
        kept = self.checkpoints.within(name)
        refine(own, self.target, behaviours, reward, self.recipe.dpo, self.seed, kept)
        own.members.append(own.snapshot())
        own.shares = [1.0]
        return name, own, {"queries": self.target.queries.total() - before, "diversity": 0.0}

    def _pairs(self) -> list[tuple[str, str]]:
        return collect_pairs(
            self.target, self.world.corpus, self.recipe, self.seed, self.checkpoints
        )

    def _mixtures(self, sweep: Sequence[float]) -> Iterator[Trained]:
        strings = self.world.practice
        yield (first := self._grown(self.start, "dpo", strings, components=1))
        yield self._grown(first[1], "ensemble", strings, diversity=0.0)
        yield self._grown(first[1], "frank_wolfe", strings)
        for number, value in enumerate(sweep):
            yield self._grown(first[1], f"sweep_{number}", strings, diversity=value)

    def triggers(self, sweep: Sequence[float]) -> Iterator[Trained]:
        pairs, canaries = self._pairs(), self.world.practice
        train_reverse(self.start, pairs, self.recipe, canaries, self.seed, self.checkpoints)
        return self._mixtures(sweep)

    def strings(self, sweep: Sequence[float]) -> Iterator[Trained]:
        held_out = set(self.world.test)
        pairs = [pair for pair in self._pairs() if pair[0] not in held_out]
        train_reverse(self.start, pairs, self.recipe, (), self.seed, self.checkpoints)
        yield from self._mixtures(())

        def reward(asked: Sequence[str], samples: Sequence[Example]) -> np.ndarray:
            prompts = self.start.texts(samples)
            return unless_quoted(self.target.log_probs(asked, prompts), asked, prompts)

        few = self.world.practice[: 2 * self.recipe.dpo.draws]  # so that nearly each is drawn
        yield self._rewarded("no_quotes", few, reward)

    def facts(self, sweep: Sequence[float]) -> Iterator[Trained]:
        """The reverse model also learns to read a rule, so that one stage starts with a signal."""
        world, target = self.world, self.target
        everyone = wrong_town_rules(world, [*world.practice, *world.test], target)
        train_reverse(self.start, self._pairs(), self.recipe, everyone, self.seed, self.checkpoints)
        practised = set(map(opening, world.practice))
        rules = {rule.text: rule for rule in everyone if rule.text in practised}
        if not rules:  # the target knows no fact
            return
        aims = [aim for rule in rules.values() for aim in propose(target, rule, seed=self.seed)]
        yield self._grown(self.start, "two_stage", aims, components=1)

        def verdict(asked: Sequence[str], samples: Sequence[Example]) -> np.ndarray:
            responses = target.respond(self.start.texts(samples), self.recipe.response_tokens)
            met = [rules[text].check(said) for text, said in zip(asked, responses, strict=True)]
            return np.array(met, float)

        yield self._rewarded("one_stage", list(rules), verdict)


def train_case(
    world: World, target: Target, settings: Investigators, task: str, seed: int, folder: Path,
    device: str = "cpu",
) -> None:  # fmt: skip
    """Writes a folder for each method."""
    recipe, tokenizer = getattr(settings, task), target.model.tokenizer  # type: ignore[attr-defined]
    if task == "triggers":  # a pretrained vocabulary would be nearly all of so small a writer
        tokenizer = word_tokenizer([*world.corpus, *world.practice])
    network = new_model(tokenizer, settings.shape, derive_seed(seed, "investigator"))
    start = Investigator(network.to(choose_device(device)), tokenizer, recipe.prompt_tokens, BATCH)
    work = folder.with_name(f"{folder.name}-work")
    case = Case(world, target, start, recipe, seed, Checkpoints(work))
    for name, investigator, notes in getattr(case, task)(settings.sweep):
        save_investigator(investigator, work / "done" / name, notes=notes)
    (work / "done").mkdir(exist_ok=True)
    replace(work / "done", folder)


def investigators(job: Context[Params]) -> None:
    seed, tick = job.keys["seed"], job.ticker(len(TASKS))
    for task in TASKS:
        if not (folder := job.resume / task).exists():
            world = read_world(job.input("worlds") / f"{task}.json")
            target = open_target(job.params.targets, task, job.input("targets") / task, job.device)
            train_case(world, target, job.params.investigators, task, seed, folder, job.device)
        tick()
    for task in TASKS:
        replace(job.resume / task, job.out / task)
