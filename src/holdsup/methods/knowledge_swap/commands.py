"""`holdsup knowledge-swap`. Heavy modules are imported inside, so that --help is quick."""

import sys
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
    print_json,
    progress_bars,
    warn,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output
from holdsup.io.wording import listed

_RUN = (
    "Example: holdsup knowledge-swap run google/vit-base-patch16-224 --retain keep --forget drop "
    "--learn new --task classification -o swapped"
)
app = typer.Typer(epilog=f"{_RUN}\n\nLow accuracy is no proof of erasure.")


def _folder(classes: str) -> Any:
    return Option(metavar="DIR", help=f"Labelled images of the classes to {classes}.")


def _print_unlisted(unlisted: dict[str, Any]) -> None:
    how = "protected by distillation (our addition)" if unlisted["protected"] else "not protected"
    print(f"Labels in no folder: {len(unlisted['labels']):,}, {how}.")
    if not (drift := unlisted["drift"]):
        return
    if drift["measured_on"] == "images":
        basis = f"{drift['cases']:,} cases in held-out unlabelled images"
    else:
        basis = "synthetic cases. That is an estimate: --unlabelled images measure it"
    print(f"Drift: they are lost in {drift['share']:.1%} of {basis}.")


def _print_report(report: dict[str, Any], output: Path) -> None:
    given = [name for name, members in report["classes"].items() if members]
    print(f"{report['metric'] + ', %':<14}{''.join(f'{name:>8}' for name in given)}")
    for phase in report["phases"]:
        name = "start" if phase is report["phases"][0] else f"after {phase['after']}"
        scores = (f"{100 * phase[key]:8.1f}" for key in given)
        print(f"{name:<14}{''.join(scores)}")
    if report["unlisted"]["labels"]:
        _print_unlisted(report["unlisted"])
    if probe := report["probe"]:
        print(
            f"A linear probe names the forgotten classes in {probe['after']:.0%} of cases "
            f"({probe['before']:.0%} before the swap)."
        )
    print(f"Wrote {output}: adapter, merged, scores.png and swap.json.")


@app.command(epilog=_RUN)
def run(
    model: Annotated[str, Argument(metavar="MODEL", help="A Hugging Face id or a folder.")],
    retain: Annotated[Path, _folder("keep")],
    forget: Annotated[Path | None, _folder("forget")] = None,
    learn: Annotated[Path | None, _folder("learn")] = None,
    unlabelled: Annotated[
        Path | None,
        Option(
            metavar="DIR", help="Any images of the labels in no folder, to protect them better."
        ),
    ] = None,
    task: Annotated[
        Literal["classification", "detection", "segmentation"],
        Option(help="Folders hold class folders, COCO JSON, or images/ and masks/."),
    ] = "classification",
    output: OutputFolder = Path("swapped"),
    order: Annotated[
        str | None,
        Option(metavar="PHASES", help="L learns, F forgets, J does both. Default: LF, L or F."),
    ] = None,
    forget_class: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="For scenes. Repeatable. Default: those not in --retain."),
    ] = None,
    steps: Annotated[int | None, Option(help="In each phase. Default: 200.")] = None,
    batch: Annotated[
        int | None,
        Option(
            "--batch-size",
            "--batch",
            help="Images from each set in a step. Default: 16, for scenes 4.",
        ),
    ] = None,
    learning_rate: Annotated[
        float | None, Option("--learning-rate", "--lr", help="Default: 0.003.")
    ] = None,
    rank: Annotated[int | None, Option(help="Of the adapters. Default: 8.")] = None,
    bound: Annotated[
        float | None, Option(help="Forgetting raises the loss up to this. Default: 10.")
    ] = None,
    sparsity: Annotated[
        float | None, Option(help="Weight of group sparsity. Default: 0.001, for masks 0.0001.")
    ] = None,
    protect_weight: Annotated[
        float | None,
        Option(help="Of the labels in no folder. Default: 0.2. The paper's method has 0."),
    ] = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE.yaml", help="Any setting, such as forget_weight.")
    ] = None,
    image_size: Annotated[
        int | None, Option(min=1, max=4096, help="Side in pixels. Default: the model's.")
    ] = None,
    probe: Annotated[bool, Option(help="Look for the forgotten classes in the features.")] = True,
    checkpoint: Annotated[
        Path | None, Option(metavar="DIR", help="Keep progress here, to resume after a kill.")
    ] = None,
    seed: Seed = 0,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Learn, forget and keep classes. Low accuracy is no proof of erasure."""
    from holdsup.io.settings import parse_settings, read_yaml
    from holdsup.methods.knowledge_swap.settings import REPORT_FILE, SwapSettings, order_for

    order = order_for(order, learns=bool(learn), forgets=bool(forget))
    chosen = SwapSettings.for_task(task)
    if settings:
        values = {**chosen.model_dump(), **read_yaml(settings)}
        chosen = parse_settings(SwapSettings, values, str(settings))
    flags = {"steps": steps, "batch": batch, "learning_rate": learning_rate, "rank": rank}
    flags |= {"bound": bound, "sparsity": sparsity, "protect_weight": protect_weight}
    values = chosen.model_dump() | {key: value for key, value in flags.items() if value is not None}
    chosen = parse_settings(SwapSettings, values, "the options")
    folders = (retain, forget, learn, unlabelled)
    for folder in filter(None, folders):
        if not folder.is_dir():
            problem = "is a file" if folder.exists() else "no such folder"
            raise InputError(f"{folder}: {problem}. Name a folder of images.")
        if output.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{output}: lies within the input {folder}. Choose another -o.")
    given = (Path(model), *folders, settings)
    inputs = [path for path in given if path and path.exists()]
    check_output(output, force=force, inputs=inputs, folder_marker=REPORT_FILE)
    if checkpoint:
        from holdsup.methods.knowledge_swap.resuming import resume_folder

        recipe = (model, task, chosen, forget_class, image_size, seed, *folders)
        checkpoint = resume_folder(checkpoint, output, inputs, *recipe)
    require_extra("knowledge-swap", "torch", "transformers", "peft", "pycocotools")

    from holdsup.methods.knowledge_swap.problem import open_problem
    from holdsup.methods.knowledge_swap.tasks import Sets
    from holdsup.methods.knowledge_swap.workflow import swap_and_save

    opened = open_problem(
        model, task, Sets(retain, forget, learn), image_size=image_size,
        forget_classes=forget_class or (), unlabelled=unlabelled, seed=seed, device=device,
    )  # fmt: skip
    warn(opened.data.notes)
    for name, members in opened.data.classes._asdict().items():
        if members:
            print(
                f"{name}: {listed((opened.data.labels[c] for c in members), 10)}", file=sys.stderr
            )
    with progress_bars() as progress:
        report = swap_and_save(
            opened, task, chosen, output, base=model, order=order, seed=seed, probe=probe,
            checkpoints=checkpoint, progress=progress,
        )  # fmt: skip
    if json:
        print_json(report)
    else:
        _print_report(report, output)
    warn(report["warnings"][len(opened.data.notes) :])
