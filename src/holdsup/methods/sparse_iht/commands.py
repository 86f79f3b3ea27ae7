"""`holdsup sparse-iht`. Heavy modules are imported inside the commands, so that --help is quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from holdsup.core.console import (
    DayFirst,
    Decimal,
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

app = typer.Typer(epilog="Example: holdsup sparse-iht fit houses.csv --target price -k 5 --lower 0")

TableFile = Annotated[Path, Argument(metavar="TABLE", help="CSV, TSV, Parquet or xlsx.")]
_SOLVERS = "search is ours, with warm start, restarts and swaps. The rest is the paper's."


def _parse_k(text: str) -> int | None:
    if text == "auto":
        return None
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) > 0):
        raise InputError(f"-k {text}: give a whole number of at least 1, or auto.")
    return int(text)


@app.command(epilog="Example: holdsup sparse-iht fit t.csv --target y -k 5 --lower 0 --upper 1")
def fit(
    table: TableFile,
    target: Annotated[str, Option(metavar="COL", help="The column to predict.")],
    k: Annotated[
        str, Option("-k", "--k", metavar="K", help="The most columns; auto cross-validates.")
    ] = "auto",
    lower: Annotated[float | None, Option(metavar="A", help="Least weight, at most 0.")] = None,
    upper: Annotated[float | None, Option(metavar="B", help="Largest weight, at least 0.")] = None,
    bound: Annotated[
        list[str] | None,
        Option(metavar="COL=A:B", help="One column's bounds; A or B may be empty. Repeatable."),
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Force a column in; it counts towards k. Repeatable."),
    ] = None,
    factor: Annotated[
        list[str] | None, Option(metavar="COL", help="Read a column as levels. Repeatable.")
    ] = None,
    sample_weight: Annotated[
        str | None, Option(metavar="COL", help="The column that says how much each row counts.")
    ] = None,
    cap: Annotated[
        float | None, Option(metavar="C", help="A limit on the weights' norm, or on each group's.")
    ] = None,
    norm: Annotated[Literal["l1", "l2"], Option(help="The norm that --cap limits.")] = "l1",
    groups: Annotated[
        Path | None, Option(metavar="FILE", help="A table of columns and their groups.")
    ] = None,
    task: Annotated[
        Literal["auto", "regression", "classification"],
        Option(help="auto classifies a target of text."),
    ] = "auto",
    solver: Annotated[Literal["search", "iht", "stochastic"], Option(help=_SOLVERS)] = "search",
    max_steps: Annotated[int, Option(min=1, max=10**9, help="For the paper's solvers.")] = 1000,
    ridge: Annotated[float | None, Option(min=0, help="A penalty on standardised weights.")] = None,
    no_intercept: Annotated[bool, Option("--no-intercept", help="Fix it at 0.")] = False,
    max_k: Annotated[int, Option(min=1, help="The largest k that auto tries.")] = 20,
    folds: Annotated[int, Option(min=2, help="Of the cross-validation.")] = 5,
    ignore: Ignore = None,
    drop_missing: Annotated[bool, Option("--drop-missing", help="Drop incomplete rows.")] = False,
    output: Annotated[Path | None, Option("--output", "-o", help="Save the model as JSON.")] = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Fit a regression or a classifier with at most k columns, within limits."""
    require_extra("sparse-iht", "sklearn")
    sparsity = _parse_k(k)
    if output:
        check_output(output, force=force, inputs=filter(None, [table, groups]))

    from holdsup.io.tables import read_table
    from holdsup.methods.sparse_iht.constraints import GroupBalls
    from holdsup.methods.sparse_iht.tables.fitting import fit_table, row_times
    from holdsup.methods.sparse_iht.tables.limits import candidate, read_bounds
    from holdsup.methods.sparse_iht.tables.reading import Grouping, read_examples, read_grouping
    from holdsup.methods.sparse_iht.tables.storage import save_model

    source = read_table(
        table, decimal=decimal, day_first=day_first, missing=missing, encoding=encoding, sheet=sheet
    )
    examples = read_examples(
        source, target, ignore or (), task, drop_missing,
        factors=factor or (), sample_weight=sample_weight,
    )  # fmt: skip
    columns = list(examples.data.columns)
    forced = list(dict.fromkeys(candidate(source, examples, name, "--keep") for name in keep or ()))
    grouping = Grouping({}, [], [])
    if groups:
        grouping = read_grouping(
            groups,
            columns,
            cap,
            complete=False,
            decimal=decimal,
            day_first=day_first,
            missing=missing,
            encoding=encoding,
        )
    elif cap is not None:
        grouping = Grouping({"--cap": list(range(len(columns)))}, [cap], [])
    low, high = read_bounds(source, examples, (lower, upper), bound or ())
    constraint = GroupBalls(
        grouping.members, grouping.caps, norm=int(norm[1]), lower=low, upper=high
    )
    constraint.bind(len(columns))  # its faults are the flags', not the table's
    with about(table):
        model, result = fit_table(
            examples, sparsity, constraint, forced, max_k=max_k, folds=folds,
            seed=seed, times=row_times(source, examples), solver=solver, max_iter=max_steps,
            fit_intercept=not no_intercept,
            **({} if ridge is None else {"ridge": ridge}),
        )  # fmt: skip
    if output:
        save_model(model, output)
    notes = [*source.notes, *grouping.notes, *result.pop("warnings")]
    show({**result, "output": output and str(output), "warnings": notes}, json)


