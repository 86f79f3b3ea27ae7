import gzip
import json

import gemmi
import mdtraj
import numpy as np
import pytest

from holdsup.core.errors import InputError
from holdsup.methods import eba


def line(name, residue, place, x, alternate="", record="ATOM"):
    chain, number, insertion = place
    return (
        f"{record:<6}    1  {name:<3}{alternate:1}{residue:>3} {chain}{number:4}{insertion:1}   "
        f"{x:8.3f}{1:8.3f}{2:8.3f}  1.00  0.00{name[0]:>12}\n"
    )


def backbone(residue, place, x, **options):
    names = ("N", "CA", "C", "O")
    return "".join(line(n, residue, place, x + i, **options) for i, n in enumerate(names))


MESSY = (
    backbone("SER", ("A", 1, ""), 0)
    + line("CB", "SER", ("A", 1, ""), 11, "A")
    + line("CB", "SER", ("A", 1, ""), 12, "B")
    + line("H", "SER", ("A", 1, ""), 13)
    + backbone("GLY", ("A", 1, "A"), 3.5)
    + backbone("MSE", ("A", 2, ""), 7, record="HETATM")
    + backbone("ALA", ("A", 3, ""), 10.5, alternate="A")
    + backbone("GLY", ("A", 3, ""), 10.6, alternate="B")
    + "TER\n"
    + backbone("GLY", ("B", 1, ""), 30)
    + "TER\n"
    + backbone("GLU", ("B", 90, ""), 50, record="HETATM")
    + line("CA", "CA", ("B", 91, ""), 60, record="HETATM")
    + line("O", "HOH", ("B", 92, ""), 70, record="HETATM")
)


def as_cif(text):
    structure = gemmi.read_pdb_string(text)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string().encode()


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        as_cif,
        lambda text: b"".join(row.encode("utf-8-sig") for row in text.splitlines(True)),
        lambda text: text.replace(" ", "\xa0").encode(),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: "\n".join(row[:54] for row in text.splitlines()).encode(),
    ],
)
def test_a_messy_entry_gives_its_protein_and_names_the_rest(save, tmp_path):
    (tmp_path / "entry").write_bytes(save(MESSY))
    found = eba.read_ensemble(tmp_path / "entry")
    places = ["SER A:1", "GLY A:1A", "MSE A:2", "ALA A:3", "GLY B:1"]
    assert [head.place for head in found.heads] == places
    assert (len(found.atoms), len(found.heavy().atoms)) == (22, 21)
    assert found.coordinates[0, found.residues[0]["CB"]].tolist() == [11, 1, 2]
    for part in ("1 water", "GLU (1), CA (1)", "5 atoms in later alternate"):
        assert part in " ".join(found.notes)


def test_models_whose_atoms_differ_keep_what_all_have(tmp_path, holdsup):
    rows = (backbone("GLY", ("A", 1, ""), 0) + backbone("GLY", ("A", 2, ""), 3.5)).splitlines(True)
    models = (rows, rows[:7], [rows[1], rows[0], *rows[2:], line("OXT", "GLY", ("A", 2, ""), 9)])
    (path := tmp_path / "a.pdb").write_text("".join("".join(model) + "END\n" for model in models))
    found = eba.read_ensemble(path)
    assert found.coordinates[:, :, 0].tolist() == [[0, 1, 2, 3, 3.5, 4.5, 5.5]] * 3
    told = holdsup("eba", "inspect", path, "--json")
    assert [told.json[key] for key in ("models", "residues", "heavy_atoms")] == [3, 2, 8]
    assert "GLY A:2 O, GLY A:2 OXT" in told.err


def test_unnamed_chains_that_repeat_their_numbers_stay_apart(tmp_path):
    chain = backbone("HIE", (" ", 1, ""), 0) + backbone("GLY", (" ", 2, ""), 3.5)
    (tmp_path / "a.pdb").write_text(f"{chain}TER\n{chain}")
    eba.write_pdb(eba.read_ensemble(tmp_path / "a.pdb"), tmp_path / "b.pdb")
    heads = eba.read_ensemble(tmp_path / "b.pdb").heads
    assert [head.place for head in heads] == ["HIS A:1", "GLY A:2", "HIS B:1", "GLY B:2"]


@pytest.mark.parametrize(("suffix", "names"), [("xtc", "gro"), ("dcd", "pdb")])
def test_trajectories_with_solvent(suffix, names, shaken, tmp_path, holdsup):
    ensemble = shaken(5, 0)
    eba.write_pdb(ensemble, dry := tmp_path / "dry.pdb")
    protein = mdtraj.load(dry)
    np.testing.assert_allclose(10 * protein.xyz, ensemble.coordinates, atol=1e-3)
    (tmp_path / "water.pdb").write_text(line("O", "HOH", ("W", 900, ""), 1))
    whole = mdtraj.join([mdtraj.load(tmp_path / "water.pdb")] * 5).stack(protein)
    whole.save(path := tmp_path / f"md.{suffix}")
    whole[0].save(topology := tmp_path / f"md.{names}")

    found = eba.read_ensemble(path, topology, stride=2)
    np.testing.assert_allclose(
        found.coordinates, ensemble.coordinates[::2], atol=0.006
    )  # XTC's grid
    told = holdsup("eba", "inspect", path, "--topology", topology, "--json")
    assert json.loads(told.out)["residues"] == 35 and "1 water" in told.err
    assert "Add its --topology" in holdsup("eba", "inspect", path, code=2).err
    assert "its topology 582" in holdsup("eba", "inspect", path, "--topology", dry, code=2).err
    path.write_bytes(path.read_bytes()[:-500])
    cut = holdsup("eba", "inspect", path, "--topology", topology, code=2 * (suffix == "xtc"))
    assert "truncated" in cut.err or "4 of 5" in cut.err


