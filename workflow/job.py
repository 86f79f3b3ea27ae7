"""Run one job: python workflow/job.py SCALE JOB. Snakemake and DVC both call this."""

import ctypes
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    root = Path(__file__).resolve().parents[1]
    # This checkout's code, also in the copy that `dvc exp run --temp` makes.
    sys.path.insert(0, str(root / "src"))
    # Jobs run side by side, and a sum's rounding depends on the number of threads.
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # glibc hands freed arrays back at once, and faulting them in again costs a tenth of a job.
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(-1, 2**28)  # M_TRIM_THRESHOLD
        mallopt(-3, 2**25)  # M_MMAP_THRESHOLD

    from holdsup.core.machine import prepare_libraries
    from holdsup.pipeline.runner import main

    prepare_libraries()
    sys.exit(main(root, *sys.argv[1:]))
