"""What the commands do, from a user's files to a folder of results."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from holdsup.core.errors import InputError
from holdsup.core.files import check_output, write_json
from holdsup.io.jsonl import read_json
from holdsup.io.settings import parse_settings, read_yaml
from holdsup.methods.ex2psro.curves import draw_curves
from holdsup.methods.ex2psro.games.base import Game
from holdsup.methods.ex2psro.games.catalogue import load_game, names_a_file, read_payoffs
from holdsup.methods.ex2psro.games.matrix import MatrixGame
from holdsup.methods.ex2psro.options import Options
from holdsup.methods.ex2psro.oracles import complete, make_oracle
from holdsup.methods.ex2psro.psro import solve
from holdsup.methods.ex2psro.report import details, summarise
from holdsup.methods.ex2psro.storage import FORMAT, RUN_FILE, identity
from holdsup.plots.files import save_figure

_RESULT, _CURVES, _STRATEGY = "result.json", "curves.png", "strategy.json"


@dataclass
class Source:
    """A game as the command line names it."""

    spec: str
    column_payoffs: Path | None
    reading: dict[str, Any]  # for `read_table`
    notes: list[str] = field(default_factory=list)

    def files(self) -> list[Path]:
        own = [Path(self.spec)] if names_a_file(self.spec) else []
        return own + ([self.column_payoffs] if self.column_payoffs else [])

    def game(self) -> Game:
        if not names_a_file(self.spec):
            if self.column_payoffs:
                raise InputError(f"{self.spec}: is no file of payoffs. Drop --column-payoffs.")
            return load_game(self.spec)
        tables = [read_payoffs(path, self.notes, **self.reading) for path in self.files()]
        try:
            return MatrixGame(*tables)
        except InputError as error:  # a row that the reader dropped may be the cause
            names = " and ".join(map(str, self.files()))
            raise InputError(" ".join([f"{names}: {error}", *self.notes])) from error


def read_options(settings: Path | None, flags: dict[str, Any], steps: int | None) -> Options:
    """Flags that were given override the file."""
    raw = parse_settings(
        Options, read_yaml(settings) if settings else {}, str(settings)
    ).model_dump()
    raw |= {key: value for key, value in flags.items() if value is not None}
    if steps is not None:
        raw["sac"]["steps"] = steps
    return parse_settings(Options, raw, "the command line")


def _default_folder(source: Source, game: Game, options: Options, seed: int) -> Path:
    """The same game and settings always lead to the same folder, and so resume."""
    name = Path(source.spec).stem if source.files() else source.spec.split("(")[0]
    key = hashlib.sha256(f"{identity(game)} {options.model_dump_json()} {seed}".encode())
    return Path(f"ex2psro-{re.sub(r'[^a-zA-Z0-9_-]', '_', name)[:40]}-{key.hexdigest()[:8]}")


def _holds_strategy(folder: Path) -> bool:
    try:
        stored = read_json(folder / _STRATEGY)
    except InputError:
        return False
    return isinstance(stored, dict) and stored.keys() == {"format", "strategy"}


def solve_to_folder(
    source: Source,
    options: Options,
    *,
    output: Path | None,
    settings: Path | None,
    seed: int,
    device: str,
    force: bool,
    progress: Callable[[int, int], None],
) -> dict[str, Any]:
    game = source.game()
    options = complete(game, options)
    folder = output or _default_folder(source, game, options, seed)
    # A folder with a run in it needs no --force: `solve` resumes that run, or refuses another.
    inputs = [*source.files(), *filter(None, [settings])]
    check_output(folder, force=True, inputs=inputs, folder_marker=RUN_FILE)
    if force:
        make_oracle(game, options, device)  # what would fail must fail before anything is deleted
        # Only an exact run writes a strategy, so another file of that name may be the user's.
        for name in (_RESULT, _CURVES, RUN_FILE, *[_STRATEGY] * _holds_strategy(folder)):
            (folder / name).unlink(missing_ok=True)
    run = folder / RUN_FILE
    solution = solve(game, options, seed=seed, checkpoint=run, device=device, progress=progress)
    result = summarise(game, solution)
    result["warnings"] = source.notes + result["warnings"]
    write_json(folder / _RESULT, {"format": FORMAT.number, **result, **details(solution)})
    if options.oracle == "exact":
        write_json(folder / _STRATEGY, {"format": FORMAT.number, "strategy": solution.strategy()})
    save_figure(folder / _CURVES, lambda: draw_curves(solution))
    return result | {"output": str(folder), "figure": str(folder / _CURVES)}
