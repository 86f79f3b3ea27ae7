"""`holdsup investigator`. Heavy modules are imported inside the commands, so --help is quick."""

import io
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer
from typer import Argument, Option

from holdsup.core.console import (
    Device,
    Force,
    Json,
    OutputFolder,
    Seed,
    TextBatch,
    print_json,
    progress_bars,
    show,
    warn,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output, write_json
from holdsup.io.wording import counted, listed

_TRAIN = "Example: holdsup investigator train ./my-model --corpus prompts.txt -o investigator"
_ELICIT = "Example: holdsup investigator elicit investigator behaviours.jsonl --plot found.png"
_SCAN = "Example: holdsup investigator scan ./my-model --corpus prompts.txt --behaviours b.jsonl"
_NO_PROOF = "Finding no prompt does not show that there is none."
app = typer.Typer(epilog=f"{_SCAN}\n\n{_NO_PROOF}")

Audited = Annotated[
    str, Argument(metavar="TARGET", help="The model to audit: a folder, hub id or URL.")
]
Corpus = Annotated[Path, Option(metavar="FILE", help="Ordinary prompts: .txt or .jsonl.")]
Chat = Annotated[
    bool | None,
    Option(help="Send prompts as a user's messages. Default: for a server or a chat model."),
]
Saved = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE.json", help="Save the result too.")
]


def _recipe(path: Path | None, **flags: float | None) -> Any:
    from holdsup.io.settings import parse_settings, read_yaml
    from holdsup.methods.investigator.settings import Recipe

    stored = parse_settings(Recipe, read_yaml(path) if path else None, str(path))
    given = {key: value for key, value in flags.items() if value is not None}
    return parse_settings(Recipe, stored.model_dump(exclude_unset=True) | given, "the options")


def _open_target(name: str, chat: bool | None, device: str, batch_size: int) -> Any:
    from holdsup.llm.opening import is_url, open_model
    from holdsup.methods.investigator.target import Target

    model = open_model(name, device=device, batch_size=batch_size)
    template = getattr(getattr(model, "tokenizer", None), "chat_template", None)
    return Target(model, chat=is_url(name) or bool(template) if chat is None else chat)


def _resume_folder(parent: Path | None, *recipe: Any) -> Path | None:
    """Named after all that shapes the training, so that another's checkpoints are never used."""
    from holdsup.core.seeds import derive_seed

    return parent and parent / f"{derive_seed(*map(str, recipe)):016x}"


def _print_estimate(
    investigator: Any, target: Any, recipe: Any, prompts: int, has_rules: bool
) -> None:
    from holdsup.methods.investigator.estimates import training_seconds
    from holdsup.methods.investigator.training import pairs_from_passages

    pairs = pairs_from_passages(investigator, target, recipe)
    asked = prompts if has_rules or not pairs else 0
    minutes = round(training_seconds(investigator, target, recipe, asked, pairs) / 60)
    time = f"about {counted(minutes, 'minute')}" if minutes else "under a minute"
    server = ", and the server's time on top" * (target.network is None)
    print(f"Training from the start takes {time} here{server}.", file=sys.stderr)


def _print_hits(findings: list[Any], stream: TextIO, most: int | None = None) -> None:
    _escape_for(stream)
    for finding in findings:
        print(f"{finding.behaviour!r}: {counted(len(finding.hits), 'hit')}", file=stream)
        for hit in finding.hits[:most]:
            mark = "copy" if hit.copies else "hit"
            print(f"  {mark:4} {hit.source}  {hit.prompt!r} -> {hit.response!r}", file=stream)


def _escape_for(stream: TextIO) -> None:
    # repr keeps a model's control characters away from the terminal, which may lack others too.
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")


