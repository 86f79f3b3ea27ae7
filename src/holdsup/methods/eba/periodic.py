"""Making a protein whole, which a simulation saved wrapped into its periodic box.

The residues are joined into one tree, along each chain and then by the closest contacts of the
first frame. Each residue takes the periodic image nearest to its parent in that tree.
"""

import numpy as np

from holdsup.methods.eba.ensemble import Ensemble
from holdsup.methods.eba.geometry import frame_blocks

_THINNEST_BOX = 10.0  # angstrom; simulations without a box write zeros or ones
_NEIGHBOURS = 7.0  # angstrom, at most, between the first atoms of two bonded residues
# Superposed frames keep a box that no longer fits them, so a contact as saved counts for more.
_CROSSING_COST = 8.0


def _tree(heads: np.ndarray, box: np.ndarray) -> list[tuple[int, int]]:
    """(parent, child) by Prim's method, each parent before its children."""
    inverse, count = np.linalg.inv(box), len(heads)
    costs, parents, waiting = np.full(count, np.inf), np.zeros(count, int), np.ones(count, bool)
    edges, last = [], 0
    for _ in range(count - 1):
        waiting[last] = False
        steps = heads - heads[last]
        nearest = np.linalg.norm(steps - np.round(steps @ inverse) @ box, axis=1)
        offers = np.minimum(np.linalg.norm(steps, axis=1), nearest + _CROSSING_COST)
        offers[(abs(np.arange(count) - last) == 1) & (nearest < _NEIGHBOURS)] = 0
        parents[offers < costs] = last
        costs = np.minimum(costs, offers)
        last = int(np.where(waiting, costs, np.inf).argmin())
        edges.append((int(parents[last]), last))
    return edges


def make_whole(ensemble: Ensemble, boxes: np.ndarray) -> int:
    """Moves atoms in place, and counts the frames changed. A box's rows are its three edges."""
    if not np.isfinite(boxes).all() or np.linalg.svd(boxes)[1].min() < _THINNEST_BOX:
        return 0
    frames, changed = ensemble.coordinates, 0
    heads = np.array([min(residue.values()) for residue in ensemble.residues])
    residue_of = np.searchsorted(heads, np.arange(len(ensemble.atoms)), side="right") - 1
    edges = _tree(frames[0, heads], boxes[0])
    for block in frame_blocks(frames):
        cells = frames[block] @ np.linalg.inv(boxes[block])
        of_heads = cells[:, heads]
        crossed = np.zeros_like(of_heads)
        for parent, child in edges:
            step = of_heads[:, child] - of_heads[:, parent]
            crossed[:, child] = crossed[:, parent] + np.round(step)
        shifts = crossed[:, residue_of] + np.round(cells - of_heads[:, residue_of])
        frames[block] -= shifts @ boxes[block]
        changed += int(shifts.any(axis=(1, 2)).sum())
    return changed
