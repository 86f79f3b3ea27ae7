"""Stage: teach the small transformer its skills."""

from holdsup.io.jsonl import read_jsonl
from holdsup.llm.protocol import user
from holdsup.llm.small import new_model, save_model, word_tokenizer
from holdsup.llm.tokens import encode_example
from holdsup.llm.tuning import train_supervised
from holdsup.pipeline.context import Context
from holdsup.studies.tpo.params import Params
from holdsup.training.checkpoints import Monitor
from holdsup.training.devices import choose_device
from holdsup.training.loop import Schedule


def policies(job: Context[Params]) -> None:
    seed, settings = job.keys["seed"], job.params.training
    rows = list(read_jsonl(job.input("lessons") / "lessons.jsonl"))
    tokenizer = word_tokenizer(text for row in rows for text in row.values())
    examples = [encode_example(tokenizer, user(row["prompt"]), row["reply"]) for row in rows]
    model = new_model(tokenizer, settings.shape, seed).to(choose_device(job.device))
    train_supervised(
        model, examples, Schedule(settings.steps, settings.learning_rate, weight_decay=0.01),
        batch_size=settings.batch, seed=seed,
        monitor=Monitor(job.resume / "taught.pt", job.progress),
    )  # fmt: skip
    save_model(model, tokenizer, job.out / "taught")
