"""What every study and method must bring."""

import ast
import importlib
import json
import subprocess
import sys
import tomllib

import pytest
import typer
from support.checkout import ROOT

from holdsup.pipeline.dvc_file import render_dvc_file
from holdsup.pipeline.project import Project
from holdsup.pipeline.stages import SCALES

CLAIM_KEYS = {
    "study", "id", "statement", "rule", "verdict", "estimate", "interval", "seeds", "paper",
    "scale", "stale",
}  # fmt: skip
CORE = {
    "holdsup", "matplotlib", "numpy", "pandas", "PIL", "pyarrow", "pydantic", "ruamel",
    "safetensors", "scipy", "soundfile", "charset_normalizer", "python_calamine", "requests",
    "urllib3",
}  # fmt: skip
HEAVY = {"numpy", "pandas", "scipy", "torch", "matplotlib", "numba", "sklearn", "dvc"}


def test_the_committed_dvc_yaml_is_current():
    assert (ROOT / "dvc.yaml").read_text() == render_dvc_file(Project(ROOT)), "run: holdsup sync"


@pytest.mark.parametrize("scale", SCALES)
def test_every_scale_has_valid_params_and_separate_stages(slug, scale):
    project = Project(ROOT, scale)
    jobs = project.jobs_of(slug)
    assert {job.stage.kind for job in jobs} == {"data", "train", "evaluate", "summary", "figures"}
    assert [job.stage.kind for job in project.jobs_of(slug, "verdicts")] == ["summary"]
    for job in jobs:
        module = f"holdsup.studies.{slug}.{job.stage.module}"
        assert f"def {job.stage.name}(" in project.code(job.study, job.stage)[module].read_text()


def test_a_clone_computes_every_job(slug):
    """Summaries come with a clone, so one that needs no other job would never be run again."""
    assert all(job.upstream for job in Project(ROOT).jobs_of(slug) if job.stage.kind == "summary")


def test_restyling_never_retrains(slug):
    project = Project(ROOT)
    for job in project.jobs_of(slug):
        draws = "holdsup.plots.style" in project.code(job.study, job.stage)
        assert draws == (job.stage.kind == "figures"), job.name


def test_figures_need_only_the_core_install(slug):
    """`./run figures` installs no study's extra."""
    project = Project(ROOT)
    (job,) = project.jobs_of(slug, "figures")
    others = project.libraries(job) - sys.stdlib_module_names - CORE
    code = f"import sys, holdsup.studies.{slug}.{job.stage.module}; print(*sys.modules)"
    assert not others & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


def test_packages_hold_no_logic_that_a_receipt_would_miss():
    for path in (ROOT / "src").rglob("__init__.py"):
        statements = ast.parse(path.read_text()).body[1:]
        assert all("lazy_loader" in ast.unparse(statement) for statement in statements), path


def test_it_has_its_extra_tests_and_row_in_the_readme(slug):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert f"{slug.replace('_', '-')}-study" in project["optional-dependencies"]
    assert list((ROOT / "tests" / slug).glob("test_*.py"))
    assert f"docs/methods/{slug}.md" in (ROOT / "README.md").read_text()
    assert f"| [{slug}](methods/{slug}.md" in (ROOT / "docs/paper-scale.md").read_text()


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
    for claim in claims:
        assert claim.keys() >= CLAIM_KEYS
        assert claim["verdict"] in ("holds", "contradicted", "inconclusive", "untested")
        assert claim["verdict"] != "untested" or claim["detail"]
        if claim["interval"]:
            assert claim["interval"][0] <= claim["estimate"] <= claim["interval"][1]
            assert claim["seeds"] >= 3


def test_its_benchmark_is_recorded(slug):
    assert (ROOT / f"benchmarks/{slug}.py").exists()
    rows = json.loads((ROOT / f"results/benchmarks/{slug}.json").read_text())
    assert rows
    for row in rows:
        assert row["name"] and row["peer"]
        assert row["speedup"] == pytest.approx(row["peer_s"] / row["ours_s"], rel=0.01)
