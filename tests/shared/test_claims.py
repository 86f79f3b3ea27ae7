"""Gates, Holm's correction and the words of a verdict."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from holdsup import Claim, Gate, higher, new_seeds
from holdsup.verdicts.claims import judge_claims
from holdsup.verdicts.headlines import counts, finding, headline

GAIN = np.array([0.8, 1.0, 1.2, 0.9, 1.1])
SPREAD = Gate("The runs differ", lambda runs: (np.ptp(runs) > 0, f"They span {np.ptp(runs):.1f}."))
LARGE = Gate("The runs are many", lambda runs: (len(runs) > 5, f"There are {len(runs)}."))
MAIN = Claim(
    "gains", "It gains.", "Above 0.", "The gain.", lambda gain: higher(gain, 0),
    kind="paper", source="full_text", primary=True, gates=[SPREAD],
    says={"holds": "Up {estimate:.1f} ({interval:.1f}).", "contradicted": "Down {size:.0f}."},
)  # fmt: skip


def secondary(count):
    return [
        replace(MAIN, id=str(n), primary=False, decide=lambda runs, n=n: higher(runs[n], 0))
        for n in range(count)
    ]


def test_the_finding_follows_the_verdict_and_its_numbers():
    gained, lost, open_ = (judge_claims([MAIN], gain) for gain in (GAIN, -GAIN, GAIN - 1))
    assert (headline(gained), finding(gained)) == (
        "Main claim holds",
        "Up 1.0 (95% interval 0.8 to 1.2).",
    )
    assert (headline(lost), finding(lost)) == ("Main claim contradicted", "Down 1.")
    assert "reaches both sides of the rule (more than 0)" in finding(open_)


def test_only_an_open_main_claim_says_what_would_settle_it():
    runs = [judge_claims([MAIN], gain) for gain in (GAIN, -GAIN, GAIN - 1, np.ones(5))]
    advised = {run[0]["verdict"]: finding(run, "Add seeds.").endswith("Add seeds.") for run in runs}
    assert advised == dict(holds=False, contradicted=False, inconclusive=True, untested=True)  # noqa: C408
    assert finding([], "Add seeds.") == ""


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("gates", [[SPREAD, LARGE], []], ids=["failed", "none"])
def test_without_a_sound_testbed_a_paper_gets_neither_credit_nor_blame(gates, sign):
    (row,) = rows = judge_claims([replace(MAIN, gates=gates)], sign * GAIN)
    assert counts(rows) == {"untested": 1} and row["estimate"] == pytest.approx(sign)
    assert [gate["passed"] for gate in row["gates"]] == [True, False][: len(gates)]
    assert ("“The runs are many”: there are 5." if gates else "No gate") in row["reason"]
    assert row["reason"] in finding(rows)


def test_only_the_papers_claims_count():
    kinds = ("paper", "theory", "ours", "check")
    claims = [replace(MAIN, id=kind, kind=kind, primary=False) for kind in kinds]
    assert counts(judge_claims(claims, GAIN)) == {"holds": 2}


def test_a_miss_of_what_only_an_abstract_told_is_our_reconstructions():
    rows = judge_claims([replace(MAIN, source="abstract")], -GAIN)
    assert rows[0]["verdict"] == "contradicted"
    for text in (headline(rows), rows[0]["reason"]):
        assert text.startswith("Our reconstruction did not show")


@pytest.mark.parametrize(
    ("shift", "paper", "smaller"),
    [(0, 2, True), (-1, 2, True), (0, 1.1, False), (0, 0.5, False), (-3, 2, False)],
)
def test_an_interval_short_of_the_papers_effect_says_so(shift, paper, smaller):
    rows = judge_claims([replace(MAIN, paper=paper)], GAIN + shift)
    for text in (headline(rows), rows[0]["reason"]):
        assert ("smaller than the paper's" in text) == smaller


def test_secondary_claims_follow_holms_p_values_and_show_the_deciding_interval():
    rng = np.random.default_rng(0)
    for runs in rng.normal(rng.uniform(-1.5, 1.5, (150, 5, 1)), 1, (150, 5, 8)):
        p_values = stats.ttest_1samp(runs, 0, axis=1).pvalue
        order = np.argsort(p_values)
        settled = np.cumprod(p_values[order] < 0.05 / np.arange(5, 0, -1))[np.argsort(order)]
        for row, expected in zip(judge_claims(secondary(5), runs), settled, strict=True):
            low, high = row["interval"]
            assert (row["verdict"] != "inconclusive") == expected == (low > 0 or high < 0)


def test_with_no_effects_few_papers_get_any_false_verdict():
    draws, claims = np.random.default_rng(0).normal(size=(800, 6, 8)), secondary(6)
    tallies = [counts(judge_claims(claims, runs)) for runs in draws]
    for verdict in ("holds", "contradicted"):  # 14% with no correction
        assert 0.005 <= np.mean([verdict in tally for tally in tallies]) <= 0.05


def test_the_primary_claim_shares_its_error_with_no_other():
    main = replace(MAIN, decide=lambda runs: higher(runs[0], 0))
    rows = judge_claims([main, *secondary(2)], np.array([GAIN, GAIN]))
    assert [row["confidence"] for row in rows] == [0.95, 0.975, 0.975]


def test_a_rule_chosen_late_waits_for_new_seeds():
    gate = new_seeds(lambda seeds: seeds, seen=range(3))
    assert [gate.check(seeds)[0] for seeds in ([2, 3, 4], [3, 4, 5])] == [False, True]


@pytest.mark.parametrize(
    "fault",
    [{"says": {"holds": "It gains 3 points."}}, {"says": {"hold": ""}}, {"kind": "ours"}],
    ids=["written-number", "no-verdict", "primary-of-ours"],
)
def test_a_claim_that_could_mislead_is_refused(fault):
    with pytest.raises(ValueError, match="gains"):
        replace(MAIN, **fault)


def test_a_mean_over_runs_that_failed_settles_nothing():
    claim = replace(MAIN, decide=lambda gain: replace(higher(gain, 0), failed_runs=1))
    (row,) = judge_claims([claim], GAIN)
    assert (row["verdict"], row["failed_runs"]) == ("untested", 1)
    assert "1 of 5 runs failed" in row["reason"]
