"""For `holdsup doctor`: fine-tuning and alignment of the denoiser, on a shaken chain of atoms."""

import numpy as np

from holdsup.core.seeds import stream
from holdsup.methods.eba.ensemble import Atom, Ensemble
from holdsup.methods.eba.generator import Generator
from holdsup.methods.eba.settings import AlignSettings, TrainSettings
from holdsup.methods.eba.training import align, fine_tune

_RESIDUES = 8


def run(device: str) -> list[float]:
    rng = stream("checkup")
    atoms = tuple(
        Atom("A", residue, "", "GLY", name, name[0])
        for residue in range(1, _RESIDUES + 1)
        for name in ("N", "CA", "C", "O")
    )
    chain = rng.normal(size=(len(atoms), 3)).cumsum(0)
    frames = Ensemble(atoms, (chain + rng.normal(0, 0.3, (16, *chain.shape))).astype(np.float32))
    model = Generator.new(frames, device=device)
    targets = [model.target(frames, rng.normal(size=len(frames)))]
    losses = fine_tune(model.denoiser, model.diffusion, targets, TrainSettings(steps=2))
    return losses + align(model.denoiser, model.diffusion, targets, AlignSettings(steps=2, draws=2))
