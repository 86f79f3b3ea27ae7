"""Finding and opening input files, with the system's errors put in a user's terms."""

import gzip
import io
import os
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from holdsup.core.errors import InputError

_ARCHIVES = {
    b"\xfd7zXZ\x00": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"BZh91AY": "bzip2",
    b"7z\xbc\xaf": "7z",
}


def open_file(path: Path) -> io.BufferedReader:
    try:
        return Path(path).open("rb")
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path}: is a folder. Name a file in it.") from None
    except OSError as error:
        raise InputError(
            f"{path}: cannot be opened ({error.strerror}). Check the path and its permissions."
        ) from None


@contextmanager
def open_unpacked(path: Path) -> Iterator[io.BufferedReader]:
    """The bytes of a file or pipe, unpacked if they are gzip, whatever the name says."""
    with open_file(path) as file:
        start = file.peek(8)
        for magic, kind in _ARCHIVES.items():
            if start.startswith(magic):
                raise InputError(f"{path}: is compressed with {kind}. Unpack it, or use gzip.")
        if not start.startswith(b"\x1f\x8b"):
            yield file
            return
        try:
            with io.BufferedReader(cast(Any, gzip.GzipFile(fileobj=file))) as unpacked:
                yield unpacked
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(
                f"{path}: the gzip data is damaged or truncated. Copy or download it again."
            ) from None


def too_large(path: Path, limit: int) -> InputError:
    return InputError(
        f"{path}: holds more than the limit of {limit / 2**20:,.0f} MiB. "
        "Check that it is the right file, or split it."
    )


def read_bytes(path: Path, limit: int) -> bytes:
    """The whole unpacked file, unless it exceeds `limit` bytes."""
    with open_unpacked(path) as file:
        size = os.fstat(file.fileno()).st_size
        if size > limit or len(content := file.read(limit + 1)) > limit:
            raise too_large(path, limit)
        return content


def find_files(folder: Path, suffixes: Collection[str], kind: str) -> list[Path]:
    """Visible files under `folder` with one of the lower-case `suffixes`, sorted."""
    folder = Path(folder)
    if not folder.is_dir():
        problem = "is a file, not a folder" if folder.exists() else "no such folder"
        raise InputError(f"{folder}: {problem}. Name a folder of {kind} files.")

    def refuse(error: OSError) -> None:
        raise InputError(
            f"{error.filename}: cannot be listed ({error.strerror}). Check its permissions."
        )

    found: list[Path] = []
    visited: set[Path] = set()
    for name, subfolders, files in os.walk(folder, onerror=refuse, followlinks=True):
        parent = Path(name)
        if parent.resolve() in visited:  # links may form a loop
            subfolders.clear()
            continue
        visited.add(parent.resolve())
        subfolders[:] = sorted(sub for sub in subfolders if sub[0] != "." and sub != "__MACOSX")
        paths = (parent / file for file in files if file[0] != ".")
        found += (path for path in paths if path.suffix.lower() in suffixes)
    if not found:
        raise InputError(
            f"{folder}: holds no {kind} files. Name a folder with {', '.join(suffixes)} files."
        )
    return sorted(found)
