"""The per-clip files that test stages hand to `tables`."""

from pathlib import Path

import pandas as pd

from holdsup.io.jsonl import read_json
from holdsup.studies.acorn.inputs import LOSSES

PREDICTIONS = "predictions.parquet"
ANSWERS = "answers.parquet"
EXAMPLES = "examples.parquet"
CURVES = "losses.parquet"
_CURVE_POINTS = 20


def loss_curve(model_folder: Path, system: str, seed: int) -> pd.DataFrame:
    """The training loss, averaged over about twenty stretches of steps."""
    losses = pd.Series(read_json(model_folder / LOSSES))
    stretch = 3 * max(1, len(losses) // (3 * _CURVE_POINTS))  # three tasks take turns
    whole = losses[: len(losses) // stretch * stretch or None]
    means = whole.groupby(whole.index // stretch).mean()
    steps = ((means.index + 1) * stretch).to_series().clip(upper=len(losses)).to_numpy()
    return pd.DataFrame({"system": system, "seed": seed, "step": steps, "loss": means.to_numpy()})
