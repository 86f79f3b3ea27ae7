"""The HTTP back end against a stand-in server that misbehaves on request."""

import socket
import time
from urllib.parse import quote

import pytest

from holdsup.core.errors import InputError
from holdsup.llm.opening import open_model
from holdsup.llm.protocol import BackendError, CannotScoreError, Request, Sampling, user
from holdsup.llm.server import ServerModel

ASK = Request(user("hi"), Sampling(max_tokens=50), 5)
ONE = Request(user("hi"), Sampling(temperature=0))


def choices(texts, tokens=7):
    return {
        "choices": [{"message": {"content": text}, "finish_reason": "stop"} for text in texts],
        "usage": {"prompt_tokens": 3, "completion_tokens": tokens},
    }


def seeded_texts(body, most=99):
    return choices([f"{body['seed']}/{i}" for i in range(min(most, body.get("n", 1)))])


@pytest.fixture
def waits(monkeypatch):
    """`waits(model)` lists the pauses that it asks for, which are not taken."""

    def watch(model):
        asked = []
        monkeypatch.setattr(model._transport.cancelled, "wait", asked.append)
        return asked

    return watch


@pytest.mark.parametrize(
    ("answer", "first_calls", "later_calls"),
    [
        (seeded_texts, 1, 1),
        (lambda body: seeded_texts(body, 1), 5, 5),
        (lambda body: seeded_texts(body, 3), 3, 3),
        (lambda body: (400, {}, {}) if "n" in body else seeded_texts(body), 7, 5),
        (lambda body: (400, {}, {}) if "generation_config" in body else seeded_texts(body), 2, 1),
    ],
    ids=["honours n", "ignores n", "caps n", "refuses n", "refuses unknown fields"],
)
def test_n_different_samples_come_back(stub, answer, first_calls, later_calls):
    stub.answer, model = answer, ServerModel(stub.url)
    (reply,) = model.generate([ASK])
    assert len({c.text for c in reply.completions}) == len(reply.completions) == 5
    assert len(stub.calls) == first_calls
    assert model.generate([ASK]) == [reply]
    assert len(stub.calls) == first_calls + later_calls


def test_replies_keep_the_order_of_requests(stub):
    def slow_first(body):
        time.sleep(0.05 * (body["prompt"] == "0"))
        return {"choices": [{"text": body["prompt"]}]}

    stub.answer = slow_first
    replies = ServerModel(stub.url).generate([Request(str(i), Sampling()) for i in range(6)])
    assert [reply.completions[0].text for reply in replies] == list("012345")
    assert {call.path for call in stub.calls} == {"/v1/completions"}


@pytest.mark.parametrize(("reported", "each"), [(60, 12), (12, 11)], ids=["all", "one"])
def test_usage_that_counts_one_choice_is_not_believed(stub, reported, each):
    stub.answer = lambda body: choices(["x" * 40] * body.get("n", 1), reported)
    several, single = ServerModel(stub.url).generate([ASK, ONE])
    assert ([c.tokens for c in several.completions], several.estimated) == ([each] * 5, True)
    assert (single.completions[0].tokens, single.estimated) == (reported, False)


def test_retry_after_is_obeyed(stub, waits):
    script = [(429, {}, {"Retry-After": "17"}), (503, {}, {"Retry-After": "soon"}), choices(["ok"])]
    stub.answer, model = lambda body: script.pop(0), ServerModel(stub.url)
    asked = waits(model)
    assert model.generate([ONE])[0].completions[0].text == "ok"
    assert asked[-2] == 17 and 1 <= asked[-1] <= 1.5


@pytest.mark.parametrize(
    ("answer", "calls", "message"),
    [
        ((503, {"error": "busy"}, {}), 3, "answered 503.*busy"),
        ((200, b"{", {"Content-Length": 99}), 3, "connection failed"),
        ((429, {}, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), 1, "asks for a pause"),
        ((429, {"error": {"code": "insufficient_quota"}}, {}), 1, "quota is spent"),
        ((429, {"error": {"code": "rate_limit_exceeded"}}, {}), 3, "fewer requests"),
        ((404, {}, {}), 1, "ends in /v1"),
        ((307, {}, {"Location": "/elsewhere"}), 1, "answered 307"),
        ((200, b"<html>", {}), 1, "sent no JSON"),
        ({"choices": []}, 1, "not in OpenAI's format"),
        ({"choices": [{"message": {"content": 3}}]}, 1, "not in OpenAI's format"),
    ],
)
def test_failures_end_with_a_message(stub, waits, answer, calls, message):
    stub.answer, model = lambda body: answer, ServerModel(stub.url, retries=2)
    waits(model)
    with pytest.raises(BackendError, match=message):
        model.generate([ONE])
    assert len(stub.calls) == calls


