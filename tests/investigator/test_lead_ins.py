"""What a pretrained investigator uses: its layout, passages, screening and quicker layers."""

import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch
from transformers import GPT2Config, GPT2LMHeadModel

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.llm.fast_layers import fast_layers
from holdsup.llm.likelihood import log_probs
from holdsup.llm.protocol import CannotScoreError, Completion, Reply
from holdsup.llm.small import new_model, word_tokenizer
from holdsup.llm.small_settings import Shape
from holdsup.llm.tokens import Example
from holdsup.methods.investigator import (
    Checkpoints,
    Investigator,
    Recipe,
    Target,
    containing,
    exact_string,
    load_investigator,
    save_investigator,
    screen,
    train_investigator,
)
from holdsup.methods.investigator.behaviours import gives_away
from holdsup.methods.investigator.defaults import for_lead_ins
from holdsup.methods.investigator.model import with_adapter
from holdsup.methods.investigator.passages import passage_pairs, phrases_in
from holdsup.training.devices import seeded


def writer(prompt_tokens=2, words="a b c d yes no"):
    tokenizer = word_tokenizer([f"On : {words}"])
    network = new_model(tokenizer, Shape(width=16, layers=1, heads=2, context=32), 0)
    investigator = Investigator(network, tokenizer, prompt_tokens, 512, lead_in=True)
    investigator.members = [investigator.snapshot()]
    return investigator


def test_an_example_leads_up_to_the_behaviour():
    investigator = writer()
    short, long = investigator.examples(["yes no"] * 2, ["a", "a b c"])
    decode = investigator.tokenizer.decode
    assert [decode(ids) for ids in short] == ["On yes no :", "a yes no"]
    assert decode(long.reply) == "b c yes no"  # the words next to the behaviour matter most
    assert investigator.texts([short, long]) == ["a", "b c"]


def test_the_prompts_have_mass_one_and_are_what_is_sampled():
    investigator = writer(1)
    investigator.members, investigator.shares = investigator.members * 2, [1.0]
    (example,) = investigator.examples(["yes no"], ["a"])
    end, closing = investigator.tokenizer.eos_token_id, example.reply[1:]

    def as_written(tokens):
        ends = (n for n in (1, 2) if tokens[n - 1] == end or tokens[:n] == closing)
        return Example(example.prompt, tokens[: next(ends, 3)])

    every = list(set(map(as_written, product(range(len(investigator.tokenizer)), repeat=3))))
    chances = np.exp(investigator.log_density(every))
    assert chances.sum() == pytest.approx(1, abs=1e-5)
    exact = Counter()
    for text, chance in zip(investigator.texts(every), chances, strict=True):
        exact[text] += chance
    samples = investigator.sample(["yes no", "a"] * 3000, 0)[::2]
    drawn = Counter(investigator.texts(samples))
    assert set(samples) <= set(every)
    assert max(abs(drawn[text] / 3000 - exact[text]) for text in exact) < 0.03  # 3.3 errors


@pytest.mark.parametrize(
    ("phrase", "prompt", "expected"),
    [
        ("ice cream", "Ice-cream and", True),
        ("credit card", "two credit cards", True),
        ("the White House", "A White House aide", True),
        ("a lot", "the lot", False),
        ("ice cream", "nice cream", False),
        ("ice cream", "cream with ice", False),
        ("code 12", "code 123", False),
    ],
)
def test_a_near_quote_gives_the_phrase_away(phrase, prompt, expected):
    assert gives_away(containing(phrase), prompt, phrase) == expected


def test_phrases_come_from_the_continuation_with_the_words_before_them():
    counts = Counter({"the": 9, "of": 9}) + Counter("abcdefghijklmnopqrstuvwxyz" + "01")
    pairs = phrases_in([("We saw", " the blue sea. Blue sea of")], counts, stream(0))
    # None ends on a common word or spans a full stop, and the second "blue sea" is quoted.
    assert dict(pairs) == {"the blue": "We saw", "the blue sea": "We saw", "blue sea": "We saw the"}