def as_trajectory(ensemble, frames, box, path):
    eba.write_pdb(ensemble.with_coordinates(frames[:1]), topology := path.with_suffix(".pdb"))
    trajectory = mdtraj.Trajectory(frames / 10, mdtraj.load_topology(topology))
    trajectory.unitcell_vectors = np.tile(box / 10, (len(frames), 1, 1))
    trajectory.save(path)
    return eba.read_ensemble(path, topology)


@pytest.fixture
def trimer(shaken):
    """Three chains in a row, of which the last in the file lies in the middle."""
    one = shaken(6, 0)
    atoms = tuple(atom._replace(chain=chain) for chain in "ABC" for atom in one.atoms)
    frames = np.hstack([one.coordinates + np.array([x, 0, 0]) for x in (0, 44, 22)])
    return eba.Ensemble(atoms, frames)


@pytest.mark.parametrize("suffix", ["xtc", "dcd"])
@pytest.mark.parametrize("slant", [0, 25])
@pytest.mark.parametrize("atoms_at_once", [1, 582])
def test_periodic_wrapping_is_undone(suffix, slant, atoms_at_once, trimer, tmp_path):
    box = np.array([[95.0, 0, 0], [0, 55, 0], [slant, slant, 50]])
    moved = trimer.coordinates + np.random.default_rng(0).uniform(-60, 60, (6, 1, 3))
    cells = np.floor(moved[:, ::atoms_at_once] @ np.linalg.inv(box)).repeat(atoms_at_once, 1)
    assert np.ptp(cells, axis=1).any()
    found = as_trajectory(trimer, moved - cells @ box, box, tmp_path / f"md.{suffix}")
    assert np.ptp(found.coordinates - moved, axis=1).max() < 0.02  # XTC's grid
    assert "Undid the periodic" in found.notes[0]


@pytest.mark.parametrize("side", [1, 60], ids=["no real box", "superposed, so the box is stale"])
def test_whole_frames_stay_as_saved(side, trimer, tmp_path):
    found = as_trajectory(trimer, trimer.coordinates, side * np.eye(3), tmp_path / "md.xtc")
    np.testing.assert_allclose(found.coordinates, trimer.coordinates, atol=0.006)
    assert not found.notes


def test_a_chain_torn_by_the_periodic_box_is_reported(shaken, tmp_path):
    ensemble = shaken(3, 0)
    ensemble.coordinates[1, 300:] += 40
    eba.write_pdb(ensemble, tmp_path / "a.pdb")
    assert "torn in 1 model" in eba.read_ensemble(tmp_path / "a.pdb").notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no protein atoms"),
        (line("H", "SER", ("A", 1, ""), 0), "no protein atoms"),
        (MESSY.replace("  11.000", "  11.0x0"), "line 5: columns 31 to 54"),
        (MESSY.replace("  11.000", "     nan"), "line 5"),
        (MESSY.replace("  11.000", "  1e+300"), "line 5"),
        (MESSY.replace("  11.000", "  11_000"), "line 5"),
        (MESSY.replace("\nATOM", "\n ATOM", 1), "line 2: looks like an atom"),
        (MESSY.replace("\nATOM  ", "\nATOM\t", 1), "line 2: looks like an atom"),
        (as_cif(MESSY).decode().replace(" 11 1 2 ", " 1e300 1 2 "), "row 5"),
        (MESSY[:130], "line 2"),
        ("\x1b[1m" + MESSY, "line 1: has a terminal"),
        (MESSY + "ENDMDL\n" + MESSY[:158], "model 2: lacks"),
        ("data_x\nloop_\n_atom_site.id\n_atom_site.Cartn_x\n1\n", "not valid mmCIF"),
        ("data_x\nloop_\n_atom_site.id\n_atom_site.Cartn_x\n1 ?\n", "row 1"),
    ],
)
def test_damaged_files_are_refused(text, message, tmp_path):
    (tmp_path / "a.pdb").write_text(text)
    with pytest.raises(InputError, match=f"a.pdb: .*{message}"):
        eba.read_ensemble(tmp_path / "a.pdb")


def test_real_entries(real_proteins, holdsup):
    listed = {"1dix.pdb": (1, 208, 1612), "3o5r.cif": (1, 128, 982), "1aki.pdb": (1, 129, 1001)}
    for name, counts in (listed | {"1l2y.pdb": (38, 20, 154)}).items():
        found = holdsup("eba", "inspect", real_proteins / name, "--json").json
        assert (found["models"], found["residues"], found["heavy_atoms"]) == counts
    assert found["ca_rmsf_mean"] == pytest.approx(0.4155, abs=1e-4)
    cage = eba.read_ensemble(real_proteins / "1l2y.pdb")
    energy = eba.Labeller(cage).energies(cage.coordinates[:1], minimise=False)
    assert energy[0] == pytest.approx(-2349.346, abs=0.01)
