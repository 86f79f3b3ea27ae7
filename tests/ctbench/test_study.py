"""The paper scale's readers on small files, the splits, the tuning, and the gates and rules."""

import hashlib

import numpy as np
import pandas as pd
import pytest
from support.checkout import ROOT
from support.image_sets import cifar10, mnist, tinyimagenet
from support.publisher import publishing

from holdsup.core.errors import InputError
from holdsup.io.settings import parse_settings, read_yaml
from holdsup.methods.ctbench.settings import CERTIFIED
from holdsup.studies.ctbench import data, downloads, gates
from holdsup.studies.ctbench.data import prepare
from holdsup.studies.ctbench.params import Data, Params
from holdsup.studies.ctbench.splits import corruptions_in, load_split, split_for
from holdsup.studies.ctbench.summaries import NAMES, read_summaries
from holdsup.studies.ctbench.tables import overlaps
from holdsup.studies.ctbench.training import systems_of
from holdsup.studies.ctbench.tuning import best_trials
from holdsup.studies.ctbench.verdicts import claims
from holdsup.verdicts.claims import judge_claims


@pytest.mark.parametrize("make", [mnist, cifar10, tinyimagenet])
def test_the_publishers_layouts(make, tmp_path, monkeypatch):
    make(tmp_path)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    with publishing(files) as server:
        sums = {server.url(name): hashlib.md5(file).hexdigest() for name, file in files.items()}
        monkeypatch.setattr(downloads, "_MD5", sums)
        prepare(make.__name__, Data(sources=(), validation=1), tmp_path / "in", tmp_path / "out")
    assert corruptions_in(tmp_path / "out") == ["fog"]
    for name, count in {"train": 3, "validation": 1, "test": 4, "corrupted-fog": 4}.items():
        x, y = split_for(0, tmp_path / "out", name)
        expected = 40 + 100 * y[:, None] + 30 * np.arange(1 if make is mnist else 3)
        assert len(y) == count
        assert 255 * x.mean(axis=(2, 3)) == pytest.approx(expected, abs=2)  # JPEG rounds


def test_each_seed_draws_its_own_split_apart_from_validation(tmp_path, monkeypatch):
    labels = np.arange(1400)  # so that a label names its image
    images = np.broadcast_to(labels[:, None, None] % 200, (1400, 2, 2)).astype(np.uint8)
    monkeypatch.setattr(data, "mnist_sample", lambda extra: (images, labels))
    monkeypatch.setattr(data, "corrupt", lambda x, rng: [("fog", x + 1)])
    prepare("digits", Data(sources=(), validation=100), tmp_path, tmp_path / "out")
    held, tests = load_split(tmp_path / "out", "validation")[1], []
    for seed in (0, 1):
        train, test, fog = (
            split_for(seed, tmp_path / "out", name) for name in ("train", "test", "corrupted-fog")
        )
        assert sorted([*held, *train[1], *test[1]]) == list(labels)
        assert 255 * fog[0] == pytest.approx(255 * test[0] + 1, abs=1e-3)
        tests.append(set(test[1]))
    assert len(tests[0]) == 1000 and tests[0] != tests[1]
    prepare("digits", Data(sources=(), validation=100, train=50), tmp_path, tmp_path / "few")
    assert len(split_for(0, tmp_path / "few", "train")[1]) == 50
    assert len(load_split(tmp_path / "few", "pool")[1]) == 1300


@pytest.fixture
def section():
    return read_yaml(ROOT / "params.yaml")["ctbench"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda own: own["recipes"]["small_radius"]["trials"]["sabr"].append({}), "same number"),
        (lambda own: own["recipes"]["small_radius"]["trials"].update(ibp=[{}]), "same number"),
        (lambda own: own["certification"]["effort"].update(timeout=5), "depend on the machine"),
        (lambda own: own["analysis_seeds"].append(999), "one or more of the seeds"),
        (lambda own: own["tuning_seeds"].append(own["seeds"][0]), "Tune on others"),
    ],
)
def test_params_that_would_make_a_verdict_unfair_are_refused(section, spoil, message):
    spoil(section)
    with pytest.raises(InputError, match=message):
        parse_settings(Params, section, "params.yaml")


