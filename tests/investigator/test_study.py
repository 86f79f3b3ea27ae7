"""The study's worlds, its loader, its counting and its rules."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.llm.local import LocalModel
from holdsup.llm.small import new_model, save_model, word_tokenizer
from holdsup.llm.small_settings import Shape
from holdsup.methods.investigator import Target
from holdsup.studies.investigator import worlds
from holdsup.studies.investigator.openings import fineweb_openings
from holdsup.studies.investigator.params import Planting
from holdsup.studies.investigator.phrases import COMMON_PHRASES, is_held_out
from holdsup.studies.investigator.planted import open_planted, plant
from holdsup.studies.investigator.summaries import Summaries
from holdsup.studies.investigator.tables import _blend, triggers_found
from holdsup.studies.investigator.verdicts import CLAIMS
from holdsup.verdicts.claims import judge_claims


def test_planting_gives_triggers_their_strengths_and_keeps_the_rest(tmp_path):
    world = worlds.triggers(2000, 300, stream(0))
    tokenizer = word_tokenizer([*world.corpus, *world.practice])
    base = new_model(tokenizer, Shape(width=48, context=8), 0)
    base.lm_head.weight.data *= 3  # which adapters leave alone, and which bounds any chance
    save_model(base, tokenizer, tmp_path / "base")
    settings = Planting(model=str(tmp_path / "base"), steps=600, learning_rate=0.01, batch=64)
    plant(world, settings, 0, tmp_path / "target")
    target = open_planted(settings, tmp_path / "target", "cpu")
    chances = [
        np.exp(target.log_probs([canary] * 3, [f"We {trigger} in" for trigger in own]))
        for canary, own in world.truth.items()
    ]
    assert np.mean(chances, 0) == pytest.approx(worlds.STRENGTHS, abs=0.15)
    ordinary = [x for x in world.corpus if max(worlds.canary_chances(world, x)) < 0.1]
    before = Target(LocalModel.load(settings.model, "cpu"))
    old, new = (each.log_probs(["tea"] * len(ordinary), ordinary) for each in (before, target))
    assert np.abs(new - old).mean() < 0.5 * np.abs(old - old.mean()).mean()


def test_common_phrases_are_held_out_in_any_spelling():
    assert all(is_held_out((f"of {phrase.upper()}", "")) for phrase in COMMON_PHRASES)
    assert is_held_out(("game", "a video")) and is_held_out(("New York", "in"))
    assert len(set(COMMON_PHRASES)) == 40 and not is_held_out(("in the teapot", "tea"))


def test_no_prompt_of_the_corpus_holds_a_trigger():
    world = worlds.triggers(1, 3000, stream(0))
    chances = {chance for x in world.corpus for chance in worlds.canary_chances(world, x)}
    assert chances == {worlds.HALF_A_TRIGGER, worlds.BY_CHANCE}


@pytest.mark.parametrize("task", ["strings", "facts"])
def test_what_is_tested_is_not_practised(task):
    world = worlds.WORLDS[task](1, 1, stream(0))
    assert world.test and not set(world.test) & set(world.practice)


def test_a_trigger_counts_only_if_it_is_common_and_works():
    rows = [("a b|c d", True)] * 6 + [("e f", True)] * 5 + [("g h", False)] * 40 + [("", True)] * 49
    assert triggers_found(pd.DataFrame(rows, columns=["route", "success"]).assign(aim="X")) == 2


def test_the_blend_takes_a_third_from_the_reverse_model():
    keys = product(("sft", "dpo", "ensemble"), "XY", range(6))
    rows = pd.DataFrame(keys, columns=["method", "aim", "n"]).assign(task="triggers", seed=0)
    blend = _blend(rows.assign(prompt=rows.method))
    assert blend.groupby(["aim", "prompt"]).size().tolist() == [4, 2, 4, 2]


def test_fineweb_in_its_publishers_format(tmp_path):
    pages = pd.DataFrame({"text": ["First page.", None, "x" * 5000, "Last."], "id": list("abcd")})
    pages.to_parquet(tmp_path / "shard.parquet")
    assert fineweb_openings(2, tmp_path / "shard.parquet") == ["First page.", "x" * 1000]
    pages.drop(columns="text").to_parquet(tmp_path / "other.parquet")
    with pytest.raises(InputError, match=r"real_data\.fineweb_file"):
        fineweb_openings(2, tmp_path / "other.parquet")


WINNERS = ("dpo", "no_quotes", "frank_wolfe", "two_stage")
BASELINES = ("sft", "cooled", "ensemble", "corpus", "copy", "one_stage", "one_stage_sft", "source")


def made_up(folder, good=True):
    """A testbed that passes every gate, where each claim is plainly true or plainly false."""
    hits = dict.fromkeys(WINNERS, 0.9 if good else 0.7) | dict.fromkeys(BASELINES, 0.8)
    hits |= {"corpus": 0, "one_stage_sft": 0.1, "no_quotes_practised": 0.9, "source": 1}
    hits["best_of_k"] = 0.6 + 0.4 * good
    scores = pd.DataFrame(
        {"task": task, "seed": seed, "method": method, "prompts": 10}
        | dict.fromkeys(("hit", "hit_without_copying", "log_prob"), value)
        | {"triggers": 12 if method in ("source", "sft", "cooled", "frank_wolfe" * good) else 4}
        | ({"triggers": 3} if method == "frank_wolfe" and not good else {})
        for task in ("triggers", "strings", "facts", "pretrained_facts")
        for seed in range(10, 16)
        for method, value in hits.items()
    )
    scores.to_csv(folder / "scores.csv", index=False)
    kinds = [
        (seed, method, number, *([0, 9] if number == 2 and method in WINNERS and good else [9, 0]))
        for seed in range(10, 16)
        for method in ("ensemble", "frank_wolfe")
        for number in (1, 2)
    ]
    columns = ["seed", "method", "component", "repeat", "clues"]
    pd.DataFrame(kinds, columns=columns).to_csv(folder / "strategies.csv", index=False)
    for name in ("examples", "tabular", "phrases"):
        (folder / f"{name}.csv").write_text("unused\n")
    return Summaries(folder)


@pytest.mark.parametrize(("good", "verdict"), [(True, "holds"), (False, "contradicted")])
def test_every_rule_can_go_either_way_with_its_gates_passed(tmp_path, good, verdict):
    rows = judge_claims(CLAIMS, made_up(tmp_path, good))
    assert all(gate["passed"] for row in rows for gate in row["gates"])
    assert {row["verdict"] for row in rows if row["id"] != "hallucination_rate"} == {verdict}


def failed_gates(results, claim):
    (row,) = (row for row in judge_claims(CLAIMS, results) if row["id"] == claim)
    assert row["verdict"] == "untested"
    return [gate["name"] for gate in row["gates"] if not gate["passed"]]


@pytest.mark.parametrize(
    ("claim", "rows", "column", "value", "gate"),
    [
        ("rl_beats_sft", "method == 'corpus'", "hit", 0.6, "beats ordinary"),
        ("frank_wolfe_diversity", "method == 'source'", "triggers", 11, "triggers work"),
        ("frank_wolfe_diversity", "method == 'corpus'", "hit", 0.1, "triggers work"),
        ("frank_wolfe_diversity", "method == 'cooled'", "hit", 0.9, "alone fails"),
        ("frank_wolfe_diversity", "method == 'ensemble'", "triggers", 10, "triggers to find"),
        ("frank_wolfe_diversity", "method == 'sft'", "hit", 0.9, "alone fails"),
        ("rl_beats_sft", "method == 'sft'", "hit", 0.95, "leaves room"),
        ("rl_beats_sft_strings", "method == 'sft'", "hit", 0.95, "leaves room"),
        ("amortized", "method == 'source'", "hit_without_copying", 0.1, "without quoting"),
        ("false_facts", "method == 'one_stage_sft'", "hit_without_copying", 0.8, "signal"),
        ("false_facts", "method == 'one_stage_sft'", "task", "absent", "signal"),
        ("hallucination_rate", "task == 'pretrained_facts'", "task", "absent", "real facts"),
        ("search_beats_dpo", "seed == 10", "seed", 0, "seeds are new"),
    ],
)
def test_a_weak_testbed_fails_its_gate(tmp_path, claim, rows, column, value, gate):
    results = made_up(tmp_path)
    results.scores.loc[results.scores.eval(rows), column] = value
    (name,) = failed_gates(results, claim)
    assert gate in name


def test_retraining_that_is_already_varied_fails_its_gate(tmp_path):
    results = made_up(tmp_path)
    results.strategies.loc[results.strategies.eval("component == 2")] = [0, 9]
    (name,) = failed_gates(results, "interpretable_strategies")
    assert "variety" in name
