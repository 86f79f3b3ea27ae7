"""Models from tables of state, action, reward, next_state: a log, or rows with a probability."""

import unicodedata
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from holdsup.core.console import about
from holdsup.core.errors import InputError
from holdsup.io.labels import respelled
from holdsup.io.table_grid import folded
from holdsup.io.tables import Table
from holdsup.io.wording import counted, listed
from holdsup.methods.robust_rl.model import Model
from holdsup.plots.tables import to_csv

_FEW_VISITS = 10
_FEW_DEAD_ENDS = 0.01  # of the rows


def labels(table: Table, name: str) -> np.ndarray:
    """A column as text. The quote that keeps a cell from being a formula goes."""
    cells = table.labels(name)
    if (missing := cells == "").any():
        raise InputError(
            f"{table.place(int(missing.argmax()), name)}: the label is missing. Fill it in or "
            "remove the row."
        )
    codes, texts = pd.factorize(cells)
    guarded = ("'=", "'+", "'-", "'@")
    bare = [text[1:] if text.startswith(guarded) else text for text in texts]
    return np.array(bare, object)[codes]


def _optional(table: Table, name: str) -> str | None:
    return next((column for column in table.frame.columns if folded(column) == name), None)


def _read_rows(table: Table) -> pd.DataFrame:
    rows = pd.DataFrame({name: labels(table, name) for name in ("state", "action", "next_state")})
    rows["next_state"] = respelled(rows.next_state, rows.state.unique())
    used = [table.column(name) for name in rows.columns]
    cost = None if _optional(table, "reward") else _optional(table, "cost")
    used.append(cost or table.column("reward"))
    rows["reward"] = table.numbers(used[-1]) * (-1 if cost else 1)
    if cost:
        table.notes.append("Rewards are minus the costs, so a gain is minus an average cost.")
    rows["weight"] = 1.0
    if weights := _optional(table, "probability") or _optional(table, "count"):
        used.append(weights)
        rows["weight"] = table.numbers(weights)
        if (negative := rows.weight.to_numpy() < 0).any():
            place = table.place(int(negative.argmax()), weights)
            raise InputError(f"{place}: the value is negative. Correct it.")
    if unused := [name for name in table.frame.columns if name not in used]:
        table.notes.append(f"{table.path}: columns not used: {listed(unused)}")
    return rows[rows.weight > 0]


def _without_dead_ends(rows: pd.DataFrame, table: Table, choice: str | None) -> pd.DataFrame:
    """A state that is entered but never left has no row to be uncertain about."""
    dead = ~rows.next_state.isin(rows.state)
    if not dead.any():
        return rows
    names = listed(rows.next_state[dead].unique(), 5)
    is_log = (rows.weight == 1).all()
    is_cut_off = is_log and (dead.mean() <= _FEW_DEAD_ENDS or not dead.iloc[:-1].any())
    if choice is None and not is_cut_off:
        raise InputError(
            f"{table.place(rows.index[dead][0], 'next_state')}: no row leaves {names}. Check the "
            "spelling, add rows for them, or give --dead-ends drop or --dead-ends restart."
        )
    if choice == "restart":
        first = rows.state.iloc[0]
        table.notes.append(f"{table.path}: no row leaves {names}, so they count as {first!r}.")
        return rows.assign(next_state=rows.next_state.mask(dead, first))
    before = len(rows)
    while dead.any():
        rows = rows[~dead]
        dead = ~rows.next_state.isin(rows.state)
    table.notes.append(
        f"{table.path}: dropped {counted(before - len(rows), 'row')} leading to {names}, which no "
        "row leaves. If those are failures, the gains are too high: add rows for them."
    )
    return rows


def _thin_evidence(model: Model, visits: np.ndarray) -> list[str]:
    notes = []
    if unseen := model.state_count * model.action_count - len(visits):
        state = int(np.bincount(model.state).argmin())
        action = np.setdiff1d(np.arange(model.action_count), model.action[model.state == state])[0]
        notes.append(
            f"{counted(unseen, 'pair')} of state and action never tried, and so never chosen, such "
            f"as state {model.state_name(state)!r}, action {model.action_name(action)!r}."
        )
    if thin := int((visits < _FEW_VISITS).sum()):
        notes.append(
            f"{counted(thin, 'pair')} seen fewer than {_FEW_VISITS} times, such as "
            f"{model.pair_name(int(visits.argmin()))}. The certificate does not cover that noise."
        )
    return notes


def _look_alikes(names: pd.Index, kind: str) -> list[str]:
    """They stay apart, since a and A may really differ. If not, they split one pair's evidence."""
    plain = names.map(lambda name: unicodedata.normalize("NFKC", name).casefold().rstrip(".,; "))
    if not plain.has_duplicates:
        return []
    alike = " and ".join(map(repr, names[plain == plain[plain.duplicated()][0]][:2]))
    return [f"{alike} count as different {kind}. If they are the same, spell them alike."]


def from_table(table: Table, dead_ends: str | None = None) -> Model:
    """A pair's reward is its mean. `dead_ends` is "drop", or "restart" at the first state."""
    if dead_ends not in (None, "drop", "restart"):
        raise InputError(f"dead_ends is {dead_ends!r}. Use drop or restart.")
    rows = _read_rows(table)
    has_chances = _optional(table, "probability") is not None
    if has_chances:  # the sums are checked before any row is dropped
        rows["total"] = rows.groupby(["state", "action"]).weight.transform("sum")
        if (wrong := (rows.total - 1).abs() > 0.0101).any():
            raise InputError(
                f"{table.place(rows.index[wrong][0], 'probability')}: those of this state and "
                f"action sum to {rows.total[wrong].iloc[0]:.6g}. Make them sum to 1."
            )
    rows = _without_dead_ends(rows, table, dead_ends)
    if rows.empty:
        raise InputError(f"{table.path}: no state is ever returned to. Give a longer log.")
    state, states = pd.factorize(rows.state)
    action, actions = pd.factorize(rows.action)
    keys, pair = np.unique(state * len(actions) + action, return_inverse=True)
    weight = rows.weight.to_numpy()
    visits = np.bincount(pair, weight)
    entries = (weight / visits[pair], (pair, states.get_indexer(pd.Index(rows.next_state))))
    with about(table.path):
        model = Model(
            sparse.csr_array(entries, (len(keys), len(states))),
            np.bincount(pair, weight * rows.reward.to_numpy()) / visits,
            keys // len(actions),
            keys % len(actions),
            len(actions),
            tuple(states),
            tuple(actions),
        ).checked()
    doubts = _look_alikes(states, "states") + _look_alikes(actions, "actions")
    doubts += [] if has_chances else _thin_evidence(model, visits)
    return replace(model, notes=(*table.notes, *(f"{table.path}: {note}" for note in doubts)))


def as_csv(model: Model) -> str:
    """A table that `from_table` reads back."""
    entries = model.kernel.tocoo()
    rows = [["state", "action", "reward", "next_state", "probability"]]
    for pair, after, chance in zip(entries.row, entries.col, entries.data, strict=True):
        state, action = model.state_name(model.state[pair]), model.action_name(model.action[pair])
        rows.append([state, action, str(model.reward[pair]), model.state_name(after), str(chance)])
    return to_csv(rows)
