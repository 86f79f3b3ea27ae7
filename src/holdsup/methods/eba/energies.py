"""Energy labels from OpenMM, in implicit solvent with no cutoff.

The paper's recipe repairs each structure and builds a simulation for it. Here that is done once.
In every other conformation, each added atom keeps its place relative to three nearby given atoms.
"""

import io
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import openmm
from openmm import app, unit
from pdbfixer import PDBFixer

from holdsup.core.errors import InputError
from holdsup.io.wording import counted, listed
from holdsup.methods.eba.ensemble import Ensemble
from holdsup.methods.eba.files import pdb_lines
from holdsup.methods.eba.settings import ForceFieldName

FORCE_FIELDS = {
    "amber99": ("amber99sbildn.xml", "amber99_obc.xml"),
    "amber14": ("amber14-all.xml", "implicit/gbn2.xml"),
    "charmm36": ("charmm36.xml", "implicit/gbn2.xml"),  # the paper's
}
_REFERENCE_IS_FASTER = 60  # below about this many atoms
_PH = 7.0


class _OfflineFixer(PDBFixer):
    def _downloadCCDDefinition(self, residueName: str) -> None:
        """Labels must not depend on the network, where PDBFixer looks up unknown residues."""


def _platform(name: str) -> openmm.Platform:
    try:
        return openmm.Platform.getPlatformByName(name)
    except openmm.OpenMMException:
        count = openmm.Platform.getNumPlatforms()
        names = listed(openmm.Platform.getPlatform(index).getName() for index in range(count))
        raise InputError(f"OpenMM has no platform {name!r} here. Use one of: {names}.") from None


@contextmanager
def _fixed_chance() -> Iterator[None]:
    """OpenMM scatters new hydrogens with Python's global generator."""
    state = random.getstate()
    random.seed(0)
    try:
        yield
    finally:
        random.setstate(state)


def _split_at_gaps(ensemble: Ensemble) -> Ensemble:
    """Its first model, with a chain for each unbroken piece. OpenMM would bond across a gap."""
    bonds, atoms, piece = ensemble.peptide_bonds(), [], 0
    for index, residue in enumerate(ensemble.residues):
        piece += index - 1 not in bonds
        renamed = {"chain": f"piece {piece}", "number": index % 10_000, "insertion": ""}
        atoms += [ensemble.atoms[i]._replace(**renamed) for i in residue.values()]  # type: ignore[arg-type]
    first = ensemble.coordinates[:1]
    return Ensemble(tuple(atoms), first - first.mean(1))


def _axes(corners: np.ndarray) -> np.ndarray:
    """An orthonormal frame, as rows, for each of (n, 3 points, 3)."""
    along = corners[:, 1] - corners[:, 0]
    normal = np.cross(along, corners[:, 2] - corners[:, 0])
    axes = np.stack([along, normal, np.cross(along, normal)], 1)
    return axes / np.linalg.norm(axes, axis=2, keepdims=True).clip(1e-12)


def _anchors(topology: app.Topology, given: set[int], added: list[int]) -> np.ndarray:
    """For each added atom, the three given atoms that are the fewest bonds away."""
    bonded: dict[int, list[int]] = {atom.index: [] for atom in topology.atoms()}
    for first, second in topology.bonds():
        bonded[first.index].append(second.index)
        bonded[second.index].append(first.index)
    rows = []
    for start in added:
        reached, found = [start], []
        for index in reached:  # grows as it is read: breadth first
            found += [index] * (index in given)
            if len(found) == 3:
                break
            reached += [other for other in bonded[index] if other not in reached]
        rows.append(found)
    return np.array(rows, int).reshape(-1, 3)


