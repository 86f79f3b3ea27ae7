"""Commands about the pipeline and its results. Imports wait until a command runs."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from holdsup.core.console import Json, print_json

if TYPE_CHECKING:
    from holdsup.pipeline.project import Project

app = typer.Typer()
Scale = Annotated[Literal["smoke", "laptop", "paper"], Option(help="Which size of the studies.")]
Slug = Annotated[str | None, Argument(help="One study. All, if left out.")]


def _open(
    scale: str, slug: str | None = None, otherwise: Path | None = None
) -> tuple["Project", list[str]]:
    from holdsup.pipeline.discovery import find_root
    from holdsup.pipeline.project import Project

    project = Project(find_root(Path.cwd(), otherwise), scale)
    if slug is None:
        return project, list(project.studies)
    return project, [project.jobs_of(slug.replace("-", "_"))[0].study.slug]


@app.command("list", epilog="Example: holdsup list")
def list_papers(json: Json = False) -> None:
    """The papers, what we found, and the command for each."""
    from holdsup.pipeline.discovery import discover_studies
    from holdsup.pipeline.receipts import Ledger
    from holdsup.pipeline.results import latest_result
    from holdsup.pipeline.template import template_root
    from holdsup.verdicts.headlines import finding, headline

    project, _ = _open("laptop", otherwise=template_root())
    ledger, rows = Ledger(project), []
    for slug, study in discover_studies(project.root).items():
        result = latest_result(ledger, slug) if slug in project.studies else None
        found = result.claims if result else []
        command = f"holdsup {slug.replace('_', '-')}" if study.is_built_in else None
        rows.append(
            {"study": slug, "name": study.name, "paper": study.paper, "url": study.url}
            | {"summary": study.summary, "command": command, "headline": headline(found)}
            | {"finding": finding(found, study.to_settle), "stale": bool(result and result.stale)}
        )
    if json:
        print_json(rows)
        return
    for row in rows:
        print(f"{row['name']}: {row['paper']}\n  {row['url']}")
        print(f"  {row['headline']}{' (stale)' if row['stale'] else ''}. {row['finding']}".rstrip())
        if row["command"]:
            print(f"  {row['command']} --help")


@app.command(epilog="Example: holdsup init my-runs")
def init(folder: Annotated[Path, Argument(help="Where. It is made if need be.")]) -> None:
    """Lay out a pipeline project that runs the studies of this installation."""
    import shlex
    import sys

    from holdsup.pipeline.template import lay_out

    lay_out(folder)
    print(
        f"Made a project in {folder}. To run a study, such as sgld:\n"
        f"  cd {shlex.quote(str(folder))}\n"
        f"  {shlex.quote(sys.executable)} -m pip install -c constraints.txt "
        "'holdsup[pipeline,sgld-study]'\n"
        "  snakemake --cores all sgld\n"
        "To test a paper of your own: holdsup new NAME"
    )


@app.command(epilog="Example: holdsup new my_paper")
def new(name: Annotated[str, Argument(help="In lower case, such as my_paper.")]) -> None:
    """Add a small working study of your own to this project, ready to edit."""
    from holdsup.pipeline.discovery import find_root
    from holdsup.pipeline.new_study import add_study

    folder = add_study(find_root(Path.cwd()), name)
    print(
        f"Made {folder}, and its section in params.yaml. To run it:\n"
        f"  snakemake --cores 2 {folder.name}\n  holdsup claims {folder.name}"
    )


@app.command(epilog="Example: holdsup status acorn")
def status(slug: Slug = None, scale: Scale = "laptop", json: Json = False) -> None:
    """What is fresh, stale, missing or failed, and why."""
    from holdsup.pipeline.receipts import Ledger

    project, slugs = _open(scale, slug)
    ledger = Ledger(project)
    jobs = {job: ledger.status(job) for name in slugs for job in project.jobs_of(name)}
    if json:
        print_json([{"study": j.study.slug, "job": j.name, **vars(s)} for j, s in jobs.items()])
        return
    for name in slugs:
        own = [(job.stage.name, jobs[job]) for job in project.jobs_of(name)]
        states = Counter(found.state for _, found in own)
        print(f"{name}: " + ", ".join(f"{count} {state}" for state, count in states.items()))
        for (stage, found), count in Counter(own).items():
            if found.state != "fresh":
                label = stage if count == 1 else f"{stage} x{count}"
                print(f"  {label:<22}{found.state:<9}{found.reason}")


def _claim_cells(claim: dict[str, Any]) -> list[str]:
    estimate = "" if claim["estimate"] is None else f"{claim['estimate']:.3g}"
    if claim["interval"]:
        estimate += " ({:.3g} to {:.3g})".format(*claim["interval"])
    verdict = claim["verdict"] + ", stale" * claim["stale"]
    kind = (claim["kind"] or "") + ", primary" * claim["primary"]
    shown = claim["reason"] if claim["verdict"] == "untested" else estimate or claim["detail"]
    return [claim["study"], claim["id"], verdict, kind, shown]


@app.command(epilog="Example: holdsup claims acorn --json")
def claims(
    slug: Slug = None,
    published: Annotated[bool, Option("--published", help="Ignore runs made here.")] = False,
    scale: Scale = "laptop",
    json: Json = False,
) -> None:
    """The verdicts: this project's, or else the published ones."""
    from holdsup.core.console import warn
    from holdsup.pipeline.receipts import Ledger
    from holdsup.pipeline.results import latest_result, published_result
    from holdsup.pipeline.template import template_root

    project, slugs = _open(scale, slug, otherwise=template_root())
    ledger, rows = Ledger(project), []
    for name in slugs:
        if result := (published_result if published else latest_result)(ledger, name):
            about = {"stale": bool(result.stale), "commit": result.commit}
            rows += [{"study": name, **row, **about} for row in result.claims]
        else:
            warn([f"{name} has no {scale} results yet"])
    if json:
        print_json(rows)
        return
    table = [_claim_cells(row) for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        print("  ".join(map(str.ljust, cells, widths)).rstrip())


@app.command(epilog="Example: holdsup report")
def report(scale: Scale = "laptop") -> None:
    """Build the HTML report from the results and figures that are there."""
    from holdsup.report.site import build_report

    print(f"Report: {build_report(_open(scale)[0])}")


@app.command(epilog="Example: holdsup figures --all")
def figures(
    everything: Annotated[bool, Option("--all", help="Redraw fresh figures too.")] = False,
    scale: Scale = "laptop",
) -> None:
    """Draw missing and stale figures from the summaries, then the report. Never trains."""
    from holdsup.pipeline.record import record_finished
    from holdsup.pipeline.redraw import redraw

    project, _ = _open(scale)
    drawn = redraw(project, everything=everything)
    record_finished(project)
    report(scale)
    raise typer.Exit(0 if drawn else 1)


@app.command(epilog="Example: holdsup publish acorn")
def publish(
    slug: Annotated[str, Argument(help="The study.")],
    after_the_fact: Annotated[
        bool, Option("--after-the-fact", help="Even if its rules were not committed before it ran.")
    ] = False,
    scale: Scale = "laptop",
) -> None:
    """Make a study's fresh summaries the published ones, ready to commit."""
    from holdsup.pipeline import results
    from holdsup.pipeline.receipts import Ledger

    project, (name,) = _open(scale, slug)
    print(f"Published to {results.publish(Ledger(project), name, after_the_fact=after_the_fact)}")


@app.command(epilog="Example: holdsup sync --scale smoke")
def sync(scale: Scale = "laptop") -> None:
    """Write a scale's dvc.yaml from the stage declarations. Runs do this by themselves."""
    from holdsup.pipeline.dvc_file import allow_dvc_without_git, write_dvc_file, write_recipes
    from holdsup.pipeline.recipes import Cookbook

    project, _ = _open(scale)
    allow_dvc_without_git(project)
    write_recipes(cookbook := Cookbook(project))
    print(f"{project.home / 'dvc.yaml'}: {'written' if write_dvc_file(cookbook) else 'up to date'}")
