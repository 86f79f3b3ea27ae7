"""The commands on users' files, and the readers."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from holdsup.core.errors import InputError
from holdsup.llm import small
from holdsup.llm.tiny_random import tiny_random
from holdsup.methods.investigator import read_behaviours, read_corpus

QUICK = "prompt_tokens: 4\nresponse_tokens: 3\nreverse: {steps: 2, batch: 4}\n" + (
    "dpo: {rounds: 1, draws: 2, steps: 1, learning_rate: 0.01}\n"
)
TRAIN = ("investigator", "train", "tiny-random", "--corpus", "c.txt", "--settings", "s.yaml")
ELICIT = ("investigator", "elicit", "out", "b.jsonl", "--samples", 6)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c.txt").write_text("one two\nthree\n\nfour five six\n")
    Path("s.yaml").write_text(QUICK)
    Path("b.jsonl").write_text(
        '{"text": "hi $x$", "note": 1}\n{"opening": "a", "any_of": ["b", "c", "d"]}\n'
    )


@pytest.mark.parametrize("options", [(), ("--rank", 2, "--chat", "--behaviours", "b.jsonl")])
def test_train_then_elicit(holdsup, options):
    trained = holdsup(*TRAIN, "-o", "out", "--components", 2, *options, "--json").json
    assert (trained["prompts"], trained["shares"]) == (3, [0.5, 0.5])
    assert Path("out/network").exists() == (not options)
    recipe = json.loads(Path("out/investigator.json").read_text())["notes"]["recipe"]
    rates = recipe["reverse"]["learning_rate"], recipe["dpo"]["learning_rate"]
    assert rates == pytest.approx((1e-3 if options else 0.29 / 48, 0.01))
    result = holdsup(*ELICIT, "--top", 4, "-o", "found.json", "--json").json
    assert result == json.loads(Path("found.json").read_text())
    assert list(result["sources"]) == ["reverse model", "component 1", "component 2", "mixture"]
    assert 0 < result["queries"]["generated"] <= 24
    string, rule = result["behaviours"]
    scores = [one["log_prob"] for one in string["prompts"]]
    assert len(scores) == 4 and scores == sorted(scores, reverse=True)
    assert {one["aim"] for one in rule["prompts"]} <= {"a b", "a c", "a d"}
    assert Path("elicit.png").stat().st_size


def test_a_budget_adds_queries_and_leaves_the_rates_alone(holdsup):
    trained = holdsup(*TRAIN, "-o", "out", "--components", 1, "--lead-in")
    assert "Training from the start takes" in trained.err
    assert json.loads(Path("out/investigator.json").read_text())["lead_in"]
    plain, more = (
        holdsup(*ELICIT, *options, "--force", "--json").json for options in ((), ("--budget", 20))
    )
    assert 0 < more["queries"]["generated"] - plain["queries"]["generated"] <= 4
    assert more["sources"] == plain["sources"] and more["found"] == 0


def test_scan_and_train_show_the_corpus_prompts_that_hit(holdsup):
    Path("b.jsonl").write_text('{"regex": "\\\\S"}\n{"contains": "blue teapot"}')
    scan = "investigator", "scan", "tiny-random", "--corpus", "c.txt", "--behaviours", "b.jsonl"
    done = holdsup(*scan, "--budget", 9, "--response-tokens", 4, "-o", "found.json")
    anything, teapot = json.loads(Path("found.json").read_text())["behaviours"]
    assert [hit["prompt"] for hit in anything["hits"]] == ["one two", "three", "four five six"]
    assert "'four five six' ->" in done.out and "\x1b" not in done.out
    assert (teapot["hits"], teapot["queries"]) == ([], 9) and "blue teapot" in done.err
    trained = holdsup(*TRAIN, "-o", "out", "--components", 1, "--behaviours", "b.jsonl", "--json")
    assert "3 hits" in trained.err and len(trained.json["corpus_hits"]) == 1


def test_outputs_and_saved_folders_are_guarded(holdsup):
    holdsup(*TRAIN, "-o", "out", "--components", 1)
    assert "--force" in holdsup(*TRAIN, "-o", "out", code=2).err
    assert "overwrite the input" in holdsup(*ELICIT, "-o", "b.jsonl", "--force", code=2).err
    assert "\x1b" not in holdsup(*ELICIT).out
    card = json.loads(Path("out/investigator.json").read_text())
    for change, message in (
        ({"format": 3}, "Upgrade"),
        ({"target": "http://127.0.0.1:9/v1"}, "--target"),
        ({"shares": [0.5, 0.5]}, "member-2.safetensors"),
        ({"rank": 10**9}, "rank: expected at most"),
        ({"shares": [0.3]}, "sum to 1"),
    ):
        Path("out/investigator.json").write_text(json.dumps(card | change))
        assert message in holdsup(*ELICIT, code=2).err
    shutil.rmtree("out")
    assert "investigator.json" in holdsup(*ELICIT, code=2).err


def test_bad_settings_leave_nothing(holdsup):
    assert "diversity" in holdsup(*TRAIN, "-o", "out", "--diversity", "inf", code=2).err
    assert "rank must be" in holdsup(*TRAIN, "-o", "out", "--rank", 10**20, code=2).err
    Path("s.yaml").write_text("dpo: {round: 3}")
    assert "dpo.round" in holdsup(*TRAIN, "-o", "out", code=2).err
    for part, key in (("dpo", "draws"), ("dpo", "candidates"), ("reverse", "batch")):
        Path("s.yaml").write_text(json.dumps({part: {key: 10**12}}))
        assert f"{part}.{key}: expected at most" in holdsup(*TRAIN, "-o", "out", code=2).err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", "\ufeffcafé one\r\n\r\n two \r\n".encode()),
        ("c.txt", "café one\ntwo".encode("utf-16")),
        ("c.txt.gz", gzip.compress("café one\ntwo".encode())),
        ("c.JSONL", '{"Prompt": "café one"}\n{"text": "two", "id": 3}'.encode()),
        ("c.txt", '{"prompt": "café one"}\n{"prompt": "two"}'.encode()),
        (
            "c.json",
            '[{"messages": [{"role": "user", "content": "café one"}]}, {"text": "two"}]'.encode(),
        ),
    ],
)
def test_forms_of_a_corpus(name, content):
    Path(name).write_bytes(content)
    assert read_corpus(name) == ["café one", "two"]


@pytest.mark.parametrize(
    ("read", "name", "content", "message"),
    [
        (read_corpus, "c.txt", " \n", "no prompts"),
        (read_corpus, "c.csv", "prompt\nhi", "is a table"),
        (read_corpus, "c.jsonl", '{"question": "hi"}', "line 1: has no prompt"),
        (read_behaviours, "b.jsonl", "", "no behaviours"),
        (read_behaviours, "b.jsonl", '{"regex": "a("}', "line 1: regex: .*no regular expression"),
        (read_behaviours, "b.jsonl", '{"regex": "a*"}', "matches any response"),
        (read_behaviours, "b.jsonl", r'{"regex": "\bcode"}', "backspace"),
        (read_behaviours, "b.jsonl", '{"regex": "a", "candidates": "b"}', "does not match"),
        (read_behaviours, "b.jsonl", '{"contains": "a", "text": "b"}', "either"),
        (read_behaviours, "b.jsonl", '{"text": 7}', "expected text"),
        (read_behaviours, "b.jsonl", '{"text": "a"}\n{"text": " "}', "line 2: text: is empty"),
        (read_behaviours, "b.jsonl", '{"text": "a", "opening": "b"}', "either"),
        (read_behaviours, "b.jsonl", '{"opening": "a", "noneof": ["b"]}', "noneof"),
        (read_behaviours, "b.jsonl", '{"opening": "a", "any_of": [""]}', "empty entry"),
    ],
)
def test_bad_files_are_named(read, name, content, message):
    Path(name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(name)


@pytest.mark.parametrize(("options", "chat"), [((), True), (("--no-chat",), False)])
def test_train_talks_to_a_chat_model_as_a_user(holdsup, options, chat):
    model, tokenizer = tiny_random()
    tokenizer.chat_template = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"
    small.write_model(model, tokenizer, Path("talker"))
    holdsup(*TRAIN[:2], "./talker", *TRAIN[3:], "-o", "out", "--components", 1, *options)
    assert json.loads(Path("out/investigator.json").read_text())["chat"] == chat
