"""A claim, and writing a study's judged claims."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Generic, TypeVar

from holdsup.core.files import write_json
from holdsup.verdicts.files import CLAIMS_FILE, FORMAT, METRICS_FILE
from holdsup.verdicts.judge import Finding, untested

Evidence = TypeVar("Evidence")


@dataclass(frozen=True)
class Claim(Generic[Evidence]):
    id: str  # also names the claim's figure
    statement: str  # in our words
    rule: str
    measure: str  # what the estimate is
    decide: Callable[[Evidence], Finding]
    paper: float | None = None  # the paper's own figure for that measure
    paper_note: str = ""


def write_verdicts(
    folder: Path, claims: Sequence[Claim[Evidence]], evidence: Evidence, scale: str
) -> None:
    rows = []
    for claim in claims:
        finding = claim.decide(evidence)  # at smoke scale too, so that tests run every rule
        if scale == "smoke":
            finding = untested("A smoke run only shows that the stages work.")
        about = {key: value for key, value in vars(claim).items() if key != "decide"}
        rows.append({**about, **asdict(finding), "scale": scale})
    write_json(folder / CLAIMS_FILE, {"format": FORMAT.number, "claims": rows})
    metrics = {row["id"]: row["estimate"] for row in rows if row["estimate"] is not None}
    write_json(folder / METRICS_FILE, metrics)
