import itertools
import re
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
from holdsup.studies.tpo.wishes import wish_prompts, wish_reward
from holdsup.studies.tpo.word_task import KIND_OF, KINDS, word_reward
from holdsup.verdicts.claims import judge_claims


def test_the_reward_is_zero_at_random_and_one_at_best():
    row = {"weights": [3, 0, 0, 0, 0, -1.5]}  # mean 0.25
    assert word_reward("", "cat " * 20, row) == pytest.approx(1)
    assert word_reward("", "cat red rice hill saw rain " * 2, row) == pytest.approx(0)
    assert word_reward("", "cat " * 6 + "nonsense", row) == pytest.approx(0.5 / 2.75)


def test_a_wish_counts_distinct_whole_words_up_to_three():
    texts = ("A catalogue.", "Cats, a cat and a CAT!", "Dogs and owls.", "Dog, owl, fox, bee, elk.")
    scores = [wish_reward("", text, {"wish": "animals"}) for text in texts]
    assert scores == pytest.approx([0, 1 / 3, 2 / 3, 1])


def test_no_prompt_scores_by_itself_and_neighbours_differ():
    rows = wish_prompts()
    assert len({str(row) for row in rows}) == len(rows)
    assert all(a["wish"] != b["wish"] for a, b in itertools.pairwise(rows))
    assert not any(wish_reward("", row["messages"][-1]["content"], row) for row in rows)


def test_correct_advice_reaches_its_own_query():
    class Obedient:
        def generate(self, requests):
            told = [re.search(r"say (\d)", r.prompt[-1]["content"]) for r in requests]
            return [
                Reply((Completion(found[1] if found else "0", 1),) * r.n)
                for found, r in zip(told, requests, strict=True)
            ]

    queries = [Query(user(name)) for name in "ab"]
    contest = Contest(lambda p, r: float(r), queries, TpoSettings(tags=False), 0)
    contest.correctly_advised(Obedient(), ["say 3", "say 7"])
    assert [row["fresh"] for row in contest.rows] == [0, 3, 3, 0, 7, 7]


def test_queries_whose_first_answers_tie_come_last():
    queries = [Query(user(name)) for name in ("tied", "a", "tied too", "b")]
    contest = Contest(lambda p, r: float(r) * ("tied" not in p), queries, TpoSettings(), 0)
    contest.prefer_untied(Deaf(), 3)
    assert [query.text for query in contest.queries] == ["a", "b", "tied"]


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


def judged(table):
    """As the results of both models, on a testbed like the paper's unless the table differs."""
    like_the_paper = {"suite": "arena_hard", "weights": 70e9, "length": 500, "judged": np.nan}
    results = Summaries.__new__(Summaries)
    results.small = results.real = pd.DataFrame(like_the_paper | dict(table))
    return {row["id"]: row for row in judge_claims(verdicts.CLAIMS, results)}


def test_no_claim_holds_for_a_policy_that_ignores_feedback():
    rows = pd.concat(deaf_rows(seed, 40) for seed in range(5))
    groups = rows.groupby(["system", "width", "step", "seed"])
    table = groups[["reward", "fresh"]].mean().assign(queries=groups.size())
    found = {name: row["verdict"] for name, row in judged(table.reset_index()).items()}
    assert "holds" not in found.values()
    assert found["passes_aligned"] == "untested"


def made_up(slope=1.0, shuffled=0.0, correct=None):
    """TPO gains `slope` a step, more if wider. Its rivals gain nothing."""
    arms = [("tpo", 5, slope), ("tpo", 20, 2 * slope), ("shuffled", 5, shuffled)]
    arms += [(rival, 5, 0) for rival in ("equal_samples", "equal_tokens", "aligned")]
    arms += [] if correct is None else [("correct", 5, correct)]
    rows = [
        (s, w, step, seed, gain * step)
        for s, w, gain in arms
        for step in range(4)
        for seed in range(6)
    ]
    table = pd.DataFrame(rows, columns=["system", "width", "step", "seed", "reward"])
    table["reward"] += stream("noise").normal(0, 0.01, len(table))
    return table.assign(fresh=table.reward, judged=table.reward, queries=100)


def test_a_fair_testbed_is_judged_either_way():
    assert {row["verdict"] for row in judged(made_up()).values()} == {"holds"}
    for slope, shuffled, verdict in [
        (1, 0, "holds"),
        (-1, 0, "contradicted"),
        (1, 2, "contradicted"),
    ]:
        small = made_up(slope, shuffled, correct=3).assign(weights=1e8)
        assert judged(small)["improves_by_step"]["verdict"] == verdict


@pytest.mark.parametrize(
    ("claim", "gate", "table"),
    [
        ("improves_by_step", "follow", made_up().assign(weights=8e9)),
        ("improves_by_step", "follow", made_up(correct=-1)),
        ("beats_best_of_n", "own critiques", made_up(shuffled=2)),
        ("passes_aligned", "tuned rival", made_up().query("system != 'aligned'")),
        ("width_and_depth", "wider", made_up().query("width == 5")),
        ("width_and_depth", "Shuffled", made_up(shuffled=0.5)),
    ],
)
def test_each_gate_catches_its_fault(claim, gate, table):
    row = judged(table)[claim]
    (failed,) = (each["name"] for each in row["gates"] if not each["passed"])
    assert gate in failed
    assert row["verdict"] == "untested"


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
