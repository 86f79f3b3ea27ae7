"""The machine's cards and threads, without importing torch."""

import os
import subprocess
from collections.abc import Sequence
from functools import cache

VISIBLE = "CUDA_VISIBLE_DEVICES"


@cache
def _installed_cards() -> tuple[str, ...]:
    """By UUID, since CUDA and nvidia-smi may number the cards differently."""
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    try:
        return tuple(subprocess.check_output(query, text=True, stderr=subprocess.DEVNULL).split())
    except (OSError, subprocess.CalledProcessError):
        return ()


def visible_cards() -> Sequence[str]:
    """Without importing torch. A user's or Slurm's choice of cards is kept."""
    if VISIBLE not in os.environ:
        return _installed_cards()
    listed = [card.strip() for card in os.environ[VISIBLE].split(",")]
    # CUDA ignores everything from the first entry that names no card; Slurm writes NoDevFiles.
    valid = [card.isdecimal() or card.startswith(("GPU-", "MIG-")) for card in listed]
    return listed[: [*valid, False].index(False)]


def prepare_libraries(*, one_thread: bool = False) -> None:
    """For a process of our own, before numerical libraries load. The user's settings stay."""
    settings = {
        # A thread that spins while it waits takes the core from the one that has the work.
        "OMP_WAIT_POLICY": "PASSIVE",
        "OPENBLAS_THREAD_TIMEOUT": "4",
        # Else cuDNN rounds 32-bit convolutions to three digits, also where no loop of ours runs.
        "NVIDIA_TF32_OVERRIDE": "0",
    }
    for name, value in (settings | ({"OMP_NUM_THREADS": "1"} if one_thread else {})).items():
        os.environ.setdefault(name, value)
