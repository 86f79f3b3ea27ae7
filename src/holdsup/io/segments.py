"""Who spoke when, in NIST's text formats: RTTM (turns), UEM (regions to score) and STM (words)."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from holdsup.core.errors import InputError
from holdsup.core.files import write_text
from holdsup.io.text import read_text
from holdsup.io.wording import shown

MAX_BYTES = 2**30
MAX_LINES = 10_000_000
MAX_SECONDS = 1e8  # three years

_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_OTHER_RTTM_TYPES = frozenset({
    "SPKR-INFO", "SEGMENT", "NOSCORE", "NO_RT_METADATA", "LEXEME", "NON-LEX", "NON-SPEECH",
    "FILLER", "EDIT", "IP", "SU", "CB", "A/P",
})  # fmt: skip
_RTTM_LAYOUT = "SPEAKER file 1 start duration <NA> <NA> speaker <NA> <NA>"


class Segment(NamedTuple):
    """Times are in seconds."""

    start: float
    end: float
    speaker: str
    text: str = ""


Region = tuple[float, float]


def _rows(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The place and the fields of each line that is neither empty nor a comment."""
    for number, line in enumerate(read_text(path, MAX_BYTES).split("\n", MAX_LINES + 1), 1):
        if number > MAX_LINES and line:
            raise InputError(f"{path}: has more than the limit of {MAX_LINES:,} lines. Split it.")
        fields = normalize("NFC", line).split()  # an accent may be stored apart from its letter
        if fields and not fields[0].startswith((";;", "#")):
            yield f"{path}: line {number}", fields


def _seconds(text: str, what: str, place: str) -> float:
    value = float(text) if _NUMBER.fullmatch(text) else math.nan
    if not 0 <= value <= MAX_SECONDS:
        raise InputError(
            f"{place}: the {what} is {shown(text)}. Write seconds from 0 to {MAX_SECONDS:,.0f}, "
            "with a decimal point."
        )
    return value


def _region(start: str, end: str, place: str) -> Region:
    region = _seconds(start, "start", place), _seconds(end, "end", place)
    if region[1] < region[0]:
        raise InputError(f"{place}: ends at {end}, before its start. Give the end, not a duration.")
    return region


def read_rttm(path: Path) -> dict[str, list[Segment]]:
    """The turns of each recording. Lines of RTTM's other types are skipped."""
    recordings: dict[str, list[Segment]] = {}
    for place, fields in _rows(path):
        kind = fields[0].upper()
        if kind in _OTHER_RTTM_TYPES:
            continue
        # After the name come a confidence and a look-ahead. Other text is the rest of a name.
        ends_well = all(f.upper() in ("<NA>", "NA") or _NUMBER.fullmatch(f) for f in fields[8:])
        if kind != "SPEAKER" or not 8 <= len(fields) <= 10 or not ends_well:
            raise InputError(
                f"{place}: is not a line of RTTM. Write `{_RTTM_LAYOUT}`, with no spaces in names."
            )
        start, duration = (
            _seconds(fields[3], "start", place),
            _seconds(fields[4], "duration", place),
        )
        if fields[7].upper() == "<NA>":
            raise InputError(f"{place}: names no speaker. Write `{_RTTM_LAYOUT}`.")
        recordings.setdefault(fields[1], []).append(Segment(start, start + duration, fields[7]))
    return recordings


def read_uem(path: Path) -> dict[str, list[Region]]:
    """The regions to score in each recording."""
    recordings: dict[str, list[Region]] = {}
    for place, fields in _rows(path):
        if len(fields) != 4:
            raise InputError(f"{place}: is not a line of UEM. Write `file 1 start end`.")
        recordings.setdefault(fields[0], []).append(_region(fields[2], fields[3], place))
    return recordings


def read_stm(path: Path) -> dict[str, list[Segment]]:
    """The utterances of each recording, without STM's `<a,b>` labels and unscored stretches."""
    recordings: dict[str, list[Segment]] = {}
    for place, fields in _rows(path):
        if len(fields) < 5 or fields[0] == "SPEAKER":
            raise InputError(
                f"{place}: is not a line of STM. Write `file 1 speaker start end the words`."
            )
        words = fields[5:]
        if words and re.fullmatch(r"<([^,]*,.*|[oO]|NA)>", words[0]):
            words = words[1:]
        segment = Segment(*_region(fields[3], fields[4], place), fields[2], " ".join(words))
        utterances = recordings.setdefault(fields[0], [])
        if segment.text.lower() != "ignore_time_segment_in_scoring":
            utterances.append(segment)
    return recordings


def as_field(name: str) -> str:
    """A name as these formats can hold it: one word that does not start a comment."""
    return re.sub(r"\s|^#|^;(?=;)", "_", name) or "_"


def write_rttm(path: Path, recordings: Mapping[str, Iterable[Segment]]) -> None:
    """To the millisecond."""
    lines = (
        f"SPEAKER {as_field(name)} 1 {s.start:.3f} {round(s.end, 3) - round(s.start, 3):.3f} "
        f"<NA> <NA> {as_field(s.speaker)} <NA> <NA>\n"
        for name, segments in recordings.items()
        for s in segments
    )
    write_text(path, "".join(lines))


def write_stm(path: Path, recordings: Mapping[str, Iterable[Segment]]) -> None:
    lines = (
        f"{as_field(name)} 1 {as_field(s.speaker)} {s.start:.3f} {s.end:.3f} "
        f"{' '.join(s.text.split())}\n"
        for name, segments in recordings.items()
        for s in segments
    )
    write_text(path, "".join(lines))