class Labeller:
    """One OpenMM context for all conformations of `ensemble`'s atoms.

    If they are complete, they are used as they are. Otherwise PDBFixer adds missing heavy atoms,
    and all hydrogens at pH 7. `notes` says what it did.
    """

    def __init__(
        self, ensemble: Ensemble, force_field: ForceFieldName = "amber99", platform: str = "auto"
    ) -> None:
        if force_field not in FORCE_FIELDS:
            raise InputError(f"{force_field!r} is no force field. Use {listed(FORCE_FIELDS)}.")
        for head, residue in zip(ensemble.heads, ensemble.residues, strict=True):
            if "CA" in residue and not residue.keys() >= {"N", "C"}:
                raise InputError(f"{head.place}: has no whole backbone. Give all-atom structures.")
        if platform == "auto":
            platform = "Reference" if len(ensemble.atoms) < _REFERENCE_IS_FASTER else "CPU"
        self._platform, self._count = _platform(platform), len(ensemble.atoms)
        self.force_field = app.ForceField(*FORCE_FIELDS[force_field])
        self.notes: list[str] = []
        pieces = _split_at_gaps(ensemble)
        if gaps := len({a.chain for a in pieces.atoms}) - len({a.chain for a in ensemble.atoms}):
            self.notes.append(f"Treated {counted(gaps, 'gap')} as the charged ends of chains.")

        fixer = self._load(pieces)
        system = self._system(fixer.topology)
        self.repaired = system is None
        if self.repaired:
            try:
                fixer = self._repair(pieces.heavy())
            except (ZeroDivisionError, openmm.OpenMMException) as error:
                raise InputError(
                    "missing atoms cannot be added to the first model. Look there for atoms on top "
                    "of one another."
                ) from error
            system = self._system(fixer.topology)
        self.topology = fixer.topology
        if system is None:
            unmatched = self.force_field.getUnmatchedResidues(self.topology)
            names = listed((ensemble.heads[residue.index].place for residue in unmatched), 5)
            raise InputError(
                f"{force_field} has no parameters for {names}. Complete or remove these residues, "
                "or choose another force field."
            )
        self._map_atoms(pieces, np.array(fixer.positions.value_in_unit(unit.angstrom)))
        options = {"CPU": {"Threads": "1"}, "CUDA": {"Precision": "mixed"}}.get(platform, {})
        self._context = openmm.Context(system, openmm.VerletIntegrator(1), self._platform, options)

    def _system(self, topology: app.Topology) -> openmm.System | None:
        try:
            return self.force_field.createSystem(topology, removeCMMotion=False)
        except ValueError:  # no template fits some residue
            return None

    def _load(self, pieces: Ensemble) -> PDBFixer:
        text = io.StringIO("".join(pdb_lines(pieces)))
        return _OfflineFixer(pdbfile=text, platform=self._platform)

    def _repair(self, heavy: Ensemble) -> PDBFixer:
        fixer = self._load(heavy)
        fixer.missingResidues = {}
        fixer.findNonstandardResidues()
        if changes := {f"{old.name} as {new}" for old, new in fixer.nonstandardResidues}:
            self.notes.append(f"Treated {listed(sorted(changes))}.")
            fixer.replaceNonstandardResidues()
        before = fixer.topology.getNumAtoms()
        with _fixed_chance():
            fixer.findMissingAtoms()
            fixer.addMissingAtoms(seed=1)
            complete = fixer.topology.getNumAtoms()
            modeller = app.Modeller(fixer.topology, fixer.positions)
            try:
                modeller.addHydrogens(self.force_field, _PH, platform=self._platform)
            except ValueError:  # no template fits; with hydrogens, the caller can tell where
                modeller.addHydrogens(pH=_PH, platform=self._platform)
        fixer.topology, fixer.positions = modeller.topology, modeller.positions
        self.notes.append(
            f"Added {counted(complete - before, 'heavy atom')}, and built all "
            f"{fixer.topology.getNumAtoms() - complete:,} hydrogens at pH {_PH:g}."
        )
        return fixer

    def _map_atoms(self, pieces: Ensemble, positions: np.ndarray) -> None:
        sources = dict(enumerate(range(self._count)))
        if self.repaired:
            sources = {
                atom.index: pieces.residues[atom.residue.index][atom.name]
                for atom in self.topology.atoms()
                if atom.element != app.element.hydrogen
                and atom.name in pieces.residues[atom.residue.index]
            }
        self._given, self._sources = np.array(list(sources)), np.array(list(sources.values()))
        added = [index for index in range(len(positions)) if index not in sources]
        self._added = np.array(added, int)
        self._anchors = _anchors(self.topology, set(sources), added)
        corners = positions[self._anchors]
        self._local = _axes(corners) @ (positions[self._added] - corners[:, 0])[..., None]

    def complete(self, frame: np.ndarray) -> np.ndarray:
        """The positions of all atoms of `topology`, in angstrom, for one (atoms, 3) frame."""
        positions = np.empty((len(self._given) + len(self._added), 3))
        positions[self._given] = frame[self._sources]
        if len(self._added):
            corners = positions[self._anchors]
            positions[self._added] = corners[:, 0] + (_axes(corners).mT @ self._local)[..., 0]
        return positions

    def _energy(self, frame: np.ndarray, minimise: bool) -> float:
        self._context.setPositions(self.complete(frame) / 10)
        try:
            energy = self._current()
            if minimise and np.isfinite(energy):
                openmm.LocalEnergyMinimizer.minimize(self._context)
                energy = self._current()
        except openmm.OpenMMException:  # atoms on top of one another
            return np.nan
        return energy if np.isfinite(energy) else np.nan

    def _current(self) -> float:
        energy = self._context.getState(getEnergy=True).getPotentialEnergy()
        return float(energy.value_in_unit(unit.kilojoule_per_mole))

    def energies(
        self,
        frames: np.ndarray,
        *,
        minimise: bool = True,
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> np.ndarray:
        """In kJ/mol, by default after local minimisation as in the paper. NaN where it failed."""
        if frames.shape[1:] != (self._count, 3):
            raise InputError(f"the frames are {frames.shape}. Give (frames, {self._count}, 3).")
        known: dict[bytes, float] = {}
        energies = np.empty(len(frames))
        for index, frame in enumerate(frames):
            if (content := frame.tobytes()) not in known:
                known[content] = self._energy(frame, minimise)
            energies[index] = known[content]
            progress(index + 1, len(frames))
        return energies
