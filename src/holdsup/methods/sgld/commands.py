"""`holdsup sgld`. Heavy modules are imported inside the commands, so that --help is quick."""

import csv
from functools import partial
from itertools import count
from pathlib import Path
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
    Sheet,
    print_json,
    progress_bars,
    show,
    warn,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output, write_text
from holdsup.methods.sgld.checks import delta_warnings
from holdsup.methods.sgld.guarantees import rounded_up
from holdsup.methods.sgld.rendering import print_bounds, print_guarantees

_EXAMPLE = "Example: holdsup sgld privacy --noise-multiplier 50 --steps 1000 --contraction 0.95"
_TRAIN_EXAMPLE = "Example: holdsup sgld train patients.csv --target diagnosis --target-epsilon 1"
app = typer.Typer(epilog=_TRAIN_EXAMPLE)

BoundName = Literal[
    "best", "composition", "recursion", "sharp", "composition_gdp", "sharp_gdp", "poisson"
]
Calibration = Annotated[BoundName, Option(help="The bound that must meet the target.")]
Steps = Annotated[int, Option(metavar="K", help="Gradient steps.")]
Delta = Annotated[float, Option(metavar="D", help="Keep it well below 1 / records.")]
Noise = Annotated[
    float | None,
    Option(metavar="Z", help="The noise's deviation, over the most that one record moves a step."),
]
Target = Annotated[float | None, Option(metavar="EPS", help="Find the noise that meets this.")]
Rate = Annotated[
    float, Option("--learning-rate", "--lr", metavar="ETA", help="Of each gradient step.")
]
SampleRate = Annotated[
    float, Option(metavar="Q", help="Poisson sampling: each record's chance to join a batch.")
]
Estimated = Annotated[
    bool, Option("--estimated", help="The loss's constants are measured, not proved.")
]
Checkpoints = Annotated[
    bool, Option("--checkpoints", help="Iterates before the last are released too.")
]
Categorical = Annotated[
    list[str] | None, Option(metavar="COL", help="Its numbers are categories. Repeatable.")
]


@app.command(epilog=_EXAMPLE)
def privacy(
    steps: Steps,
    noise_multiplier: Noise = None,
    target_epsilon: Target = None,
    contraction: Annotated[
        float | None, Option(metavar="KAPPA", help="The gradient step's Lipschitz constant.")
    ] = None,
    delta: Delta = 1e-5,
    sample_rate: SampleRate = 1.0,
    bound: Calibration = "best",
    estimated: Estimated = False,
    checkpoints: Checkpoints = False,
    json: Json = False,
) -> None:
    """The epsilon of a run under each bound, or the noise that meets a target."""
    from holdsup.methods.sgld import accountant
    from holdsup.methods.sgld.routes import standard_routes

    if (noise_multiplier is None) == (target_epsilon is None):
        raise InputError("give either --noise-multiplier or --target-epsilon.")
    routes = standard_routes(
        contraction, "estimated" if estimated else "declared", checkpoints=checkpoints,
        shared=accountant.DECLARED_RUN, sample_rate=sample_rate,
    )  # fmt: skip
    needed = None
    if target_epsilon is not None:
        noise_multiplier = accountant.calibrate(routes, target_epsilon, steps, delta, bound)
        needed = {r.name: accountant.least_noise(r, target_epsilon, steps, delta) for r in routes}
    assert noise_multiplier is not None
    report = accountant.account(routes, noise_multiplier, steps, delta).as_dict()
    if json:
        print_json({**report, "noise_for_target": needed})
        return
    if needed:
        each = ", ".join(f"{name} {rounded_up(z)}" for name, z in needed.items() if z)
        print(f"Use the noise multiplier {rounded_up(noise_multiplier)}. Each bound needs: {each}.")
    print_bounds("Privacy", report)