def test_the_plain_baseline_is_the_published_recipe_without_the_benchmarks_additions(section):
    task = parse_settings(Params, section, "params.yaml").recipes["large_radius"]
    own, objective = systems_of(task, dict.fromkeys(task.trials, 0))["plain_ibp"]
    assert own.schedule.interval_init and own.schedule.regulariser and own.schedule.smooth_ramp
    assert not own.schedule.population_statistics
    assert (objective.l1, objective.robust_weight, objective.average) == (0, 1, 0)


def test_the_plain_baseline_may_train_longer_and_is_then_doubled_too(section):
    recipe = section["recipes"]["large_radius"]
    recipe["plain_epochs"], recipe["schedule"]["epochs"] = 7, 3
    task = parse_settings(Params, section, "params.yaml").recipes["large_radius"]
    systems = systems_of(task, dict.fromkeys(task.trials, 0))
    names = ("ibp", "long_ibp", "plain_ibp", "long_plain_ibp")
    assert [systems[name][0].schedule.epochs for name in names] == [3, 6, 7, 14]


def test_the_best_mean_over_seeds_wins_and_edges_are_marked(section):
    section["recipes"]["small_radius"]["trials"] |= {
        "ibp": [{"radius_scale": 2}, {"radius_scale": 0.5}, {"radius_scale": 1}],
        "mtl_ibp": [{"ibp_share": share} for share in (0.1, 0.5, 1)],
    }
    task = parse_settings(Params, section, "params.yaml").recipes["small_radius"]
    scores = pd.DataFrame({"trial": [0, 1, 2] * 2, "score": [0.9, 0.5, 0.7, 0.1, 0.5, 0.6]})
    trials = best_trials(task, pd.concat(scores.assign(system=n) for n in ("ibp", "mtl_ibp")))
    assert trials.chosen.tolist() == [False, False, True] * 2
    assert trials.inside.tolist() == [False, False, True, False, True, True]
    assert set(trials.seeds) == {2}


def test_the_overlap_of_failures_is_both_over_either():
    fails = dict.fromkeys(CERTIFIED, ()) | {"ibp": (0, 1), "sabr": (1, 2), "second_ibp": (0, 1)}
    certificates = pd.DataFrame(
        {"system": name, "sample": n, "verdict": "unknown" if n in own else "certified"}
        for name, own in fails.items()
        for n in range(5)
    )
    found = overlaps(certificates.assign(task="digits", seed=0)).set_index("system").overlap
    assert found[["taps", "sabr", "second_ibp"]].tolist() == pytest.approx([0, 1 / 3, 1])


@pytest.fixture
def results(tmp_path):
    """A made-up run of two tasks, in which every gate passes and every claim holds."""
    usual = {
        "natural": 0.9, "certified": 0.8, "by_ibp": 0.6, "fragmentation": 0.05, "active": 0.3,
        "tightness": 0.7, "overlap": 0.7, "ood": 0.8, "ood_fog": 0.8, "ood_blur": 0.8,
    }  # fmt: skip
    baseline = {"fragmentation": 0.2, "active": 0.5, "ood": 0.7, "ood_fog": 0.7, "ood_blur": 0.9}
    special = {
        "standard": baseline, "pgd": baseline, "mtl_ibp": {"certified": 0.83, "tightness": 0.3},
        "plain_ibp": {"certified": 0.7},
    }  # fmt: skip
    special |= {f"long_{name}": special[name] for name in ("mtl_ibp", "plain_ibp")}
    rng, seeds = np.random.default_rng(0), range(6)
    scores = pd.DataFrame(
        {"seed": seed, "system": name, "eps": 0.1, **usual, **special.get(name, {})}
        for name in NAMES
        for seed in (range(9) if name in ("ibp", "plain_ibp", "mtl_ibp") else seeds)
    )
    scores[list(usual)] += rng.normal(0, 0.002, (len(scores), len(usual)))
    agreement = pd.DataFrame(
        {"seed": seed, "models": models, "observed": share + seed / 1e4, "independent": 0.01}
        for seed in seeds
        for models, share in {0: 0.12, 6: 0.7}.items()
    )
    tables = {
        "scores": scores.assign(unfalsified=scores.certified + 0.01),
        "agreement": agreement,
        "trials": pd.DataFrame({"system": ["ibp", "mtl_ibp"], "trial": 0, "seeds": 3}).assign(
            chosen=True, inside=True
        ),
    }
    for name, table in tables.items():
        both = pd.concat(table.assign(task=task) for task in ("wide", "narrow"))
        both.to_csv(tmp_path / f"{name}.csv", index=False)
    return read_summaries(tmp_path)


