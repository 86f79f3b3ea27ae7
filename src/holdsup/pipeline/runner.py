"""Runs one job. Snakemake and DVC both call this, through workflow/job.py."""

import fcntl
import importlib
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from holdsup.core.errors import InputError, MissingExtraError, missing_extra
from holdsup.core.files import atomic, remove, replace, write_json
from holdsup.core.machine import VISIBLE, visible_cards
from holdsup.pipeline.cards import own_cards
from holdsup.pipeline.code import is_tracked, module_file
from holdsup.pipeline.context import Context
from holdsup.pipeline.digests import digest_value
from holdsup.pipeline.dvc_file import write_dvc_file
from holdsup.pipeline.links import link_tree
from holdsup.pipeline.processes import run_together
from holdsup.pipeline.project import Job, Project
from holdsup.pipeline.provenance import provenance
from holdsup.pipeline.receipts import FORMAT, RECEIPT, Ledger, journal_file, read_receipt
from holdsup.pipeline.stages import shared_axes

_PROGRESS_SECONDS = 20


def unrecorded_folder(project: Project, job: Job) -> Path:
    """Links to a finished job's outputs, until dvc.lock knows of them.

    DVC deletes a stage's outputs before it runs it. From here they come back without the work.
    """
    return project.scratch / "unrecorded" / job.name


def _drop_unlisted(project: Project, job: Job) -> None:
    """DVC hashes a gathered stage's whole folder, so a seed that is no longer listed must go."""
    for stage in project.upstream_stages(job.study, job.stage):
        listed = {other.folder for other in job.upstream if other.stage is stage}
        for _ in stage.over[len(shared_axes(job.stage, stage)) :]:
            parents = {folder.parent for folder in listed}
            for child in {child for parent in parents for child in parent.iterdir()} - listed:
                remove(child)
            listed = parents


def _upstream_receipts(job: Job) -> dict[str, dict[str, Any]]:
    receipts = {other.name: read_receipt(other.folder) for other in job.upstream}
    if absent := [name for name, receipt in receipts.items() if receipt is None]:
        raise InputError(f"needs {absent[0]}, which is not there. Run it first, or `dvc pull`.")
    return {name: receipt for name, receipt in receipts.items() if receipt}


@contextmanager
def _cards_of(project: Project, job: Job) -> Iterator[None]:
    """Enter it before torch is imported. A numbered device, such as cuda:1, is left as it is."""
    open_choice = job.stage.uses_device and project.value("device") in ("auto", "cuda")
    if not (open_choice and (cards := visible_cards())):
        yield
        return
    with own_cards(project.scratch.parent / "cards", cards, project.processes(job.stage)) as own:
        os.environ[VISIBLE] = ",".join(own)
        print(f"holds the card(s) {os.environ[VISIBLE]}", flush=True)
        yield


def _call_stage(project: Project, job: Job, work: Path, console: TextIO | None) -> None:
    due = time.monotonic() + _PROGRESS_SECONDS

    def progress(done: int, total: int) -> None:
        nonlocal due
        if console and time.monotonic() >= due:
            due = time.monotonic() + _PROGRESS_SECONDS
            for stream in (console, sys.stdout):
                print(f"  {job.name}: {done:,} of {total:,}", file=stream, flush=True)

    remove(work / "out")
    (work / "out").mkdir()
    loaded = set(sys.modules)
    context: Context[Any] = Context(project, job, work / "out", work / "resume", progress)
    try:
        module = importlib.import_module(f"holdsup.studies.{job.study.slug}.{job.stage.module}")
        getattr(module, job.stage.name)(context)
    except ModuleNotFoundError as error:
        if (error.name or "holdsup").startswith("holdsup"):
            raise
        raise missing_extra(f"{job.study.slug.replace('_', '-')}-study", str(error.name)) from error

    for name in sys.modules.keys() - loaded - project.code(job.study, job.stage).keys():
        if is_tracked(name) and module_file(project.source, name):
            raise InputError(
                f"loaded {name}, which no import statement of the stage's code names, so an edit "
                "to it would go unnoticed. Import from that module directly."
            )