@app.command(
    epilog="Example: holdsup sgld bounds --records 400 --learning-rate 1 --steps 1000 --clip 1 "
    "--inverse-temperature 32 --weight-decay 0.05 --smoothness 0.25 --convex"
)
def bounds(
    records: Annotated[int, Option(metavar="N", help="The size of the data set.")],
    lr: Rate,
    steps: Steps,
    clip: Annotated[float, Option(metavar="C", help="Bounds each record's gradient norm.")],
    inverse_temperature: Annotated[
        float | None, Option(metavar="BETA", help="The noise's variance is 2 ETA / BETA.")
    ] = None,
    target_epsilon: Target = None,
    batch_size: Annotated[
        int | None,
        Option("--batch-size", "--batch", help="A fixed size, which earns no credit for sampling."),
    ] = None,
    sample_rate: SampleRate = 1.0,
    weight_decay: Annotated[float, Option(help="Added to the gradient, times the weights.")] = 0.0,
    smoothness: Annotated[
        float | None, Option(metavar="L", help="Of a record's loss, clipped, without the decay.")
    ] = None,
    convex: Annotated[bool, Option("--convex", help="That loss is convex.")] = False,
    dimension: Annotated[int | None, Option(help="The number of parameters.")] = None,
    dissipativity: Annotated[
        tuple[float, float] | None, Option(metavar="M B", help="<grad f, x> >= M |x|^2 - B.")
    ] = None,
    lsi: Annotated[
        float | None, Option(metavar="ALPHA", help="A log-Sobolev constant of all half-step laws.")
    ] = None,
    gibbs_lsi: Annotated[float | None, Option(help="That of the Gibbs law alone.")] = None,
    value_range: Annotated[float, Option(help="Of the measure whose gap is bounded.")] = 1.0,
    delta: Delta = 1e-5,
    estimated: Estimated = False,
    checkpoints: Checkpoints = False,
    json: Json = False,
) -> None:
    """Privacy and generalization, from a run's settings and what is known of its loss."""
    from holdsup.methods.sgld.calculator import Loss, Run, assess, temperature_for

    if (inverse_temperature is None) == (target_epsilon is None):
        raise InputError("give either --inverse-temperature or --target-epsilon.")
    loss = Loss(
        smoothness, convex, dimension, dissipativity, lsi, gibbs_lsi, value_range, estimated
    )
    run_at = partial(
        Run, records, lr, steps=steps, clip=clip, batch_size=batch_size, weight_decay=weight_decay,
        checkpoints=checkpoints, sample_rate=sample_rate,
    )  # fmt: skip
    if target_epsilon is not None:
        if lsi is not None:
            raise InputError("--lsi holds at one temperature. Give that, not --target-epsilon.")
        inverse_temperature = temperature_for(target_epsilon, run_at(1.0), loss, delta)
    assert inverse_temperature is not None
    run = run_at(inverse_temperature)
    report = assess(run, loss, delta).as_dict()
    settings = {"inverse_temperature": inverse_temperature, "contraction": loss.contraction(run)}
    warn(delta_warnings(delta, records))
    if json:
        print_json({**settings, **report})
        return
    print(
        f"Inverse temperature {inverse_temperature}, noise multiplier {run.noise_multiplier:.6g}."
    )
    print_guarantees(report)


def _read(path: Path, **options: Any) -> Any:
    from holdsup.io.tables import read_table

    table = read_table(path, **options)
    warn(table.notes)
    return table


def _split(names: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([names], skipinitialspace=True), [])]


def _levels(given: list[str]) -> dict[str, list[str]]:
    if not all("=" in item for item in given):
        raise InputError("--levels takes a column and its levels, as in --levels town=Oslo,Lyon.")
    return {name: _split(names) for name, _, names in (item.partition("=") for item in given)}


