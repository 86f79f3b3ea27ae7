"""Writing the pruned copy of a checkpoint or an adapter, and reading its mask.

The copy is made from the saved files, not from the loaded model. So every weight that stays keeps
its bits and its precision, whatever precision calibration ran in.
"""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from holdsup.core.errors import InputError
from holdsup.core.files import check_output, write_json
from holdsup.core.folders import MODEL_FILES, writing_folder
from holdsup.io.formats import Format
from holdsup.methods.antidote.checkpoints import Checkpoint, saved_shapes
from holdsup.methods.antidote.layers import is_transposed
from holdsup.methods.antidote.pruning import ByLayer

FORMAT = Format()
# In a folder of their own, since some servers load every safetensors file beside the weights.
MASK_FILE, REPORT_FILE = "antidote/mask.safetensors", "antidote/report.json"
CAUTION = "Pruning mitigates and guarantees nothing. Test the result on prompts of your own."
# Settings, tokenizers and cards. Other weights and optimiser states would undo the pruning.
_COPIED = (".json", ".jinja", ".txt", ".model", ".tiktoken", ".md", "")


def _as_saved(checkpoint: Checkpoint, masks: ByLayer) -> ByLayer:
    """The masks under the keys of the files, and in their layout."""
    model, stored = checkpoint.model, {}
    keys = {key for path in checkpoint.files for key in saved_shapes(path)}
    for name, mask in masks.items():
        key = f"{name.removesuffix('.default') if checkpoint.is_adapter else name}.weight"
        if key not in keys:  # GPT-2's files omit the prefix
            key = key.removeprefix(f"{model.base_model_prefix}.")
        if key not in keys:
            raise InputError(
                f"{name}: is in no saved file under that name. Save the model with "
                "save_pretrained, and prune that folder."
            )
        stored[key] = (mask.T if is_transposed(model.get_submodule(name)) else mask).contiguous()
    return stored


def _write_pruned(source: Path, target: Path, masks: ByLayer) -> None:
    with safe_open(source, "pt") as file:
        metadata, keys = file.metadata(), masks.keys() & set(file.keys())
    if not any(masks[key].any() for key in keys):
        shutil.copyfile(source, target)
        return
    tensors = load_file(source)
    for key in keys:
        if tensors[key].shape != masks[key].shape:
            raise InputError(
                f"{source}: {key} and its mask differ in shape. Score this model anew."
            )
        tensors[key] = tensors[key].masked_fill(masks[key].cpu(), 0)
    save_file(tensors, target, metadata)


def save_pruned(
    checkpoint: Checkpoint,
    masks: ByLayer,
    folder: str | Path,
    *,
    about: Mapping[str, Any] | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Write the pruned copy, its mask and a report, which starts with `about`. Returns that."""
    check_output(Path(folder), force=force, inputs=checkpoint.files, folder_marker=REPORT_FILE)
    stored = _as_saved(checkpoint, masks)
    layers = {key: {"pruned": int(m.sum()), "weights": m.numel()} for key, m in stored.items()}
    totals = {key: sum(layer[key] for layer in layers.values()) for key in ("pruned", "weights")}
    report = {
        "format": FORMAT.number,
        **(about or {}),
        **totals,
        "layers": layers,
        "caution": CAUTION,
    }
    with writing_folder(folder, REPORT_FILE, MODEL_FILES) as partial:
        write_json(partial / REPORT_FILE, report)
        save_file(
            stored, partial / MASK_FILE, {"format": "pt", "antidote_format": str(FORMAT.number)}
        )
        for path in checkpoint.files[0].parent.iterdir():
            if path in checkpoint.files:
                _write_pruned(path, partial / path.name, stored)
            elif path.is_file() and path.suffix in _COPIED and not path.name.startswith("."):
                shutil.copyfile(path, partial / path.name)
        # safetensors writes files that only their owner can read, which a server may not be.
        for path in partial.rglob("*.safetensors"):
            shutil.copymode(partial / REPORT_FILE, path)
    return report


def read_masks(folder: str | Path) -> dict[str, torch.Tensor]:
    """Of a pruned copy: True where a weight went, with the keys and shapes of its saved weights."""
    path = Path(folder) / MASK_FILE
    try:
        with safe_open(path, "pt") as file:
            stated = (file.metadata() or {}).get("antidote_format")
        masks = load_file(path)
    except (OSError, SafetensorError) as error:
        raise InputError(f"{path}: is missing or damaged. Prune again.") from error
    digits = re.fullmatch("[0-9]{1,9}", stated or "")  # metadata holds only text
    return FORMAT.upgrade(masks, int(digits[0]) if digits else stated, path)
