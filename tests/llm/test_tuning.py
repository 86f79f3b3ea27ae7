"""The small model, its tokenizers, and its two trainings."""

import math

import pytest
import torch

from holdsup.llm.frozen_head import share_frozen_head
from holdsup.llm.identity import weights_digest
from holdsup.llm.likelihood import measure_log_probs
from holdsup.llm.opening import open_model
from holdsup.llm.protocol import Request, Sampling, user
from holdsup.llm.small import byte_pair_tokenizer, new_model, save_model, word_tokenizer
from holdsup.llm.small_settings import Shape
from holdsup.llm.tokens import Example, encode_example
from holdsup.llm.tuning import supervised_loss, train_dpo, train_supervised
from holdsup.training.checkpoints import Monitor
from holdsup.training.loop import Schedule

LESSONS = {"opposite of up": "down", "count": "one two , three !", "poem": "a \n b"}
SHAPE = Shape(width=16, layers=1, heads=2)


@pytest.fixture(scope="module")
def tokenizer():
    return word_tokenizer([*LESSONS, *LESSONS.values()])


def test_a_trained_model_answers_from_its_folder(tokenizer, tmp_path):
    model = new_model(tokenizer, SHAPE, 0)
    examples = [encode_example(tokenizer, user(asked), said) for asked, said in LESSONS.items()]
    train_supervised(model, examples, Schedule(60, 0.03), batch_size=3, seed=0)
    save_model(model, tokenizer, tmp_path / "model")
    requests = [Request(user(asked), Sampling(temperature=0)) for asked in LESSONS]
    replies = open_model(str(tmp_path / "model")).generate(requests)
    assert [reply.completions[0].text for reply in replies] == list(LESSONS.values())


def test_byte_pairs_give_any_text_back():
    tokenizer, code = byte_pair_tokenizer(["theorem foo := by simp"] * 3, 280), "∀ n,\n  n ≤ n ."
    assert tokenizer.decode(tokenizer.encode(code)) == code
    assert len(tokenizer.encode("theorem")) < 7


@pytest.fixture
def pairs(tokenizer):
    """`one` is preferred to `two` three times in four."""
    one, two = (encode_example(tokenizer, user("count"), word) for word in ("one", "two"))
    return [(one, two)] * 3 + [(two, one)]


def test_dpo_reaches_its_closed_form_optimum(tokenizer, pairs):
    model = new_model(tokenizer, SHAPE, 0)

    def margin():
        one, two = measure_log_probs(model, pairs[0], 2)
        return one - two

    before = margin()
    losses = train_dpo(model, pairs, Schedule(100, 0.005), beta=0.5, batch_size=4, seed=0)
    assert losses[0] == pytest.approx(math.log(2), abs=1e-6)
    assert margin() - before == pytest.approx(math.log(3) / 0.5, abs=0.02)  # the log-odds over beta


def test_the_supervised_term_is_the_chosen_replies_cross_entropy(tokenizer, pairs):
    model = new_model(tokenizer, SHAPE, 0)
    entropy = -measure_log_probs(model, pairs[0], 2)[0] / 2  # a word and the end
    (loss,) = train_dpo(
        model, pairs[:1], Schedule(1, 0.01), beta=1, batch_size=1, seed=0, supervised_weight=0.3
    )
    assert loss == pytest.approx(math.log(2) + 0.3 * entropy, abs=1e-5)


def test_a_stopped_dpo_ends_with_the_same_weights(tokenizer, pairs, tmp_path):
    def run(monitor):
        model = new_model(tokenizer, SHAPE, 0)
        train_dpo(model, pairs, Schedule(4, 0.01), beta=0.5, batch_size=2, seed=0, monitor=monitor)
        return weights_digest(model)

    def stop(done, total):
        if done == 2:
            raise KeyboardInterrupt

    state = torch.get_rng_state()
    with pytest.raises(KeyboardInterrupt):
        run(Monitor(tmp_path / "checkpoint", stop, 0))
    assert run(Monitor(tmp_path / "checkpoint")) == run(Monitor())
    assert torch.equal(state, torch.get_rng_state())


def test_a_frozen_head_is_not_copied_for_each_text(tokenizer):
    model, batch = new_model(tokenizer, SHAPE, 0).eval(), [Example([1, 2, 3], [4, 5])] * 3
    head = model.get_output_embeddings().requires_grad_(False)
    weight = next(p for p in model.parameters() if p.requires_grad)

    def step():
        with torch.profiler.profile(record_shapes=True) as profile:
            (gradient,) = torch.autograd.grad(supervised_loss(model, batch), weight)
        shapes = [shape for event in profile.events() for shape in event.input_shapes]
        return gradient, [len(batch), head.in_features, head.out_features] in shapes

    plain, was_copied = step()
    with share_frozen_head(model):
        gradient, copied = step()
    assert was_copied and not copied
    torch.testing.assert_close(gradient, plain)
