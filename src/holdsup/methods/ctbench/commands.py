"""`holdsup ctbench`. Heavy modules are imported inside the commands, so that --help is quick."""

import math
import time
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from holdsup.core.console import (
    DayFirst,
    Decimal,
    Device,
    Encoding,
    Force,
    Ignore,
    Json,
    Missing,
    Seed,
    Sheet,
    about,
    progress_bars,
    show,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output, write_text
from holdsup.training.launched import data_parallel

app = typer.Typer(epilog="Example: holdsup ctbench verify net.onnx property.vnnlib --timeout 60")

Data = Annotated[
    Path,
    Argument(
        metavar="DATA", help="An .npz with x and y, a table, or an image folder for each class."
    ),
]
Eps = Annotated[str, Option(metavar="E", help="How far each input may move: 0.1 or 8/255.")]
Limits = Annotated[
    tuple[float, float] | None,
    Option("--range", metavar="LOW HIGH", help="Of all inputs. [0 1 if the data lies there]"),
]
Target = Annotated[str | None, Option(metavar="COLUMN", help="A table's column of labels.")]
Split = Annotated[str, Option(metavar="HOW", help="Branch on the input, on a relu, or auto.")]
_COLUMNS = ("sample", "label", "prediction", "verdict", "stage", "margin", "bound", "nodes")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _show(result: dict[str, Any], as_json: bool) -> None:
    ends = ["no limit" if end is None else end for end in result["range"]]
    show(result if as_json else {**result, "range": ends, "results": None}, as_json)


def _radius(text: str, limits: tuple[float, float] | None) -> float:
    if limits and not limits[0] < limits[1]:
        raise InputError(f"--range {limits[0]} {limits[1]}: give the lower end, then the higher.")
    top, slash, bottom = text.partition("/")
    try:
        eps = float(top) / float(bottom if slash else 1)
    except (ValueError, ZeroDivisionError):
        eps = math.nan
    if not 0 <= eps < math.inf:
        raise InputError(f"--eps {text!r}: give a number that is not negative, as 0.1 or 8/255.")
    return eps


@app.command(epilog="Example: holdsup ctbench verify net.onnx property.vnnlib --timeout 60 --json")
def verify(
    network: Annotated[Path, Argument(metavar="NET.onnx", help="Affine layers and ReLUs.")],
    claim: Annotated[Path, Argument(metavar="PROPERTY.vnnlib", help="It asserts the unsafe set.")],
    timeout: Annotated[float, Option(min=0, metavar="S", help="Seconds, reading included.")] = 60,
    nodes: Annotated[int | None, Option(min=0, help="A limit that repeats exactly.")] = None,
    split: Split = "auto",
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Prove a property (unsat), or find an input that breaks it (sat)."""
    started = time.monotonic()
    require_extra("ctbench-verify", "onnx", "onnxruntime")
    from holdsup.methods.ctbench import verification
    from holdsup.methods.ctbench.onnx_reader import read_onnx
    from holdsup.methods.ctbench.vnnlib import read_vnnlib

    verification.check_split(split)
    if math.isnan(timeout):
        raise InputError("--timeout is nan. Give a number of seconds.")
    net, asserted = read_onnx(network), read_vnnlib(claim)
    left = max(0, timeout - (time.monotonic() - started))
    with about(claim):
        found = verification.verify(
            net, asserted, timeout=left, nodes=nodes, split=split, seed=seed
        )
    witness: Any = None if found.witness is None else found.witness.tolist()
    output = net.replay(found.witness).tolist() if witness and net.replay else None  # type: ignore[arg-type]
    result = {
        "result": found.result,
        "witness": witness and (witness if json else list(map(repr, witness))),  # every digit
        "output": output,
        "stage": found.stage,
        "nodes": found.nodes,
        "seconds": round(time.monotonic() - started, 3),
        "warnings": asserted.notes,
    }
    show(result, json)


@app.command(epilog="Example: holdsup ctbench train digits.npz --method mtl-ibp --eps 0.1")
@data_parallel
def train(
    data: Data,
    eps: Eps,
    method: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="standard, pgd, edac, ibp, crown-ibp, sabr, taps, staps or mtl-ibp. [ibp]",
        ),
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="The ONNX file.")] = Path("model.onnx"),
    network: Annotated[
        str | None, Option(metavar="NAME", help="mlp, small or cnn7. [small for images, else mlp]")
    ] = None,
    epochs: Annotated[int | None, Option(min=1, help="[20, or enough for 1,200 steps]")] = None,
    batch: Annotated[
        int | None, Option("--batch-size", "--batch", min=2, help="Samples in a step. [64]")
    ] = None,
    learning_rate: Annotated[
        float | None, Option("--learning-rate", "--lr", help="Of Adam. [0.005]")
    ] = None,
    settings: Annotated[
        Path | None, Option(metavar="YAML", help="Any key of network, objective and schedule.")
    ] = None,
    limits: Limits = None,
    holdout: Annotated[float, Option(min=0, max=0.9, help="Share kept for the score.")] = 0.1,
    target: Target = None,
    ignore: Ignore = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Train a classifier to be robust, and write it as ONNX."""
    require_extra("ctbench", "onnx", "onnxruntime", "torch")
    from holdsup.io.settings import parse_settings, read_yaml
    from holdsup.methods.ctbench.settings import ARCHITECTURES
    from holdsup.methods.ctbench.workflows import Recipe, train_file
    from holdsup.training.devices import choose_device

    radius, _ = _radius(eps, limits), choose_device(device)
    if math.isnan(holdout):
        raise InputError("--holdout is nan. Give a share, such as 0.1.")
    if network not in (None, *ARCHITECTURES):
        raise InputError(f"--network {network!r} is unknown. Use {', '.join(ARCHITECTURES)}.")
    check_output(output, force=force, inputs=[data, settings] if settings else [data])
    from_file = parse_settings(Recipe, read_yaml(settings) if settings else {}, str(settings))
    given = from_file.model_dump(exclude_unset=True)
    flags = {
        "objective": _given(method=method and method.lower().replace("-", "_")),
        "schedule": _given(epochs=epochs, batch=batch, learning_rate=learning_rate),
    }
    given |= {key: {**given.get(key, {}), **values} for key, values in flags.items()}
    recipe = parse_settings(Recipe, given | _given(network=ARCHITECTURES.get(network or "")), "")
    with progress_bars() as bars:
        result = train_file(
            data, output, radius, recipe, limits=limits, holdout=holdout, seed=seed, device=device,
            progress=partial(bars, "Training"), target=target, decimal=decimal, sheet=sheet,
            day_first=day_first, missing=missing, encoding=encoding, ignore=ignore or (),
        )  # fmt: skip
    _show(result, json)


@app.command(
    epilog="Example: holdsup ctbench certify model.onnx test.npz --eps 0.1 -o verdicts.csv"
)
def certify(
    model: Annotated[Path, Argument(metavar="MODEL", help="An ONNX classifier that gives logits.")],
    data: Data,
    eps: Eps,
    output: Annotated[Path | None, Option("--output", "-o", help="A CSV of verdicts.")] = None,
    nodes: Annotated[int, Option(min=0, help="Of branch and bound, for each sample.")] = 1000,
    timeout: Annotated[
        float | None, Option(metavar="S", help="Seconds of branching, for each sample.")
    ] = None,
    split: Split = "auto",
    first: Annotated[int | None, Option(min=1, metavar="N", help="Only so many samples.")] = None,
    limits: Limits = None,
    target: Target = None,
    ignore: Ignore = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """For each sample: certified, falsified with an input that replays, or unknown."""
    require_extra("ctbench-verify", "onnx", "onnxruntime")
    from holdsup.io.settings import parse_settings
    from holdsup.methods.ctbench.settings import Effort
    from holdsup.methods.ctbench.workflows import certify_file
    from holdsup.plots.tables import cell_text, to_csv

    radius = _radius(eps, limits)
    effort = parse_settings(Effort, {"nodes": nodes, "timeout": timeout, "split": split}, "")
    if output:
        check_output(output, force=force, inputs=[model, data])
    with progress_bars() as bars:
        result = certify_file(
            model, data, radius, effort, limits=limits, first=first, seed=seed, target=target,
            progress=partial(bars, "Certifying"), decimal=decimal, sheet=sheet,
            day_first=day_first, missing=missing, encoding=encoding, ignore=ignore or (),
        )  # fmt: skip
    table = to_csv(
        [_COLUMNS, *([cell_text(row[key]) for key in _COLUMNS] for row in result["results"])]
    )
    if output:
        write_text(output, table)
    elif not json:
        print(table)
    _show(result, json)
