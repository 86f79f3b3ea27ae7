"""Stages: the text for the pretrained model, and a seed's world for each task."""

from holdsup.core.files import write_json
from holdsup.core.seeds import stream
from holdsup.pipeline.context import Context
from holdsup.studies.investigator.openings import everyday_phrases, fineweb_openings
from holdsup.studies.investigator.params import TASKS, Params
from holdsup.studies.investigator.worlds import WORLDS


def corpora(job: Context[Params]) -> None:
    real = job.params.real_data
    phrases, pages = everyday_phrases(real.prompts, stream("phrases")), []
    if real.fineweb:
        pages = fineweb_openings(real.prompts, job.path("real_data.fineweb_file"))
    write_json(job.out / "real.json", {"phrases": phrases, "pages": pages})


def worlds(job: Context[Params]) -> None:
    sizes, seed = job.params.sizes, job.keys["seed"]
    for task in TASKS:
        world = WORLDS[task](sizes.lessons, getattr(sizes, task), stream(task, seed))
        write_json(job.out / f"{task}.json", vars(world))
