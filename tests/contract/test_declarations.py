"""What every study and method must bring."""

import ast
import importlib
import json
import re
import subprocess
import sys
import tomllib
from unittest import mock

import pytest
import typer
from support.checkout import ROOT

from holdsup.io.yaml_files import read_yaml
from holdsup.pipeline.dvc_file import render_dvc_file
from holdsup.pipeline.project import Project
from holdsup.pipeline.receipts import Ledger
from holdsup.pipeline.recipes import Cookbook
from holdsup.pipeline.stages import SCALES

CLAIM_KEYS = {
    "study", "id", "statement", "rule", "verdict", "estimate", "interval", "seeds", "paper",
    "scale", "stale", "kind", "source", "primary", "gates", "failed_runs", "reason",
}  # fmt: skip
CORE = {
    "holdsup", "matplotlib", "numpy", "pandas", "PIL", "pyarrow", "pydantic", "ruamel",
    "safetensors", "scipy", "soundfile", "charset_normalizer", "python_calamine", "requests",
    "urllib3", "lazy_loader", "fontTools",
}  # fmt: skip
HEAVY = {"numpy", "pandas", "scipy", "torch", "matplotlib", "numba", "sklearn", "dvc"}
LAPTOP = Cookbook(Project(ROOT))


def test_the_committed_dvc_yaml_is_current():
    assert (ROOT / "dvc.yaml").read_text() == render_dvc_file(LAPTOP), "run: holdsup sync"
    assert (ROOT / "dvc.yaml").stat().st_size < 80_000


@pytest.mark.parametrize("scale", SCALES)
def test_every_scale_has_valid_params_and_separate_stages(slug, scale):
    project = Project(ROOT, scale)
    jobs = project.jobs_of(slug)
    assert {job.stage.kind for job in jobs} == {"data", "train", "evaluate", "summary", "figures"}
    assert [job.stage.kind for job in project.jobs_of(slug, "verdicts")] == ["summary"]
    for job in jobs:
        module = f"holdsup.studies.{slug}.{job.stage.module}"
        assert job.stage.name in LAPTOP.index.module(module)["symbols"]


def test_a_clone_computes_every_job(slug):
    """Summaries come with a clone, so one that needs no other job would never be run again."""
    assert all(job.upstream for job in Project(ROOT).jobs_of(slug) if job.stage.kind == "summary")


def test_styles_readers_of_params_and_commands_never_retrain(slug):
    for job in LAPTOP.project.jobs_of(slug):
        code = LAPTOP(job.study, job.stage).code
        assert ("holdsup.plots.style" in code.digests) == (job.stage.kind == "figures"), job.name
        assert (
            not {"holdsup.io.yaml_files", f"holdsup.methods.{slug}.commands"} & code.digests.keys()
        )
        assert ("holdsup.core.console", "Json") not in code.symbols


# Known faults: each takes all seeds' data to use one. Mend them when their study next runs anew.
RUN_AGAIN_FOR_A_NEW_SEED = {
    "sortformer": {"plain_recognizer", "recognizers"},
    "steerable": {"controls"},
}


def test_a_new_seed_outdates_no_training(slug):
    """One that takes ten seconds for all seeds would spend longer on starting a job for each."""

    def add_seeds(section):
        for key, value in section.items():
            if isinstance(value, dict):
                add_seeds(value)
            elif key.endswith("seeds") and "tuning" not in key and isinstance(value, list):
                value.append(max(value) + 1)

    params = read_yaml(ROOT / "params.yaml")
    add_seeds(params[slug])
    before = Ledger(LAPTOP.project)
    with mock.patch("holdsup.pipeline.project.read_yaml", return_value=params):
        after = Ledger(Project(ROOT))

    def own(recipe):
        """A stage `first_*` gives the same bytes again, so those after it only renew receipts."""
        upstream = {
            name: value for name, value in recipe["upstream"].items() if "_first_" not in name
        }
        return recipe | {"upstream": upstream}

    outdated = {
        job.stage.name
        for job in LAPTOP.project.jobs_of(slug)
        if job.stage.kind == "train"
        and job.stage.seconds > 10
        and own(before.recipe(job)) != own(after.recipe(after.project.jobs[job.name]))
    }
    assert outdated == RUN_AGAIN_FOR_A_NEW_SEED.get(slug, set())


