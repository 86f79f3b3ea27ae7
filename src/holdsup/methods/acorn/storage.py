"""Saving and loading models.

acorn.json                format version, kind of model and settings
encoder.safetensors
projection.safetensors    with a language model
adapter/                  its LoRA, in peft's layout; the base model is loaded by name
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from holdsup.core.errors import InputError
from holdsup.core.files import write_json
from holdsup.io.formats import Format, read_manifest
from holdsup.io.settings import Settings
from holdsup.methods.acorn.encoder import Encoder
from holdsup.methods.acorn.physics_encoder import PhysicsEncoder
from holdsup.methods.acorn.settings import (
    EncoderName,
    EncoderSettings,
    JointSettings,
    LanguageSettings,
    SpectralSettings,
)
from holdsup.methods.acorn.spectral_encoder import SpectralBackbone, SpectralEncoder
from holdsup.training.devices import choose_device, seeded
from holdsup.training.weights import load_weights, save_weights

if TYPE_CHECKING:
    from holdsup.methods.acorn.anchored import AnchoredModel
    from holdsup.methods.acorn.joint import JointModel

FORMAT = Format()
MANIFEST = "acorn.json"


class _Manifest(Settings):
    format: int = FORMAT.number
    encoder: EncoderName
    encoder_settings: EncoderSettings
    anchored: LanguageSettings | None = None
    joint: JointSettings | None = None


def make_encoder(
    name: EncoderName, settings: EncoderSettings | None = None, seed: int = 0
) -> Encoder:
    """`physics` (ours), `magnitude_phase` (the paper's) or `magnitude` (its control), untrained."""
    with seeded(seed, "encoder"):
        if name == "physics":
            return PhysicsEncoder(settings or EncoderSettings())
        return SpectralEncoder(name, settings or SpectralSettings())


def save_model(model: "Encoder | AnchoredModel | JointModel", folder: Path) -> None:
    encoder = model if isinstance(model, Encoder) else model.encoder
    manifest: dict[str, Any] = {"format": FORMAT.number, "encoder": encoder.name}
    if isinstance(encoder, Encoder):
        manifest["encoder_settings"] = encoder.settings.model_dump()
    else:
        manifest["encoder_settings"] = dict(
            zip(("width", "layers", "heads"), encoder.shape, strict=True)
        )
    save_weights(encoder, folder / "encoder.safetensors")
    if not isinstance(model, Encoder):
        manifest["anchored" if isinstance(encoder, Encoder) else "joint"] = (
            model.settings.model_dump()
        )
        save_weights(model.projection, folder / "projection.safetensors")
        model.language.save_adapter(folder / "adapter")
    write_json(folder / MANIFEST, manifest)


def _read_manifest(folder: Path) -> _Manifest:
    return read_manifest(folder / MANIFEST, _Manifest, FORMAT, "holdsup acorn train")


def load_encoder(folder: Path, device: str | torch.device = "cpu") -> Encoder:
    """The encoder with its heads, from a folder of an encoder or of an anchored model."""
    manifest = _read_manifest(Path(folder))
    if manifest.joint:
        raise InputError(f"{folder}: a jointly trained encoder has no heads. Use load_model.")
    encoder = make_encoder(manifest.encoder, manifest.encoder_settings)
    load_weights(encoder, Path(folder) / "encoder.safetensors")
    return encoder.to(choose_device(device)).eval()


def load_model(
    folder: Path, device: str | torch.device = "cpu"
) -> "Encoder | AnchoredModel | JointModel":
    """Whatever `save_model` wrote, in eval mode."""
    folder = Path(folder)
    manifest = _read_manifest(folder)
    model: Any
    # transformers takes seconds to import, so an encoder alone does without it.
    if manifest.anchored:
        from holdsup.methods.acorn import anchored

        model = anchored.AnchoredModel(load_encoder(folder), manifest.anchored)
    elif manifest.joint and manifest.encoder != "physics":
        from holdsup.methods.acorn import joint

        shape = manifest.encoder_settings
        backbone = SpectralBackbone(manifest.encoder, shape.width, shape.layers, shape.heads)
        load_weights(backbone, folder / "encoder.safetensors")
        model = joint.JointModel(backbone, manifest.joint)
    else:
        return load_encoder(folder, device)
    load_weights(model.projection, folder / "projection.safetensors")
    model.language.load_adapter(folder / "adapter")
    return model.to(choose_device(device)).eval()
