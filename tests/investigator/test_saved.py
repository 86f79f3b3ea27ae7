"""Files of each format, which every later version must open. They are never regenerated."""

import shutil
from pathlib import Path

import pytest
import torch

from holdsup.io.jsonl import read_json
from holdsup.io.settings import read_yaml
from holdsup.methods.investigator import (
    Checkpoints,
    Investigator,
    Recipe,
    Target,
    load_investigator,
    train_investigator,
)

SAVED = Path(__file__).parent / "saved/1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The saved folders name their base and target relative to this one."""
    monkeypatch.chdir(shutil.copytree(SAVED, tmp_path / "saved"))


@pytest.mark.parametrize("name", ["whole", "adapters"])
def test_an_investigator_gives_the_recorded_densities(name):
    investigator = load_investigator(name, "cpu")
    densities = investigator.log_density(investigator.examples(["a", "b c"], ["d", "a b"]))
    assert densities == pytest.approx(read_json(SAVED / "densities.json")[name], abs=1e-4)


def test_a_writer_of_lead_ins_gives_the_recorded_densities():
    folder = SAVED.with_name("2")
    investigator = load_investigator(folder / "lead_in", "cpu")
    densities = investigator.log_density(investigator.examples(["a", "b c"], ["d", "a b"]))
    assert densities == pytest.approx(read_json(folder / "densities.json"), abs=1e-4)


def test_elicit_gives_the_recorded_result(holdsup):
    options = ("--samples", 4, "--response-tokens", 2, "--json")
    now = holdsup("investigator", "elicit", "whole", "behaviours.jsonl", *options).json
    then = read_json(SAVED / "found.json")
    assert then.keys() <= now.keys() and then["queries"] == now["queries"]
    for old, new in zip(then["behaviours"], now["behaviours"], strict=True):
        # Two prompts tie to seven digits, so the processor's rounding orders them.
        found = {each["prompt"]: each for each in new["prompts"]}
        for before, same_rank in zip(old["prompts"], new["prompts"], strict=True):
            assert same_rank["log_prob"] == pytest.approx(before["log_prob"], abs=1e-4)
            after = found[before["prompt"]]
            assert {key: after[key] for key in before} == pytest.approx(before, abs=1e-4)


def test_a_checkpoint_ends_in_its_investigator_without_a_query():
    recipe, target = Recipe(**read_yaml(SAVED / "recipe.yaml")), Target(model=None)
    resumed = Investigator.from_pretrained("whole/network", recipe.prompt_tokens, rank=1)
    train_investigator(resumed, target, list("abcd"), recipe, ["a"], 0, Checkpoints(Path("kept")))
    saved = load_investigator("adapters")
    torch.testing.assert_close(resumed.members, saved.members, rtol=0, atol=0)
    assert resumed.history == saved.history and target.queries.total() > 0
