"""snakemake --cores N [STUDY | STAGE | PATH | figures | report] [--config scale=smoke|paper]

The rules are made from the stages in each study.py. See docs/pipeline.md.
"""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(workflow.basedir)
sys.path.insert(0, str(ROOT / "src"))

from holdsup.core.errors import InputError
from holdsup.core.machine import visible_cards
from holdsup.pipeline import kept, scheduling
from holdsup.pipeline.project import Project
from holdsup.pipeline.record import record_finished
from holdsup.pipeline.resources import resources

ASKED_FOR, PLANNED = [], []


@contextmanager
def refusing():
    try:
        yield
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


with refusing():
    if set(config) - {"scale"}:
        raise InputError(f"--config takes only scale, not {list(config)}. Edit params.yaml.")
    PROJECT = Project(ROOT, config.get("scale", "laptop"))
    if workflow.is_main_process:
        scheduling.lock_checkout(PROJECT)
        scheduling.tidy(PROJECT)
        scheduling.follow_receipts(PROJECT)

if "gpu" not in workflow.global_resources and visible_cards():
    workflow.register_resource("gpu", len(visible_cards()))  # a job waiting for a card wastes a core


workdir: ROOT


rule all:
    input:
        scheduling.folders(PROJECT, PROJECT.jobs.values()),
    message:
        "all studies"
    default_target: True
    localrule: True


include: "workflow/stages.smk"
include: "workflow/redraw.smk"


def prepare_dag(*arguments, prepare=workflow._prepare_dag, **options):
    """Snakemake has no hook that knows the targets, nor one for a run with nothing to do."""
    if workflow.is_main_process:
        if workflow.executor_plugin and not workflow.dryrun:
            with refusing():
                record_finished(PROJECT)  # what a killed run left, and edits that outdate nothing
        settings = workflow.dag_settings
        targets = settings.targets or ["all"]  # a default is ignored where this file is included
        settings.targets, ASKED_FOR[:] = scheduling.find_targets(PROJECT, targets)
    return prepare(*arguments, **options)


workflow._prepare_dag = prepare_dag


def finish():
    from holdsup.report.site import build_report

    if PLANNED:
        scheduling.tidy(PROJECT)
        project = Project(ROOT, PROJECT.scale)  # params may have been edited since the start
        print("Recording the finished jobs with DVC.", file=sys.stderr)
        record_finished(project)
        if not os.environ.get("HOLDSUP_SKIP_REPORT"):  # ./run makes it, even if nothing ran
            print(f"Report: {build_report(project)}", file=sys.stderr)


onstart:
    for planned in workflow.dag.needrun_jobs():
        if job := PROJECT.jobs.get(planned.params.get("job")):
            PLANNED.append(job)
            (kept.forget if workflow.dag.reason(planned).forced else kept.keep)(PROJECT, job)
    if PLANNED:
        print(scheduling.describe_run(PROJECT, PLANNED, workflow.cores), file=sys.stderr)


onsuccess:
    finish()
    for path in ASKED_FOR:
        if not path.exists():
            sys.exit(f"error: the job that makes this folder wrote no {path}")


onerror:
    finish()
