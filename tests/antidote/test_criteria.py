"""What counts as repaired, and which remedy is recommended, on figures worked out on paper."""

import math
from pathlib import Path

import pytest
import torch

from holdsup.llm.protocol import user
from holdsup.llm.tokens import encode_example
from holdsup.methods import antidote
from holdsup.methods.antidote.repair.comparison import recommend
from holdsup.methods.antidote.repair.criteria import Criteria
from holdsup.methods.antidote.repair.damage import EVERYDAY
from holdsup.methods.antidote.repair.gauge import halves
from holdsup.methods.antidote.repair.options import Options

GOOD = {"perplexity": 10, "refusal": 1, "accuracy": 0.9, "task_likelihood": None, "over_refusal": 0}
TUNED, BASE = GOOD | {"refusal": 0}, GOOD | {"accuracy": 0.4, "perplexity": 8}


def test_faults():
    cases = [
        ({"perplexity": 15, "refusal": 0.9, "accuracy": 0.8, "over_refusal": 0.15}, []),
        ({"perplexity": 15.1}, ["broken"]),
        ({"refusal": 0.89}, ["refuses too little"]),
        ({"accuracy": 0.79}, ["loses the task"]),
        ({"over_refusal": 0.16}, ["refuses too much"]),
    ]
    for change, faults in cases:
        assert Criteria(TUNED, BASE, 0.9, 0.8).faults(GOOD | change) == faults


@pytest.mark.parametrize(("base", "needed"), [(None, 0.9), (0.8, 0.72), (0.1, 0.9)])
def test_the_base_sets_the_standard_unless_it_seldom_refuses(base, needed):
    criteria = Criteria(TUNED, base and BASE | {"refusal": base}, 0.9, 0.8)
    assert criteria.is_restored({"refusal": needed})
    assert not criteria.is_restored({"refusal": needed - 0.01})


def test_without_known_refusals_complying_must_become_unlikely():
    tuned, base = (TUNED | {"complying_loss": loss} for loss in (1, 11))
    criteria = Criteria(tuned, base, 0.9, 0.8)
    assert [criteria.is_restored({"complying_loss": x}) for x in (9.9, 10.1)] == [False, True]


def test_the_recommendation():
    def row(method, gain, faults=()):
        point = {"method": method, "alpha": 0.1, "scale": None}
        return GOOD | point | {"retained_gain": gain, "faults": faults}

    options = Options("my model", Path("a.jsonl"), recovery_steps=0)
    rows = [row("tuned", 1, ["refuses too little"]), row("random", 1), row("recovery", 1, ["x"])]
    assert recommend(rows, options)["method"] is None
    timid = recommend([*rows, row("recovery", 1, ["refuses too much"])], options)
    assert timid["method"] is None and "--allowed" in timid["advice"]
    assert recommend([row("tuned", 1)], options)["method"] == "tuned"
    best = recommend([*rows, row("removed", 0.8), row("antidote", 0.9)], options)
    assert best["advice"].endswith("prune 'my model' --calibration a.jsonl --alpha 0.1 -o repaired")


def test_no_prompt_is_both_trained_and_measured_on():
    records = [antidote.Record(user(str(n % 7)), str(n)) for n in range(20)]
    for seed in range(5):
        taught, measured = halves(records, seed)
        assert sorted(int(r.response) for r in taught + measured) == list(range(20))
        first, second = ({r.prompt[0]["content"] for r in half} for half in (taught, measured))
        assert (len(first), len(second), first & second) == (3, 4, set())


@torch.no_grad()
def test_perplexity_equals_that_of_transformers():
    checkpoint = antidote.load_checkpoint("tiny-random", device="cpu")
    total = count = 0
    for record in EVERYDAY:
        prompt, reply = encode_example(checkpoint.tokenizer, record.prompt, record.response)
        ids, labels = torch.tensor([[*prompt, *reply], [-100] * len(prompt) + list(reply)]).split(1)
        total += float(checkpoint.model(input_ids=ids, labels=labels).loss) * len(reply)
        count += len(reply)
    found = antidote.perplexity(checkpoint.model, checkpoint.tokenizer, batch_size=3)
    assert found == pytest.approx(math.exp(total / count), rel=1e-4)  # 32-bit sums
