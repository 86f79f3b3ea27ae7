"""`holdsup malot`. Heavy modules are imported inside the commands, so that --help is quick."""

import sys
import textwrap
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from holdsup.core.console import (
    Device,
    Force,
    Json,
    Mixed,
    OutputFolder,
    Seed,
    TextBatch,
    print_json,
    progress_bars,
    show,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output
from holdsup.training.launched import data_parallel

if TYPE_CHECKING:
    from holdsup.methods.malot.checker import Checker

_EXAMPLE = "Example: holdsup malot prove Basic.lean"
_WARNING = "Lean runs code, and this is no sandbox."
app = typer.Typer(epilog=_EXAMPLE)

Project = Annotated[
    Path | None, Option(metavar="DIR", help="A lake project. Default: the one around FILE.")
]
Header = Annotated[str, Option(metavar="TEXT", help="For rows that have no header.")]
Workers = Annotated[int, Option(min=1, max=512, help="Lean processes, each of 2 GB or more.")]
Timeout = Annotated[float, Option(metavar="S", help="For one proof.")]
SetupTimeout = Annotated[float, Option(metavar="S", help="For all that precedes a theorem.")]
Memory = Annotated[int, Option(metavar="MB", min=1, max=2**30, help="For each Lean process.")]
TemplatesFile = Annotated[
    Path | None, Option("--templates", metavar="FILE.yaml", help="Changes to the prompts.")
]


def _checker(
    file: Path, project: Path | None, workers: int, timeout: float, setup: float, memory: int
) -> "Checker":
    from holdsup.methods.malot.checker import Checker
    from holdsup.methods.malot.toolchain import enclosing_project

    project = project or enclosing_project(file)
    return Checker(project, workers=workers, timeout=timeout, setup_timeout=setup, memory_mb=memory)


@app.command(epilog=f"{_WARNING}\n\nExample: holdsup malot check proofs.jsonl --json")
def check(
    file: Annotated[
        Path, Argument(metavar="FILE.jsonl", help='Rows with "formal_statement" and "proof".')
    ],
    project: Project = None,
    header: Header = "import Std",
    workers: Workers = 1,
    timeout: Timeout = 60,
    setup_timeout: SetupTimeout = 900,
    memory: Memory = 16384,
    strict: Annotated[bool, Option("--strict", help="Exit 1 if any proof is rejected.")] = False,
    json: Json = False,
) -> None:
    """Say of each proof whether it can be trusted, on which axioms it rests, or why not."""
    from holdsup.methods.malot.attempts import verdict_row
    from holdsup.methods.malot.problems import read_proofs

    pairs = read_proofs(file, header)
    with (
        _checker(file, project, workers, timeout, setup_timeout, memory) as checker,
        progress_bars() as progress,
    ):
        verdicts = checker.check(pairs, partial(progress, "Checking"))
    rows = [{"name": p.name, **verdict_row(v)} for (p, _), v in zip(pairs, verdicts, strict=True)]
    accepted = sum(verdict.accepted for verdict in verdicts)
    if json:
        print_json(rows)
    else:
        for number, row in enumerate(rows, 1):
            said = "accepted" if row["accepted"] else f"REJECTED: {row['reason']}"
            print(" ".join(f"{number}. {row['name']}: {said}".split())[:240])
        print(f"{accepted:,} of {len(rows):,} accepted")
    if strict and accepted < len(rows):
        raise typer.Exit(1)


@app.command(epilog=f"{_WARNING}\n\n{_EXAMPLE} --prover http://127.0.0.1:8080/v1")
def prove(
    file: Annotated[
        Path,
        Argument(
            metavar="FILE|DIR",
            help='A .lean file, a folder of them, or JSONL with "formal_statement".',
        ),
    ],
    prover: Annotated[
        str, Option(metavar="ID|DIR|URL", help="A model, for what the portfolio leaves.")
    ] = "portfolio",
    corrector: Annotated[
        str | None, Option(metavar="ID|DIR|URL", help="Default: the prover.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Default: NAME.proved.SUFFIX")
    ] = None,
    in_place: Annotated[
        bool,
        Option("--in-place", help="Write the rechecked proofs into the Lean files themselves."),
    ] = False,
    attempts: Annotated[
        Path | None, Option(metavar="FILE", help="Default: the output's NAME.attempts.jsonl")
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Also write data for `train --corrections`.")
    ] = None,
    method: Annotated[
        Literal["malot", "whole", "tree"], Option(help="`whole` draws as many samples as `malot`.")
    ] = "malot",
    samples: Annotated[int, Option(help="Of the prover.")] = 16,
    rounds: Annotated[int, Option(help="Of correction, with half as many.")] = 2,
    search_steps: Annotated[
        int, Option(min=1, max=2**20, help="Tactics that `tree` may sample.")
    ] = 128,
    long_cot: Annotated[bool, Option(help="Let the model think before it writes.")] = True,
    portfolio: Annotated[bool, Option(help="Try Lean's own tactics first.")] = True,
    tactic: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Your own portfolio. Repeat it.")
    ] = None,
    prompting: Annotated[
        Literal["chat", "completion"] | None,
        Option(help="Default: chat, or how `train` taught the model."),
    ] = None,
    templates: TemplatesFile = None,
    temperature: Annotated[float, Option(help="Of both models. 0 is greedy.")] = 0.8,
    top_p: Annotated[float, Option(help="Of both models.")] = 0.8,
    max_tokens: Annotated[int, Option(help="Of the prover's thought, and of its proof.")] = 2048,
    corrector_tokens: Annotated[int, Option(help="The same for the corrector.")] = 8192,
    batch_size: TextBatch = 16,
    concurrency: Annotated[int, Option(min=1, max=1024, help="Calls to a server at a time.")] = 4,
    key_variable: Annotated[
        str, Option(metavar="NAME", help="The environment variable with the server's key.")
    ] = "HOLDSUP_API_KEY",
    project: Project = None,
    header: Header = "import Std",
    workers: Workers = 1,
    timeout: Timeout = 20,
    setup_timeout: SetupTimeout = 900,
    memory: Memory = 16384,
    device: Device = "auto",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Fill in proofs. Writes a checked copy of each file, and every attempt.

    If it is stopped, the same command reuses the model's replies so far.
    """
    from holdsup.io.settings import parse_settings
    from holdsup.llm.cache import Cache, CachedModel
    from holdsup.llm.opening import open_model
    from holdsup.methods.malot.proving import open_files, prove_file
    from holdsup.methods.malot.settings import LoopSettings
    from holdsup.methods.malot.solver import Solver
    from holdsup.methods.malot.templates import templates_for

    has_model = prover != "portfolio"
    if not has_model and (corrector or templates or not portfolio or method != "malot"):
        raise InputError(
            "--corrector, --templates, --method and --no-portfolio need a model. Add --prover."
        )
    files = open_files(file, header, output, attempts, export, in_place=in_place)
    files.check_outputs(templates, force=force)
    chosen = {
        "samples": samples, "rounds": rounds, "long_cot": long_cot, "temperature": temperature,
        "top_p": top_p, "max_tokens": max_tokens, "corrector_tokens": corrector_tokens,
    }  # fmt: skip
    settings = parse_settings(LoopSettings, chosen, "options")
    if method != "malot" or not has_model:
        settings = settings.model_copy(update={"samples": settings.budget, "rounds": 0})
    names = filter(None, [prover, corrector]) if has_model else ()
    prompts = {name: templates_for(name, templates, prompting) for name in names}
    kept = Cache(files.replies)

    with (
        _checker(file, project, workers, timeout, setup_timeout, memory) as checker,
        redirect_stdout(sys.stderr),
        progress_bars() as progress,
    ):
        roles = []
        for name, how in prompts.items():
            model = open_model(
                name, device=device, batch_size=batch_size, key_variable=key_variable,
                concurrency=concurrency,
            )  # fmt: skip
            roles.append((CachedModel(model, kept, settings.samples * concurrency), how))
        tactics = (tactic or None) if portfolio else []
        steps = search_steps if method == "tree" else None
        summary = prove_file(
            files, Solver(checker, progress, tactics, settings, steps, seed, *roles)
        )
    kept.path.unlink(missing_ok=True)
    left = [] if json else summary.pop("left")
    goals = [] if json else [gap["goal"] for gap in summary.pop("gaps", [])]
    show(summary, json)
    for number, line in enumerate(left):
        print(f"left: {' '.join(line.split())[:240]}")
        if goals and goals[number]:
            print(textwrap.indent(goals[number], "    "))


@app.command(
    epilog="Example: holdsup malot train --model ID --reasoning cot.jsonl --proofs proofs.jsonl "
    "-o my-prover"
)
@data_parallel
def train(
    model: Annotated[str, Option(metavar="ID|DIR", help="The model to start from.")],
    reasoning: Annotated[
        Path, Option(metavar="FILE", help='Stage 1: rows with "question", "thought", "answer".')
    ],
    proofs: Annotated[Path, Option(metavar="FILE", help="Stage 2: rows as for `check`.")],
    output: OutputFolder,
    corrections: Annotated[
        Path | None,
        Option(metavar="FILE", help='Stage 3: also "wrong_proof". Default: its own failures.'),
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="Of each stage. Default: one pass.")] = None,
    learning_rate: Annotated[
        float | None,
        Option("--learning-rate", "--lr", help="Of each stage. Default: the paper's, for 7B."),
    ] = None,
    batch_size: Annotated[
        int | None, Option("--batch-size", "--batch", min=1, help="Of each stage. Default: 8.")
    ] = None,
    bf16: Mixed = False,
    max_tokens: Annotated[int | None, Option(help="Of a proof, in gathering failures.")] = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE.yaml", help="Stage by stage; see the manual.")
    ] = None,
    templates: TemplatesFile = None,
    project: Project = None,
    header: Header = "import Std",
    workers: Workers = 1,
    timeout: Timeout = 60,
    setup_timeout: SetupTimeout = 900,
    memory: Memory = 16384,
    device: Device = "auto",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Run the three stages of LoT-Transfer Learning. If it is stopped, run it again to resume."""
    require_extra("malot", "torch", "transformers")
    from holdsup.methods.malot.teaching import Course, teach, transfer_settings
    from holdsup.methods.malot.templates import SAVED_AS, templates_for

    inputs = [Path(model), *filter(None, [reasoning, proofs, corrections, settings, templates])]
    check_output(output, force=force, inputs=inputs, folder_marker=SAVED_AS)
    each = {"steps": steps, "learning_rate": learning_rate, "batch": batch_size}
    each["mixed_precision"] = bf16 or None
    plan = transfer_settings(settings, each, max_tokens)
    how = templates_for(model, templates, "completion")
    course = Course(reasoning, proofs, corrections, header)
    with (
        _checker(proofs, project, workers, timeout, setup_timeout, memory) as checker,
        progress_bars() as progress,
    ):
        summary = teach(
            model, course, checker, plan, how, output, device=device, seed=seed, progress=progress
        )
    show(summary, json)
