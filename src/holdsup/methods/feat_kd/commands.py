"""`holdsup feat-kd`. Heavy modules are imported inside the commands, so that --help is quick."""

from math import inf, isfinite
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any, Literal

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
    show,
    warn,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output, write_text
from holdsup.plots.files import figure_path, save_figure

app = typer.Typer(
    epilog="Example: holdsup feat-kd fit concrete.csv --target strength -o model.json"
)

TableFile = Annotated[Path, Argument(metavar="TABLE", help="CSV, TSV, Parquet or xlsx.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="Saved by fit -o.")]
_FUNCTIONS = ("exp", "log", "sin", "cos", "sqrt")
_METHODS = {"distill": "distill (the paper's)", "greedy": "greedy (our search, with no teacher)"}


def _equations(texts: dict[str, str], legend: dict[str, str]) -> str:
    lines = [f"{target} = {text}" for target, text in texts.items()]
    return "\n".join([*lines, *(f"  {name}: {meaning}" for name, meaning in legend.items())])


def _front(points: list[dict[str, Any]]) -> str:
    lines = ["  size   fit R²  test R²  (* is chosen; --max-size takes another)"]
    for point in points:
        scores = (
            f"{-inf if point[key] is None else point[key]:8.4f}" for key in ("fit_r2", "test_r2")
        )
        formula = shorten(point["formula"], 72, placeholder=" ...")
        lines.append(
            f"{'*' if point['chosen'] else ' '}{point['size']:5} {' '.join(scores)}  {formula}"
        )
    return "\n".join(lines)


def _summary(result: dict[str, Any]) -> dict[str, Any]:
    """What a person wants to see of a fit."""
    kept = (
        "size", "method", "validation_r2", "test_r2", "linear_r2", "teacher_r2", "rows",
        "tested_on", "output", "plot",
    )  # fmt: skip
    summary = {key: result[key] for key in kept if result[key] is not None}
    summary["warnings"] = result["warnings"]
    if len(result["targets"]) > 1:
        summary["test_r2_by_target"] = {k: v["test_r2"] for k, v in result["targets"].items()}
    return summary | {"method": _METHODS[result["method"]]}


@app.command(epilog="Example: holdsup feat-kd fit t.csv --target heat --target cold -o model.json")
def fit(
    table: TableFile,
    target: Annotated[list[str], Option(metavar="COL", help="A column to predict. Repeatable.")],
    method: Annotated[
        Literal["auto", "distill", "greedy"],
        Option(help="greedy is our search, distill the paper's method. auto runs both."),
    ] = "greedy",
    operators: Annotated[
        str, Option(metavar="LIST", help="What our search may use besides + - * / **, or none.")
    ] = ",".join(_FUNCTIONS),
    max_size: Annotated[
        int | None,
        Option(min=1, max=10_000, help="Take the most accurate formula up to this size."),
    ] = None,
    units: Annotated[int, Option(min=1, max=20, help="Terms for each step.")] = 2,
    steps: Annotated[int, Option(min=1, max=10, help="TabNet's decision steps.")] = 3,
    updates: Annotated[int, Option(min=1, max=10**7, help="Of the teacher, if any.")] = 800,
    holdout: Annotated[float, Option(help="The share kept for the test alone; at most 0.5.")] = 0.2,
    shuffle: Annotated[
        bool, Option("--shuffle", help="Test on random rows, and not on the latest by date.")
    ] = False,
    ignore: Ignore = None,
    categorical: Annotated[
        list[str] | None, Option(metavar="COL", help="Its numbers are categories. Repeatable.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the model as JSON.")] = None,
    plot: Annotated[
        Path | None, Option(help="Draw accuracy against size: PNG, PDF or SVG.")
    ] = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    device: Device = "auto",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Find a short formula for one or more columns, and test it on rows that it has not seen."""
    require_extra("feat-kd", "sklearn", *([] if method == "greedy" else ["torch"]))
    if not 0 < holdout <= 0.5:
        raise InputError(f"--holdout {holdout}: give a share above 0 and at most 0.5.")
    if output:
        check_output(output, force=force, inputs=[table])
    if plot:
        figure_path(plot, "front", force=force, inputs=[table])
        if output and plot.resolve() == output.resolve():
            raise InputError(f"{plot}: is named by both -o and --plot. Give two names.")
    functions = [name for name in operators.lower().replace(",", " ").split() if name != "none"]
    if unknown := [name for name in functions if name not in _FUNCTIONS]:
        raise InputError(
            f"--operators {unknown[0]}: use some of {','.join(_FUNCTIONS)}, or none. Arithmetic "
            "and powers are always allowed."
        )
    if max_size and method != "greedy":
        raise InputError("--max-size limits our search only. Lower --units or --steps instead.")

    from holdsup.io.frames import counter_notes
    from holdsup.io.tables import read_table
    from holdsup.methods.feat_kd.estimator import FeatKDRegressor
    from holdsup.methods.feat_kd.holdout import fit_and_test
    from holdsup.methods.feat_kd.model import save_model
    from holdsup.methods.feat_kd.table_input import read_examples

    if method != "greedy":
        from holdsup.training.devices import choose_device

        choose_device(device)  # its fault is the flag's, not the table's
    source = read_table(
        table, decimal=decimal, day_first=day_first, missing=missing, encoding=encoding, sheet=sheet
    )
    x, y, notes = read_examples(source, target, ignore or (), categorical or ())
    estimator = FeatKDRegressor(
        method, units=units, steps=steps, operators=functions, max_size=max_size, updates=updates,
        device=device, random_state=seed % 2**32,
    )  # fmt: skip
    with about(table):
        result = fit_and_test(estimator, x, y, holdout, seed, shuffle=shuffle)
    if output:
        save_model(estimator.model_, output)
    if plot:
        from holdsup.methods.feat_kd.front_plot import draw_front

        save_figure(plot, lambda: draw_front(result))
    counters = counter_notes(source.frame[x.select_dtypes("number").columns])
    result |= {"output": output and str(output), "plot": plot and str(plot)}
    result["warnings"] = [*source.notes, *notes, *counters, *result["warnings"]]
    if not json:
        print(_equations(estimator.model_.to_text(), result["where"]))
        print(f"\n{_front(result['front'])}\n")
    show(result if json else _summary(result), json)


@app.command(epilog="Example: holdsup feat-kd predict model.json new.csv -o predictions.csv")
def predict(
    model_file: ModelFile,
    table: TableFile,
    output: Annotated[Path | None, Option("--output", "-o", help="Write a CSV file.")] = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Apply a saved formula, and warn of rows outside the training range. Needs no torch."""
    from holdsup.io.tables import read_table
    from holdsup.methods.feat_kd.model import load_model
    from holdsup.methods.feat_kd.table_input import read_new_rows
    from holdsup.plots.tables import to_csv

    if output:
        check_output(output, force=force, inputs=[model_file, table])
    model = load_model(model_file)
    source = read_table(
        table, decimal=decimal, day_first=day_first, missing=missing, encoding=encoding, sheet=sheet
    )
    frame, notes = read_new_rows(source, model)
    with about(table):
        columns = [[v if isfinite(v) else None for v in c] for c in model.predict(frame).T.tolist()]
        outside, messages = model.outside_range(frame)
    if any(None in column for column in columns):
        messages.append("the formula has no finite value in some rows. They are left empty.")
    warnings = [*source.notes, *(f"{table}: {message}" for message in (*notes, *messages))]
    rows, flags = source.rows.tolist(), outside.tolist()
    cells = (
        ["" if cell is None else str(cell) for cell in row]
        for row in zip(rows, *columns, map(int, flags), strict=True)
    )
    csv = to_csv([["row", *model.targets, "outside_range"], *cells])
    if output:
        write_text(output, csv)
    if json:
        predictions = dict(zip(model.targets, columns, strict=True))
        result = {"rows": rows, "predictions": predictions, "outside_range": flags}
        show(result | {"warnings": warnings}, as_json=True)
    else:
        warn(warnings)
        print(f"output: {output}\n" if output else csv, end="")


@app.command(epilog="Example: holdsup feat-kd export model.json --as latex")
def export(
    model_file: ModelFile,
    form: Annotated[
        Literal["text", "sympy", "latex"], Option("--as", help="sympy prints its srepr.")
    ] = "text",
    json: Json = False,
) -> None:
    """Print a saved model's formulas."""
    from holdsup.methods.feat_kd.model import load_model

    model = load_model(model_file)
    if form == "sympy":
        expressions = model.to_sympy()
        from sympy import srepr

        texts = {target: srepr(expression) for target, expression in expressions.items()}
    else:
        texts = model.to_latex() if form == "latex" else model.to_text()
    if json:
        show({"formulas": texts, "where": model.legend()}, as_json=True)
    else:
        print(_equations(texts, model.legend()) if form == "text" else "\n".join(texts.values()))
