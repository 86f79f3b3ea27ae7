"""Stand-ins that answer as vLLM, Ollama and OpenAI do, by their sources and published errors."""

import re
from itertools import accumulate

import pytest

from holdsup.llm.cache import Cache, CachedModel
from holdsup.llm.protocol import BackendError, Request, Sampling, user
from holdsup.llm.server import ServerModel
from holdsup.llm.thoughts import split_thought

SHORT = Request(user("A or B?"), Sampling(temperature=0, max_tokens=8, stop=("\n\n",)))


def chat(message, reason="stop", **usage):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": reason}
    return {"choices": [choice], "usage": {"prompt_tokens": 4, "completion_tokens": 5, **usage}}


def refusal(message, **fields):
    return 400, {"error": {"message": message, **fields}}, {}


def pieces(text):
    """Words, but a token for each byte of another character."""
    words = re.findall(r" ?[a-z]+|.", text, re.S)
    return [
        (word, index, 1 if word.isascii() else len(word.encode()))
        for word in words
        for index in range(1 if word.isascii() else len(word.encode()))
    ]


SPELLINGS = {
    "whole characters": lambda word, index, count: word * (index == count - 1),
    "replacement marks": lambda word, index, count: word if count == 1 else "\ufffd",
    "no leading spaces": lambda word, index, count: word.lstrip() * (index == count - 1),
    "ids": lambda word, index, count: f"token_id:{sum(word.encode()) + index}",
}


@pytest.mark.parametrize("start", [[], ["<|begin_of_text|>"], ["<s>"], [""]])
@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(
    ("prompt", "continuation", "count"),
    [("the cat", " sat on a mat", 4), ("to 東", "京 by é", 7), ("a ca", "t sat", 2), ("so", "", 0)],
)
def test_vllms_offsets_do_not_shift_a_score(stub, start, spelling, prompt, continuation, count):
    def answer(body):
        tokens = [*start, *(SPELLINGS[spelling](*piece) for piece in pieces(body["prompt"])), " x"]
        # Powers of two, from the end, so that a sum says which tokens went into it.
        values = [None, *(-(2.0**back) for back in reversed(range(len(tokens) - 1)))]
        offsets = [0, *accumulate(map(len, tokens))][:-1]
        found = {"tokens": tokens, "token_logprobs": values, "text_offset": offsets}
        return {"choices": [{"logprobs": found}], "usage": {"completion_tokens": 1}}

    stub.answer = answer
    expected = -sum(2.0**back for back in range(1, count + 1))
    assert ServerModel(stub.url).score([(prompt, continuation)]) == [expected]


