"""`holdsup steerable`. Heavy modules are imported inside the commands, so that --help is quick."""

import math
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from holdsup.core.console import Device, Force, Json, Seed, print_json, progress_bars, show
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output, write_text

app = typer.Typer(epilog="Example: holdsup steerable train cells/ -o model")

ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="The folder that train wrote.")]
_INPUT = "An image, .npy, .npz or NIfTI file, or a folder of them."


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _finite(**options: float | None) -> None:
    for name, value in _given(**options).items():
        if not math.isfinite(value):
            raise InputError(f"--{name} is {value}. Give a finite number.")


def _widths(text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"--widths {text!r}: write whole numbers like 4,8,8.") from None


@app.command(epilog="Example: holdsup steerable train scans/ -o model --size 24 --steps 2000")
def train(
    data: Annotated[
        Path,
        Argument(
            metavar="DATA",
            help="A folder for each class; images/ and masks/; or an .npz with x and y.",
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The model's folder.")
    ] = Path("steerable-model"),
    size: Annotated[
        int | None,
        Option(min=4, max=1024, help="Side of a resized sample [up to 128; 32 in 3-D] or a patch."),
    ] = None,
    voxel: Annotated[
        float | None, Option(min=1e-9, help="Segment at this spacing, in mm or in pixels.")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="Of training. [600]")] = None,
    batch: Annotated[
        int | None, Option("--batch-size", "--batch", min=2, help="Samples or patches in a step.")
    ] = None,
    learning_rate: Annotated[
        float | None, Option("--learning-rate", "--lr", help="At its peak. [0.02]")
    ] = None,
    widths: Annotated[
        str | None, Option(metavar="N,N,...", help="Fields of each order, by level. [4,8,8]")
    ] = None,
    max_order: Annotated[int | None, Option(help="Highest frequency. [2; 1 in 3-D]")] = None,
    layers: Annotated[int | None, Option(help="Of the transformer; 0 for none. [1]")] = None,
    settings: Annotated[
        Path | None, Option(metavar="YAML", help="Any other key of the architecture.")
    ] = None,
    augment: Annotated[bool, Option(help="Rotate half the samples at random.")] = True,
    scale_each: Annotated[
        bool, Option("--scale-each", help="For intensities in arbitrary units, as in MRI.")
    ] = False,
    holdout: Annotated[float, Option(min=0, max=0.9, help="Share kept for the score.")] = 0.2,
    subject: Annotated[
        str | None,
        Option(metavar="REGEX", help="The part of a name shared by files held out together."),
    ] = None,
    seed: Seed = 0,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Train a classifier, or a segmenter if there are masks, on images or volumes."""
    require_extra("steerable", "torch")
    from holdsup.io.settings import parse_settings, read_yaml
    from holdsup.methods.steerable import workflows
    from holdsup.methods.steerable.settings import MANIFEST, Architecture, Training

    _finite(holdout=holdout, voxel=voxel)
    inputs = [data, settings] if settings else [data]
    check_output(output, force=force, inputs=inputs, folder_marker=MANIFEST)
    shape = _given(widths=_widths(widths), max_order=max_order, layers=layers)
    shape = {**(read_yaml(settings) if settings else {}), **shape}
    plan = _given(steps=steps, batch=batch, learning_rate=learning_rate)
    architecture = parse_settings(Architecture, shape, str(settings or ""))
    training = parse_settings(Training, plan, "")
    with progress_bars() as progress:
        result = workflows.train(
            data, output, holdout, subject, seed, architecture=architecture, training=training,
            size=size, voxel=voxel, scale_each=scale_each, augment=augment, device=device,
            progress=partial(progress, "Training"),
        )  # fmt: skip
    show(result, json)


@app.command(epilog="Example: holdsup steerable predict model scan.nii.gz -o mask.nii.gz")
def predict(
    model: ModelFolder,
    path: Annotated[Path, Argument(metavar="INPUT", help=_INPUT)],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A CSV of classes, a mask, or a folder of masks."),
    ] = None,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Give each sample's class, or write its mask."""
    require_extra("steerable", "torch")
    from holdsup.methods.steerable import workflows
    from holdsup.methods.steerable.model import load_model

    loaded = load_model(model, device)
    if output and not loaded.segments:
        if output.suffix.lower() != ".csv":
            raise InputError(f"{output}: classes are written as CSV. End the name in .csv.")
        check_output(output, force=force, inputs=[path])
    with progress_bars() as bars:
        progress = partial(bars, "Predicting")
        if loaded.segments:
            segment = workflows.segment_folder if path.is_dir() else workflows.segment_file
            rows = segment(loaded, path, output, force, progress)
        else:
            rows = workflows.classify(loaded, path, progress)
    if output and not loaded.segments:
        write_text(output, workflows.classes_as_csv(rows))
    if json:
        print_json(rows)
    elif loaded.segments:
        print(*(f"{row['input']}: {row['mask']}" for row in rows), sep="\n")
    elif output:
        show({"output": str(output), "samples": len(rows)}, as_json=False)
    else:
        print(workflows.classes_as_csv(rows), end="")


@app.command(epilog="Example: holdsup steerable equivariance model cells/round --plot error.png")
def equivariance(
    model: ModelFolder,
    path: Annotated[
        Path | None, Argument(metavar="[INPUT]", help=f"{_INPUT} By default, smooth noise.")
    ] = None,
    step: Annotated[float, Option(min=1, max=180, metavar="DEG", help="Between angles.")] = 7.5,
    plot: Annotated[Path | None, Option(help="PNG, PDF or SVG. [equivariance.png]")] = None,
    seed: Seed = 0,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Plot how far the model's output is from turning with its input, against the angle."""
    require_extra("steerable", "torch")
    from holdsup.methods.steerable.inspection import draw, inspect_model
    from holdsup.methods.steerable.model import load_model
    from holdsup.plots.files import figure_path, save_figure

    _finite(step=step)
    plot = figure_path(plot, "equivariance", force=force, inputs=[path] if path else [])
    report = inspect_model(load_model(model, device), path, step, seed)
    save_figure(plot, partial(draw, report))
    curves = () if json else ("angles", "errors")
    show({**{key: v for key, v in report.items() if key not in curves}, "plot": str(plot)}, json)
