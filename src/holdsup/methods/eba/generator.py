"""The built-in denoiser with its template: trained on an ensemble, saved, and sampled as one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from pydantic import Field

from holdsup.core.errors import InputError
from holdsup.core.files import write_json
from holdsup.core.folders import writing_folder
from holdsup.io.formats import Format, read_manifest
from holdsup.io.settings import Settings
from holdsup.methods.eba.diffusion import AtomDiffusion
from holdsup.methods.eba.ensemble import MAX_COORDINATE, MAX_POSITIONS, Ensemble, shared_atoms
from holdsup.methods.eba.files import read_ensemble, write_pdb
from holdsup.methods.eba.geometry import rmsf, superpose
from holdsup.methods.eba.network import AtomDenoiser, Template
from holdsup.methods.eba.sampling import sample
from holdsup.methods.eba.settings import MODEL_FILE, NetworkSettings, SampleSettings
from holdsup.methods.eba.training import Target
from holdsup.training.devices import choose_device, seeded
from holdsup.training.weights import load_weights, save_weights

FORMAT = Format()
_TEMPLATE, _WEIGHTS = "template.pdb", "weights.safetensors"
_LEAST_SPREAD = 0.1  # angstrom


class _Stored(Settings):
    format: int = FORMAT.number
    network: NetworkSettings
    spread: float = Field(ge=1e-6, le=MAX_COORDINATE)
    atoms: int  # of the template, which cut short would still be a valid file


@dataclass(frozen=True)
class Generator:
    denoiser: AtomDenoiser
    template: Ensemble  # heavy atoms; its first model sets the frame

    @classmethod
    def new(
        cls,
        ensemble: Ensemble,
        settings: NetworkSettings = NetworkSettings(),  # noqa: B008 (frozen)
        seed: int = 0,
        device: str | torch.device = "cpu",
    ) -> "Generator":
        """An untrained one, whose template is the ensemble's mean structure."""
        heavy = ensemble.heavy()
        frames = heavy.coordinates
        spread = float(np.sqrt(np.square(rmsf(frames, frames[0])).mean() / 3))
        with seeded(seed, "network"):
            denoiser = AtomDenoiser(settings, max(spread, _LEAST_SPREAD))
        mean = superpose(frames, frames[0]).mean(0, keepdims=True, dtype=np.float64)
        template = Ensemble(heavy.atoms, (mean - mean.mean(1)).round(3).astype(np.float32))
        return cls(denoiser.to(choose_device(device)), template)

    @property
    def diffusion(self) -> AtomDiffusion:
        return AtomDiffusion(self.denoiser.spread, posed=True)

    def target(self, ensemble: Ensemble, energies: np.ndarray | None = None) -> Target:
        """The ensemble as `fine_tune` and `align` take it. L counts alpha carbons."""
        own, shared = shared_atoms(ensemble, self.template)
        if missing := sorted(set(self.template.atoms) - set(shared.atoms)):
            raise InputError(
                f"lacks {len(missing):,} of the model's atoms, such as {missing[0].place} "
                f"{missing[0].name}. Give conformations of the model's protein."
            )
        template = Template.of(self.template)
        samples = torch.from_numpy(superpose(own.coordinates, template.positions.numpy()))
        labels = None if energies is None else torch.tensor(energies, dtype=torch.float64)
        return Target(samples, labels, max(1, len(self.template.alpha_carbons)), template)

    def sample(
        self,
        count: int,
        settings: SampleSettings = SampleSettings(),  # noqa: B008 (frozen)
        seed: int = 0,
    ) -> Ensemble:
        if not 0 < count <= (most := MAX_POSITIONS // len(self.template.atoms)):
            raise InputError(f"cannot draw {count:,} conformations at once. Ask for 1 to {most:,}.")
        template = Template.of(self.template)
        frames = sample(
            self.denoiser, self.diffusion, (count, *template.positions.shape), settings, seed,
            condition=template, centre=template.positions,
        )  # fmt: skip
        return Ensemble(self.template.atoms, frames.numpy())

    def save(self, folder: Path | str) -> None:
        stored = _Stored(
            network=self.denoiser.settings,
            spread=self.denoiser.spread,
            atoms=len(self.template.atoms),
        )
        with writing_folder(folder, MODEL_FILE) as partial:
            write_json(partial / MODEL_FILE, stored.model_dump())
            write_pdb(self.template, partial / _TEMPLATE)
            save_weights(self.denoiser, partial / _WEIGHTS)

    @classmethod
    def load(cls, folder: Path | str, device: str | torch.device = "cpu") -> "Generator":
        path = Path(folder) / MODEL_FILE
        stored = read_manifest(path, _Stored, FORMAT, "holdsup eba train")
        with seeded(0):
            denoiser = AtomDenoiser(stored.network, stored.spread)
        load_weights(denoiser, path.with_name(_WEIGHTS))
        template = read_ensemble(path.with_name(_TEMPLATE))
        if len(template.atoms) != stored.atoms:
            raise InputError(
                f"{path.with_name(_TEMPLATE)}: has {len(template.atoms):,} atoms, not the model's "
                f"{stored.atoms:,}. Copy it again."
            )
        return cls(denoiser.to(choose_device(device)).eval(), template)
