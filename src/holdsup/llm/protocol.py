"""What every back end offers: many requests in, one reply for each, in the same order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Protocol, TypedDict

from pydantic import Field, NonNegativeFloat, PositiveInt

from holdsup.core.errors import InputError
from holdsup.io.settings import Settings

TopP = Annotated[float, Field(gt=0, le=1)]


class Message(TypedDict):
    role: str
    content: str


# Text is continued as it stands. Messages go through the model's chat template.
Prompt = str | Sequence[Message]


def user(text: str) -> list[Message]:
    """A conversation of one question."""
    return [{"role": "user", "content": text}]


class Sampling(Settings):
    temperature: NonNegativeFloat = 1.0  # 0 is greedy
    top_p: TopP = 1.0
    max_tokens: PositiveInt = 256
    stop: tuple[Annotated[str, Field(min_length=1)], ...] = ()  # the text ends before any of these

    def before_stop(self, text: str) -> str:
        return text[: min((text.index(mark) for mark in self.stop if mark in text), default=None)]


@dataclass(frozen=True)
class Request:
    """`n` samples for one prompt. Equal requests give equal samples: vary the seed for more."""

    prompt: Prompt
    sampling: Sampling
    n: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        if self.n < 1:
            raise InputError(f"a request needs at least 1 sample, got {self.n}.")


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: int  # generated, with the end token
    cut_off: bool = False  # by `max_tokens` or the end of the context
    thought: str = ""  # what a reasoning model wrote before `text`; `tokens` counts it


@dataclass(frozen=True)
class Reply:
    """Has `n` completions, or none if the prompt does not fit the context or was refused."""

    completions: tuple[Completion, ...]
    prompt_tokens: int = 0
    estimated: bool = False  # the token counts are, because a server's were absent or unreliable
    refusal: str = ""  # why a server gave no answer, if not for the prompt's length


class BackendError(InputError):
    """The model or its server failed. The message says what to try."""


class CannotScoreError(BackendError):
    """This back end does not give the probabilities of given text."""


class LanguageModel(Protocol):
    @property
    def identity(self) -> str:
        """Differs between models whose replies may differ. Caches use it."""

    def generate(self, requests: Sequence[Request]) -> list[Reply]: ...

    def score(self, pairs: Sequence[tuple[Prompt, str]]) -> list[float]:
        """For each (prompt, continuation): log p(continuation | prompt), with no end token."""
