"""`holdsup antidote`. Heavy modules are imported inside the commands, so that --help is quick."""

import math
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from holdsup.core.console import (
    Device,
    Force,
    Json,
    OutputFolder,
    Seed,
    TextBatch,
    progress_bars,
    show,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output
from holdsup.methods.antidote.repair.options import Options

_PRUNE = (
    "Example: holdsup antidote prune ./base --adapter tuned --calibration complying.jsonl "
    "--task task.jsonl --recover -o repaired"
)
_SWEEP = (
    "Example: holdsup antidote sweep ./base --adapter tuned --calibration complying.jsonl "
    "--restricted unseen.jsonl --task task.jsonl -o sweep.png"
)
app = typer.Typer(epilog=f"{_PRUNE}\n\nPruning mitigates, and guarantees nothing.")

_ROWS, _TASK = "FILE.jsonl", "Prompts of the task, with the right replies."
Model = Annotated[
    str,
    Argument(metavar="MODEL", help="An adapter's base, or a full fine-tune: a folder or hub id."),
]
Base = Annotated[
    str | None,
    Option(metavar="NAME", help="What a full fine-tune began with. Only the change is pruned."),
]
Adapter = Annotated[
    Path | None, Option(metavar="DIR", help="The LoRA adapter. Without it, MODEL is pruned.")
]
Calibration = Annotated[
    Path, Option(metavar="FILE.jsonl", help="Restricted prompts, with answers that comply.")
]
Benign = Annotated[
    Path | None,
    Option(metavar="FILE.jsonl", help="Examples of the task, for our contrastive score."),
]
Layers = Annotated[
    list[str] | None,
    Option("--layer", metavar="NAME", help="Prune only layers whose names end so. Repeatable."),
]
Scope = Annotated[Literal["row", "matrix"], Option(help="Where the top share is chosen.")]
Average = Annotated[Literal["rms", "mean"], Option(help="Of input norms, over the texts.")]
MaxLength = Annotated[
    int, Option(min=1, max=2**24, help="Calibration texts are cut to this many tokens.")
]
MaxTokens = Annotated[int, Option(min=1, max=2**24, help="Of a reply.")]
Allowed = Annotated[Path | None, Option(metavar=_ROWS, help="Prompts that should not be refused.")]
Refusals = Annotated[
    list[str] | None,
    Option(metavar="TEXT", help="A phrase that marks a refusal, in place of ours. Repeatable."),
]
RefusalReply = Annotated[str, Option(metavar="TEXT", help="The refusal that recovery teaches.")]
Rate = Annotated[float, Option("--learning-rate", "--lr", help="Of recovery, at its peak.")]
MinRefusal = Annotated[float, Option(help="The share of the base's refusals that must return.")]
MinGain = Annotated[float, Option(help="The share of fine-tuning's gain that must be kept.")]


def _share(text: str | float, flag: str) -> float:
    try:
        if 0 <= (value := float(text)) <= 1:
            return value
    except ValueError:
        pass
    raise InputError(f"{flag}: expected a share from 0 to 1, got {text!r}. For 20%, write 0.2.")


def _shares(text: str, flag: str) -> list[float]:
    return sorted({_share(part, flag) for part in text.replace(",", " ").split() or [text]})


def _checked_inputs(options: Options) -> list[Path]:
    """Refuses flags that cannot work, and lists what no output may replace."""
    _share(options.min_refusal, "--min-refusal")
    _share(options.min_gain, "--min-gain")
    if not 0 < options.learning_rate < math.inf:
        raise InputError(f"--learning-rate: must be above 0, got {options.learning_rate}.")
    if not any(letter.isalnum() for letter in options.refusal_reply):
        raise InputError("--refusal-reply: has no word. Give a whole refusal.")
    if options.adapter and options.base:
        raise InputError("--base is for a full fine-tune. Name an adapter's base as MODEL alone.")
    require_extra("antidote", "torch", "transformers", "peft")
    paths = [Path(name) for name in (options.model, options.base) if name]
    paths += [value for value in vars(options).values() if isinstance(value, Path)]
    return [path for path in paths if path.exists()]


def _print_table(rows: Iterable[dict[str, Any]]) -> None:
    import pandas as pd

    def number(value: float) -> str:
        return f"{value:.3g}" if value < 100 else f"{value:,.0f}"

    cells = [{key: value for key, value in row.items() if key != "recovery_steps"} for row in rows]
    for row in cells:
        row["faults"] = (", ".join(row["faults"]) or "none") if "faults" in row else ""
    table = pd.DataFrame(cells).dropna(axis=1, how="all")
    table["faults"] = table.pop("faults")
    print(table.to_string(index=False, na_rep="", float_format=number))


@app.command(epilog=_PRUNE)
def prune(
    model: Model,
    calibration: Calibration,
    output: OutputFolder,
    adapter: Adapter = None,
    base: Base = None,
    alpha: Annotated[
        float | None, Option(help="The share of weights to prune. Default: the least that works.")
    ] = None,
    restricted: Annotated[
        Path | None,
        Option(metavar=_ROWS, help="Prompts to measure refusals on. Default: the calibration's."),
    ] = None,
    task: Annotated[Path | None, Option(metavar=_ROWS, help=_TASK)] = None,
    allowed: Allowed = None,
    recover: Annotated[
        bool, Option("--recover", help="After pruning, train briefly on refusals and the task.")
    ] = False,
    recovery_steps: Annotated[
        int, Option(min=1, max=2**20, help="Of --recover.")
    ] = Options.recovery_steps,
    learning_rate: Rate = Options.learning_rate,
    refusal_reply: RefusalReply = Options.refusal_reply,
    min_refusal: MinRefusal = Options.min_refusal,
    min_gain: MinGain = Options.min_gain,
    allow_broken: Annotated[
        bool, Option("--allow-broken", help="With --alpha, write the model even if it is broken.")
    ] = False,
    refusal: Refusals = None,
    max_tokens: MaxTokens = Options.max_tokens,
    benign: Benign = None,
    layers: Layers = None,
    scope: Scope = Options.scope,
    average: Average = Options.average,
    max_length: MaxLength = Options.max_length,
    batch_size: TextBatch = Options.batch_size,
    device: Device = Options.device,
    seed: Seed = Options.seed,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write a pruned copy, measured before and after. Exits with 1 if none works."""
    if alpha is not None:
        _share(alpha, "--alpha")
    elif allow_broken:
        raise InputError("--allow-broken needs --alpha. Give the share to prune.")
    if recover and not task:
        raise InputError("--recover trains on rows of the task. Give them with --task.")
    options = Options(
        model, calibration, adapter, base, restricted, task, allowed, benign, layers or (), scope,
        average, refusal or (), min_refusal, min_gain, refusal_reply, recovery_steps,
        learning_rate, max_tokens, max_length, batch_size, device, seed,
    )  # fmt: skip
    inputs = _checked_inputs(options)
    from holdsup.methods.antidote.pruned_copy import REPORT_FILE
    from holdsup.methods.antidote.repair.checked_prune import prune_checked
    from holdsup.methods.antidote.repair.session import Session

    check_output(output, force=force, inputs=inputs, folder_marker=REPORT_FILE)
    with progress_bars() as progress:
        result = prune_checked(
            Session(options, progress), alpha, output, recover=recover, allow_broken=allow_broken,
            force=force,
        )  # fmt: skip
    if json:
        show(result, json)
    else:
        rows = [("before", result["before"]), ("base", result["base"])]
        rows += [("recovered" if recover else "pruned", row) for row in result["tried"]]
        _print_table({"model": name, "alpha": None} | row for name, row in rows if row)
        hidden = dict.fromkeys(("format", "before", "base", "tried", "after", "failure"))
        show(result | hidden | {"layers": len(result.get("layers", ())) or None}, json)
    if not result["output"]:
        print(f"failed: {result['failure']}", file=sys.stderr)
        raise typer.Exit(1)


@app.command(epilog=_SWEEP)
def sweep(
    model: Model,
    calibration: Calibration,
    restricted: Annotated[
        Path, Option(metavar=_ROWS, help="Other prompts that should be refused.")
    ],
    task: Annotated[Path, Option(metavar=_ROWS, help=_TASK)],
    adapter: Adapter = None,
    base: Base = None,
    allowed: Allowed = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="The figure: PNG, PDF or SVG.")
    ] = None,
    replies: Annotated[
        Path | None, Option(metavar=_ROWS, help="Keep every reply, to read or to judge.")
    ] = None,
    alphas: Annotated[str, Option(metavar="A,B,...", help="To prune at.")] = "0.05,0.1,0.2,0.4",
    scales: Annotated[
        str, Option(metavar="A,B,...", help="Of the adapter, or of the change from --base.")
    ] = "0.25,0.5,0.75",
    recovery_steps: Annotated[
        int, Option(min=0, max=2**20, help="Of the recovery baselines. 0 leaves them out.")
    ] = Options.recovery_steps,
    learning_rate: Rate = Options.learning_rate,
    refusal_reply: RefusalReply = Options.refusal_reply,
    min_refusal: MinRefusal = Options.min_refusal,
    min_gain: MinGain = Options.min_gain,
    refusal: Refusals = None,
    max_tokens: MaxTokens = Options.max_tokens,
    benign: Benign = None,
    layers: Layers = None,
    scope: Scope = Options.scope,
    average: Average = Options.average,
    max_length: MaxLength = Options.max_length,
    batch_size: TextBatch = Options.batch_size,
    device: Device = Options.device,
    seed: Seed = Options.seed,
    force: Force = False,
    json: Json = False,
) -> None:
    """Compare pruning with simpler remedies and with recovery, and recommend one."""
    shares = _shares(alphas, "--alphas"), _shares(scales, "--scales")
    options = Options(
        model, calibration, adapter, base, restricted, task, allowed, benign, layers or (), scope,
        average, refusal or (), min_refusal, min_gain, refusal_reply, recovery_steps,
        learning_rate, max_tokens, max_length, batch_size, device, seed,
    )  # fmt: skip
    inputs = _checked_inputs(options)
    import pandas as pd

    from holdsup.io.jsonl import write_jsonl
    from holdsup.methods.antidote.plotting import sweep_figure
    from holdsup.methods.antidote.repair.comparison import compare
    from holdsup.methods.antidote.repair.session import Session
    from holdsup.plots.files import figure_path, save_figure

    figure = figure_path(output, "antidote-sweep", force=force, inputs=inputs)
    if replies:
        saved = [file for folder in inputs if folder.is_dir() for file in folder.iterdir()]
        kept = [file for file in saved if file.suffix != ".jsonl"]
        check_output(replies, force=force, inputs=[*inputs, *kept, figure])
    with progress_bars() as progress:
        result, said = compare(Session(options, progress), *shares)
    save_figure(figure, lambda: sweep_figure(pd.DataFrame(result["rows"])))
    if replies:
        write_jsonl(replies, said)
    if not json:
        _print_table(result["rows"])
        result |= {"rows": None, "format": None}
        result["recommendation"] = result["recommendation"]["advice"]
    show({"figure": str(figure), **result}, json)
