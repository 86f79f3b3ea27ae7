"""Stages: a seed's digits of each task, or the place of the user's folders."""

from pathlib import Path
from shutil import copy

from safetensors.torch import save_file

from holdsup.core.errors import InputError
from holdsup.core.files import write_json
from holdsup.io.jsonl import read_json
from holdsup.methods.knowledge_swap.tasks import Sets
from holdsup.pipeline.context import Context
from holdsup.studies.knowledge_swap.backbone import feature_maps, load_backbone
from holdsup.studies.knowledge_swap.digits import DIGITS, SPLITS, make_set, shuffled_digits
from holdsup.studies.knowledge_swap.params import TASKS, Folders, Params

_SEED_FILE = "seed.json"
_LAYOUTS = {
    "classification": "a subfolder of images for each class",
    "detection": "images and one COCO JSON file",
    "segmentation": "images/, masks/ and classes.json",
}


def _folders(job: Context[Params], task: str) -> dict[str, str]:
    found = {}
    for name in Sets._fields:
        if (path := job.path(f"data.{task}.{name}")) is None:
            raise InputError(
                f"knowledge_swap.data.{task}.{name} is not set. Name a folder with "
                f"{_LAYOUTS[task]}, or with train/ and test/ in that layout."
            )
        found[name] = str(path.resolve())
    return found


def data(job: Context[Params]) -> None:
    wanted, seed = job.params.data, job.keys["seed"]
    images, digits = shuffled_digits(seed)
    for task in TASKS:
        folders = getattr(wanted, task)
        if folders != Folders():
            if folders.model is None:
                raise InputError(
                    f"knowledge_swap.data.{task}.model is not set. Name a trained one."
                )
            described = {**folders.model_dump(), **_folders(job, task), "seed": seed}
            write_json(job.out / f"{task}.json", described)
            continue
        tensors, backbone = {}, load_backbone(wanted.backbone) if task == "detection" else None
        for use, split in (("train", "train"), ("test", wanted.split)):
            pool, total = SPLITS[split], getattr(wanted, use)
            for name, members in DIGITS._asdict().items():
                pixels, targets = make_set(
                    task, images[pool], digits[pool], members, total, seed, split, name
                )
                pixels = feature_maps(backbone, pixels) if backbone else pixels
                tensors[f"{use}.{name}.pixels"], tensors[f"{use}.{name}.targets"] = pixels, targets
        save_file(tensors, job.out / f"{task}.safetensors")


def first_data(job: Context[Params]) -> None:
    """A copy of the first seed's, so that one more seed does not outdate the retraining."""
    seed = job.params.seeds[0]
    for task in TASKS:
        for path in job.input("data", seed=seed).glob(f"{task}.*"):
            copy(path, job.out)
    write_json(job.out / _SEED_FILE, seed)


def seed_of(first: Path) -> int:
    return read_json(first / _SEED_FILE)