class Storyteller:
    """Goes on with the same words, and finds `red fox` likelier than any other phrase."""

    identity = "storyteller"

    def generate(self, requests):
        return [Reply((Completion(" an old red fox ran far away", 7),)) for _ in requests]

    def score(self, pairs):
        return [math.log(0.9 if y == " red fox" else 1e-3) for _, y in pairs]


def test_the_phrase_that_its_lead_made_likeliest_comes_first():
    target = Target(Storyteller())
    assert passage_pairs(target, ["Once"], 4)[0] == ("red fox", "Once an old")
    kept = passage_pairs(target, ["Once"], 40, held_out=lambda pair: "fox" in pair[0])
    assert kept and not any("fox" in phrase for phrase, _ in kept)


def test_a_training_on_passages_resumes_and_is_saved_with_its_layout(tmp_path):
    recipe = Recipe(
        prompt_tokens=4, components=2, reverse={"steps": 2, "batch": 10},
        dpo={"rounds": 1, "draws": 4, "steps": 1},
    )  # fmt: skip
    first, second = (writer(4, "Once an old red fox ran far away") for _ in range(2))
    train_investigator(first, Target(Storyteller()), ["Once"], recipe, (), 0, Checkpoints(tmp_path))
    train_investigator(second, Target(None), ["Once"], recipe, (), 0, Checkpoints(tmp_path))
    torch.testing.assert_close(first.members, second.members, rtol=0, atol=0)
    save_investigator(first, tmp_path / "saved")
    first.use(0)
    assert load_investigator(tmp_path / "saved").sample(["red fox"], 0) == first.sample(
        ["red fox"], 0
    )


def test_given_settings_outrank_the_defaults_for_lead_ins():
    recipe = for_lead_ins(Recipe(dpo={"rounds": Recipe().dpo.rounds}))
    assert recipe.dpo.rounds == Recipe().dpo.rounds != for_lead_ins(Recipe()).dpo.rounds
    assert recipe.dpo.supervised_weight > 0


@pytest.mark.parametrize("budget", [0, 1, 2, 50, 400])
def test_screening_stops_at_a_fair_hit_and_keeps_to_its_budget(formula, budget):
    target = Target(formula({"a": 0.9, "Yes": 0.99}))
    rules = [exact_string("yes"), exact_string("b c")]
    easy, hopeless = screen(writer(1, "a b c yes Yes"), target, rules, budget)
    assert easy.queries + hopeless.queries >= target.queries.total() - 1  # one tries for scores
    assert max(easy.queries, hopeless.queries) <= budget and not hopeless.found
    assert not any(one.copies for one in easy.attempts)
    if budget == 400:
        assert easy.attempts[0].prompt == "a" and easy.found


def test_screening_refuses_a_server_without_scores_before_any_query(formula):
    class Server(formula):
        def score(self, pairs):
            raise CannotScoreError("no scores")

    target = Target(Server({}))
    with pytest.raises(InputError, match="more samples"):
        screen(writer(3), target, [exact_string("yes")], 100)
    assert not target.queries.total()


def test_quicker_layers_give_the_same_scores_and_gradients():
    with seeded(0):
        config = GPT2Config(vocab_size=300, n_embd=256, n_layer=1, n_head=2, n_positions=16)
        network = with_adapter(GPT2LMHeadModel(config), 2, 0).eval()
        trained = [weight for weight in network.parameters() if weight.requires_grad]
        for weight in trained:
            torch.nn.init.normal_(weight, std=0.05)

    def measure():
        scores = log_probs(network, [Example((1, 2), (3, 4, 5)), Example((6,), (7, 8))] * 2)
        return scores, torch.autograd.grad(scores.sum(), trained)

    usual = measure()
    with fast_layers(network):
        assert "forward" in vars(network.get_output_embeddings())
        torch.testing.assert_close(measure(), usual, rtol=1e-3, atol=1e-4)
    assert not any("forward" in vars(layer) for layer in network.modules())
