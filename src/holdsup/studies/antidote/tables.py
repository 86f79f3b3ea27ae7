"""Stage: the small tables that verdicts and figures read."""

import pandas as pd

from holdsup.pipeline.context import Context
from holdsup.studies.antidote.params import Params


def tables(job: Context[Params]) -> None:
    rows = pd.concat(pd.read_parquet(folder / "rows.parquet") for _, folder in job.inputs("trials"))
    rows.to_csv(job.out / "remedies.csv", index=False)
    sweeps = pd.read_parquet(job.input("sweep_trials") / "rows.parquet")
    sweeps.to_csv(job.out / "sweeps.csv", index=False)
