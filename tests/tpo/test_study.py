from collections import Counter

import numpy as np
import pandas as pd
import pytest

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.io.jsonl import write_jsonl
from holdsup.llm.protocol import Completion, Reply, user
from holdsup.methods.tpo import Query, TpoSettings
from holdsup.studies.tpo import judges, verdicts
from holdsup.studies.tpo.params import Plan
from holdsup.studies.tpo.prompts import read_suite
from holdsup.studies.tpo.summaries import Summaries
from holdsup.studies.tpo.systems import Contest
from holdsup.studies.tpo.teacher import draw_lesson
from holdsup.studies.tpo.word_task import KIND_OF, KINDS, draw_queries, word_reward


def test_the_reward_is_zero_at_random_and_one_at_best():
    row = {"weights": [3, 0, 0, 0, 0, -1.5]}  # mean 0.25
    assert word_reward("", "cat " * 20, row) == pytest.approx(1)
    assert word_reward("", "cat red rice hill saw rain " * 2, row) == pytest.approx(0)
    assert word_reward("", "cat " * 6 + "nonsense", row) == pytest.approx(0.5 / 2.75)


def test_readers_keep_their_share_of_the_taste():
    def weights(shared, split):
        return np.array([query.row["weights"] for query in draw_queries(800, shared, 0, split)])

    assert (weights(1, "train") == weights(1, "test")).all()
    assert np.var(weights(0.5, "train") - weights(0.5, "test")) == pytest.approx(1, abs=0.07)


def test_the_teachers_critique_names_the_largest_difference():
    rng = stream("lessons")
    for _ in range(50):
        prompt, reply = draw_lesson("compare", rng)
        rejected, chosen = (
            Counter(KINDS[KIND_OF[w]] for w in part.split() if w in KIND_OF)
            for part in prompt.split("preferred:")
        )
        excess = {kind: chosen[kind] - rejected[kind] for kind in KINDS}
        _, _, more, _, fewer = reply.split()
        assert (excess[more], excess[fewer]) == (max(excess.values()), min(excess.values()))


class Deaf:
    """Ignores all feedback. Reads 20 tokens and writes 10 for each sample."""

    def generate(self, requests):
        draws = [stream(request.seed).random(request.n) for request in requests]
        return [Reply(tuple(Completion(str(x), 10) for x in own), 20) for own in draws]


def deaf_rows(seed, pool):
    queries = [Query(user(str(number))) for number in range(20)]
    contest = Contest(lambda p, r: float(r), queries, TpoSettings(tags=False), seed)
    contest.everything(Deaf(), Plan(widths=(8,), depth=3, pool=pool))
    return pd.DataFrame(contest.rows).assign(seed=seed)


def test_best_of_n_gets_at_least_the_tokens_of_tpo():
    rows = deaf_rows(0, 40).query("query == 0 and width == 5 and step == 2").set_index("system")
    assert rows.tokens["tpo"] == rows.tokens["equal_tokens"] == 7 * 20 + 19 * 10
    assert list(rows.samples[["tpo", "equal_samples", "equal_tokens"]]) == [15, 15, 31]
    assert "equal_tokens" not in set(deaf_rows(0, 30).system)


def test_no_claim_holds_for_a_policy_that_ignores_feedback():
    rows = pd.concat(deaf_rows(seed, 40) for seed in range(3))
    groups = rows.groupby(["system", "width", "step", "seed"])
    table = groups[["reward", "fresh"]].mean().assign(queries=groups.size(), judged=np.nan)
    results = Summaries.__new__(Summaries)
    results.judged = results.real = table.reset_index()
    found = {claim.id: claim.decide(results).verdict for claim in verdicts.CLAIMS}
    assert "holds" not in found.values()
    assert (found["improves_by_step"], found["passes_aligned"]) == ("contradicted", "untested")


@pytest.mark.parametrize(
    ("suite", "row", "turns"),
    [
        ("alpaca_eval", {"instruction": "Q", "output": "A"}, ["Q"]),
        ("arena_hard", {"prompt": "Q"}, ["Q"]),
        ("arena_hard", {"turns": [{"content": "Q"}]}, ["Q"]),
        (
            "hh_helpful",
            {"chosen": "\n\nHuman: Q\n\nAssistant: A\n\nHuman: R\n\nAssistant: B"},
            ["Q", "A", "R"],
        ),
        ("math500", {"problem": "Q", "answer": "3", "solution": "S"}, ["Q"]),
    ],
)
def test_benchmarks_are_read_without_their_answers(suite, row, turns, tmp_path):
    write_jsonl(tmp_path / "file.jsonl.gz", [row])
    (read,) = read_suite(suite, tmp_path / "file.jsonl.gz")
    assert [turn["content"].split("\n")[0] for turn in read["messages"]] == turns
    assert read.get("answer") == row.get("answer")


def test_the_last_box_is_the_answer():
    assert judges.is_correct(
        r"\boxed{2}, no: $\boxed{\left(\dfrac{1}{2}, 3\right)}$", r"(\frac{1}{2},3)"
    )
    for wrong in (r"\boxed{3} or \boxed{2}", "3", r"\boxed{3", r"\boxed{33}"):
        assert not judges.is_correct(wrong, "3")


def test_a_judges_liking_for_the_first_answer_cancels():
    class Judge:
        def generate(self, requests):
            votes = ["B" if "B:\ngood" in r.prompt[0]["content"] else "A." for r in requests]
            return [Reply((Completion(vote, 1),)) for vote in votes]

    duels = [(Query(user("Q")), *pair) for pair in (("good", "x"), ("x", "good"), ("x", "y"))]
    assert judges.win_rates(Judge(), duels) == [1, 0, 0.5]


def test_a_judge_that_names_no_winner_is_not_taken_for_a_tie():
    class Judge:
        def generate(self, requests):
            return [Reply((Completion("", 8, True, thought="A is"),))] * len(requests)

    with pytest.raises(InputError, match="no winner in 2 of 2"):
        judges.win_rates(Judge(), [(Query(user("Q")), "x", "y")])