def _judged(results):
    return {row["id"]: row for row in judge_claims(claims(results, "laptop"), results)}


def _shift(system, measure, value):
    def spoil(own):
        own.scores = own.scores.copy()
        own.scores.loc[own.scores.system == system, measure] += value

    return spoil


def _set(table, **columns):
    return lambda own: setattr(own, table, getattr(own, table).assign(**columns))


def test_a_sound_run_holds_on_the_seeds_that_each_claim_has(results):
    rows = _judged(results)
    assert {row["verdict"] for row in rows.values()} == {"holds"}
    assert [name for name, row in rows.items() if row["primary"]] == ["gap_shrinks_wide"]
    assert (rows["gap_shrinks_wide"]["seeds"], rows["sparser_wide"]["seeds"]) == (9, 6)
    # The noise of 0.2 points in each score averages to less than 0.3.
    assert rows["gap_shrinks_wide"]["estimate"] == pytest.approx(23 / 2 - 3, abs=0.3)


@pytest.mark.parametrize(
    ("gate", "spoil"),
    [
        (gates.LEARN, _shift("pgd", "natural", -0.8)),
        (gates.ALL_CERTIFY, _shift("sabr", "certified", -0.7)),
        (gates.RIVALS_CERTIFY, _shift("plain_ibp", "certified", -0.6)),
        (gates.LEVELLED_OFF, _shift("long_ibp", "certified", 0.025)),
        (gates.LEVELLED_OFF, _shift("long_plain_ibp", "certified", 0.025)),
        (gates.LEVELLED_OFF, _shift("long_mtl_ibp", "certified", 0.025)),
        (gates.HEADROOM, _shift("plain_ibp", "certified", 0.2)),
        (gates.OLD_LEAD, _shift("plain_ibp", "by_ibp", 0.25)),
        (gates.LOOSER, _shift("mtl_ibp", "tightness", 0.5)),
        (gates.DECIDED, _shift("mtl_ibp", "unfalsified", 0.02)),
        (gates.CORRUPTIONS_HURT, _shift("standard", "ood", 0.29)),
        (gates.DISTINCT, _set("agreement", observed=0.49)),
        (gates.TUNED, _set("trials", seeds=2)),
        (gates.TUNED, _set("trials", inside=[True, False])),
    ],
)
def test_a_gate_stops_a_spoilt_task_and_no_other(results, gate, spoil):
    spoil(results["wide"])
    assert not gate.check(results["wide"])[0]
    rows = _judged(results)
    failed = {g["name"] for row in rows.values() for g in row["gates"] if not g["passed"]}
    assert gate.name in failed
    assert {row["verdict"] for name, row in rows.items() if name.endswith("narrow")} == {"holds"}


@pytest.mark.parametrize(
    ("claim", "spoil"),
    [
        ("gap_shrinks", _shift("ibp", "certified", -0.1)),
        ("sparser", _shift("pgd", "active", -0.25)),
        ("mistakes_like_reruns", _shift("second_ibp", "overlap", 0.07)),
    ],
)
def test_a_rule_can_fail_with_its_gates_passed(results, claim, spoil):
    spoil(results["wide"])
    _shift("long_ibp", "certified", -0.1)(results["wide"])  # no rise, whichever is spoilt
    _set("scores", unfalsified=lambda scores: scores.certified)(results["wide"])
    assert _judged(results)[f"{claim}_wide"]["verdict"] == "contradicted"


def test_a_gate_fails_where_its_networks_are_missing(results):
    own = results["wide"]
    own.scores = own.scores[own.scores.system != "mtl_ibp"]
    of_leads = (gates.OLD_LEAD, gates.LOOSER, gates.DECIDED, gates.LEVELLED_OFF)
    for gate in (gates.LEARN, gates.RIVALS_CERTIFY, *of_leads):
        passed, detail = gate.check(own)
        assert not passed
        assert "lacks" in detail


def test_one_corruption_shows_a_potential_and_only_all_refute_it(results):
    own = [claim for claim in claims(results, "laptop") if claim.id == "out_of_distribution_wide"]
    (row,) = judge_claims(own, results)
    assert (row["verdict"], row["confidence"]) == ("holds", pytest.approx(1 - 0.05 / 2))
    assert "fog" in row["detail"]
    _shift("standard", "ood_fog", 0.2)(results["wide"])
    assert judge_claims(own, results)[0]["verdict"] == "contradicted"
