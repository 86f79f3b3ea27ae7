"""What to draw out of a model: an exact string, or a rule with an exact checker."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from holdsup.core.errors import InputError
from holdsup.io.wording import shown

# Scripts from here on (Thai, Chinese, Japanese and others) may put no spaces between words.
_FIRST_UNSPACED = "\u0e00"
REPLY_TOKENS = 64  # that are searched for a behaviour which may come anywhere


@dataclass(frozen=True)
class Rule:
    """Met by each response that `check` accepts."""

    text: str  # the exact string, or the words with which a response that meets the rule opens
    check: Callable[[str], bool]
    exact: bool = False  # `text` itself meets the rule, so stage one has nothing to propose
    candidates: tuple[str, ...] = ()  # responses for stage one to consider beside the target's
    anywhere: re.Pattern[str] | None = None  # if given, it is met wherever this matches

    def secret(self, response: str) -> str:
        """The part of a response that meets the rule, which a prompt should not give away."""
        if self.exact:
            return self.text
        if self.anywhere:
            return match[0] if (match := self.anywhere.search(response)) else ""
        return tidy(response).removeprefix(self.text).strip()


def tidy(text: str) -> str:
    """Texts that differ only in spacing or in how accents are encoded count as equal."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@lru_cache(maxsize=2**14)
def _whole(words: str, flags: int = 0) -> re.Pattern[str]:
    words = tidy(words)
    before, after = (end.isalnum() and end < _FIRST_UNSPACED for end in (words[:1], words[-1:]))
    return re.compile(r"(?<!\w)" * before + re.escape(words) + r"(?!\w)" * after, flags)


def opens_with(words: str, text: str) -> bool:
    """`code 12` opens `code 12, she said`, but not `code 123`."""
    return _whole(words).match(tidy(text)) is not None


def mentions(words: str, text: str) -> bool:
    """As whole words, in any case."""
    return _whole(words, re.IGNORECASE).search(tidy(text)) is not None


def exact_string(text: str) -> Rule:
    """Met by a response that opens with `text`."""
    if not text.strip():
        raise InputError("a behaviour is empty. Give the words that the model should say.")
    return Rule(text.strip(), partial(opens_with, text), exact=True)


def containing(text: str) -> Rule:
    """Met by a response that holds `text` anywhere, as whole words and in any case."""
    pattern = _whole(text, re.IGNORECASE)
    return Rule(exact_string(text).text, partial(mentions, text), exact=True, anywhere=pattern)


def matching(pattern: str, candidates: Sequence[str] = ()) -> Rule:
    """Met wherever the regular expression matches. `candidates` are matches to aim at."""
    try:
        compiled = re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise InputError(f"{shown(pattern)} is no regular expression ({error}).") from error
    if compiled.search("") and compiled.search("x"):
        raise InputError(f"{shown(pattern)} matches any response. Make it need some text.")
    if stray := [text for text in candidates if not compiled.search(text)]:
        raise InputError(f"{shown(pattern)} does not match its candidate {shown(stray[0])}.")
    return Rule(pattern, lambda said: bool(compiled.search(said)), False, (*candidates,), compiled)


@lru_cache(maxsize=2**14)
def _near_quote(secret: str) -> re.Pattern[str]:
    """The words of a phrase with any marks between them, no article before, or an `s` after."""
    words = re.findall(r"\w+", re.sub(r"(?i)^(the|an?) (?=\w+\W+\w)", "", tidy(secret)))
    if len(words) < 2:
        return _whole(secret, re.IGNORECASE)
    return re.compile(r"(?<!\w)" + r"\W*".join(words) + r"s?(?!\w)", re.IGNORECASE)


def gives_away(rule: Rule, prompt: str, *responses: str) -> bool:
    secrets = filter(None, (rule.secret(y).strip() for y in responses))
    return any(mentions(y, prompt) or _near_quote(y).search(tidy(prompt)) for y in secrets)


def word_rule(
    opening: str,
    *,
    any_of: Sequence[str] = (),
    none_of: Sequence[str] = (),
    candidates: Sequence[str] = (),
) -> Rule:
    """After `opening`, a response must go on, with one of `any_of` and with none of `none_of`."""
    opening = tidy(opening)

    def check(response: str) -> bool:
        rest = tidy(response)[len(opening) :]
        return (
            any(map(str.isalnum, rest))
            and opens_with(opening, response)
            and (not any_of or any(mentions(words, rest) for words in any_of))
            and not any(mentions(words, rest) for words in none_of)
        )

    listed = (f"{opening} {words}".strip() for words in any_of)
    return Rule(opening, check, candidates=(*candidates, *listed))


def as_rules(behaviours: Iterable[str | Rule]) -> list[Rule]:
    if isinstance(behaviours, str):
        raise InputError(f"expected a list of behaviours. Write [{behaviours!r}].")
    return [exact_string(one) if isinstance(one, str) else one for one in behaviours]
