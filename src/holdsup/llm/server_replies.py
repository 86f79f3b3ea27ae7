"""What an OpenAI-compatible server's replies and refusals mean."""

import re
from dataclasses import dataclass
from typing import Any

from holdsup.llm.protocol import Completion, Reply, Request
from holdsup.llm.thoughts import split_thought
from holdsup.llm.transport import RefusedError

FILTERED = "the server's content filter refused it"
_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|prompt is too long|max(imum |_)model[ _]len", re.I
)
_CONTEXT = re.compile(r"(?:context length (?:is|of)(?: only)? |max_model_len=(?:\w+=)?)(\d+)")
_OUTPUT_CAP = re.compile(r"supports at most (\d+) completion tokens")
_FILTER = re.compile(r"content_filter|content_policy_violation|invalid_prompt")
_UNSUPPORTED = re.compile(r"Unsupported (?:parameter|value): \\?'(\w+)\\?'")
_BYTES_A_TOKEN = 4


@dataclass(frozen=True)
class Refusal:
    """What an error says about the one request, if anything."""

    too_long: bool  # the prompt, or the prompt and the reply together
    context: int | None  # the tokens that fit
    output_cap: int | None
    filtered: bool
    unsupported: str | None  # a field
    still_thinking: bool

    @classmethod
    def of(cls, error: RefusedError) -> "Refusal":
        said = error.said if error.status < 500 else ""
        context, cap, field = (p.search(said) for p in (_CONTEXT, _OUTPUT_CAP, _UNSUPPORTED))
        return cls(
            error.status == 413 or bool(_TOO_LONG.search(said)),
            int(context[1]) if context else None,
            int(cap[1]) if cap else None,
            bool(_FILTER.search(said)),
            field[1] if field else None,
            "model output limit was reached" in said,
        )

    def __bool__(self) -> bool:
        return any(vars(self).values())


def _guess_tokens(text: str) -> int:
    return 1 + len(text.encode()) // _BYTES_A_TOKEN


def _whole(text: str | None) -> str:
    return (text or "").encode(errors="replace").decode()  # half a surrogate pair


def _thought_and_answer(choice: Any, thinks: bool) -> tuple[str | None, str]:
    if "message" not in choice:
        return None, _whole(choice["text"])
    message = choice["message"]
    content = message.get("content") if "role" in message else message["content"]
    if isinstance(content, list):  # in parts, of which thoughts are one kind
        content = "".join(part["text"] for part in content if part["type"] == "text")
    if apart := message.get("reasoning_content") or message.get("reasoning"):
        return _whole(apart), _whole(content).lstrip()
    return split_thought(
        _whole(content), is_open=thinks and choice.get("finish_reason") == "length"
    )


def _is_filtered(choice: Any) -> bool:
    refusal = choice.get("message", {}).get("refusal")
    return choice.get("finish_reason") == "content_filter" or bool(refusal)


def parse_reply(
    answer: Any, request: Request, limit: int, thinks_inline: bool
) -> tuple[Reply, bool]:
    """The reply, and whether the model thought. `limit` is the most tokens that were allowed."""
    if not answer["choices"]:
        raise LookupError("no choices")
    choices = [choice for choice in answer["choices"] if not _is_filtered(choice)]
    if not choices:
        return Reply((), refusal=FILTERED), False
    parts = [_thought_and_answer(choice, thinks_inline) for choice in choices]
    cut = [choice.get("finish_reason") == "length" for choice in choices]
    guesses = (_guess_tokens((thought or "") + text) for thought, text in parts)
    counts = [limit if c else min(limit, guess) for guess, c in zip(guesses, cut, strict=True)]
    usage = answer.get("usage") or {}
    written, read = int(usage.get("completion_tokens") or 0), int(usage.get("prompt_tokens") or 0)
    # Some servers count all choices, and some only one. Believe a count that is nearer to all.
    if written and (len(parts) == 1 or written**2 > max(counts) * sum(counts)):
        counts = [round(written * count / sum(counts)) for count in counts]
    completions = tuple(
        # Some servers leave the stop string in.
        Completion(request.sampling.before_stop(text), count, is_cut, thought or "")
        for (thought, text), count, is_cut in zip(parts, counts, cut, strict=True)
    )
    unseen = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    thought = bool(unseen) or any(thought is not None for thought, _ in parts)
    estimated = len(parts) > 1 or not (written and read)
    return Reply(completions, read or _guess_tokens(str(request.prompt)), estimated), thought