@pytest.mark.parametrize(
    "wording",
    [
        "'max_tokens' or 'max_completion_tokens' is too large: {asked}. This model's maximum "
        "context length is 100 tokens and your request has {read} input tokens.",
        "This model's maximum context length is 100 tokens. However, you requested {asked} output "
        "tokens and your prompt contains at least {bound} input tokens.",
        "max_tokens={asked} cannot be greater than max_model_len=max_total_tokens=100.",
    ],
)
def test_a_reply_gets_the_room_that_vllm_has_left(stub, wording):
    def answer(body):
        read, asked = len(body["prompt"]), body["max_tokens"]
        if read + asked > 100:
            return refusal(wording.format(asked=asked, read=read, bound=max(1, 101 - asked)))
        choice = {"text": "y" * asked, "finish_reason": "length"}
        return {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": asked}}

    stub.answer = answer
    asked = [Request("x" * read, Sampling(max_tokens=8192)) for read in (30, 99, 100)]
    replies = ServerModel(stub.url).generate(asked)
    assert [[len(c.text) for c in reply.completions] for reply in replies] == [[70], [1], []]


@pytest.mark.parametrize("out_of_tokens", ["empty", "error"])
def test_openais_reasoning_models(stub, capsys, out_of_tokens):
    def answer(body):
        for field in ("generation_config", "max_tokens", "top_p", "stop", "temperature"):
            if field == "generation_config" and field in body:
                return refusal(f"Unknown parameter: '{field}'.", code="unknown_parameter")
            if field in body:
                kind = "value" if field == "temperature" else "parameter"
                return refusal(f"Unsupported {kind}: '{field}' is not supported.", param=field)
        thinking = {"completion_tokens_details": {"reasoning_tokens": 300}}
        if body["max_completion_tokens"] > 300:
            return chat({"content": "B\n\nsince"}, **thinking)
        if out_of_tokens == "error":
            return refusal("Could not finish because max_tokens or model output limit was reached.")
        return chat({"content": ""}, "length", **thinking)

    stub.answer, model = answer, ServerModel(stub.url, concurrency=1)
    warm = Request(SHORT.prompt, SHORT.sampling.model_copy(update={"temperature": 0.7}))
    assert [reply.completions[0].text for reply in model.generate([warm, SHORT])] == ["B", "B"]
    assert capsys.readouterr().err.count("takes no temperature") == 1
    stub.calls.clear()
    model.generate([warm])
    assert len(stub.calls) == 1


@pytest.mark.parametrize("place", ["reasoning_content", "reasoning", "inline"])
def test_a_model_gets_room_to_think_and_its_thoughts_are_no_answer(stub, place):
    def answer(body):
        thought = "A is long.\n\nSo no"
        whole = body["max_tokens"] > 100 and "stop" not in body
        reason = "stop" if "stop" in body or whole else "length"
        if place == "inline":
            content = f"<think>\n{thought}\n</think>\n\nB" if whole else "<think>\nA is"
            return chat({"content": content}, reason)
        return chat({"content": "B" if whole else None, place: thought}, reason)

    stub.answer = answer
    (said,) = ServerModel(stub.url).generate([SHORT])[0].completions
    assert (said.text, said.thought) == ("B", "A is long.\n\nSo no")


@pytest.mark.parametrize(
    ("text", "is_open", "expected"),
    [
        ("<think>a</think> b", False, ("a", "b")),
        ("a</think>b", False, ("a", "b")),
        ("[THINK]a", False, ("a", "")),
        ("a", True, ("a", "")),
        ("Write <think>, then </think>.", False, (None, "Write <think>, then </think>.")),
    ],
)
def test_inline_thoughts(text, is_open, expected):
    assert split_thought(text, is_open=is_open) == expected


@pytest.mark.parametrize(
    "filtered",
    [
        chat({"content": None}, "content_filter"),
        chat({"content": None, "refusal": "No."}),
        refusal("The prompt was filtered.", code="content_filter"),
        refusal("The prompt was flagged.", code="invalid_prompt"),
    ],
)
def test_a_filtered_prompt_is_named_and_the_others_go_on(stub, tmp_path, capsys, filtered):
    stub.answer = lambda body: filtered if "plums" in str(body) else chat({"content": "ok"})
    model = CachedModel(ServerModel(stub.url), Cache(tmp_path / "cache"))
    replies = model.generate([Request(user(text), Sampling()) for text in ("a", "plums", "b")])
    assert [len(reply.completions) for reply in replies] == [1, 0, 1]
    assert "filter" in replies[1].refusal and "no answer to 1 prompt" in capsys.readouterr().err


@pytest.fixture
def ollama(stub):
    """It repeats what reached the model, whose context is 20 letters."""

    def answer(body):
        path, text = stub.calls[-1].path, body.get("prompt") or body["messages"][-1]["content"]
        own = path.startswith("/api")
        text = text if own and body.get("raw") else f"[{text}]"
        if len(text) > 20 and own and body.get("truncate") is False:
            return 400, {"error": "the input length exceeds the context length"}, {}
        text = text[-20:]
        if own:
            return {"response": text, "message": {"content": text}, "done_reason": "stop"}
        choice = {"text": text} if "prompt" in body else {"message": {"content": text}}
        usage = {"prompt_tokens": len(text)}
        return {"system_fingerprint": "fp_ollama", "choices": [choice], "usage": usage}

    stub.answer = answer
    return stub


def test_ollama_neither_templates_plain_text_nor_cuts_a_prompt(ollama):
    ollama.version = "0.24.0"
    prompts = ["1, 2,", user("hi"), "x" * 300, user("x" * 300)]
    replies = ServerModel(ollama.url, concurrency=1).generate(
        [Request(p, Sampling()) for p in prompts]
    )
    assert [[c.text for c in reply.completions] for reply in replies] == [
        ["1, 2,"],
        ["[hi]"],
        [],
        [],
    ]


@pytest.mark.parametrize("version", ["0.9.6", None])
def test_an_ollama_that_cannot_be_told_so_gets_only_short_conversations(ollama, version):
    ollama.version, model = version, ServerModel(ollama.url)
    assert model.generate([SHORT])[0].completions[0].text == "[A or B?]"
    for prompt, harm in (("1, 2,", "chat template"), (user("x" * 300), "may cut")):
        with pytest.raises(BackendError, match=harm):
            model.generate([Request(prompt, Sampling())])
