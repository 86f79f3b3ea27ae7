"""A reasoning model's thoughts are no part of its answer."""

import re

_OPENING = re.compile(r"\s*(?:<think>|<thinking>|\[THINK\])")
_CLOSING = re.compile(r"</think>|</thinking>|\[/THINK\]")


def opens_a_thought(prompt: str) -> bool:
    """Some chat templates write the opening tag themselves."""
    return prompt.rstrip().endswith(("<think>", "<thinking>", "[THINK]"))


def split_thought(text: str, *, is_open: bool = False) -> tuple[str | None, str]:
    """The thought, if there is one, and the answer. An unfinished thought leaves no answer."""
    opening, closing = _OPENING.match(text), _CLOSING.search(text)
    start = opening.end() if opening else 0
    # An answer that speaks of the tags has the opening one further in.
    if closing and (opening or not _OPENING.search(text, 0, closing.start())):
        return text[start : closing.start()].strip(), text[closing.end() :].lstrip()
    return (text[start:].strip(), "") if opening or is_open else (None, text)
