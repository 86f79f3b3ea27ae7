"""`holdsup distributed-estimation`. Heavy modules are imported inside the commands."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from holdsup.core.console import (
    DayFirst,
    Decimal,
    Encoding,
    Force,
    Json,
    Missing,
    Seed,
    Sheet,
    progress_bars,
    show,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output
from holdsup.methods.distributed_estimation.tasks import LayerName, Model, ProtocolName
from holdsup.plots.files import figure_path

_EXAMPLE = "Example: holdsup distributed-estimation"
_PLAN_EXAMPLE = f"{_EXAMPLE} plan --terminals 1024 --samples 256 --bits 4 --smoothness 1 --json"
app = typer.Typer(epilog=f"{_EXAMPLE} simulate samples.csv --terminal device --x hour")

Range = tuple[float, float] | None
ModelOption = Annotated[
    Model, Option(help="density needs only x. heteroskedastic learns the mean of y squared.")
]
XRange = Annotated[
    Range, Option(metavar="LOW HIGH", help="By default round numbers about the table's x, or 0 1.")
]
YRange = Annotated[Range, Option(metavar="LOW HIGH", help="y is clipped to it. Tight is best.")]
Smoothness = Annotated[float, Option(metavar="R", help="How many derivatives the curve has.")]
Roughness = Annotated[
    float | None, Option(help="Size of the R-th derivative, with x scaled to 0..1.")
]
LayerOption = Annotated[LayerName, Option(help="box is ours; the wavelets are the paper's.")]
Cells = Annotated[int | None, Option(metavar="K", help="Fix the resolution.")]
TerminalColumn = Annotated[str, Option("--terminal", metavar="COLUMN", help="Who holds a row.")]
XColumn = Annotated[str, Option("--x", metavar="COLUMN", help="The column of x.")]
YColumn = Annotated[str, Option("--y", metavar="COLUMN", help="The column of y.")]
PlanFile = Annotated[Path, Argument(metavar="PLAN", help="This round's plan.")]
TableFile = Annotated[Path, Argument(metavar="TABLE", help="CSV, Parquet or xlsx; a sample a row.")]
PrivateRoster = Annotated[
    Path | None,
    Option(metavar="TABLE", help="The plan's private roster, to check and show terminals' names."),
]


def _require() -> None:
    require_extra("distributed-estimation", "numba", "pywt")


@app.command(epilog=_PLAN_EXAMPLE)
def plan(
    terminals: Annotated[int | None, Option(metavar="M", help="How many terminals.")] = None,
    samples: Annotated[int | None, Option(metavar="N", help="Samples at each.")] = None,
    bits: Annotated[int | None, Option(metavar="L", help="Bits that each may send.")] = None,
    smoothness: Smoothness = 1.0,
    target: Annotated[
        float | None,
        Option(metavar="ERROR", help="Solve for --bits or --terminals, whichever is left out."),
    ] = None,
    roster: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="For named or unequal terminals, in place of M and N: the columns terminal and "
            "samples, or the samples themselves, on which plans are then rehearsed.",
        ),
    ] = None,
    model: ModelOption = "density",
    x_range: XRange = None,
    y_range: YRange = None,
    roughness: Roughness = None,
    layer: LayerOption = "box",
    uniform_design: Annotated[
        bool, Option("--uniform-design", help="Trust x to be uniform, as the paper does.")
    ] = False,
    cells: Cells = None,
    protocol: Annotated[ProtocolName | None, Option(help="Fix the inner protocol.")] = None,
    one_round: Annotated[bool, Option("--one-round", help="Terminals hear no feedback.")] = False,
    dropout: Annotated[float, Option(help="The share expected to stay silent.")] = 0.0,
    publish_names: Annotated[
        bool, Option("--publish-names", help="Write the roster's names into the public plan.")
    ] = False,
    smooth: Annotated[bool, Option(help="Smooth the box layer's curve if it is noisy.")] = True,
    output: Annotated[Path | None, Option("--output", "-o", help="Write the plan here.")] = None,
    terminal: TerminalColumn = "terminal",
    x: XColumn = "x",
    y: YColumn = "y",
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Say what a bit budget buys, or what reaches a target error, and write the public plan."""
    _require()
    from holdsup.methods.distributed_estimation import storage, tables, workflows
    from holdsup.methods.distributed_estimation.fleet import Roster

    if roster and (terminals, samples) != (None, None):
        raise InputError("--roster takes the place of --terminals and --samples. Leave them out.")
    if not roster and samples is None:
        raise InputError("give --samples, or a --roster.")
    if [bits, roster or terminals].count(None) != (target is not None):
        raise InputError(
            "give --terminals and --bits, or one of them and a --target to solve for the other."
        )
    if output:
        check_output(output, force=force, inputs=[roster] if roster else [])

    fleet, data, notes = None, None, list[str]()
    if roster:
        layout = tables.Layout(terminal, x, y, decimal, day_first, sheet, missing, encoding)
        fleet, data, notes = workflows.read_roster(roster, layout, model)
    elif terminals is not None and samples is not None:
        fleet = Roster.equal(terminals, samples)
    settings = {
        "model": model, "x_range": x_range, "y_range": y_range, "smoothness": smoothness,
        "roughness": roughness, "layer": layer, "uniform_design": uniform_design, "smooth": smooth,
    }  # fmt: skip
    task = workflows.task_from(settings, data)
    options: dict[str, Any] = {
        "cells": cells, "protocol": protocol, "one_round": one_round, "dropout": dropout,
        "publish_names": publish_names,
    }  # fmt: skip
    if fleet and data:
        result = workflows.plan_for_samples(task, fleet, data, bits, target, seed, **options)
    else:
        result = workflows.solve_plan(task, fleet, samples, bits, target, **options)
    if output:
        storage.save_plan(result, output)
    warnings = [*notes, *workflows.plan_notes(task, result, data is not None)]
    extra = {"target": target, "output": output and str(output), "warnings": warnings}
    show({**workflows.describe(result), **extra}, json)


