"""What a study found, in a headline and a sentence or two, from its stored claims alone."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from holdsup.verdicts.files import COUNTED

Row = dict[str, Any]


def primary_claim(claims: Sequence[Row]) -> Row | None:
    return next((claim for claim in claims if claim["primary"]), None)


def headline(claims: Sequence[Row]) -> str:
    if any(claim["kind"] is None for claim in claims):
        return "Judged by an earlier version, with no gates"
    if not (claim := primary_claim(claims)):
        return "No main claim is named" if claims else "Not run yet"
    subject = "Main prediction" if claim["kind"] == "theory" else "Main claim"
    if claim["verdict"] == "contradicted" and claim["source"] == "abstract":
        return f"Our reconstruction did not show the {subject.lower()}"
    smaller = ", effect smaller than the paper's" * claim["smaller_than_paper"]
    return f"{subject} {claim['verdict']}{smaller}"


def finding(claims: Sequence[Row], to_settle: str = "") -> str:
    told = sorted((c for c in claims if c["primary"] or c["featured"]), key=lambda c: -c["primary"])
    sentences = [claim["finding"] for claim in told]
    main = primary_claim(claims)
    if to_settle and main and main["verdict"] in ("inconclusive", "untested"):
        sentences.append(to_settle)
    return " ".join(sentences)


def counts(claims: Iterable[Row]) -> Counter[str]:
    """Verdicts of the claims that count for the paper."""
    return Counter(claim["verdict"] for claim in claims if claim["kind"] in COUNTED)
