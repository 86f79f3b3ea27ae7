"""Output folders. Each keeps a record of the files written into it, and only those ever go."""

import hashlib
import itertools
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from holdsup.core.console import warn
from holdsup.core.files import PARTIAL, atomic, check_output, record_name, write_json

FORMAT = 1
# What transformers loads for being there, whatever the other files of a model's folder say.
MODEL_FILES = (
    "model.safetensors", "model.safetensors.index.json", "adapter_config.json", "config.json",
    "generation_config.json", "chat_template.jinja", "tokenizer.json", "tokenizer_config.json",
    "special_tokens_map.json", "added_tokens.json",
)  # fmt: skip


def _files(folder: Path) -> list[Path]:
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_record(folder: Path, marker: str) -> None:
    files = {name.as_posix(): _checksum(folder / name) for name in _files(folder)}
    write_json(folder / record_name(marker), {"format": FORMAT, "files": files})


def _read_record(path: Path) -> dict[Path, str] | None:
    try:
        files = json.loads(path.read_bytes())["files"]
        return {Path(name): checksum for name, checksum in files.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None  # then no file counts as ours


def _is_plain_file(folder: Path, name: Path) -> bool:
    """Within `folder`, and not reached through a link."""
    path = folder / name
    return path.is_file() and path.resolve() == path and path.is_relative_to(folder)


def _sort_out(
    target: Path, new: list[Path], record: Path, rivals: Iterable[str]
) -> tuple[set[Path], set[Path]]:
    """What in `target` may be deleted, and what is in the way but may not."""
    earlier = _read_record(target / record)
    replaced = {
        name
        for name in new
        if _is_plain_file(target, name) and (earlier is None or name in earlier or name == record)
    }
    left_over = {
        name
        for name in (earlier or {}).keys() - set(new)
        if _is_plain_file(target, name) and _checksum(target / name) == (earlier or {})[name]
    }
    no_folders = {
        parent
        for parent in {parent for name in new for parent in name.parents}
        if (target / parent).is_symlink() or (target / parent).is_file()
    }
    matches = (path for rival in rivals for path in target.glob(rival))
    misleading = {path.relative_to(target) for path in matches if path.is_file()}
    in_the_way = {name for name in {*new, *misleading} if os.path.lexists(target / name)}
    in_the_way = {name for name in in_the_way | no_folders if no_folders.isdisjoint(name.parents)}
    ours = replaced | left_over
    return ours, in_the_way - ours


def _remove_empty_parents(folder: Path, names: Iterable[Path]) -> None:
    for parent in sorted({parent for name in names for parent in name.parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()


def _merge(staged: Path, trash: Path, target: Path, marker: str, rivals: Iterable[str]) -> None:
    # The marker goes first and comes last, so a folder that a kill left mixed does not open.
    new = sorted(_files(staged), key=lambda name: name == Path(marker))
    ours, theirs = _sort_out(target, new, Path(record_name(marker)), rivals)
    candidates = (target / f"set-aside-{number}" for number in itertools.count(1))
    aside = next(path for path in candidates if not os.path.lexists(path))
    with ExitStack() as undo:

        def move(source: Path, destination: Path) -> None:
            destination.parent.mkdir(parents=True, exist_ok=True)
            source.rename(destination)
            undo.callback(destination.rename, source)

        for name in sorted(ours, key=lambda name: name != Path(marker)):
            move(target / name, trash / name)
        for name in sorted(theirs):
            move(target / name, aside / name)
        for name in new:
            move(staged / name, target / name)
        undo.pop_all()
    _remove_empty_parents(target, ours | theirs)
    if theirs:
        first = f"{min(theirs)}{f' and {len(theirs) - 1:,} more' * (len(theirs) > 1)}"
        warn([f"{target}: {first} would clash with the new files, and went to {aside.name}/."])


@contextmanager
def writing_folder(target: Path | str, marker: str, rivals: Iterable[str] = ()) -> Iterator[Path]:
    """Yield an empty folder, whose files become those of `target` if the block ends well.

    `target` must be new, empty, or hold `marker`, a file that the block writes. The files of the
    earlier run go, and all others stay. `rivals` are patterns of files that a reader would take
    for part of the output, such as other weights. Those move to a subfolder if they are not ours.
    """
    check_output(Path(target), force=True, folder_marker=marker)
    target = Path(target).resolve()
    if not target.exists():
        with atomic(target) as staged:
            staged.mkdir()
            yield staged
            write_record(staged, marker)
        return
    # Inside the target, which may be a disk of its own or lie in a folder that is read-only.
    with TemporaryDirectory(prefix=PARTIAL, dir=target) as scratch:
        (staged := Path(scratch, "new")).mkdir()
        yield staged
        write_record(staged, marker)
        _merge(staged, Path(scratch, "old"), target, marker, rivals)


def discard_checkpoints(folder: Path, *patterns: str) -> None:
    """Delete the files that match, and then the folder if nothing else is in it."""
    for pattern in (*patterns, f"{PARTIAL}*"):
        for path in folder.glob(pattern):
            path.unlink()
    with suppress(OSError):
        folder.rmdir()