@app.command(epilog=_TRAIN_EXAMPLE)
def train(
    table: Annotated[Path, Argument(help="The private records, one a row.")],
    target: Annotated[str, Option(metavar="COL", help="The column to predict.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="By default sgld-model.")
    ] = None,
    target_epsilon: Annotated[float | None, Option(metavar="EPS", help="By default 1.")] = None,
    noise_multiplier: Noise = None,
    delta: Delta = 1e-5,
    bound: Calibration = "best",
    public: Annotated[
        Path | None,
        Option(
            metavar="TABLE", help="Rows that are not private. They give scales, levels and classes."
        ),
    ] = None,
    scale_from_data: Annotated[
        bool, Option("--scale-from-data", help="Scale by the private rows. Voids the guarantees.")
    ] = False,
    test: Annotated[Path | None, Option(metavar="TABLE", help="Score the model on it.")] = None,
    task: Annotated[
        Literal["auto", "classification", "regression"],
        Option(help="auto classifies text, two values, or up to ten whole numbers."),
    ] = "auto",
    classes: Annotated[str | None, Option(metavar="A,B,...", help="The public labels.")] = None,
    levels: Annotated[
        list[str] | None, Option(metavar="COL=A,B,...", help="Its public levels. Repeatable.")
    ] = None,
    ignore: Ignore = None,
    categorical: Categorical = None,
    hidden: Annotated[int, Option(help="Units of a hidden layer. 0 is a linear model.")] = 0,
    steps: Annotated[int | None, Option(metavar="K", help="By default 100 to 1,000.")] = None,
    lr: Annotated[
        float | None,
        Option("--learning-rate", "--lr", metavar="ETA", help="By default from the size and EPS."),
    ] = None,
    weight_decay: Annotated[
        float | None, Option(help="With it, the model is the last iterate, and not a mean.")
    ] = None,
    clip: Annotated[float | None, Option(help="Bounds each record's gradient norm.")] = None,
    sample_rate: SampleRate = 1.0,
    batch_size: Annotated[
        int | None, Option("--batch-size", "--batch", help="The sample rate, as expected rows.")
    ] = None,
    private_notes: Annotated[
        bool,
        Option("--private-notes", help="Also warn of gaps and oddities in the private rows."),
    ] = False,
    seed: Annotated[
        int | None, Option(help="Repeats the noise, for debugging. Voids the privacy guarantee.")
    ] = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Fit a classifier or a regression with SGLD, and state what is guaranteed."""
    require_extra("sgld", "torch", "randomgen")
    from holdsup.io.frames import counter_notes
    from holdsup.io.tables import read_table
    from holdsup.methods.sgld.tabular.table_model import MANIFEST
    from holdsup.methods.sgld.tabular.workflows import Tables, train_on_tables
    from holdsup.methods.sgld.training import Training

    if target_epsilon is not None and noise_multiplier is not None:
        raise InputError("give --target-epsilon or --noise-multiplier, not both.")
    if public and scale_from_data:
        raise InputError("give --public or --scale-from-data, not both.")
    if output is None:
        names = (Path(f"sgld-model{f'-{n}' if n > 1 else ''}") for n in count(1))
        output = next(name for name in names if force or not name.exists())
    inputs = [path for path in (table, public, test) if path]
    check_output(output, force=force, inputs=inputs, folder_marker=MANIFEST)

    options: dict[str, Any] = {
        "decimal": decimal, "day_first": day_first, "missing": missing, "encoding": encoding,
    }  # fmt: skip
    # Their notes quote cells, and test rows are often as private as the others.
    private = read_table(table, sheet=sheet, **options)
    held_out = read_table(test, **options) if test else None
    tables = Tables(private, _read(public, **options) if public else None, held_out)
    settings = Training(
        1.0 if target_epsilon is None else target_epsilon, delta, noise_multiplier, bound, steps,
        lr, weight_decay, clip, batch_size, hidden, sample_rate,
    )  # fmt: skip
    with progress_bars() as progress:
        model, summary = train_on_tables(
            tables, target, settings, scale_from_data=scale_from_data, ignore=ignore or (),
            categorical=categorical or (), task=task, classes=_split(classes or ""),
            levels=_levels(levels or []), seed=seed, device=device,
            progress=partial(progress, "training"),
        )  # fmt: skip
    summary = {"output": str(output), **summary}
    model.save(output)
    if private_notes or model.report["privacy"]["epsilon"] is None:
        notes = private.notes + model.encoding.gaps(private) + (held_out.notes if held_out else [])
        notes += counter_notes(private.frame[list(model.encoding.numbers)])
        warn(f"outside the guarantee, do not pass on: {note}" for note in notes)
    else:
        read = f"{table} or {test}" if test else table
        warn([f"any notes on how {read} was read are withheld. See them with --private-notes."])
        if test:
            warn([f"the guarantee does not cover the rows of {test}, whose score is exact."])
    if json:
        headline = {key: model.report["privacy"][key] for key in ("statement", "epsilon", "delta")}
        show({**headline, **summary, **model.report}, True)
    else:
        show(summary, False)
        print_guarantees(model.report)


@app.command(epilog="Example: holdsup sgld predict sgld-model new.csv -o predictions.csv")
def predict(
    model: Annotated[Path, Argument(help="A folder from `train`.")],
    table: Annotated[Path, Argument(help="Rows with the model's columns.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A CSV file. By default they are printed.")
    ] = None,
    score: Annotated[bool, Option("--score", help="Compare with the target column.")] = False,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Apply a saved model. This spends no more of the training rows' privacy."""
    require_extra("sgld", "torch", "randomgen")
    from holdsup.methods.sgld.tabular.table_model import load_model
    from holdsup.plots.tables import to_csv

    loaded = load_model(model, device)
    if output:
        if output.suffix.lower() != ".csv":
            raise InputError(f"{output}: predictions are written as CSV. End the name in .csv.")
        check_output(output, force=force, inputs=[table, *model.iterdir()])
    rows = _read(
        table, decimal=decimal, day_first=day_first, missing=missing, encoding=encoding, sheet=sheet
    )
    frame = loaded.predict(rows)
    result = {"rows": len(frame), "score": loaded.score(rows) if score else None}
    warn(loaded.encoding.gaps(rows))
    text = to_csv([list(frame.columns), *frame.astype(str).to_numpy().tolist()])
    if output:
        write_text(output, text)
        show({"output": str(output), **result}, json)
    elif json:
        print_json({**result, "predictions": frame.to_dict("records")})
    elif score:
        show(result, False)
    else:
        print(text, end="")