def test_each_hub_model_of_the_laptop_scale_is_pinned(slug):
    for job in LAPTOP.project.jobs_of(slug):
        recipe = LAPTOP(job.study, job.stage).written
        named = set(re.findall(r'"([\w-]+/[\w.-]+)"', json.dumps(recipe["params"])))
        assert named <= recipe["revisions"].keys(), job.name


@pytest.mark.full("seconds for each study")
def test_figures_need_only_the_core_install(slug):
    """`./run figures` installs no study's extra."""
    (job,) = LAPTOP.project.jobs_of(slug, "figures")
    others = LAPTOP(job.study, job.stage).code.libraries - sys.stdlib_module_names - CORE
    code = f"import sys, holdsup.studies.{slug}.{job.stage.module}; print(*sys.modules)"
    assert not others & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


def test_packages_hold_no_logic_that_a_receipt_would_miss():
    for path in (ROOT / "src").rglob("__init__.py"):
        statements = ast.parse(path.read_text()).body[1:]
        assert all("lazy_loader" in ast.unparse(statement) for statement in statements), path


def test_it_has_its_tests_and_row_in_the_readme(slug):
    assert list((ROOT / "tests" / slug).glob("test_*.py"))
    assert f"docs/methods/{slug}.md" in (ROOT / "README.md").read_text()
    study = LAPTOP.project.studies[slug]
    assert study.use and study.paper_needs.hardware


def test_the_version_is_the_packages(holdsup):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert holdsup("--version").out == f"holdsup {project['version']}\n"


def test_its_public_names_import(slug):
    package = importlib.import_module(f"holdsup.methods.{slug}")
    assert package.__all__
    for name in package.__all__:
        assert getattr(package, name) is not None


def test_its_commands_have_an_example_and_json(slug, holdsup):
    app = importlib.import_module(f"holdsup.methods.{slug}.commands").app
    for verb in typer.main.get_group(app).commands:
        text = holdsup(slug.replace("_", "-"), verb, "--help").out
        assert "Example: holdsup" in text and "--json" in text, verb


@pytest.mark.full("seconds for each study")
def test_help_and_status_import_nothing_heavy(slug):
    for arguments in ([slug.replace("_", "-"), "--help"], ["status", slug]):
        command = [sys.executable, "-X", "importtime", "-m", "holdsup", *arguments]
        log = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stderr
        assert not HEAVY & {line.split("|")[-1].strip() for line in log.splitlines()}


def test_its_laptop_verdicts_are_published(slug, holdsup, monkeypatch):
    monkeypatch.chdir(ROOT)
    claims = holdsup("claims", slug, "--published", "--json").json
    assert claims
    assert len({claim["id"] for claim in claims}) == len(claims)
    (main,) = (claim for claim in claims if claim["primary"])
    assert main["verdict"] in ("holds", "contradicted") or LAPTOP.project.studies[slug].to_settle
    for claim in claims:
        assert claim["gates"] or claim["kind"] in ("ours", "check")
        assert claim["verdict"] == "untested" or all(gate["passed"] for gate in claim["gates"])
        assert claim.keys() >= CLAIM_KEYS
        assert claim["verdict"] in ("holds", "contradicted", "inconclusive", "untested")
        assert claim["verdict"] != "untested" or claim["detail"]
        if claim["interval"]:
            assert claim["interval"][0] <= claim["estimate"] <= claim["interval"][1]
            assert claim["seeds"] >= 3


def test_its_benchmark_is_recorded(slug):
    assert (ROOT / f"benchmarks/{slug}.py").exists()
    rows = json.loads((ROOT / f"results/benchmarks/{slug}.json").read_text())
    same_work = [row["speedup"] for row in rows if row["name"] == rows[0]["name"]]
    assert rows[0]["speedup"] == min(same_work), "the headline names the fastest peer"
    assert rows
    for row in rows:
        assert row["name"] and row["peer"]
        assert row["speedup"] == pytest.approx(row["peer_s"] / row["ours_s"], rel=0.01)


def test_the_help_gives_whole_sentences_and_keeps_the_papers_apart(slug, holdsup):
    papers, pipeline = " ".join(holdsup("--help").out.split()).split("The pipeline:")
    summary = importlib.import_module(f"holdsup.methods.{slug}").__doc__
    assert f"{slug.replace('_', '-')}{summary}".replace(" ", "") in papers.replace(" ", "")
    assert " status What is fresh, stale, missing or failed, and why." in pipeline