@app.command(epilog=f"{_EXAMPLE} encode plan.json samples.csv -o round1.msg")
def encode(
    plan: PlanFile,
    table: TableFile,
    output: Annotated[Path, Option("--output", "-o", help="The message file to write.")],
    name: Annotated[
        str | None, Option("--as", metavar="NAME", help="All rows belong to this one terminal.")
    ] = None,
    roster: PrivateRoster = None,
    terminal: TerminalColumn = "terminal",
    x: XColumn = "x",
    y: YColumn = "y",
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write the messages of those terminals in the table whose round it is."""
    _require()
    from holdsup.methods.distributed_estimation.tables import Layout
    from holdsup.methods.distributed_estimation.workflows import encode_file

    check_output(output, force=force, inputs=[plan, table, roster or plan])
    layout = Layout(terminal, x, y, decimal, day_first, sheet, missing, encoding)
    show(encode_file(plan, table, output, layout, name, seed, roster), json)


@app.command(epilog=f"{_EXAMPLE} decode plan.json round1.msg --next plan2.json -o curve.csv")
def decode(
    plan: PlanFile,
    messages: Annotated[
        list[Path] | None,
        Argument(help="This round's files, or folders of .msg files. None for a finished plan."),
    ] = None,
    following: Annotated[
        Path | None, Option("--next", metavar="PLAN", help="Write the plan after this round here.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The curve as CSV, written in the last round.")
    ] = None,
    points: Annotated[int, Option(min=2, max=10**6, help="Rows of the curve.")] = 201,
    salvage: Annotated[
        bool, Option("--salvage", help="Use the whole messages of a truncated or damaged file.")
    ] = False,
    confidence: Annotated[float, Option(help="Of the band from low to high.")] = 0.95,
    roster: PrivateRoster = None,
    terminal: TerminalColumn = "terminal",
    x: XColumn = "x",
    y: YColumn = "y",
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Read a round's messages. Gives the next round's plan, or after the last round the curve."""
    _require()
    from holdsup.methods.distributed_estimation.tables import Layout
    from holdsup.methods.distributed_estimation.workflows import decode_files, message_files

    files = message_files(messages or [])
    if output and following and output.resolve() == following.resolve():
        raise InputError(f"{output}: is given for both -o and --next. Choose two files.")
    for path in filter(None, (output, following)):
        check_output(path, force=force, inputs=[plan, *files, roster or plan])
    layout = Layout(terminal, x, y, decimal, day_first, sheet, missing, encoding)
    result = decode_files(
        plan, files, output, following, points, salvage, confidence, roster, layout
    )
    if not json:
        if result["finished"] and not (output or following):
            result["warnings"].append("the curve is not saved. Add -o curve.csv, or --json.")
        del result["curve"]
    show(result, json)


def _budgets(text: str) -> list[int]:
    parts = text.replace(",", " ").split()
    if not parts or not all(part.isdecimal() and len(part) < 9 for part in parts):
        raise InputError(f"--bits {text!r}: write whole numbers, like 2,4,8.")
    return [int(part) for part in parts]


@app.command(epilog=f"{_EXAMPLE} simulate samples.csv --terminal device --x hour --plot bits.png")
def simulate(
    table: TableFile,
    output: Annotated[
        Path | None,
        Option("--plot", "--output", "-o", help="The figure; by default error-by-bits.png."),
    ] = None,
    bits: Annotated[str, Option(metavar="L,L,...", help="Budgets to try.")] = "1,2,4,8,16,32,64",
    terminals: Annotated[
        int | None,
        Option(
            min=1, metavar="M", help="Deal the rows at random to M terminals, whoever holds them."
        ),
    ] = None,
    model: ModelOption = "density",
    terminal: TerminalColumn = "terminal",
    x: XColumn = "x",
    y: YColumn = "y",
    x_range: XRange = None,
    y_range: YRange = None,
    smoothness: Smoothness = 1.0,
    roughness: Roughness = None,
    layer: LayerOption = "box",
    cells: Cells = None,
    repeats: Annotated[int, Option(min=1, max=1000, help="Runs to average.")] = 3,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Plot error against bits on your own samples, by really sending the messages."""
    _require()
    import pandas as pd

    from holdsup.methods.distributed_estimation import tables, workflows

    output = figure_path(output, "error-by-bits", force=force, inputs=[table])
    budgets, layout = (
        _budgets(bits),
        tables.Layout(terminal, x, y, decimal, day_first, sheet, missing, encoding),
    )
    data = tables.samples_of(layout.read(table), layout, model, deal=terminals, seed=seed)
    settings = {
        "model": model, "x_range": x_range, "y_range": y_range, "smoothness": smoothness,
        "roughness": roughness, "layer": layer,
    }  # fmt: skip
    task = workflows.task_from(settings, data)
    with progress_bars() as progress:
        result = workflows.simulate_samples(
            task, data, layout, output, bits=budgets, cells=cells, repeats=repeats, seed=seed,
            progress=progress,
        )  # fmt: skip
    if json:
        show(result, json)
        return
    rows = pd.DataFrame(result.pop("results"))
    show(result, json)
    print(rows.to_string(index=False, float_format="{:.3g}".format))
