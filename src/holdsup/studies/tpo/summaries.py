"""The study's summary tables, and the per-seed values that its claims are about."""

from pathlib import Path

import pandas as pd

from holdsup.studies.tpo.params import DEPTH, WIDTH


def per_seed(
    table: pd.DataFrame, system: str, column: str = "reward", width: int = WIDTH, step: int = DEPTH
) -> pd.Series:
    """The mean over suites. Empty unless every seed has it for all the queries that TPO has."""
    rows = table[(table.system == system) & (table.width == width) & (table.step == step)]
    main = table[(table.system == "tpo") & (table.width == WIDTH) & (table.step == 0)]
    if rows.queries.sum() < main.queries.sum() or rows[column].isna().any():
        rows = rows[:0]
    return rows.groupby("seed")[column].mean()


class Summaries:
    def __init__(self, folder: Path) -> None:
        self.small = pd.read_csv(folder / "small.csv")
        self.real = pd.read_csv(folder / "real.csv")
        self.cases = pd.read_csv(
            folder / "cases.csv", dtype={"text": str}, keep_default_na=False,
            na_values={"score": [""]},
        )  # fmt: skip
