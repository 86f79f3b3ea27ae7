"""An investigator as a folder: JSON and safetensors, format 2."""

import math
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PositiveFloat

from holdsup.core.errors import InputError
from holdsup.core.files import write_json
from holdsup.core.folders import MODEL_FILES, writing_folder
from holdsup.io.formats import Format, read_manifest
from holdsup.io.settings import Settings
from holdsup.llm.small import write_model
from holdsup.methods.investigator.model import REVERSE, Investigator
from holdsup.methods.investigator.settings import MAX_RANK, Tokens
from holdsup.methods.investigator.weights import read_weights, write_weights

FORMAT = Format(lambda card: card | {"lead_in": False})
CARD = "investigator.json"


class Card(Settings):
    format: int
    prompt_tokens: Tokens
    base: str | None  # the model under the adapters; None if `network/` holds all weights
    rank: Annotated[int, Field(ge=0, le=MAX_RANK)]
    lead_in: bool
    shares: tuple[PositiveFloat, ...]
    target: str | None = None
    chat: bool = False
    history: tuple[dict[str, float], ...] = ()
    notes: dict[str, Any]  # how it was trained; for people only


def portable(name: str | None) -> str | None:
    """A model's name that means the same from any working directory."""
    return str(Path(name).resolve()) if name and Path(name).is_dir() else name


def save_investigator(
    investigator: Investigator,
    folder: Path | str,
    *,
    target: str | None = None,
    chat: bool = False,
    notes: dict[str, Any] | None = None,
) -> None:
    """`target` and `chat` tell the command `elicit` which model to ask, and how."""
    investigator.use(REVERSE)
    card = Card(
        format=FORMAT.number, prompt_tokens=investigator.prompt_tokens, rank=investigator.rank,
        base=portable(investigator.base), shares=tuple(investigator.shares), chat=chat,
        target=portable(target), history=tuple(investigator.history), notes=notes or {},
        lead_in=investigator.lead_in,
    )  # fmt: skip
    with writing_folder(folder, CARD, [f"network/{name}" for name in MODEL_FILES]) as unfinished:
        write_json(unfinished / CARD, card.model_dump())
        if investigator.base is None:
            write_model(investigator.network, investigator.tokenizer, unfinished / "network")
        for number, weights in enumerate(investigator.members):
            write_weights(unfinished / f"member-{number}.safetensors", weights)


def read_card(folder: Path) -> Card:
    path = folder / CARD
    card = read_manifest(path, Card, FORMAT, "holdsup investigator train")
    if card.shares and not math.isclose(sum(card.shares), 1):
        raise InputError(f"{path}: the shares must sum to 1. Copy the file again.")
    return card


def load_investigator(
    folder: Path | str, device: str = "auto", batch_size: int = 64
) -> Investigator:
    folder = Path(folder)
    card = read_card(folder)
    investigator = Investigator.from_pretrained(
        card.base or str((folder / "network").resolve()), card.prompt_tokens, rank=card.rank,
        lead_in=card.lead_in, device=device, batch_size=batch_size,
    )  # fmt: skip
    like = investigator.snapshot()
    investigator.members = [
        read_weights(folder / f"member-{number}.safetensors", like)
        for number in range(len(card.shares) + 1)
    ]
    investigator.shares, investigator.history = list(card.shares), list(card.history)
    investigator.use(REVERSE)
    return investigator
