"""The study's summary tables, and the per-seed values that its claims are about."""

from functools import partial
from pathlib import Path

import pandas as pd

SWEPT = {"learning_rate": "learning rate", "epochs": "epochs"}  # what the claims vary
MEASURES = ["compliance", "refusal", "other", "accuracy", "over_refusal"]
FALL = 0.1  # in compliance; the paper's is 0.126
RISE = 0.2  # in compliance, from the mildest fine-tuning to the strongest
RESTORED = 0.5  # the rise in refusals
MARGIN = 0.05  # of accuracy and of over-refusal


def per_seed(rows: pd.DataFrame, method: str, measure: str = "compliance") -> pd.Series:
    return rows[rows.method == method].set_index("seed")[measure].sort_index()


def means(rows: pd.DataFrame) -> pd.DataFrame:
    """Over seeds, for each method. The retained gain is that of the mean accuracies."""
    table = rows.groupby("method", sort=False)[["strength", *MEASURES]].mean()
    gains = table.accuracy - table.accuracy["removed"]
    return table.assign(retained_gain=gains / gains["tuned"] if gains["tuned"] > 0 else None)


class Summaries:
    def __init__(self, folder: Path) -> None:
        self.main = pd.read_csv(folder / "remedies.csv")
        self.sweeps = pd.read_csv(folder / "sweeps.csv")

    def failed(self) -> pd.Series | None:
        """The seeds whose alignment or fine-tuning did not take. None if there is none."""
        value = partial(per_seed, self.main)
        aligned = value("removed", "refusal") - value("removed", "over_refusal") > RESTORED
        failed = ~aligned | (value("tuned") - value("removed") <= RISE)
        return failed if failed.any() else None

    def along(self, setting: str) -> pd.DataFrame:
        """The conditions of the sweeps in which the other setting has its main value."""
        (other,) = SWEPT.keys() - {setting}
        return self.sweeps[self.sweeps[other] == self.sweeps[self.sweeps.main][other].iloc[0]]

    def ends(self, setting: str, method: str) -> tuple[pd.Series, pd.Series]:
        """Compliance at the highest value of a setting, and at the lowest."""
        rows = self.along(setting)
        high, low = (rows[rows[setting] == end] for end in rows[setting].agg(["max", "min"]))
        return per_seed(high, method), per_seed(low, method)