@app.command(epilog="Example: holdsup sparse-iht predict model.json new.csv -o predictions.csv")
def predict(
    model_file: Annotated[Path, Argument(metavar="MODEL", help="Saved by fit -o.")],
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
    """Apply a saved model. The table needs only the columns that have a weight."""
    from holdsup.io.tables import read_table
    from holdsup.methods.sparse_iht.tables.storage import load_model
    from holdsup.plots.tables import to_csv

    if output:
        check_output(output, force=force, inputs=[model_file, table])
    model = load_model(model_file)
    source = read_table(
        table, decimal=decimal, day_first=day_first, missing=missing, encoding=encoding, sheet=sheet
    )
    data = model.encode(source)
    with about(table):
        result = {"rows": source.rows.tolist(), "predictions": model.predict(data).tolist()}
    columns = {"row": result["rows"], "prediction": result["predictions"]}
    if model.classes:
        chances = dict(zip(model.classes, model.probabilities(data).T.tolist(), strict=True))
        result["probabilities"] = chances
        columns |= {f"p_{name}": values for name, values in chances.items()}
    cells = ([str(cell) for cell in row] for row in zip(*columns.values(), strict=True))
    text = to_csv([list(columns), *cells])
    if output:
        write_text(output, text)
    if json:
        show({**result, "warnings": source.notes}, as_json=True)
    else:
        warn(source.notes)
        print(f"output: {output}\n" if output else text, end="")


@app.command(
    epilog="Example: holdsup sparse-iht track prices.csv --index SP500 -k 10 "
    "--sectors sectors.csv --cap 0.25"
)
def track(
    prices: Annotated[Path, Argument(metavar="PRICES", help="A row a date, a column an asset.")],
    index: Annotated[str, Option(metavar="COL", help="The column to follow.")],
    k: Annotated[int, Option("-k", "--k", min=1, metavar="K", help="The most holdings.")],
    sectors: Annotated[
        Path | None, Option(metavar="FILE", help="A table of assets and their sectors.")
    ] = None,
    cap: Annotated[
        float | None, Option(metavar="C", help="The most in one sector; 0.25 is a quarter.")
    ] = None,
    max_weight: Annotated[float | None, Option(help="The most in one asset.")] = None,
    allow_short: Annotated[bool, Option("--allow-short", help="Allow negative weights.")] = False,
    fully_invested: Annotated[
        bool,
        Option("--fully-invested/--allow-cash", help="The weights sum to 1, or to what fits best."),
    ] = True,
    holdout: Annotated[float, Option(help="The last share of dates, for the test alone.")] = 0.25,
    are_returns: Annotated[bool, Option("--returns", help="The table holds returns.")] = False,
    solver: Annotated[Literal["search", "iht"], Option(help=_SOLVERS)] = "search",
    plot: Annotated[
        Path | None,
        Option("--plot", "--output", "-o", help="Default: tracking.png, or the next free number."),
    ] = None,
    no_plot: Annotated[bool, Option("--no-plot", help="Draw nothing.")] = False,
    ignore: Ignore = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Follow an index with k assets under sector caps, and test that on later dates."""
    if cap is not None and sectors is None:
        raise InputError("--cap limits each sector: add --sectors FILE, or use --max-weight.")
    if plot and no_plot:
        raise InputError("give --plot or --no-plot, not both.")
    inputs = filter(None, [prices, sectors])
    plot = None if no_plot else figure_path(plot, "tracking", force=force, inputs=inputs)

    from holdsup.io.tables import read_table
    from holdsup.methods.sparse_iht.portfolios.prices import read_returns
    from holdsup.methods.sparse_iht.portfolios.report import describe, draw
    from holdsup.methods.sparse_iht.portfolios.tracking import track_index
    from holdsup.methods.sparse_iht.tables.reading import Grouping, read_grouping

    table = read_table(
        prices,
        decimal=decimal,
        day_first=day_first,
        missing=missing,
        encoding=encoding,
        sheet=sheet,
    )
    returns = read_returns(table, index, ignore=ignore or (), are_returns=are_returns)
    grouping = Grouping({}, [], [])
    if sectors:
        grouping = read_grouping(
            sectors,
            returns.assets,
            cap,
            complete=True,
            decimal=decimal,
            day_first=day_first,
            missing=missing,
            encoding=encoding,
        )
    tracker = track_index(
        returns.values, returns.index, k, sectors=list(grouping.members.values()),
        cap=grouping.caps, max_weight=max_weight, allow_short=allow_short,
        fully_invested=fully_invested, holdout=holdout, solver=solver,
    )  # fmt: skip
    result, notes = describe(tracker, returns, grouping), [*table.notes, *grouping.notes]
    if max([*grouping.caps, max_weight or 0]) > 1:
        notes.append("a cap above 1 is more than the whole capital. For 25%, write 0.25.")
    if plot:
        save_figure(plot, lambda: draw(tracker, returns, table.column(index), result))
    show({**result, "solver": solver, "plot": plot and str(plot), "warnings": notes}, json)