def _compute(project: Project, job: Job, work: Path, console: TextIO) -> None:
    def call(folder: Path) -> None:
        _call_stage(project, job, folder, console if folder == work else None)

    (work / "resume").mkdir(parents=True, exist_ok=True)
    with _cards_of(project, job):
        if (count := project.processes(job.stage)) == 1:
            call(work)
        else:
            run_together(call, work, count, project.value("device"))


def run_job(project: Project, job: Job, console: TextIO) -> bool:
    """Returns whether it computed anything."""
    ledger = Ledger(project)
    upstream = _upstream_receipts(job)
    _drop_unlisted(project, job)
    # The recipes that the inputs were really made by: a result of stale inputs is then stale too.
    recipes = {name: digest_value(receipt["recipe"]) for name, receipt in upstream.items()}
    origin = {
        "recipe": {**ledger.recipe(job), "upstream": recipes},
        "made_from": {name: digest_value(receipt) for name, receipt in upstream.items()},
    }
    under_dvc = "DVC_STAGE" in os.environ
    outdated = under_dvc and write_dvc_file(project)
    if outdated:
        print("dvc.yaml was out of date and has been rewritten.", file=console)

    kept = unrecorded_folder(project, job)
    receipt = read_receipt(kept)
    # Outside DVC, a job whose result is already in place has been forced to run.
    adopt = (
        receipt
        and (under_dvc or receipt != read_receipt(job.folder))
        and origin.items() <= receipt.items()
        and receipt["outputs"] == ledger.outputs(kept)
    )
    if not adopt:
        attempts = project.scratch / "work" / job.name
        work = attempts / digest_value(origin)
        for other in set(attempts.glob("*")) - {work}:
            remove(other)
        _compute(project, job, work, console)
        behind = provenance(project, job, (r["provenance"] for r in upstream.values()))
        made = {**origin, "outputs": ledger.outputs(work / "out"), "provenance": behind}
        write_json(work / "out" / RECEIPT, {"format": FORMAT.number, **made})
        replace(work / "out", kept)
        remove(attempts)

    # DVC hashes the code after the job, and would record this result as the edited code's.
    now = Project(project.root, project.scale)
    if (
        job.name not in now.jobs
        or {**Ledger(now).recipe(now.jobs[job.name]), "upstream": recipes} != origin["recipe"]
    ):
        remove(kept)
        raise InputError("its code, params or files changed while it ran. Run it again.")
    with atomic(job.folder, replace) as partial:
        link_tree(kept, partial)
    if under_dvc and not outdated:
        remove(kept)
    return not adopt


def main(root: Path, scale: str, name: str) -> int:
    """The job's own output goes to its log; the console gets progress and the outcome."""
    try:
        project = Project(root, scale)
        if name not in project.jobs:
            raise InputError(f"there is no job {name}. Run `holdsup sync --scale {scale}`.")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    job = project.jobs[name]
    log, journal = project.log_file(job), journal_file(project, job)
    for path in (log, journal):
        path.parent.mkdir(parents=True, exist_ok=True)
    os.chdir(project.root)
    # A job outlives a Snakemake or DVC that is killed, and its next attempt must wait for it.
    with journal.with_suffix(".lock").open("w") as lock, os.fdopen(os.dup(2), "w", 1) as console:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with log.open("w") as file:
            for descriptor in (1, 2):
                os.dup2(file.fileno(), descriptor)
        started, entry = time.monotonic(), {"recipe": digest_value(Ledger(project).recipe(job))}
        print(f"{name}: {job.stage.kind} stage at {scale} scale", flush=True)
        try:
            if run_job(project, job, console):
                seconds = round(time.monotonic() - started, 1)
                write_json(journal, {**entry, "seconds": seconds})
                print(f"done in {seconds} s")
            return 0
        except Exception as error:
            traceback.print_exc()
            expected = isinstance(error, InputError | MissingExtraError)
            message = str(error) if expected else f"{type(error).__name__}: {error}"
            write_json(journal, {**entry, "error": message})
            print(f"{name} failed: {message}\n  See {log.relative_to(project.root)}", file=console)
            return 2 if expected else 1
