"""Times our code beside a peer's, on one thread. Import this before any numerical library."""

import os

for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"

import statistics  # noqa: E402
import time  # noqa: E402
from collections.abc import Callable  # noqa: E402
from pathlib import Path  # noqa: E402
from typing import Any  # noqa: E402

from holdsup.core.files import write_json  # noqa: E402
from holdsup.pipeline.provenance import processor  # noqa: E402

RESULTS = Path(__file__).parents[1] / "results" / "benchmarks"
_ROUNDS = 3


def _seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def compare(
    name: str,
    peer: str,
    ours: Callable[[], Any],
    theirs: Callable[[], Any],
    is_right: Callable[[Any], bool],
    *,
    repeats: int = 7,
    note: str = "",
) -> dict[str, Any]:
    """Median times over three blocks of `repeats` calls each. A first call must be right."""
    for who, call in (("holdsup", ours), (peer, theirs)):
        if not is_right(call()):
            raise SystemExit(f"{name}: the result of {who} is wrong, so it is not timed")
    ours_times, peer_times = [], []
    # In blocks: a short call that follows the other's finds the processor's caches emptied.
    for _ in range(_ROUNDS):
        ours_times += [_seconds(ours) for _ in range(repeats)]
        peer_times += [_seconds(theirs) for _ in range(repeats)]
    return row(name, peer, statistics.median(ours_times), statistics.median(peer_times), note)


def row(name: str, peer: str, ours_s: float, peer_s: float, note: str = "") -> dict[str, Any]:
    print(f"{name}: {ours_s:.3g} s, {peer} {peer_s:.3g} s: {peer_s / ours_s:.3g}x")
    numbers = {"ours_s": ours_s, "peer_s": peer_s, "speedup": peer_s / ours_s}
    rounded = {key: float(f"{value:.4g}") for key, value in numbers.items()}
    return {"name": name, "peer": peer, **rounded, "note": note, "hardware": processor()}


def save(slug: str, rows: list[dict[str, Any]]) -> None:
    """The first row's work is the headline, and the fastest of its peers goes first."""
    work = rows[0]["name"]
    headline = min((row for row in rows if row["name"] == work), key=lambda row: row["speedup"])
    write_json(RESULTS / f"{slug}.json", [headline, *(row for row in rows if row is not headline)])
