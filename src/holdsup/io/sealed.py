"""Arrays and their description in one safetensors file with a checksum.

One file, so that a kill leaves either the old state or the new one.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from holdsup.core.errors import InputError
from holdsup.core.files import atomic
from holdsup.io.formats import Format

Arrays = dict[str, np.ndarray]
_DAMAGE = OSError, SafetensorError, ValueError, LookupError, TypeError, AttributeError, RuntimeError


def _checksum(arrays: Arrays, about: str) -> str:
    checksum = hashlib.sha256(about.encode())
    for name in sorted(arrays):
        checksum.update(f"{name}{arrays[name].shape}".encode())
        checksum.update(arrays[name].reshape(-1).data)
    return checksum.hexdigest()


def write_sealed(path: Path, kind: str, history: Format, about: Any, arrays: Arrays) -> None:
    arrays, text = {name: np.asarray(a, order="C") for name, a in arrays.items()}, json.dumps(about)
    # One entry, since several would be written in a random order.
    header = {"format": history.number, "about": text, "checksum": _checksum(arrays, text)}
    with atomic(path) as partial:
        partial.touch()
        usual = partial.stat().st_mode  # safetensors would leave it to its owner alone
        save_file(arrays, partial, {kind: json.dumps(header)})
        partial.chmod(usual)


@contextmanager
def reading_sealed(
    path: Path, kind: str, history: Format, problem: str
) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """Damage, and whatever in the block finds the contents unfit, is reported as `problem`."""
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()[kind])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (no dict)
        is_known = header["format"] in range(1, history.number + 1)  # else `upgrade` says why
        if is_known and header["checksum"] != _checksum(arrays, header["about"]):
            raise ValueError("the checksum differs")
        yield history.upgrade((json.loads(header["about"]), arrays), header["format"], path)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path}: {problem}") from error
