"""Fetches a publisher's file. It resumes, which pooch does not, and checks what arrived."""

import fcntl
import hashlib
import shutil
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError

from holdsup.core.errors import InputError

_TIMEOUT_SECONDS = 60
_ATTEMPTS = 5
_RETRY = Retry(_ATTEMPTS - 1, backoff_factor=0.25, status_forcelist=(429, 500, 502, 503, 504))
_HEADERS = {"User-Agent": "holdsup", "Accept-Encoding": "identity"}  # ranges count plain bytes


def _matches(path: Path, checksum: str | None, size: int | None) -> bool:
    if size not in (None, path.stat().st_size):
        return False
    if checksum is None:
        return True
    algorithm, _, expected = checksum.rpartition(":")
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm or "sha256").hexdigest() == expected.lower()


def _fetch(url: str, partial: Path) -> None:
    """urllib3 retries a request, but not a body that breaks off."""
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        for attempts_left in reversed(range(_ATTEMPTS)):
            have = partial.stat().st_size if partial.exists() else 0
            headers = _HEADERS | ({"Range": f"bytes={have}-"} if have else {})
            with session.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as reply:
                if have and reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    return  # nothing is left to send
                reply.raise_for_status()
                continues = reply.status_code == HTTPStatus.PARTIAL_CONTENT
                try:
                    with partial.open("ab" if continues else "wb") as file:
                        return shutil.copyfileobj(reply.raw, file)
                except HTTPError:
                    if not attempts_left:
                        raise


def download(url: str, folder: Path, checksum: str | None, size: int | None = None) -> Path:
    """The file of `url` in `folder`, fetched unless it is there.

    `checksum` is a SHA-256, or `md5:...` and the like. Give None only if the publisher states
    none, and then the `size` in bytes if it is known.
    """
    address = urlsplit(url)
    name = PurePosixPath(address.path).name
    if address.scheme not in ("http", "https") or name in ("", ".."):
        raise InputError(f"{url}: is not the http or https address of a file.")
    # Publishers reuse names such as test.zip.
    home = folder / hashlib.sha256(url.encode()).hexdigest()[:12]
    home.mkdir(parents=True, exist_ok=True)
    target, partial = home / name, home / f"{name}.partial"
    with (home / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if target.exists() and _matches(target, checksum, size):
            return target
        if checksum is None:  # nothing would show that an old beginning is another file's
            partial.unlink(missing_ok=True)
        try:
            _fetch(url, partial)
        except (OSError, HTTPError) as error:
            raise InputError(
                f"{url}: could not be downloaded ({error}). Try again, or put the file at {target}."
            ) from error
        if not _matches(partial, checksum, size):
            partial.unlink()
            raise InputError(
                f"{url}: does not have the expected {'checksum' if checksum else 'size'}, so it "
                "was discarded. Try again; if that fails too, its publisher has changed it."
            )
        return partial.replace(target)
