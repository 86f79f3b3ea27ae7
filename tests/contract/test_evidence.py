"""Each method keeps faults that its tests catch, and files that later versions must open."""

import sys
import tomllib

import pytest
from support.checkout import ROOT, Checkout

MOST_SAVED_BYTES = 200_000


def test_its_mutants_still_apply(slug):
    """scripts/mutants runs them."""
    mutants = tomllib.loads((ROOT / f"tests/{slug}/mutants.toml").read_text())["mutant"]
    assert len(mutants) >= 2
    for mutant in mutants:
        assert mutant.keys() == {"fault", "file", "right", "wrong", "test"}
        text = (ROOT / "src/holdsup/methods" / mutant["file"]).read_text()
        assert text.count(mutant["right"]) == 1, mutant["fault"]
        compile(text.replace(mutant["right"], mutant["wrong"]), mutant["file"], "exec")
        file, name = mutant["test"].split("::")
        assert f"def {name.split('[')[0]}(" in (ROOT / file).read_text()


def test_it_keeps_small_files_of_its_saved_formats(slug):
    sizes = [
        sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        for folder in (ROOT / f"tests/{slug}/saved").iterdir()
    ]
    assert 0 < min(sizes) <= max(sizes) <= MOST_SAVED_BYTES
    assert (ROOT / f"tests/{slug}/test_saved.py").exists()


@pytest.mark.full("half a minute")
def test_every_saved_sample_would_open_after_a_change_of_format():
    """With one more migration for each kind. A message that is sent must keep its format."""
    tests = sorted(ROOT.glob("tests/*/test_saved.py"))
    options = ("--next-format", "-k", "not older_centre", "-p", "no:cacheprovider")
    Checkout(ROOT).run(sys.executable, "-m", "pytest", "-q", *options, *tests)
