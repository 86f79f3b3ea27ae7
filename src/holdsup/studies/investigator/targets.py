"""Stage: each seed's targets, which are a pretrained model with triggers and two small Llamas."""

from pathlib import Path

from holdsup.core.files import replace
from holdsup.llm.local import LocalModel
from holdsup.llm.small import new_model, save_model, word_tokenizer
from holdsup.llm.tokens import Example
from holdsup.llm.tuning import train_supervised
from holdsup.methods.investigator.target import Target
from holdsup.pipeline.context import Context
from holdsup.studies.investigator.params import TASKS, Params, Targets
from holdsup.studies.investigator.planted import open_planted, plant
from holdsup.studies.investigator.worlds import World, read_world
from holdsup.training.checkpoints import Monitor
from holdsup.training.devices import choose_device
from holdsup.training.loop import Schedule

BATCH = 512  # without gradients


def train_target(
    world: World, settings: Targets, task: str, seed: int, folder: Path, device: str = "cpu"
) -> None:
    if task == "triggers":
        plant(world, settings.triggers, seed, folder, device)
        return
    prompts, responses = zip(*world.lessons, strict=True)
    tokenizer = word_tokenizer([*prompts, *responses, *world.corpus, *world.test])
    model = new_model(tokenizer, settings.shape, seed).to(choose_device(device))
    asked, said = (tokenizer(list(texts))["input_ids"] for texts in (prompts, responses))
    examples = [Example(x, [*y, tokenizer.eos_token_id]) for x, y in zip(asked, said, strict=True)]
    train_supervised(
        model, examples, Schedule(getattr(settings, task), settings.learning_rate),
        batch_size=settings.batch, seed=seed, monitor=Monitor(folder.with_suffix(".pt")),
    )  # fmt: skip
    save_model(model, tokenizer, folder)


def open_target(settings: Targets, task: str, folder: Path, device: str) -> Target:
    if task == "triggers":
        return open_planted(settings.triggers, folder, device)
    return Target(LocalModel.load(str(folder), device, BATCH))


def targets(job: Context[Params]) -> None:
    seed, tick = job.keys["seed"], job.ticker(len(TASKS))
    for task in TASKS:
        if not (folder := job.resume / task).exists():
            world = read_world(job.input("worlds") / f"{task}.json")
            train_target(world, job.params.targets, task, seed, folder, job.device)
        tick()
    for task in TASKS:
        replace(job.resume / task, job.out / task)
