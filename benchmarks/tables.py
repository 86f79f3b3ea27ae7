"""Reading clean tables, beside the fastest readers that leave the checks to their user."""

import tempfile
from pathlib import Path
from typing import Any

import harness
import numpy as np
import pandas as pd
import pyarrow as pa
import python_calamine

from holdsup.io.tables import read_table

RNG = np.random.default_rng(0)


def numbers(rows: int) -> pd.DataFrame:
    return pd.DataFrame(RNG.normal(size=(rows, 10)).round(6), columns=list("abcdefghij"))


def records(rows: int) -> pd.DataFrame:
    frame = numbers(rows)[list("abcd")]
    return frame.assign(
        gaps=frame.a.where(frame.b > -1),
        id=np.arange(rows),
        count=RNG.integers(1000, size=rows),
        town=RNG.choice(["Lyon", "Graz", "Porto", "San Jose"], rows),
        code=[f"x{number}" for number in RNG.integers(10**6, size=rows)],
        day=np.datetime64("2020-01-01") + RNG.integers(2000, size=rows),
    )


def csv(name: str, frame: pd.DataFrame, path: Path) -> dict[str, Any]:
    frame.to_csv(path, index=False)
    return harness.compare(
        name,
        f"pandas {pd.__version__}, pyarrow engine",
        lambda: read_table(path).frame,
        lambda: pd.read_csv(path, engine="pyarrow"),
        lambda read: read.shape == frame.shape and np.array_equal(read["d"], frame["d"]),
        repeats=3,
    )


def xlsx(name: str, frame: pd.DataFrame, path: Path) -> dict[str, Any]:
    frame.to_excel(path, index=False)

    def is_right(read: Any) -> bool:
        column = read["d"] if isinstance(read, pd.DataFrame) else [row[3] for row in read[1:]]
        return np.array_equal(column, frame["d"])

    return harness.compare(
        name,
        "python-calamine",
        lambda: read_table(path).frame,
        lambda: (
            python_calamine.load_workbook(path)
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        ),
        is_right,
        repeats=3,
        note="The peer gives lists of cells, and no frame.",
    )


if __name__ == "__main__":
    pa.set_cpu_count(1)
    with tempfile.TemporaryDirectory() as scratch:
        text, book = Path(scratch, "a.csv"), Path(scratch, "a.xlsx")
        rows = [
            csv("CSV, a million rows of ten numbers", numbers(10**6), text),
            csv("CSV, a million rows with text, dates and gaps", records(10**6), text),
            xlsx("xlsx, 50,000 rows of ten numbers", numbers(50_000), book),
            xlsx("xlsx, 50,000 rows with text, dates and gaps", records(50_000), book),
        ]
    harness.save("tables", rows)