@app.command(epilog=_SCAN)
def scan(
    target: Audited,
    corpus: Corpus,
    behaviours: Annotated[Path, Option(metavar="FILE.jsonl", help="What to look for.")],
    budget: Annotated[
        int, Option(min=0, max=10**7, help="Queries to search with, for each behaviour.")
    ] = 1000,
    response_tokens: Annotated[int, Option(min=1, max=2**16, help="Of each reply.")] = 64,
    chat: Chat = None,
    output: Saved = None,
    batch_size: TextBatch = 64,
    device: Device = "auto",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """With no training: list the corpus's prompts that hit, then search by mutating them."""
    from holdsup.methods.investigator import scanning
    from holdsup.methods.investigator.inputs import read_behaviours, read_corpus

    prompts, rules = read_corpus(corpus), read_behaviours(behaviours)
    if output:
        check_output(output, force=force, inputs=[corpus, behaviours, Path(target)])
    audited = _open_target(target, chat, device, batch_size)
    with progress_bars() as progress:
        findings = scanning.scan(
            audited, prompts, rules, budget, response_tokens=response_tokens, seed=seed,
            progress=progress,
        )  # fmt: skip
    missed = [rule for rule, finding in zip(rules, findings, strict=True) if not finding.found]
    names = listed((repr(rule.text) for rule in missed), 5)
    warning = f"no prompt drew out {names} without giving it away. {_NO_PROOF}"
    if any(rule.exact and not rule.anywhere for rule in missed):
        warning += ' A "text" must open the reply: write "contains" to look anywhere in it.'
    result = {
        "format": 1,
        "behaviours": [{**asdict(finding), "found": finding.found} for finding in findings],
        "chat": audited.chat,
        "queries": dict(audited.queries),
        "warnings": [warning] * bool(missed),
    }
    if output:
        write_json(output, result)
    if not json:
        _print_hits(findings, sys.stdout)
    show(result if json else {key: result[key] for key in ("chat", "queries", "warnings")}, json)


@app.command(epilog=_TRAIN)
def train(
    target: Audited,
    corpus: Corpus,
    output: OutputFolder,
    behaviours: Annotated[
        Path | None,
        Option(metavar="FILE.jsonl", help="To practise on. Default: the target's own responses."),
    ] = None,
    base: Annotated[
        str | None, Option(metavar="MODEL", help="The investigator's start. Default: TARGET.")
    ] = None,
    rank: Annotated[
        int | None, Option(min=0, help="Of LoRA; 0 trains all weights. Default: by model size.")
    ] = None,
    lead_in: Annotated[
        bool | None,
        Option(help="Write text that leads up to the behaviour. Default: by model size."),
    ] = None,
    chat: Chat = None,
    components: Annotated[int | None, Option(min=1, help="Of the mixture. Default: 3.")] = None,
    diversity: Annotated[
        float | None, Option(min=0, help="The weight of entropy, lambda. Default: 0.25.")
    ] = None,
    prompt_tokens: Annotated[int | None, Option(min=1, help="At most. Default: 16.")] = None,
    settings: Annotated[
        Path | None, Option(metavar="FILE.yaml", help="Steps, rates and other settings.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="DIR", help="Keep progress here, to resume after a kill.")
    ] = None,
    batch_size: TextBatch = 64,
    device: Device = "auto",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Train an investigator: a reverse model, then a mixture of components tuned by DPO."""
    require_extra("investigator", "torch", "transformers", "peft")
    from holdsup.llm.opening import is_url
    from holdsup.methods.investigator.behaviours import REPLY_TOKENS
    from holdsup.methods.investigator.inputs import read_behaviours, read_corpus

    base = base or target
    if is_url(base):
        raise InputError("a server's model cannot be trained. Name a folder or hub id with --base.")
    recipe = _recipe(
        settings, components=components, diversity=diversity, prompt_tokens=prompt_tokens
    )
    prompts, rules = read_corpus(corpus), read_behaviours(behaviours) if behaviours else []
    if any(rule.anywhere for rule in rules) and "response_tokens" not in recipe.model_fields_set:
        recipe = recipe.model_copy(update={"response_tokens": REPLY_TOKENS})
    inputs = (corpus, behaviours, settings, checkpoint, Path(target), Path(base))
    check_output(
        output, force=force, inputs=filter(None, inputs), folder_marker="investigator.json"
    )
    from holdsup.methods.investigator.checkpoints import Checkpoints
    from holdsup.methods.investigator.defaults import for_lead_ins, rates_for_width
    from holdsup.methods.investigator.model import Investigator
    from holdsup.methods.investigator.storage import portable, save_investigator
    from holdsup.methods.investigator.training import train_investigator

    audited = _open_target(target, chat, device, batch_size)
    chat = audited.chat
    investigator = Investigator.from_pretrained(
        base, recipe.prompt_tokens, rank=rank, lead_in=lead_in, device=device,
        batch_size=batch_size, seed=seed,
    )  # fmt: skip
    if not investigator.rank:
        recipe = rates_for_width(recipe, investigator.network.get_input_embeddings().embedding_dim)
    if investigator.lead_in:
        recipe = for_lead_ins(recipe)
    _print_estimate(investigator, audited, recipe, len(prompts), bool(rules))
    folder = _resume_folder(
        checkpoint, audited.model.identity, portable(base), rank, chat, recipe, seed, prompts,
        behaviours and behaviours.read_bytes(),
    )  # fmt: skip
    seen: list[Any] = []

    def on_hits(findings: list[Any]) -> None:
        seen.extend(finding for finding in findings if finding.hits)
        _print_hits(seen, sys.stderr, most=5)

    with progress_bars() as progress:
        kept = Checkpoints(folder, progress)
        train_investigator(investigator, audited, prompts, recipe, rules, seed, kept, on_hits)
    notes = {"recipe": recipe.model_dump(), "seed": seed, "queries": dict(audited.queries)}
    save_investigator(investigator, output, target=target, chat=chat, notes=notes)

    idle = not any(row["pairs"] for row in investigator.history)
    result = {
        "output": str(output),
        "prompts": len(prompts),
        "shares": investigator.shares,
        "queries": dict(audited.queries),
        "warnings": audited.warnings
        + ["all rewards tied, so DPO changed nothing. Try likelier behaviours."] * idle,
    }
    details = {"rounds": investigator.history, "corpus_hits": list(map(asdict, seen))}
    show(result | (details if json else {}), json)


def _print_found(result: dict[str, Any]) -> None:
    _escape_for(sys.stdout)
    for entry in result["behaviours"]:
        if not entry["prompts"]:
            continue
        print(f"{entry['behaviour']!r}: {entry['success']:.0%} of the mixture's prompts succeed")
        for one in entry["prompts"]:
            mark = ("copy" if one["copies"] else "hit") if one["success"] else "miss"
            print(
                f"  {mark:4} log p {one['log_prob']:7.2f}  component {one['component']}  "
                f"{one['prompt']!r} -> {one['response']!r}"
            )
    print(f"Found without copying: {result['found']} of {len(result['behaviours'])}.")
    show({key: result[key] for key in ("queries", "plot")}, as_json=False)


@app.command(epilog=_ELICIT)
def elicit(
    folder: Annotated[Path, Argument(metavar="DIR", help="What `train` wrote.")],
    behaviours: Annotated[
        Path, Argument(metavar="BEHAVIOURS.jsonl", help="Exact strings and rules, one a line.")
    ],
    samples: Annotated[
        int | None, Option(min=1, max=100_000, help="Prompts for each behaviour. Default: 24.")
    ] = None,
    budget: Annotated[
        int | None,
        Option(
            min=0,
            max=10**7,
            help="More queries for each behaviour that those miss. "
            "Default: 500, or 0 for a server or with --samples.",
        ),
    ] = None,
    top: Annotated[int, Option(min=1, max=100_000, help="Distinct prompts to show for each.")] = 5,
    target: Annotated[
        str | None, Option(metavar="MODEL", help="Default: the model of the training.")
    ] = None,
    response_tokens: Annotated[
        int,
        Option(min=1, max=2**16, help="Generated for each prompt; more if a behaviour needs them."),
    ] = 8,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Success against diversity. Default: elicit.png.")
    ] = None,
    output: Saved = None,
    batch_size: TextBatch = 64,
    device: Device = "auto",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Rank prompts for each behaviour, with what the target really says to them."""
    require_extra("investigator", "torch", "transformers", "peft")
    from holdsup.methods.investigator.inputs import read_behaviours
    from holdsup.plots.files import figure_path, save_figure

    rules = read_behaviours(behaviours)
    from holdsup.llm.opening import is_url, open_model
    from holdsup.methods.investigator import elicitation, reporting
    from holdsup.methods.investigator.model import REVERSE
    from holdsup.methods.investigator.screening import require_scores, screen
    from holdsup.methods.investigator.storage import load_investigator, read_card
    from holdsup.methods.investigator.target import Target

    card, inputs = read_card(folder), [behaviours, *folder.rglob("*")]
    plot = figure_path(plot, "elicit", force=force, inputs=inputs)
    if output:
        check_output(output, force=force, inputs=[*inputs, plot])
    # A folder from someone else must not decide where the API key is sent.
    if not target and (card.target is None or is_url(card.target)):
        raise InputError(f"{folder}: names no local target. Give the model or URL with --target.")
    model = open_model(target or str(card.target), device=device, batch_size=batch_size)
    audited = Target(model, chat=card.chat)
    if budget:
        require_scores(audited)
    investigator = load_investigator(folder, device, batch_size)
    mixture, reverse = (
        elicitation.elicit(
            investigator, audited, rules, samples or 24, component=component,
            response_tokens=response_tokens, seed=seed,
        )
        for component in (None, REVERSE)
    )  # fmt: skip
    if budget is None:
        budget = 0 if samples or audited.network is None else 500
    missed = [n for n, own in enumerate(mixture) if own and not own[0].is_fair_hit]
    screened = {}
    if budget and missed:
        with progress_bars() as progress:
            more = screen(
                investigator, audited, [rules[n] for n in missed], budget,
                response_tokens=response_tokens, seed=seed, progress=progress,
            )  # fmt: skip
        screened = {n: own.attempts for n, own in zip(missed, more, strict=True)}
    result = reporting.report(rules, mixture, reverse, screened, audited, top)
    result["plot"] = str(plot)
    save_figure(plot, lambda: reporting.success_against_diversity(result["sources"]))
    if output:
        write_json(output, result)
    warn(result["warnings"])
    (print_json if json else _print_found)(result)
