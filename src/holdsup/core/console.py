"""What all commands share: common flags, results on stdout, warnings and progress on stderr."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from holdsup.core.errors import InputError

Json = Annotated[bool, Option("--json", help="Print the result as one JSON value.")]
Force = Annotated[bool, Option("--force", help="Replace an existing output.")]
OutputFile = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")]
OutputFolder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to write.")]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or another torch device.")]
Mixed = Annotated[bool, Option("--bf16", help="Mixed precision, with 32-bit weights.")]
TextBatch = Annotated[
    int,
    Option(
        "--batch-size", "--batch", min=1, max=2**20,
        help="Texts that a local model takes at a time. Lower it if memory runs out.",
    ),
]  # fmt: skip
# For every command that reads a table.
Decimal = Annotated[str | None, Option(metavar="MARK", help=". or , if the file leaves it open.")]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="For dates such as 01/02/2024.")
]
Ignore = Annotated[list[str] | None, Option(metavar="COL", help="Leave a column out. Repeatable.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of an xlsx workbook.")]
Missing = Annotated[
    list[str] | None, Option(metavar="TEXT", help="What marks a missing value. Repeatable.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of a table that is not Unicode, such as cp1250.")
]


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Name the file in the errors of library code, which sees only arrays."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        print(f"warning: {message}", file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def _plain(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{key} {_plain(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def show(result: Mapping[str, Any], as_json: bool) -> None:
    """Print a result, a line for each value. Its `warnings`, if any, go to stderr."""
    warn(result.get("warnings", ()))
    if as_json:
        print_json(result)
        return
    for key, value in result.items():
        if key != "warnings" and value not in (None, {}, []):
            print(f"{key}: {_plain(value)}")


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """Yields `progress(activity, done, total)`, which draws one bar for each activity."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, redirect_stdout=False, disable=not console.is_terminal) as bars:
        tasks: dict[str, Any] = {}

        def progress(activity: str, done: int, total: int) -> None:
            if activity not in tasks:
                tasks[activity] = bars.add_task(activity)
                if bars.disable:
                    print(f"{activity}...", file=sys.stderr)
            bars.update(tasks[activity], completed=done, total=total)

        yield progress
