"""Which samples are scored and not trained on.

Slices, tiles and turned copies of one subject are so alike that a score across them flatters the
model, so a subject stays on one side. Taking unrelated files for one subject flatters nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.io.wording import counted, listed, shown
from holdsup.methods.steerable.examples import Examples

_FOLDER_OR_NUMBER = re.compile(r"[^/]*/|[^/\d]*\d+|.+")
_REMEDY = "--subject sets what a subject is; '.*' makes each file one."


@dataclass(frozen=True)
class Holdout:
    items: list[int]
    subjects: list[str] | None  # those held out; None if each sample stands alone
    notes: list[str]


def _subjects_by_name(names: Sequence[str], classes: np.ndarray) -> list[str]:
    """Each name up to the first folder or number in which the names of its class differ."""
    parts = [_FOLDER_OR_NUMBER.findall(name) for name in names]
    depths, grouping = {}, []
    for label in np.unique(classes):
        members = [parts[item] for item in np.flatnonzero(classes == label)]
        differs = [len(set(part)) > 1 for part in zip_longest(*members)]
        depths[label] = depth = [*differs, True].index(True) + 1
        if len({tuple(own[:depth]) for own in members}) < len(members):
            grouping.append(depth)
    # A class with a single subject differs only in its slices, so the others set the depth.
    return [
        "".join(own[: min([depths[label], *grouping])])
        for own, label in zip(parts, classes, strict=True)
    ]


def _subjects_by_pattern(names: Sequence[str], pattern: str) -> list[str]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise InputError(f"--subject {shown(pattern)} is no regular expression: {error}.") from None
    if not names:
        raise InputError("--subject needs file names. In an .npz, add an array named subjects.")
    matches = [compiled.search(name) for name in names]
    if missed := [name for name, match in zip(names, matches, strict=True) if not match]:
        raise InputError(f"--subject {shown(pattern)} is not found in {listed(missed, 3)}.")
    return [match[0] for match in matches if match]


def _by_sample(classes: np.ndarray, share: float, seed: int) -> list[int]:
    held = []
    for label in np.unique(classes):
        members = stream(seed, "holdout", str(label)).permutation(np.flatnonzero(classes == label))
        held += members[: min(round(share * len(members)), len(members) - 1)].tolist()
    return sorted(held)


def _by_subject(subjects: np.ndarray, classes: np.ndarray, share: float, seed: int) -> list[int]:
    """Takes subjects in random order, each if it brings the classes nearer to their share."""
    subject, label = (np.unique(each, return_inverse=True)[1] for each in (subjects, classes))
    counts = np.zeros((subject.max() + 1, label.max() + 1), int)
    np.add.at(counts, (subject, label), 1)
    total, held, chosen = counts.sum(axis=0), np.zeros(counts.shape[1], int), []
    for candidate in stream(seed, "holdout", "subjects").permutation(len(counts)):
        more = held + counts[candidate]
        before, after = (np.linalg.norm(each / total - share) for each in (held, more))
        if after < before and (more < total).all():
            held = more
            chosen.append(candidate)
    return np.flatnonzero(np.isin(subject, chosen)).tolist()


def hold_out(examples: Examples, share: float, seed: int, pattern: str | None = None) -> Holdout:
    """That share of each class, or of all masked samples. One of each stays for training."""
    targets = examples.targets
    classes = np.array(targets) if np.isscalar(targets[0]) else np.zeros(len(targets))
    subjects = list(examples.subjects)
    if pattern is not None:
        subjects = _subjects_by_pattern(examples.names, pattern)
    elif examples.names:
        subjects = _subjects_by_name(examples.names, classes)
    if not share:
        return Holdout([], None, [])
    # cat/1.png and dog/1.png are no one subject, unless the user says so.
    is_stated = bool(examples.subjects) or pattern not in (None, ".*")
    distinct = set(subjects) if is_stated else set(zip(subjects, classes, strict=False))
    if len(distinct) == len(subjects):
        items = _by_sample(classes, share, seed)
        return Holdout(items, None, ["too few samples to hold any out, so no score."] * (not items))
    items = _by_subject(np.array(subjects), classes, share, seed)
    found = f"{counted(len(set(subjects)), 'subject')}, such as {shown(subjects[0])}"
    remedy = f" {_REMEDY}" * bool(examples.names)
    if not items:
        return Holdout([], [], [f"{found}, are too few to hold any out, so no score.{remedy}"])
    notes = [f"the files' names show {found}, and each was kept on one side.{remedy}"]
    notes *= not is_stated
    if unscored := sorted(set(classes.tolist()) - set(classes[items].tolist())):
        notes.append(f"the score leaves out {listed(map(str, unscored))}, with too few subjects.")
    return Holdout(items, sorted({subjects[item] for item in items}), notes)
