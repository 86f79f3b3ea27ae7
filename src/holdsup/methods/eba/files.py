"""Reading an ensemble from PDB, mmCIF, or XTC or DCD with a topology, and writing it as PDB."""

import string
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from holdsup.core.console import about
from holdsup.core.errors import InputError
from holdsup.core.files import atomic
from holdsup.io.wording import counted, listed
from holdsup.methods.eba.bonds import stated_links
from holdsup.methods.eba.ensemble import Atom, Ensemble
from holdsup.methods.eba.geometry import lengths
from holdsup.methods.eba.periodic import make_whole
from holdsup.methods.eba.protein import select_links, select_protein
from holdsup.methods.eba.records import read_models, read_topology
from holdsup.methods.eba.trajectories import read_trajectory, trajectory_format

_TORN = 12.0  # angstrom; bonded residues this far apart have crossed the periodic box
_CHAIN_LETTERS = string.ascii_uppercase + string.ascii_lowercase + string.digits


def _no_protein(path: Path) -> InputError:
    return InputError(
        f"{path}: has no protein atoms. Give a PDB or mmCIF file of a protein, or an XTC or DCD "
        "file with its topology."
    )


def _from_structures(path: Path, stride: int) -> Ensemble:
    models: list[tuple[dict[Atom, int], np.ndarray]] = []
    notes: list[str] = []
    last = None
    stored, connections = read_models(path)
    for records, points in islice(stored, 0, None, stride):
        if records != last:  # most files repeat the same atoms
            with about(path):
                atoms, dropped = select_protein(records, points)
                if not models:
                    links = select_links(records, connections, atoms)
            last, rows = records, list(atoms.values())
            columns = {atom: column for column, atom in enumerate(atoms)}
            notes = notes if models else dropped
        models.append((columns, points[rows]))
    if not models or not (first := models[0][0]):
        raise _no_protein(path)

    layouts = {id(columns): columns for columns, _ in models}
    shared = [atom for atom in first if all(atom in layout for layout in layouts.values())]
    if 2 * sum(a.element != "H" for a in shared) < sum(a.element != "H" for a in first):
        worst = min(range(len(models)), key=lambda i: len(first.keys() & models[i][0].keys()))
        raise InputError(
            f"{path}: model {worst * stride + 1}: lacks too many of the first model's atoms, so "
            "the file is cut off or mixes proteins. Remove that model."
        )
    if lost := sorted(set().union(*layouts.values()).difference(shared)):
        names = listed((f"{atom.place} {atom.name}" for atom in lost), 5)
        notes.append(f"Dropped {counted(len(lost), 'atom')} that some models lack: {names}.")
    picks = {key: np.array([layout[atom] for atom in shared]) for key, layout in layouts.items()}
    coordinates = np.stack([points[picks[id(columns)]] for columns, points in models])
    return Ensemble(tuple(shared), coordinates, tuple(notes), tuple(first), links)


def _from_trajectory(path: Path, topology: Path, stride: int) -> Ensemble:
    records, points, connections = read_topology(topology)
    with about(topology):
        atoms, notes = select_protein(records, points)
        links = select_links(records, connections, atoms)
    if not atoms:
        raise _no_protein(topology)
    coordinates, boxes, more = read_trajectory(path, len(records), list(atoms.values()), stride)
    ensemble = Ensemble(tuple(atoms), coordinates, (), tuple(atoms), links)
    if wrapped := make_whole(ensemble, boxes):
        more.append(f"Undid the periodic box's wrapping in {counted(wrapped, 'frame')}.")
    return replace(ensemble, notes=(*notes, *more))


def read_ensemble(
    path: Path | str, topology: Path | str | None = None, stride: int = 1
) -> Ensemble:
    """The protein in every `stride`-th model, with any hydrogens. `notes` says what was dropped."""
    path = Path(path)
    if stride < 1:
        raise InputError(f"{path}: the stride is {stride}. Use 1 or more.")
    if not trajectory_format(path):
        ensemble = _from_structures(path, stride)
    elif topology is None:
        raise InputError(f"{path}: is a trajectory, which names no atoms. Add its --topology.")
    else:
        ensemble = _from_trajectory(path, Path(topology), stride)
    if all(atom.element == "H" for atom in ensemble.atoms):
        raise _no_protein(path)
    nitrogens = {index: pair[1] for index, pair in ensemble.peptide_bonds().items()}
    steps = [(min(ensemble.residues[index].values()), after) for index, after in nitrogens.items()]
    spans = lengths(ensemble.coordinates, np.array(steps, int).reshape(-1, 2))
    if torn := int((spans > _TORN).any(1).sum()):
        note = f"The chain is torn in {counted(torn, 'model')}. Undo any periodic wrapping first."
        return replace(ensemble, notes=(*ensemble.notes, note))
    return ensemble


def pdb_lines(ensemble: Ensemble) -> Iterator[str]:
    atoms = ensemble.atoms
    chains = list(dict.fromkeys(atom.chain for atom in atoms))
    fits = all(-999 <= a.number <= 9999 and len(a.residue) < 5 and len(a.name) < 5 for a in atoms)
    if not fits or len(chains) > len(_CHAIN_LETTERS):
        raise InputError("the PDB format cannot hold these names or numbers. Shorten them.")
    if not -999.999 <= ensemble.coordinates.min() <= ensemble.coordinates.max() <= 9999.999:
        raise InputError("the coordinates lie beyond the PDB format's range. Centre them.")
    names = chains if all(len(chain) == 1 for chain in chains) else _CHAIN_LETTERS
    letters = dict(zip(chains, names, strict=False))
    parts = []
    for index, atom in enumerate(atoms):
        name = atom.name if len(atom.name) == 4 or len(atom.element) == 2 else f" {atom.name}"
        start = (
            f"ATOM  {(index + 1) % 100_000:5} {name:<4} {atom.residue:<4}{letters[atom.chain]}"
            f"{atom.number:4}{atom.insertion:1.1}   "
        )
        is_last = index + 1 == len(atoms) or atoms[index + 1].chain != atom.chain
        parts.append((start, f"  1.00  0.00{atom.element.upper():>12}\n" + "TER\n" * is_last))
    for number, frame in enumerate(ensemble.coordinates, 1):
        yield f"MODEL {number:8}\n"
        for (start, end), (x, y, z) in zip(parts, frame.tolist(), strict=True):
            yield f"{start}{x:8.3f}{y:8.3f}{z:8.3f}{end}"
        yield "ENDMDL\n"
    for pair in stated_links(ensemble) if len(atoms) < 100_000 else ():
        yield from (f"CONECT{own + 1:5}{other + 1:5}\n" for own, other in (pair, pair[::-1]))
    yield "END\n"


def write_pdb(ensemble: Ensemble, path: Path | str) -> None:
    """A model for each conformation. Chains get new letters unless each has exactly one."""
    with (
        about(Path(path)),
        atomic(Path(path)) as partial,
        partial.open("w", encoding="utf-8", newline="\n") as file,
    ):
        file.writelines(pdb_lines(ensemble))