def test_one_failure_stops_the_other_requests(stub):
    stub.answer = lambda body: (404, {}, {})
    model = ServerModel(stub.url, concurrency=2)
    with pytest.raises(BackendError, match="404"):
        model.generate([ONE] * 50)
    assert len(stub.calls) <= 2
    stub.answer = seeded_texts
    assert len(model.generate([ONE] * 3)) == 3


def test_a_silent_or_absent_server(stub):
    stub.answer = lambda body: time.sleep(0.5)
    with pytest.raises(BackendError, match=r"no reply in 0\.05 s"):
        ServerModel(f"{stub.url}#m", timeout=0.05, retries=0).generate([ONE])
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # ours, and not listening
        model = ServerModel(f"http://127.0.0.1:{unused.getsockname()[1]}", retries=0)
        with pytest.raises(BackendError, match="server is running"):
            model.generate([ONE])


def test_a_prompt_that_is_too_long_gets_an_empty_reply(stub):
    stub.answer = lambda body: (400, {"error": {"code": "context_length_exceeded"}}, {})
    assert ServerModel(stub.url).generate([ASK])[0].completions == ()
    assert len(stub.calls) == 1


def test_the_key_is_sent_and_never_shown(stub, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up-key")
    stub.answer = lambda body: (401, {"error": "made-up-key is wrong"}, {})
    with pytest.raises(BackendError, match="variable MY_KEY") as refusal:
        ServerModel(stub.url, key_variable="MY_KEY").generate([ONE])
    assert stub.calls[0].headers["Authorization"] == "Bearer made-up-key"
    with pytest.raises(InputError, match="no password") as in_url:
        ServerModel(stub.url.replace("//", "//me:made-up-key@"))
    assert "made-up-key" not in str(refusal.value) + str(in_url.value)


KEY = "made/up+key=="


@pytest.mark.parametrize(
    "echo",
    [r"made\/up+key==", r"made/up\u002Bkey\u003d\u003d", r"made\\\/up+key==", quote(KEY, "")],
)
def test_an_escaped_echo_of_the_key_is_hidden(stub, monkeypatch, echo):
    monkeypatch.setenv("HOLDSUP_API_KEY", KEY)
    stub.answer = lambda body: (401, f'{{"error": "bad: {echo}"}}'.encode(), {})
    with pytest.raises(BackendError, match=r'bad: \[key\]"'):
        ServerModel(stub.url).generate([ONE])


def test_a_key_in_the_wrong_place_is_not_shown(stub):
    stub.answer = lambda body: (401, {}, {})
    address = stub.url.removeprefix("http://")
    for name, options in [
        (f"{address}?key=SECRET", {}),
        ("localhost/v1?key=SECRET", {}),
        (f"me:SECRET@{address}", {}),
        (stub.url, {"key_variable": "SECRET"}),
    ]:
        with pytest.raises(InputError, match="environment variable") as refusal:
            open_model(name, **options).generate([ONE])
        assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "all_proxy"])
def test_nothing_for_this_machine_goes_to_a_proxy(stub, monkeypatch, variable):
    stub.answer = seeded_texts
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv(variable, f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for host in ("127.0.0.1", "localhost"):
            model = ServerModel(stub.url.replace("127.0.0.1", host), timeout=5, retries=0)
            assert model.generate([ONE])[0].completions
        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_choosing_the_model(stub):
    assert ServerModel(f"{stub.url}/chat/completions").identity == f"{stub.url}#only"
    stub.models = ["a", "b"]
    assert ServerModel(f"{stub.url}#org/b").name == "org/b"
    with pytest.raises(InputError, match=r"lists a, b\. Choose"):
        ServerModel(stub.url).generate([ONE])


def test_scores_need_the_probabilities_of_the_prompt(stub):
    def with_offsets(starts, values):
        return {"choices": [{"logprobs": {"text_offset": starts, "token_logprobs": values}}]}

    stub.answer = lambda body: with_offsets([0, 2, 5, 8, 10], [None, -1, -2, -4, -8])
    assert ServerModel(stub.url).score([("ab cd", " ef g")]) == [-6]
    stub.answer = lambda body: with_offsets([10], [-8])
    with pytest.raises(CannotScoreError):
        ServerModel(stub.url).score([("ab cd", " ef g")])
