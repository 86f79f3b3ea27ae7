"""Ollama through its own API, in OpenAI's terms.

Under /v1 it puts plain text into the chat template, and cuts a long prompt while answering 200.
Only its own API can switch both off.
"""

import re
from typing import Any

from holdsup.llm.protocol import BackendError
from holdsup.llm.transport import RefusedError, Transport

_FIRST_THAT_REFUSES = (0, 12, 5)  # a long prompt, when asked to
_SURELY_FITS = 1000  # tokens: under half of its smallest default context
_MOST_BYTES_A_TOKEN = 8


def is_ollama(answer: Any) -> bool:
    return isinstance(answer, dict) and answer.get("system_fingerprint") == "fp_ollama"


def has_own_api(transport: Transport) -> bool:
    """Whether it is new enough, and not behind a proxy that passes only /v1."""
    try:
        version = transport.call("/api/version", beside=True)["version"]
    except (RefusedError, LookupError, TypeError):
        return False
    numbers = tuple(map(int, re.findall(r"\d+", str(version))[:3]))
    return numbers >= _FIRST_THAT_REFUSES or numbers == (0, 0, 0)  # a build from source


def require_untouched(body: dict[str, Any], answer: Any, url: str) -> None:
    """For an answer from under /v1: only a short conversation is sure to have arrived as it was."""
    read = (answer.get("usage") or {}).get("prompt_tokens") or 0
    sent = sum(len(message["content"].encode()) for message in body.get("messages", ()))
    if "prompt" in body or read >= _SURELY_FITS or read * _MOST_BYTES_A_TOKEN < sent:
        harm = "puts plain text into a chat template" if "prompt" in body else "may cut this prompt"
        raise BackendError(
            f"{url}: is Ollama, which {harm}. Use version 0.12.5 or later, at an address where "
            "its /api can be reached."
        )


def complete(transport: Transport, body: dict[str, Any]) -> dict[str, Any]:
    """One choice. Its defaults for top-k and repetition are switched off, as in this process."""
    options: dict[str, Any] = {
        name: body[name] for name in ("temperature", "top_p", "seed", "stop") if name in body
    }
    options |= {"num_predict": body["max_tokens"], "top_k": 0, "repeat_penalty": 1}
    asked = {
        "model": body["model"],
        "stream": False,
        "truncate": False,
        "shift": False,
        "options": options,
    }
    if "messages" in body:
        answer = transport.call("/api/chat", asked | {"messages": body["messages"]}, beside=True)
        said = answer["message"]
        choice = {"message": {"content": said["content"], "reasoning": said.get("thinking")}}
    else:
        # With no prompt at all, it would only load the model.
        plain = {"prompt": body["prompt"] or " ", "raw": True}
        answer = transport.call("/api/generate", asked | plain, beside=True)
        choice = {"text": answer["response"]}
    counts = answer.get("prompt_eval_count"), answer.get("eval_count")
    return {
        "choices": [choice | {"finish_reason": answer.get("done_reason")}],
        "usage": dict(zip(("prompt_tokens", "completion_tokens"), counts, strict=True)),
    }
