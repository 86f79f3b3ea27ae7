"""A result that rests on anything but what its receipt says is refused, or shown as stale."""

import json
import sys

import pytest
from support.toys import DVC, SNAKEMAKE, TOY, TOY_SOURCE, assert_nothing_to_do, both_tools, estimate

pytestmark = pytest.mark.full("seconds to start Snakemake and DVC")

SCORES, TOTAL = "results/laptop/toy/verdicts/scores.csv", "data/laptop/toy/data/total.txt"
CHART = "results/laptop/toy/figures/chart.txt"


def edit_in_place(path, text):
    path.chmod(0o644)
    with path.open("r+") as file:
        file.write(text)


@pytest.mark.parametrize(
    "command",
    [
        (sys.executable, "-m", "holdsup", "figures"),
        (*SNAKEMAKE, "figures"),
        (*DVC, "--single-item", "toy_figures"),
    ],
    ids=["holdsup", "snakemake", "dvc"],
)
def test_no_figure_is_drawn_from_an_edited_summary(project, command):
    project.edit(SCORES, "65", "99")
    assert "has been changed since toy_verdicts made it" in project.run(*command, ok=False)
    project.edit(SCORES, "99", "65")
    assert project.computed() == []
    assert not (chart := project.root / CHART).exists() or "99" not in chart.read_text()


@both_tools
def test_an_input_that_is_replaced_and_restored_during_a_job_voids_it(project, tool):
    read = '    total = int((job.input("data") / "total.txt").read_text())\n'
    swap = '    (job.input("data") / "total.txt").write_text("{}")\n'
    project.edit(f"{TOY_SOURCE}/train.py", read, swap.format(99) + read + swap.format(45))
    project.edit("params.yaml", "[0, 1]", "[0]")
    assert "an input changed while it ran" in project.run(*tool, ok=False)
    assert project.states()["toy_train@0"] == "failed"
    assert estimate(project) == 65.5


@both_tools
def test_an_output_edited_in_place_is_made_again_or_restored(project, tool):
    edit_in_place(project.root / TOTAL, "99")
    project.edit("params.yaml", "steps: 20", "steps: 30")
    project.run(*tool)
    assert estimate(project) == 75.5
    (project.root / TOTAL).unlink()
    project.run("dvc", "checkout")
    assert (project.root / TOTAL).read_text() == "45"


def test_a_cache_of_hard_links_is_not_built_on_once_damaged_and_is_mended(project):
    project.run("dvc", "config", "cache.type", "hardlink")
    project.run("dvc", "checkout", "--relink")
    edit_in_place(project.root / TOTAL, "99")
    (project.root / TOTAL).chmod(0o444)  # DVC trusts a copy that is read-only
    project.edit("params.yaml", "steps: 20", "steps: 30")
    assert "has been changed since toy_data made it" in project.run(*DVC, ok=False)
    project.run(*SNAKEMAKE)
    assert (project.root / TOTAL).read_text() == "45"
    assert estimate(project) == 75.5
    assert_nothing_to_do(project)


@both_tools
def test_what_the_runner_hands_to_a_job_counts_as_its_code(project, tool):
    project.edit(
        "src/holdsup/pipeline/context.py", "list(self._inputs[stage])", "self._inputs[stage][:1]"
    )
    project.run(*tool)
    assert estimate(project) == 65


@both_tools
def test_the_code_that_joins_cases_counts(project, tool):
    project.edit(
        f"{TOY_SOURCE}/data.py",
        '    note("data")',
        '    note("data")\n    if job.scale == "paper":\n'
        '        from holdsup.pipeline.cases import run_cases\n        run_cases(job, "", [])',
    )
    project.run(*tool)
    project.computed()
    project.edit("src/holdsup/pipeline/cases.py", "ignore_index=True", "ignore_index=False")
    project.run(*tool)
    assert project.computed() == ["data"]


@both_tools
def test_a_job_is_given_its_models_revisions_and_another_outdates_it(project, tool):
    project.edit(
        f"{TOY_SOURCE}/data.py",
        "import note",
        "import note\nfrom holdsup.core.revisions import pinned",
    )
    project.edit(f"{TOY_SOURCE}/data.py", "str(total)", 'pinned("lab/model")')
    project.edit("params.yaml", "device:", "revisions: {lab/model: '100', lab/unused: a}\ndevice:")
    project.run(*tool)
    assert estimate(project) == 120.5
    project.edit("params.yaml", "unused: a", "unused: b")
    assert set(project.states().values()) == {"fresh"}
    project.edit("params.yaml", "'100'", "'200'")
    project.run(*tool)
    assert estimate(project) == 220.5


def test_a_models_folder_counts_though_no_stage_lists_it(project):
    (model := project.root / "my-model").mkdir()
    (model / "config.json").write_text("{}")
    project.edit(
        f"{TOY_SOURCE}/params.py", "    steps: int", '    steps: int\n    model: str = "my-model"'
    )
    project.run(*SNAKEMAKE)
    (model / "model.safetensors").write_text("other weights")
    assert project.states()["toy_train@0"] == "stale"
    assert "toy_train@0" in json.loads(project.run("dvc", "status", "--json"))


@both_tools
@pytest.mark.parametrize("moment", ["stage.commit()", "repo.scm_context.files_to_track.clear()"])
def test_after_a_kill_during_the_record_the_next_run_finishes_it(project, tool, moment):
    kill = f"{moment}; names[1:] and os.getenv('KILL') and os.kill(os.getpid(), 9)"
    project.edit("src/holdsup/pipeline/record.py", moment, kill)
    project.edit("src/holdsup/pipeline/record.py", "import shutil", "import os, shutil")
    project.edit("params.yaml", "count: 10", "count: 11")
    assert "Recording the finished jobs" in project.run(*SNAKEMAKE, ok=False, KILL="1")
    assert project.computed() == TOY
    project.run(*tool)
    assert project.computed() == []
    assert_nothing_to_do(project)


def test_a_job_that_fails_under_snakemake_leaves_its_last_result_as_stale(project):
    project.edit(f"{TOY_SOURCE}/verdicts.py", '    note("verdicts")', "    1 / 0")
    project.run(*SNAKEMAKE, ok=False)
    (claim,) = json.loads(project.holdsup("claims", "toy", "--json"))
    assert claim["stale"] and estimate(project) == 65.5
    assert (project.root / CHART).exists()


def test_the_order_in_which_a_job_gets_its_inputs_counts(project):
    project.edit(f"{TOY_SOURCE}/study.py", '"seeds")', "(0, 1))")
    project.run(*SNAKEMAKE)
    project.edit(f"{TOY_SOURCE}/study.py", "(0, 1))", "(1, 0))")
    assert [job for job, state in project.states().items() if state == "stale"] == [
        "toy_verdicts",
        "toy_figures",
    ]


def test_a_conflict_in_the_lock_file_is_named_and_left_as_it_is(project):
    lock = project.root / "dvc.lock"
    lock.write_text(conflict := f"<<<<<<< ours\n{lock.read_text()}=======\n>>>>>>> theirs\n")
    for said in (project.holdsup("figures", ok=False), project.run(*SNAKEMAKE, ok=False)):
        assert "error: dvc.lock: is not valid YAML" in said and "Traceback" not in said
    assert lock.read_text() == conflict
