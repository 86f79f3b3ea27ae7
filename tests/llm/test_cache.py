import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from holdsup.core.errors import InputError
from holdsup.llm.cache import Cache, CachedModel
from holdsup.llm.protocol import Completion, Reply, Request, Sampling, user


class Counting:
    def __init__(self, identity="a", dies_after=99):
        self.identity, self.dies_after, self.seen = identity, dies_after, []

    def generate(self, requests):
        if len(self.seen) >= self.dies_after:
            raise KeyboardInterrupt
        self.seen += requests
        return [Reply((Completion(f"é{r.seed}", 2, True),) * (r.seed >= 0), 3) for r in requests]

    def score(self, pairs):
        self.seen += pairs
        return [-0.1 * len(reply) for _, reply in pairs]


def test_a_stopped_run_goes_on_where_it_was(tmp_path):
    requests = [Request(user("hi"), Sampling(), 1, seed) for seed in range(10)]
    with pytest.raises(KeyboardInterrupt):
        CachedModel(Counting(dies_after=6), Cache(tmp_path / "c"), 3).generate(requests)
    model, cache = Counting(), Cache(tmp_path / "c")
    assert CachedModel(model, cache, 3).generate(requests) == Counting().generate(requests)
    assert (model.seen, cache.hits) == (requests[6:], 6)


def test_all_that_shapes_a_reply_is_in_its_key(tmp_path):
    first, cache, model = Request("hi", Sampling()), Cache(tmp_path / "c"), Counting()
    changes = [{"prompt": user("hi")}, {"n": 2}, {"seed": 1}, {"sampling": Sampling(top_p=0.5)}]
    requests = [first, *(replace(first, **change) for change in changes)]
    CachedModel(Counting("b"), cache).generate(requests)
    for _ in range(2):
        CachedModel(model, cache).generate(requests * 2)
        assert CachedModel(model, cache).score([("a", "b"), ("ab", "")]) == [-0.1, 0]
    assert model.seen == [*requests, ("a", "b"), ("ab", "")]


def test_a_prompt_that_did_not_fit_is_tried_again(tmp_path):
    model, unanswered = Counting(), Request("hi", Sampling(), seed=-1)
    for _ in range(2):
        assert CachedModel(model, Cache(tmp_path / "c")).generate([unanswered]) == [Reply(())]
    assert len(model.seen) == 2


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "notes").write_text("my notes\n" * 50)
    with closing(sqlite3.connect(tmp_path / "mine")) as database:
        database.execute("CREATE TABLE kept (x)")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(InputError, match="cache"):
            Cache(path)
        assert path.read_bytes() == before


@pytest.mark.parametrize(("who", "asked_again"), [("a", [1]), ("http://127.0.0.1/v1#a", [1, 2])])
def test_saved_replies_and_scores_that_may_be_wrong_are_made_again(tmp_path, who, asked_again):
    cache, texts = Cache(tmp_path / "c"), ["Four.", "<think>2 and 2</think>Four.", ""]
    requests = [Request("hi", Sampling(), seed=seed) for seed in range(3)]
    keys = [("generate", who, "hi", Sampling().model_dump(), 1, seed) for seed in range(3)]
    cache.through(list, [{"completions": [{"text": t, "tokens": 1}]} for t in texts], keys, 9)
    cache.through(list, [-3.0], [("score", who, "a", "b")], 9)
    model = Counting(who)
    for _ in range(2):
        assert CachedModel(model, cache).generate(requests)[0].completions[0].text == "Four."
    assert [request.seed for request in model.seen] == asked_again
    assert CachedModel(model, cache).score([("a", "b")]) == [-3.0 if who == "a" else -0.1]
