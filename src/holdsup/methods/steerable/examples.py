"""Finding a user's samples, with their labels or masks. Files are read when they are needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from holdsup.core.console import about
from holdsup.core.errors import InputError
from holdsup.io.class_folders import find_classes
from holdsup.io.sources import find_files
from holdsup.io.wording import listed
from holdsup.methods.steerable.volume_files import (
    SUFFIXES,
    arrays_in,
    kind_of,
    read_mask,
    read_volume,
)
from holdsup.methods.steerable.volumes import MAX_CHANNELS, Volume, as_volume

T = TypeVar("T")
_KIND = "image or volume"
_SAMPLE_KEYS, _TARGET_KEYS = ("x", "images", "volumes"), ("y", "labels", "masks")
_SAMPLE_FOLDERS = {"images", "volumes", "imagestr"}
_MASK_FOLDERS = {"masks", "labels", "labelstr"}


class Mapped(Sequence[T]):
    """`function` of each item, computed anew on each use so that large files are not all held."""

    def __init__(self, function: Callable[[Any], T], items: Any) -> None:
        self._function, self._items = function, items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        return self._function(self._items[index])

    def __iter__(self) -> Iterator[T]:
        return map(self._function, self._items)


@dataclass(frozen=True)
class Examples:
    samples: Sequence[Volume]
    targets: Sequence[Any]  # labels or masks
    notes: Sequence[str] = ()
    names: Sequence[str] = ()  # of files, from the folder of their class or of all samples
    subjects: Sequence[str] = ()  # if the data states them


def key_of(path: Path, folder: Path) -> str:
    """A file's place in its folder, without .png or .nii.gz."""
    name = path.relative_to(folder)
    name = name.with_suffix("") if name.suffix.lower() == ".gz" else name
    return name.with_suffix("").as_posix()


def files_by_key(folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in find_files(folder, SUFFIXES, _KIND):
        if (other := found.setdefault(key_of(path, folder), path)) != path:
            raise InputError(f"{path}: has the same name as {other.name}. Rename or remove one.")
    return found


def _paired(sample_folder: Path, mask_folder: Path) -> Examples:
    samples, masks = files_by_key(sample_folder), files_by_key(mask_folder)
    for folder, own, others in ((mask_folder, masks, samples), (sample_folder, samples, masks)):
        if missing := sorted(others.keys() - own.keys()):
            raise InputError(
                f"{folder}: has no file for {listed(missing, 5)}. Give each sample a mask of the "
                "same name."
            )
    in_order = [masks[key] for key in samples]
    volumes = Mapped(read_volume, list(samples.values()))
    return Examples(volumes, Mapped(read_mask, in_order), names=list(samples))


def _pick(arrays: dict[str, np.ndarray], names: tuple[str, ...], path: Path) -> np.ndarray:
    found = [name for name in names if name in arrays]
    if len(found) != 1:
        raise InputError(
            f"{path}: holds {listed(arrays) or 'nothing'}. It needs exactly one array named "
            f"{', '.join(names[:-1])} or {names[-1]}."
        )
    return arrays[found[0]]


def _stack(array: np.ndarray, path: Path) -> Sequence[Volume]:
    def sample(index: int) -> Volume:
        name = f"{path}[{index}]"
        with about(Path(name)):
            return replace(as_volume(array[index]), name=name)

    return Mapped(sample, range(len(array)))


def _are_whole(values: np.ndarray) -> bool:
    return bool((np.abs(values) < np.float64(2**53)).all() and (values % 1 == 0).all())


def _from_archive(path: Path) -> Examples:
    if kind_of(path) != "npz":
        raise InputError(f"{path}: has no labels. Give a folder, or an .npz with arrays x and y.")
    arrays = arrays_in(path)
    x, y = (_pick(arrays, keys, path) for keys in (_SAMPLE_KEYS, _TARGET_KEYS))
    y = y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
    if x.ndim < 3 or y.ndim in (0, 2) or len(x) != len(y) or not x.size:
        raise InputError(
            f"{path}: the samples are shaped {x.shape} and the targets {y.shape}. Give samples "
            "(n, *grid), with labels (n,) or masks (n, *grid)."
        )
    if y.dtype.kind not in "biuSU" and (y.dtype.kind != "f" or not _are_whole(y)):
        raise InputError(f"{path}: the targets are not whole numbers or names. Give classes.")
    y = np.char.encode(y, "utf-8", "replace") if y.dtype.kind == "U" else y  # lone surrogates
    y = np.char.decode(y, "utf-8", "replace") if y.dtype.kind == "S" else y.astype(np.int64)
    subjects = arrays.get("subjects", np.zeros(0)).ravel()
    if "subjects" in arrays and len(subjects) != len(x):
        raise InputError(f"{path}: has {len(subjects)} subjects. Give one for each of {len(x)}.")
    return Examples(_stack(x, path), list(y), subjects=list(map(str, subjects)))


def read_examples(path: Path | str) -> Examples:
    """A folder of classes, a folder with images/ and masks/, or an .npz with x and y."""
    if not (path := Path(path)).is_dir():
        return _from_archive(path)
    samples, masks = (
        [sub for sub in path.iterdir() if sub.is_dir() and sub.name.lower() in names]
        for names in (_SAMPLE_FOLDERS, _MASK_FOLDERS)
    )
    if len(samples) > 1 or len(masks) > 1:
        names = listed(sorted(sub.name for sub in samples + masks))
        raise InputError(f"{path}: has {names}. Keep one folder of samples and one of masks.")
    if samples and masks:
        return _paired(samples[0], masks[0])
    found = find_classes(path, SUFFIXES, _KIND)
    labels = [found.classes[label] for label in found.labels]
    keys = [key_of(file, path).split("/", 1)[1] for file in found.files]
    return Examples(Mapped(read_volume, found.files), labels, found.notes, keys)


def read_samples(path: Path, dim: int, channels: int) -> tuple[Sequence[Volume], bool]:
    """What one file holds for a model of such samples, and whether that is a stack of them."""
    if kind_of(path) not in ("npy", "npz"):
        return [read_volume(path)], False
    arrays = arrays_in(path)
    array = next(iter(arrays.values())) if len(arrays) == 1 else _pick(arrays, _SAMPLE_KEYS, path)
    ends = {*array.shape[:1], *array.shape[-1:]}
    has_channels = channels in ends or (dim == 2 and array.shape[-1:] <= (MAX_CHANNELS,))
    if array.size and array.ndim > dim + has_channels:
        return _stack(array, path), True
    with about(path):
        return [replace(as_volume(array), name=str(path))], False


def read_folder(folder: Path) -> Sequence[Volume]:
    return Mapped(read_volume, find_files(folder, SUFFIXES, _KIND))
