"""A method's page is run as written: its `python` and `sh` blocks, in order, in an empty folder.

A `console` block needs a download, minutes or the reader's own files, and is not run.
"""

import re
import sys

import pytest
from support.checkout import ROOT, Checkout

SHELLS = {"python": (sys.executable, "-c"), "sh": ("sh", "-ec")}


@pytest.mark.full("Lean, and minutes to start each command anew")
def test_the_examples_run(slug, tmp_path):
    page = (ROOT / f"docs/methods/{slug}.md").read_text()
    blocks = re.findall(r"^```(python|sh)\n(.*?)^```", page, re.M | re.S)
    assert {language for language, _ in blocks} == SHELLS.keys()
    for language, code in blocks:
        Checkout(tmp_path).run(
            *SHELLS[language], code, PYTHONPATH=str(ROOT / "src"), HF_HUB_OFFLINE="1"
        )


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
        for target in re.findall(r"]\((?!https?:|#)([^)#\s]+)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.mark.parametrize("kind", ["tables", "pictures"])
def test_the_docs_show_the_published_results(kind):
    Checkout(ROOT).run(sys.executable, f"scripts/{kind}", "--check")


def test_a_page_has_its_figure_verdicts_and_timings(slug):
    page = (ROOT / f"docs/methods/{slug}.md").read_text()
    assert {"figure", "claims", "speed"} <= set(re.findall(r"<!-- table: (\w+) -->", page))


@pytest.mark.full("a quarter of a minute")
def test_a_study_written_for_the_first_release_runs(tmp_path):
    project = Checkout.of_project(tmp_path / "project")
    (project.root / "params.yaml").write_text("device: cpu\n")
    guide = (ROOT / "tests/pipeline/saved/1/study.md").read_text()
    for name, code in re.findall(r"^```\w+\n# (\S+)\n(.*?)^```", guide, re.M | re.S):
        (path := project.root / name).parent.mkdir(exist_ok=True)
        with path.open("a") as file:
            file.write(code)
    project.run("./run", "median")
    assert "beats_mean  holds" in project.holdsup("claims", "median")
    assert (project.root / "report/laptop/median/median-beats_mean.png").exists()
    (project.root / "wages.csv").write_text("wage\n1\n2\n900\n")
    assert project.holdsup("median", "locate", "wages.csv", "wage") == "centre: 2\n"
