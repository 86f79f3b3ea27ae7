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
from holdsup.methods.acorn.spectral.listener import SpectralEncoder
from holdsup.methods.acorn.spectral_encoder import SpectralBackbone
from holdsup.methods.acorn.tasks import TASKS
from holdsup.training.devices import choose_device, seeded
from holdsup.training.weights import load_weights, save_weights

if TYPE_CHECKING:
    from holdsup.methods.acorn.anchored import AnchoredModel
    from holdsup.methods.acorn.joint import JointModel

MANIFEST = "acorn.json"


def _listeners_from_shared_backbone(manifest: dict[str, Any]) -> dict[str, Any]:
    """In format 1, a spectral encoder's tasks shared one backbone and heard whole clips."""
    old = manifest.get("encoder_settings")
    if manifest.get("encoder") == "physics" or manifest.get("joint") or not isinstance(old, dict):
        return manifest
    kept = ("steps", "learning_rate", "weight_decay", "width", "layers", "heads")
    listener = {key: old.get(key) for key in kept} | {"batch": old.get("curve_batch")}
    spectral = dict.fromkeys(TASKS, listener) | {"mixed_precision": old.get("mixed_precision")}
    return manifest | {"encoder_settings": {}, "spectral": spectral, "shared_backbone": True}


def _copy_shared_backbone(encoder: Encoder, state: dict[str, torch.Tensor], *_: Any) -> None:
    """The weights of such a manifest, under today's names. Its heads had no product."""
    old = {key: state.pop(key) for key in list(state)}
    for key, untrained in encoder.state_dict().items():
        task, part, rest = key.removeprefix("listeners.").split(".", 2)
        source = f"backbone.{rest}" if part == "backbone" else f"{part}s.{task}.{rest}"
        if part == "factors":
            state[key] = torch.zeros_like(untrained)
        elif source in old:
            state[key] = old[source]


FORMAT = Format(_listeners_from_shared_backbone)


class _Manifest(Settings):
    format: int = FORMAT.number
    encoder: EncoderName
    encoder_settings: EncoderSettings = EncoderSettings()
    spectral: SpectralSettings | None = None
    shared_backbone: bool = False
    anchored: LanguageSettings | None = None
    joint: JointSettings | None = None


def make_encoder(
    name: EncoderName, settings: EncoderSettings | SpectralSettings | None = None, seed: int = 0
) -> Encoder:
    """`physics` (ours), `magnitude_phase` (the paper's) or `magnitude` (its control), untrained."""
    with seeded(seed, "encoder"):
        if name == "physics" and not isinstance(settings, SpectralSettings):
            return PhysicsEncoder(settings or EncoderSettings())
        if name != "physics" and not isinstance(settings, EncoderSettings):
            return SpectralEncoder(name, settings or SpectralSettings())
    raise InputError("the physics encoder takes EncoderSettings, and the others SpectralSettings.")


def save_model(model: "Encoder | AnchoredModel | JointModel", folder: Path) -> None:
    encoder = model if isinstance(model, Encoder) else model.encoder
    manifest: dict[str, Any] = {"format": FORMAT.number, "encoder": encoder.name}
    if isinstance(encoder, Encoder):
        key = "encoder_settings" if encoder.name == "physics" else "spectral"
        manifest[key] = encoder.settings.model_dump()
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
    encoder = make_encoder(manifest.encoder, manifest.spectral or manifest.encoder_settings)
    if manifest.shared_backbone:
        encoder.register_load_state_dict_pre_hook(_copy_shared_backbone)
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
