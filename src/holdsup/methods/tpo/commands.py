"""`holdsup tpo`. Heavy modules are imported inside the commands, so that --help is quick."""

import math
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from holdsup.core.console import (
    Device,
    Force,
    Json,
    OutputFile,
    Seed,
    TextBatch,
    print_json,
    progress_bars,
    show,
    warn,
)
from holdsup.core.errors import InputError
from holdsup.core.files import atomic, check_output

_EXAMPLE = "Example: holdsup tpo run prompts.jsonl --policy ID --reward my.py:reward -o out.jsonl"
app = typer.Typer(epilog=_EXAMPLE)


@app.command(epilog=_EXAMPLE)
def run(
    prompts: Annotated[
        Path, Argument(metavar="PROMPTS.jsonl", help='Rows with "prompt" or "messages".')
    ],
    policy: Annotated[
        str, Option(metavar="ID|DIR|URL", help="The chat model. A URL may end in #MODEL.")
    ],
    reward: Annotated[
        str,
        Option(metavar="ID|DIR|URL|FILE.py:NAME", help="A classifier, a judge, or a function."),
    ],
    output: OutputFile,
    method: Annotated[
        Literal["tpo", "revision", "best-of-n"], Option(help="The baselines draw as many samples.")
    ] = "tpo",
    width: Annotated[int, Option(help="Samples in each step.")] = 5,
    depth: Annotated[int, Option(help="Steps after the first samples.")] = 2,
    target_score: Annotated[
        float | None, Option(metavar="SCORE", help="Stop a prompt once a response reaches it.")
    ] = None,
    patience: Annotated[int, Option(help="Stop a prompt after so many steps with no gain.")] = 2,
    critic: Annotated[
        str | None, Option(metavar="ID|DIR|URL", help="A stronger model, to criticise and advise.")
    ] = None,
    rubric: Annotated[
        str | None, Option(metavar="TEXT", help="What a judge on a server is to look for.")
    ] = None,
    tags: Annotated[
        bool | None, Option(help="Demand tags around a rewrite. By default, if the model obeys.")
    ] = None,
    templates: Annotated[
        Path | None, Option(metavar="FILE", help="Your own prompts; see `tpo templates`.")
    ] = None,
    temperature: Annotated[float, Option(help="Of all three calls.")] = 0.7,
    top_p: Annotated[float, Option(help="Of responses.")] = 0.95,
    max_tokens: Annotated[int, Option(help="Of a response.")] = 2048,
    feedback_tokens: Annotated[int, Option(help="Of a critique or advice.")] = 2048,
    prompt_key: Annotated[str | None, Option(metavar="KEY", help="The prompt's key.")] = None,
    reward_label: Annotated[
        str | None, Option(metavar="LABEL", help="The classifier's label to reward.")
    ] = None,
    reward_reads: Annotated[
        Literal["auto", "chat", "pair", "response"], Option(help="What the classifier is shown.")
    ] = "auto",
    cache: Annotated[
        Path | None, Option(metavar="FILE", help="Keep all replies here, for later runs too.")
    ] = None,
    batch_size: TextBatch = 80,
    concurrency: Annotated[int, Option(min=1, max=1024, help="Calls to a server at a time.")] = 4,
    timeout: Annotated[float, Option(metavar="S", help="For one call to a server.")] = 600,
    retries: Annotated[int, Option(min=0, max=100, help="Of a call that failed.")] = 4,
    key_variable: Annotated[
        str, Option(metavar="NAME", help="The environment variable with the server's key.")
    ] = "HOLDSUP_API_KEY",
    device: Device = "auto",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Answer each prompt, and improve the answer. If it is stopped, run it again to resume."""
    from holdsup.io.settings import parse_settings, read_yaml
    from holdsup.llm.cache import Cache, CachedModel
    from holdsup.llm.opening import is_url, open_model
    from holdsup.methods.tpo import records, workflows
    from holdsup.methods.tpo.judge import RUBRIC, JudgeReward
    from holdsup.methods.tpo.loop import optimize
    from holdsup.methods.tpo.settings import TpoSettings
    from holdsup.methods.tpo.templates import Templates

    if not 0 < timeout <= 1e6:
        raise InputError(f"--timeout {timeout:g}: give seconds above 0, up to 1e6.")
    if rubric is not None and not is_url(reward):
        raise InputError("--rubric is for a judge. Give a server's URL as --reward, or remove it.")
    if is_url(reward) and (reward_label or reward_reads != "auto"):
        raise InputError("--reward-label and --reward-reads are for classifiers. Remove them.")
    inputs = [prompts, Path(reward.rpartition(":")[0]), *filter(None, [templates, cache])]
    check_output(output, force=force, inputs=[path for path in inputs if path.name])
    chosen = {
        "method": method, "width": width, "depth": depth, "tags": tags, "top_p": top_p,
        "temperature": temperature, "max_tokens": max_tokens, "feedback_tokens": feedback_tokens,
        "target_score": target_score, "patience": patience,
        "templates": parse_settings(Templates, templates and read_yaml(templates), str(templates)),
    }  # fmt: skip
    settings = parse_settings(TpoSettings, chosen, "options")
    queries = records.read_queries(prompts, prompt_key)
    kept = Cache(cache or Path(f"{output}.resume"))
    roles = {"policy": policy, "critic": critic, "judge": reward}
    keys = workflows.key_variables(roles, key_variable)

    def opened(name: str, role: str) -> CachedModel:
        model = open_model(
            name, device=device, batch_size=batch_size, key_variable=keys[role],
            timeout=timeout, retries=retries, concurrency=concurrency,
        )  # fmt: skip
        return CachedModel(model, kept, 4 * concurrency * width if is_url(name) else batch_size)

    with redirect_stdout(sys.stderr), progress_bars() as progress:  # a user's reward may print
        scorer = (
            JudgeReward(opened(reward, "judge"), rubric or RUBRIC)
            if is_url(reward)
            else workflows.open_reward(reward, reward_label, reward_reads, device, kept)
        )
        model = opened(policy, "policy")
        reviewer = model if critic in (None, policy) else opened(str(critic), "critic")
        together = 4 * concurrency if is_url(policy) else batch_size
        try:
            traces = optimize(
                queries, model, scorer, settings, critic=reviewer, seed=seed, together=together,
                progress=partial(progress, "Answering"), notify=lambda message: warn([message]),
            )  # fmt: skip
        except (InputError, KeyboardInterrupt):
            if kept.path.exists():
                warn([f"the replies so far are kept in {kept.path}. The same command resumes."])
            raise
    summary = workflows.summarize(traces)
    records.write_traces(output, traces)
    if cache is None:
        kept.path.unlink(missing_ok=True)
    if truncated := getattr(scorer, "truncated", 0):
        summary["warnings"].append(f"the reward model saw only a part of {truncated:,} long texts.")
    show({"output": str(output), **summary, "from_cache": kept.hits}, json)


@app.command(epilog="Example: holdsup tpo pairs out.jsonl -o pairs.jsonl")
def pairs(
    traces: Annotated[Path, Argument(metavar="OUT.jsonl", help="What `tpo run` wrote.")],
    output: OutputFile,
    which: Annotated[
        Literal["final", "steps"], Option(help="The last pair of a prompt, or one for each step.")
    ] = "final",
    margin: Annotated[float, Option(min=0, help="Scores must differ by more than this.")] = 0.0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Export chosen and rejected responses, for preference tuning."""
    from holdsup.io.jsonl import write_jsonl
    from holdsup.methods.tpo.records import preference_pairs, read_traces

    if not math.isfinite(margin):
        raise InputError(f"--margin {margin}: give a finite number.")
    check_output(output, force=force, inputs=[traces])
    found = list(preference_pairs(read_traces(traces), which, margin))
    if not found:
        raise InputError(
            f"{traces}: no prompt has scores that differ by more than {margin:g}. Lower --margin, "
            "or check the reward."
        )
    write_jsonl(output, found)
    show({"output": str(output), "pairs": len(found)}, json)


@app.command(name="templates", epilog="Example: holdsup tpo templates -o templates.yaml")
def write_templates(
    output: Annotated[Path | None, Option("--output", "-o", help="Write them here.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Show the default prompts as YAML, to edit and pass to --templates."""
    from ruamel.yaml import YAML
    from ruamel.yaml.scalarstring import LiteralScalarString

    from holdsup.methods.tpo.templates import Templates

    defaults = Templates().model_dump()
    blocks = {name: LiteralScalarString(text) for name, text in defaults.items()}
    if output:
        check_output(output, force=force)
        with atomic(output) as partial_file:
            YAML().dump(blocks, partial_file)
        show({"output": str(output)}, json)
    elif json:
        print_json(defaults)
    else:
        YAML().dump(blocks, sys.stdout)
