"""snakemake --cores N [STUDY | figures | report] [--config scale=smoke|laptop|paper]

The rules are made from the stages in src/holdsup/studies/*/study.py. See docs/pipeline.md.
"""

import os
import sys
from pathlib import Path

ROOT = Path(workflow.basedir)
sys.path.insert(0, str(ROOT / "src"))

from holdsup.core.errors import InputError
from holdsup.pipeline import scheduling
from holdsup.core.machine import visible_cards
from holdsup.pipeline.project import Project
from holdsup.pipeline.record import record_finished
from holdsup.pipeline.resources import resources

try:
    if set(config) - {"scale"}:
        raise InputError(f"--config takes only scale, not {list(config)}. Edit params.yaml.")
    PROJECT = Project(ROOT, config.get("scale", "laptop"))
    if workflow.is_main_process:
        scheduling.lock_checkout(PROJECT)
        scheduling.set_stamps(PROJECT)
except InputError as error:
    print(f"error: {error}", file=sys.stderr)
    sys.exit(2)

if "gpu" not in workflow.global_resources and visible_cards():
    workflow.register_resource("gpu", len(visible_cards()))  # a job waiting for a card wastes a core


workdir: ROOT


def stamps(jobs):
    return [scheduling.stamp(PROJECT, job.name) for job in jobs]


rule all:
    input:
        stamps(PROJECT.jobs.values()),
    message:
        "all studies"
    default_target: True
    localrule: True


include: "workflow/stages.smk"
include: "workflow/redraw.smk"


PLANNED = []


def finish():
    from holdsup.report.site import build_report

    if PLANNED:
        project = Project(ROOT, PROJECT.scale)  # params may have been edited since the start
        print("Recording the finished jobs with DVC.", file=sys.stderr)
        record_finished(project)
        if not os.environ.get("HOLDSUP_SKIP_REPORT"):  # ./run makes it, even if nothing ran
            print(f"Report: {build_report(project)}", file=sys.stderr)


onstart:
    outputs = (path for job in workflow.dag.needrun_jobs() for path in job.output)
    PLANNED.extend(scheduling.job_of_stamp(PROJECT, path) for path in outputs)
    if PLANNED:
        print(scheduling.describe_run(PROJECT, PLANNED, workflow.cores), file=sys.stderr)


onsuccess:
    finish()


onerror:
    finish()
