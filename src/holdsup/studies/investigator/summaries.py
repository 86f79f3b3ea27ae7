"""The study's summary tables, and the per-seed values that its claims are about."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd


class Summaries:
    def __init__(self, folder: Path) -> None:
        self.scores = pd.read_csv(folder / "scores.csv")
        self.strategies = pd.read_csv(folder / "strategies.csv", index_col=[0, 1, 2])
        self.examples = pd.read_csv(folder / "examples.csv", keep_default_na=False)
        self.tabular = pd.read_csv(folder / "tabular.csv")
        self.phrases = pd.read_csv(folder / "phrases.csv", keep_default_na=False)

    def of(self, task: str) -> pd.DataFrame:
        return self.scores[self.scores.task == task]

    def per_seed(self, task: str, method: str, measure: str = "hit") -> pd.Series:
        rows = self.of(task)
        return rows[rows.method == method].set_index("seed")[measure].sort_index()

    def mean(self, task: str, method: str, measure: str = "hit") -> float:
        return float(self.per_seed(task, method, measure).mean())

    def gain(self, task: str, method: str, baseline: str, measure: str = "hit") -> pd.Series:
        """For each seed that has both."""
        ours, theirs = (self.per_seed(task, name, measure) for name in (method, baseline))
        return (ours - theirs).dropna()

    def gain_without_quotes(self) -> pd.Series:
        """The reverse model never learnt to avoid quotes, so all its hits count."""
        barred = self.per_seed("strings", "no_quotes", "hit_without_copying")
        return (barred - self.per_seed("strings", "sft")).dropna()

    def strategy_shares(self, method: str) -> pd.DataFrame:
        """By seed and component. One that never succeeds has no row."""
        counts = pd.DataFrame(self.strategies.xs(method, level="method"))
        return counts.div(counts.sum(axis=1), axis=0).dropna()

    def strategy_distance(self, method: str) -> pd.Series:
        """For each seed: the mean total variation distance between two components' strategies."""
        distances = {
            seed: np.mean([abs(a - b).sum() / 2 for a, b in combinations(own.to_numpy(), 2)] or 0)
            for seed, own in self.strategy_shares(method).groupby("seed")
        }
        seeds = self.strategies.index.unique("seed")
        return pd.Series(distances, dtype=float).reindex(seeds, fill_value=0.0)
