"""`holdsup eba`. Heavy modules are imported inside, so that --help is quick."""

import math
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from holdsup.core.console import (
    DayFirst,
    Decimal,
    Device,
    Encoding,
    Force,
    Json,
    Missing,
    OutputFile,
    OutputFolder,
    Seed,
    Sheet,
    about,
    progress_bars,
    show,
    warn,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output
from holdsup.io.settings import S, parse_settings
from holdsup.methods.eba import settings
from holdsup.methods.eba.settings import GAS_CONSTANT, MODEL_FILE, ForceFieldName, Form

if TYPE_CHECKING:
    from holdsup.methods.eba.ensemble import Ensemble

app = typer.Typer(epilog="Example: holdsup eba evaluate samples.pdb md.xtc --topology md.pdb")


def _a_number(value: float) -> float:
    if math.isnan(value):  # it passes any range
        raise typer.BadParameter("nan is not a number.")
    return value


_FORMATS = "PDB, mmCIF, or XTC or DCD with --topology."
File = Annotated[Path, Argument(metavar="ENSEMBLE", help=_FORMATS)]
Model = Annotated[Path, Argument(metavar="MODEL", help="A folder from train or align.")]
Topology = Annotated[
    Path | None, Option(metavar="FILE", help="For XTC and DCD: PDB, mmCIF, GRO, PSF or prmtop.")
]
Stride = Annotated[int, Option(metavar="N", min=1, max=10**9, help="Read every Nth model.")]
Kelvin = Annotated[
    float, Option(min=1, max=1e6, callback=_a_number, help="In kelvin, before scaling by length.")
]
Scaling = Annotated[
    bool, Option(help="Multiply the temperature by the root of the residue count, as the paper.")
]
Batch = Annotated[
    int | None,
    Option("--batch-size", "--batch", help="Conformations in a step. Default: 64, or what fits."),
]
ForceField = Annotated[
    ForceFieldName, Option(help="amber99 is the quickest, and charmm36 the paper's.")
]
Platform = Annotated[str, Option(help="auto, or OpenMM's Reference, CPU or CUDA.")]
Steps = Annotated[int, Option(help="Of the optimiser.")]


def _read(path: Path, topology: Path | None, stride: int = 1) -> "Ensemble":
    require_extra("eba", "gemmi", "mdtraj", "pdbfixer")
    from holdsup.methods.eba.files import read_ensemble

    return read_ensemble(path, topology, stride)


def _notes(path: Path, *notes: str) -> list[str]:
    return [f"{path}: {note}" for note in notes]


def _given(*paths: Path | None) -> list[Path]:
    return [path for path in paths if path]


def _settings(model: type[S], **options: Any) -> S:
    given = {name: value for name, value in options.items() if value is not None}
    return parse_settings(model, given, "the options")


@app.command(epilog="Example: holdsup eba inspect 1l2y.pdb --json")
def inspect(
    file: File,
    topology: Topology = None,
    stride: Stride = 1,
    reference: Annotated[
        Path | None, Option(metavar="FILE", help="Count this ensemble's faults too.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Count the protein's models, atoms and physical faults, and say what was dropped."""
    ensemble = _read(file, topology, stride)
    from holdsup.methods.eba.inspection import describe
    from holdsup.methods.eba.validity import validity

    beside = {"reference": validity(_read(reference, topology))} if reference else {}
    show({**describe(ensemble), **beside, "warnings": _notes(file, *ensemble.notes)}, as_json)


def _check_pdb_name(output: Path) -> None:
    if output.suffix.lower() != ".pdb":
        raise InputError(f"{output}: conformations are written as PDB. End the name with .pdb.")


def _announce(picoseconds: float, seconds: float) -> None:
    wait = f"{seconds / 60:,.0f} minutes" if seconds >= 90 else f"{math.ceil(seconds)} s"
    print(f"Simulating {picoseconds:g} ps will take about {wait}.", file=sys.stderr)


@app.command(epilog="Example: holdsup eba simulate 1aki.pdb -o md.pdb")
def simulate(
    file: Annotated[Path, Argument(metavar="STRUCTURE", help="PDB or mmCIF; its first model.")],
    output: OutputFile = Path("md.pdb"),
    picoseconds: Annotated[
        float | None, Option(help="Default: 200, falling to 20 for large proteins.")
    ] = None,
    frames: Annotated[int, Option(help="How many to write.")] = 200,
    temperature: Annotated[float, Option(help="In kelvin.")] = 300,
    force_field: ForceField = "amber99",
    platform: Platform = "auto",
    seed: Seed = 0,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Make an ensemble from one structure, by a short OpenMM simulation in implicit solvent."""
    require_extra("eba", "openmm", "pdbfixer")
    check_output(output, force=force, inputs=[file])
    _check_pdb_name(output)
    recipe = _settings(
        settings.DynamicsSettings, picoseconds=picoseconds, frames=frames, temperature=temperature,
        force_field=force_field, platform=platform,
    )  # fmt: skip
    structure = _read(file, None)
    from holdsup.methods.eba import dynamics
    from holdsup.methods.eba.files import write_pdb
    from holdsup.methods.eba.inspection import describe

    with about(file), progress_bars() as progress:
        ensemble = dynamics.simulate(
            structure, recipe, seed, partial(progress, "Simulating"), _announce
        )
    write_pdb(ensemble, output)
    warnings = _notes(file, *structure.notes, *ensemble.notes)
    show({**describe(ensemble), "output": str(output), "warnings": warnings}, as_json)


@app.command(epilog="Example: holdsup eba label ensemble.pdb -o energies.csv")
def label(
    file: File,
    output: OutputFile = Path("energies.csv"),
    topology: Topology = None,
    stride: Stride = 1,
    force_field: ForceField = "amber99",
    minimise: Annotated[bool, Option(help="Label the nearest local minimum, as the paper.")] = True,
    temperature: Kelvin = 300,
    length_scaling: Scaling = True,
    platform: Platform = "auto",
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write each model's OpenMM energy in kJ/mol and its Boltzmann weight, as CSV."""
    require_extra("eba", "openmm", "pdbfixer")
    check_output(output, force=force, inputs=_given(file, topology))
    ensemble = _read(file, topology, stride)
    from holdsup.methods.eba.energy_tables import write_energies
    from holdsup.methods.eba.labelling import label_ensemble

    with about(file), progress_bars() as progress:
        labels = label_ensemble(
            ensemble, force_field, platform, minimise=minimise, temperature=temperature,
            length_scaling=length_scaling, progress=partial(progress, "Labelling"),
        )  # fmt: skip
    write_energies(output, labels.energies, labels.weights, stride)
    warnings = _notes(file, *ensemble.notes, *labels.notes)
    show({**labels.summary(), "output": str(output), "warnings": warnings}, as_json)


@app.command(epilog="Example: holdsup eba train md.xtc --topology md.pdb -o model")
def train(
    file: File,
    output: OutputFolder = Path("model"),
    topology: Topology = None,
    stride: Stride = 1,
    start: Annotated[
        Path | None, Option("--from", metavar="MODEL", help="Fine-tune this model's weights.")
    ] = None,
    steps: Steps = 2000,
    batch: Batch = None,
    learning_rate: Annotated[
        float | None,
        Option("--learning-rate", "--lr", help="Default: 0.003, or with --from 0.0003."),
    ] = None,
    width: Annotated[int | None, Option(help="Of a new network. Default: 96.")] = None,
    blocks: Annotated[int | None, Option(help="Of a new network. Default: 3.")] = None,
    seed: Seed = 0,
    device: Device = "auto",
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Train an all-atom diffusion model on an ensemble, or fine-tune one on it."""
    require_extra("eba", "torch")
    inputs = _given(file, topology, start)
    check_output(output, force=force, inputs=inputs, folder_marker=MODEL_FILE)
    if start and (width, blocks) != (None, None):
        raise InputError(f"{start}: has its own size. Drop --width and --blocks, or --from.")
    network = _settings(settings.NetworkSettings, width=width, blocks=blocks)
    rate = 0.0003 if start and learning_rate is None else learning_rate
    recipe = _settings(settings.TrainSettings, steps=steps, batch=batch, learning_rate=rate)
    ensemble = _read(file, topology, stride)

    from holdsup.methods.eba.generator import Generator
    from holdsup.methods.eba.workflows import train_generator

    generator = Generator.new(ensemble, network, seed, device)
    if start:
        generator = replace(generator, denoiser=Generator.load(start, device).denoiser)
    with about(file), progress_bars() as progress:
        result = train_generator(generator, ensemble, recipe, seed, partial(progress, "Training"))
    generator.save(output)
    show({**result, "output": str(output), "warnings": _notes(file, *ensemble.notes)}, as_json)


@app.command(epilog="Example: holdsup eba align model ensemble.pdb energies.csv -o aligned")
def align(
    model: Model,
    file: File,
    energies: Annotated[Path, Argument(metavar="ENERGIES", help="A table, as from label.")],
    output: OutputFolder = Path("aligned"),
    topology: Topology = None,
    stride: Stride = 1,
    form: Annotated[
        Form, Option(help="anchored: to MODEL. paper: with no reference. dpo: ranked pairs.")
    ] = "anchored",
    strength: Annotated[
        float | None, Option(help="a. Lower moves the model further. Default: by atoms and form.")
    ] = None,
    temperature: Kelvin = 300,
    length_scaling: Scaling = True,
    group: Annotated[int, Option(help="K, the conformations compared at once.")] = 4,
    steps: Steps = 300,
    batch: Batch = None,
    learning_rate: Annotated[
        float, Option("--learning-rate", "--lr", help="At its peak.")
    ] = 0.0003,
    column: Annotated[str | None, Option(metavar="NAME", help="The energies' column.")] = None,
    units: Annotated[
        Literal["kj/mol", "kcal/mol"] | None,
        Option(case_sensitive=False, help="If the column's name does not say."),
    ] = None,
    decimal: Decimal = None,
    day_first: DayFirst = None,
    sheet: Sheet = None,
    missing: Missing = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    device: Device = "auto",
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Shift a model towards the Boltzmann weights of labelled conformations."""
    require_extra("eba", "torch")
    inputs = _given(model, file, energies, topology)
    check_output(output, force=force, inputs=inputs, folder_marker=MODEL_FILE)
    recipe = _settings(
        settings.AlignSettings, form=form, strength=strength, group=group, steps=steps, batch=batch,
        beta=1 / (GAS_CONSTANT * temperature), learning_rate=learning_rate,
    )  # fmt: skip
    ensemble = _read(file, topology, stride)

    from holdsup.io.tables import read_table
    from holdsup.methods.eba.energy_tables import check_enough, energies_of
    from holdsup.methods.eba.generator import Generator
    from holdsup.methods.eba.workflows import align_generator

    table = read_table(
        energies,
        decimal=decimal,
        day_first=day_first,
        missing=missing,
        encoding=encoding,
        sheet=sheet,
    )
    labels = energies_of(table, len(ensemble), stride, column, units)
    warnings = _notes(file, *ensemble.notes)
    warnings += _notes(energies, *table.notes, *check_enough(table, labels))
    generator = Generator.load(model, device)
    with about(file), progress_bars() as progress:
        result = align_generator(
            generator, ensemble, labels, recipe, length_scaling=length_scaling, seed=seed,
            progress=partial(progress, "Aligning"),
        )  # fmt: skip
    generator.save(output)
    show({**result, "output": str(output), "warnings": warnings}, as_json)


@app.command(epilog="Example: holdsup eba sample aligned -n 250 -o samples.pdb")
def sample(
    model: Model,
    output: OutputFile = Path("samples.pdb"),
    count: Annotated[
        int, Option("--count", "-n", min=1, max=1_000_000, help="How many to draw.")
    ] = 250,
    steps: Annotated[int, Option(help="Of denoising.")] = 32,
    restrain: Annotated[
        bool, Option(help="Keep to the training set's bonds and angles while denoising.")
    ] = True,
    relax: Annotated[bool, Option(help="Mend remaining bonds and clashes with OpenMM.")] = True,
    seed: Seed = 0,
    device: Device = "auto",
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Draw conformations, and write them as a multi-model PDB file."""
    require_extra("eba", "gemmi", "numba", "openmm", "pdbfixer", "torch")
    check_output(output, force=force, inputs=model.glob("*"))
    _check_pdb_name(output)
    recipe = _settings(settings.SampleSettings, steps=steps)
    from holdsup.methods.eba.files import write_pdb
    from holdsup.methods.eba.generator import Generator
    from holdsup.methods.eba.workflows import finish_samples

    generator = Generator.load(model, device)
    sampler = generator if restrain else replace(generator, restraints=None)
    with progress_bars() as progress:
        ensemble, result = finish_samples(
            sampler.sample(count, recipe, seed), generator, relaxing=relax,
            progress=partial(progress, "Relaxing"),
        )  # fmt: skip
    write_pdb(ensemble, output)
    if generator.restraints is None:
        result["warnings"] += _notes(
            model, "Was saved without restraints. `holdsup eba train --from` adds them."
        )
    show({**result, "output": str(output)}, as_json)


def _print_columns(title: str, beside: str, ours: dict, theirs: dict | None) -> None:
    print(f"{title:<26}{'ensemble':>10}{beside:>13}")
    for key, value in ours.items():
        cells = ("-" if v is None else f"{v:.3f}" for v in (value, theirs and theirs[key]))
        print("{:<26}{:>10}{:>13}".format(key, *cells))


@app.command(epilog="Example: holdsup eba evaluate samples.pdb md.xtc --topology md.pdb")
def evaluate(
    file: File,
    reference: Annotated[Path, Argument(metavar="REFERENCE", help=_FORMATS)],
    topology: Topology = None,
    reference_topology: Annotated[
        Path | None, Option(metavar="FILE", help="If it differs from --topology.")
    ] = None,
    structure: Annotated[
        Path | None,
        Option(metavar="FILE", help="Sets native contacts. Default: REFERENCE's first model."),
    ] = None,
    stride: Annotated[
        int, Option(metavar="N", min=1, max=10**9, help="Read every Nth model of REFERENCE.")
    ] = 1,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Default: comparison.png.")] = None,
    seed: Seed = 0,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Measure an ensemble against a reference, such as molecular dynamics."""
    require_extra("eba", "numba")
    from holdsup.plots.files import figure_path, save_figure

    inputs = _given(file, reference, topology, reference_topology, structure)
    plot = figure_path(plot, "comparison", force=force, inputs=inputs)
    ours, theirs = _read(file, topology), _read(reference, reference_topology or topology, stride)
    native = _read(structure, topology) if structure else None
    from holdsup.methods.eba.charts import comparison_figure
    from holdsup.methods.eba.metrics import compare, noise_floor
    from holdsup.methods.eba.validity import validity

    with about(Path(f"{file} and {reference}")):
        comparison = compare(ours, theirs, native, seed)
        floor = noise_floor(ours, theirs, native, seed)
    save_figure(plot, lambda: comparison_figure(comparison, ours, theirs))
    warnings = [*_notes(file, *ours.notes), *_notes(reference, *theirs.notes), *comparison.notes]
    faults, usual = validity(ours), validity(theirs)
    if as_json:
        counts = {"models": len(ours), "reference_models": len(theirs)}
        twins = {f"reference_{key}": value for key, value in usual.items()}
        rest = {"noise_floor": floor, "plot": str(plot), "warnings": warnings}
        show({**counts, **comparison.scores, **faults, **twins, **rest}, as_json)
        return
    warn(warnings)
    _print_columns("lengths in angstrom", "noise floor", comparison.scores, floor)
    _print_columns("\nfaults in a model".ljust(27), "reference", faults, usual)
    print(f"Wrote {plot}.")
