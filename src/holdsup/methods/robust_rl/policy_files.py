"""Policies in files: versioned JSON, or a plain table of state and action."""

from pathlib import Path
from typing import Any

import numpy as np

from holdsup.core.console import about, warn
from holdsup.core.errors import InputError
from holdsup.core.files import write_json, write_text
from holdsup.io.formats import Format
from holdsup.io.jsonl import read_json
from holdsup.io.labels import respelled
from holdsup.io.wording import listed
from holdsup.methods.robust_rl.model import Model
from holdsup.plots.tables import to_csv

FORMAT = Format()


def save_policy(model: Model, policy: np.ndarray, path: Path | str) -> None:
    """As CSV if the name ends in .csv, else as JSON."""
    path = Path(path)
    named = {model.state_name(s): model.action_name(a) for s, a in enumerate(policy.tolist())}
    if path.suffix.lower() == ".csv":
        write_text(path, to_csv([("state", "action"), *named.items()]))
    else:
        write_json(path, {"format": FORMAT.number, "policy": named})


def _table_choices(path: Path, reading: dict[str, Any]) -> list[tuple[str, str]]:
    from holdsup.io.tables import read_table
    from holdsup.methods.robust_rl.transitions import labels

    unmarked: dict[str, Any] = reading | {"decimal": None}
    try:  # what `save_policy` wrote has points, whatever the model's table has
        table = read_table(path, **unmarked)
    except InputError:
        table = read_table(path, **reading)
    warn(note.replace("--sheet", "--policy-sheet") for note in table.notes)
    return list(zip(labels(table, "state"), labels(table, "action"), strict=True))


def _json_choices(path: Path) -> list[tuple[str, str]]:
    stored = read_json(path)
    if not (isinstance(stored, dict) and isinstance(stored.get("policy"), dict | list)):
        raise InputError(f"{path}: holds no policy. Save one with solve -o.")
    found = stored.get("format", 1)  # `solve --json` states none
    policy = FORMAT.upgrade(stored, found, path)["policy"]
    choices = policy.items() if isinstance(policy, dict) else enumerate(policy)
    return [(str(state), str(action)) for state, action in choices]


def load_policy(model: Model, path: Path | str, **reading: Any) -> np.ndarray:
    """Action numbers for `model`, matched by label. States that it lacks are passed over."""
    path = Path(path)
    is_json = path.suffix.lower() == ".json"
    choices = _json_choices(path) if is_json else _table_choices(path, reading)
    chosen: dict[str, str] = {}
    for state, action in choices:
        if chosen.setdefault(state, action) != action:
            raise InputError(f"{path}: gives the state {state!r} two actions. Keep one.")
    states = [model.state_name(state) for state in range(model.state_count)]
    numbers = {model.action_name(action): action for action in range(model.action_count)}
    named = respelled(chosen, states), respelled(chosen.values(), numbers)
    chosen = dict(zip(*named, strict=True))
    if missing := [state for state in states if state not in chosen]:
        raise InputError(f"{path}: has no action for the states {listed(missing, 5)}. Add them.")
    if unknown := sorted({chosen[state] for state in states} - numbers.keys()):
        raise InputError(
            f"{path}: the model has no action {listed(unknown, 5)}. Use: {listed(numbers)}."
        )
    policy = np.array([numbers[chosen[state]] for state in states])
    with about(path):
        model.pairs_of(policy)
    return policy
