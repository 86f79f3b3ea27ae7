"""log p(continuation | prompt) from a server that echoes a text with its tokens' probabilities.

The offsets in a reply are not those of the text: vLLM's count a start token's letters, and a
character that takes several tokens has no one length. So tokens are matched by what they spell.
"""

import math
import operator
from collections.abc import Callable
from itertools import pairwise
from typing import Any

Echo = Callable[[str], Any]  # the server's reply for a text


def _tokens(echo: Echo, text: str) -> tuple[list[str], list[float | None]]:
    """Those of `text`, without the one that the server went on to generate."""
    answer = echo(text)
    found, usage = answer["choices"][0]["logprobs"], answer.get("usage") or {}
    values = found["token_logprobs"]
    if (tokens := found.get("tokens")) is None:
        tokens = [text[start:end] for start, end in pairwise([*found["text_offset"], len(text)])]
    count = len(values) - usage.get("completion_tokens", 1)
    if count < 1 or len(tokens) != len(values):
        raise LookupError("the text was not echoed")
    return tokens[:count], values[:count]


def _first_by_spelling(tokens: list[str], text: str, continuation: str) -> int | None:
    first, spelled = len(tokens), ""
    # The first bytes of a character spell nothing.
    while first and (len(spelled) < len(continuation) or (first > 1 and not tokens[first - 1])):
        first -= 1
        spelled = tokens[first] + spelled
    return first if spelled.endswith(continuation) and text.endswith(spelled) else None


def echoed_score(echo: Echo, prompt: str, continuation: str) -> float:
    """A token that straddles the boundary counts as the continuation's."""
    tokens, values = _tokens(echo, prompt + continuation)
    first = _first_by_spelling(tokens, prompt + continuation, continuation)
    if first is None:  # then count the prompt's own tokens
        alike = map(operator.eq, tokens, _tokens(echo, prompt)[0]) if prompt else [True]
        first = [*alike, False].index(False)
    own = values[first:]
    if None in own:
        raise LookupError("a token has no probability")
    return math.fsum(value for value in own if value is not None)
