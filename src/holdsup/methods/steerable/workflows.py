"""What the commands do, from files to files."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from holdsup.core.errors import InputError
from holdsup.core.files import check_output, write_json
from holdsup.core.folders import writing_folder
from holdsup.io.formats import Format
from holdsup.methods.steerable.examples import (
    Examples,
    Mapped,
    files_by_key,
    key_of,
    read_examples,
    read_folder,
    read_samples,
)
from holdsup.methods.steerable.fitting import confusion, dice
from holdsup.methods.steerable.holdout import hold_out
from holdsup.methods.steerable.learning import fit, mask_values
from holdsup.methods.steerable.model import Model
from holdsup.methods.steerable.preparation import survey
from holdsup.methods.steerable.volume_files import check_mask_name, kind_of, read_volume, write_mask
from holdsup.methods.steerable.volumes import Volume
from holdsup.plots.tables import to_csv

Progress = Callable[[int, int], None]
_MASK_LIST, _LIST_FORMAT = "masks.json", Format()
_MASK_SUFFIX = {"image": ".png", "nifti": ".nii.gz", "npy": ".npy", "npz": ".npy"}


def _score(model: Model, held: Examples) -> dict[str, Any]:
    pairs = zip(held.samples, held.targets, strict=True)
    if not model.segments:
        return {"accuracy": float(np.mean([model.predict(x) == y for x, y in pairs]))}
    count = len(model.classes) + 1  # the last is any class that training never saw
    counts = np.zeros((count, count), int)
    for volume, mask in pairs:
        values = mask_values(mask, volume)
        truth = np.where(
            np.isin(values, model.classes), np.searchsorted(model.classes, values), count - 1
        )
        counts += confusion(model.probabilities(volume).argmax(axis=0), truth, count)
    scores = zip(model.classes, dice(counts).tolist(), strict=False)
    return {"dice": {str(name): None if np.isnan(score) else score for name, score in scores}}


def train(
    data: Path, output: Path, holdout: float, subject: str | None, seed: int, **options: Any
) -> dict[str, Any]:
    examples = read_examples(data)
    split = hold_out(examples, holdout, seed, subject)
    held = split.items
    kept = sorted(set(range(len(examples.targets))) - set(held))

    def part(items: list[int]) -> Examples:
        both = (examples.samples, examples.targets)
        return Examples(*(Mapped(each.__getitem__, items) for each in both))  # type: ignore[arg-type]

    # A bad file among those held out must not come to light only after training.
    survey(part([kept[0], *held]).samples, "classification", None, None, scale_each=False)
    if not np.isscalar(examples.targets[0]):
        for item in held:
            mask_values(examples.targets[item], examples.samples[item])
    model = fit(part(kept).samples, part(kept).targets, seed=seed, **options)
    model.save(output)
    side, longest = model.prepare.side, max(examples.samples[kept[0]].grid)
    shrunk = [
        f"samples of side {longest} were shrunk to {side}, so the model sees no finer detail. "
        "--size sets that."
    ] * (not model.segments and longest > side)
    return {
        "model": str(output),
        **model.prepare.model_dump(include={"task", "dim", "side"}),
        "classes": list(model.classes),
        "weights": sum(weight.numel() for weight in model.network.parameters()),
        "trained_on": len(kept),
        "held_out": len(held),
        **({"held_out_subjects": len(split.subjects)} if split.subjects else {}),
        **(_score(model, part(held)) if held else {}),
        "warnings": [*examples.notes, *shrunk, *split.notes],
    }


def samples_for(model: Model, path: Path) -> tuple[Sequence[Volume], bool]:
    """Those of a folder or a file, and whether they come from one array."""
    if path.is_dir():
        return read_folder(path), False
    return read_samples(path, model.prepare.dim, len(model.prepare.offset))


def classify(model: Model, path: Path, progress: Progress) -> list[dict[str, Any]]:
    samples, rows = samples_for(model, path)[0], []
    for done, volume in enumerate(samples, 1):
        chances = model.probabilities(volume)
        rows.append({
            "input": volume.name,
            "class": model.classes[chances.argmax()],
            "probabilities": dict(zip(map(str, model.classes), chances.tolist(), strict=True)),
        })  # fmt: skip
        progress(done, len(samples))
    return rows


def classes_as_csv(rows: list[dict[str, Any]]) -> str:
    header = ["input", "class", *(f"p({name})" for name in rows[0]["probabilities"])]
    lines = (
        [row["input"], str(row["class"]), *(f"{p:.4f}" for p in row["probabilities"].values())]
        for row in rows
    )
    return to_csv([header, *lines])


def _mask_row(name: str, output: Path, mask: np.ndarray) -> dict[str, Any]:
    values, counts = np.unique(mask, return_counts=True)
    sizes = dict(zip(map(str, values), counts.tolist(), strict=True))
    return {"input": name, "mask": str(output), "points": sizes}


def segment_file(
    model: Model, path: Path, output: Path | None, force: bool, progress: Progress
) -> list[dict[str, Any]]:
    samples, stacked = samples_for(model, path)
    output = output or Path(f"{key_of(path, path.parent)}-mask{_MASK_SUFFIX[kind_of(path)]}")
    check_output(output, force=force, inputs=[path])
    if stacked and output.suffix.lower() != ".npy":
        raise InputError(f"{output}: cannot hold a stack of masks. Use .npy.")
    check_mask_name(output, samples[0])
    masks = []
    for volume in samples:
        masks.append(model.predict(volume))
        progress(len(masks), len(samples))
    mask = np.stack(masks) if stacked else masks[0]
    write_mask(output, mask, samples[0])
    return [_mask_row(str(path), output, mask)]


def segment_folder(
    model: Model, folder: Path, output: Path | None, force: bool, progress: Progress
) -> list[dict[str, Any]]:
    output = output or Path(f"{folder.resolve().name}-masks")
    check_output(output, force=force, inputs=[folder], folder_marker=_MASK_LIST)
    if output.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{output}: lies among the inputs. Choose another -o.")
    files, rows = files_by_key(folder), []
    with writing_folder(output, _MASK_LIST) as partial:
        for key, path in files.items():
            name, volume = key + _MASK_SUFFIX[kind_of(path)], read_volume(path)
            write_mask(partial / name, mask := model.predict(volume), volume)
            rows.append(_mask_row(str(path), output / name, mask))
            progress(len(rows), len(files))
        write_json(partial / _MASK_LIST, {"format": _LIST_FORMAT.number, "masks": rows})
    return rows
