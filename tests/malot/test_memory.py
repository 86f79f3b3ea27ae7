from types import SimpleNamespace

import pytest
import torch

from holdsup.core.errors import InputError
from holdsup.llm.identity import weights_digest
from holdsup.llm.tiny_random import tiny_random
from holdsup.llm.tokens import Example
from holdsup.methods.malot import Lesson, memory

LESSON = Lesson(learning_rate=0.1, batch=2)
EXAMPLES = [Example([1] * prompt, [2] * reply) for prompt, reply in ((30, 1), (2, 3), (1, 9))]


@pytest.fixture
def model(monkeypatch):
    """On the CPU, which passes for a card that is as large as the model's weights."""
    model, _ = tiny_random()
    monkeypatch.setattr(memory, "device_of", lambda model: SimpleNamespace(type="cuda"))
    monkeypatch.setattr(memory, "card_bytes", lambda device: 4 * model.num_parameters())
    return model


def test_a_model_that_is_large_for_its_card_saves_memory(model):
    schedule, at_once = memory.plan(model, LESSON, 5)
    assert (schedule.shard, schedule.recompute, at_once) == (True, True, 1)
    assert memory.plan(model, LESSON.model_copy(update={"save_memory": False}), 5)[1] is None


def test_the_rehearsal_takes_the_longest_examples_and_changes_no_weight(model):
    before, lengths = weights_digest(model), set()
    model.model.embed_tokens.register_forward_pre_hook(lambda _, x: lengths.add(x[0].shape[1] + 1))
    memory.rehearse(model, EXAMPLES, LESSON)
    assert (weights_digest(model), lengths) == (before, {31, 10})


def test_running_out_of_memory_names_the_cards_that_it_takes(model):
    def full(*_):
        raise torch.OutOfMemoryError

    model.register_forward_pre_hook(full)
    with pytest.raises(InputError, match=r"31 tokens does not fit.*Use 6 cards"):
        memory.rehearse(model, EXAMPLES, LESSON)
