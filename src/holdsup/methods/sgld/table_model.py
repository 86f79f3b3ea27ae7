"""A model fitted to a table, and its folder.

sgld.json              format version, encoding, the run's settings and its guarantees
weights.safetensors
"""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field
from torch import nn

from holdsup.core.errors import InputError
from holdsup.core.files import write_json
from holdsup.core.folders import writing_folder
from holdsup.core.seeds import stream
from holdsup.io.formats import Format, read_manifest
from holdsup.io.settings import Settings
from holdsup.io.tables import Table
from holdsup.methods.sgld.accountant import noise_for
from holdsup.methods.sgld.encoding import Encoding, Scale
from holdsup.methods.sgld.guarantees import Assumption
from holdsup.methods.sgld.private_scale import count_noise, private_scale
from holdsup.methods.sgld.training import MOST_HIDDEN, Training, fit, make_network, predict
from holdsup.training.devices import choose_device
from holdsup.training.weights import load_weights, save_weights


def _labels_were_values(stored: dict[str, Any]) -> dict[str, Any]:
    if isinstance(stored.get("encoding"), dict):
        stored["encoding"]["labels_by_value"] = True
    return stored


FORMAT = Format(_labels_were_values)
MANIFEST, _WEIGHTS = "sgld.json", "weights.safetensors"
_MOST_WEIGHTS, _LARGEST_WEIGHT = 10**8, 1e100
_SCALE_SHARE = 0.25  # of the budget, in KL, for finding the scale of a regression's target


class _Manifest(Settings):
    format: int = FORMAT.number
    encoding: Encoding
    hidden: int = Field(ge=0, le=MOST_HIDDEN)
    report: dict[str, Any]


@dataclass(frozen=True)
class TableModel:
    encoding: Encoding
    hidden: int
    network: nn.Module
    report: dict[str, Any]  # the run's settings, and what is guaranteed

    def _outputs(self, table: Table) -> np.ndarray:
        return predict(self.network, self.encoding.rows(table), len(self.encoding.classes))

    def predict(self, table: Table) -> pd.DataFrame:
        """Each row's number in its file, its prediction and each class's probability."""
        outputs, classes = self._outputs(table), self.encoding.classes
        if not classes:
            values = self.encoding.in_target_units(outputs)
            return pd.DataFrame({"row": table.rows, "prediction": values})
        chances = {f"p_{name}": outputs[:, index] for index, name in enumerate(classes)}
        labels = np.array(classes)[outputs.argmax(axis=1)]
        return pd.DataFrame({"row": table.rows, "prediction": labels, **chances})

    def score(self, table: Table) -> dict[str, float]:
        """Beside the best constant answer's. It has no noise, so it is not private for `table`."""
        outputs, wanted = self._outputs(table), self.encoding.targets(table)
        if self.encoding.classes:
            return {
                "accuracy": float((outputs.argmax(axis=1) == wanted).mean()),
                "constant_accuracy": float(np.bincount(wanted).max() / len(wanted)),
            }
        scale = self.encoding.scales.get(self.encoding.target)
        unit = scale.spread if scale else 1.0  # applied last, so that no square overflows
        rmse = float(np.sqrt(np.mean((outputs - wanted) ** 2)))
        return {"rmse": unit * rmse, "constant_rmse": unit * float(wanted.std())}

    def save(self, folder: Path | str) -> None:
        """Replaces an earlier model, but no folder of other files."""
        manifest = _Manifest(encoding=self.encoding, hidden=self.hidden, report=self.report)
        with writing_folder(folder, MANIFEST) as partial:
            save_weights(self.network, partial / _WEIGHTS)
            write_json(partial / MANIFEST, manifest.model_dump())


def _require_small(encoding: Encoding, hidden: int, path: Path) -> None:
    if encoding.width * max(hidden, len(encoding.classes)) > _MOST_WEIGHTS:
        raise InputError(f"{path}: the model exceeds {_MOST_WEIGHTS:,} weights. Use fewer columns.")


def _with_target_scale(
    table: Table, encoding: Encoding, settings: Training, seed: int | None
) -> tuple[Encoding, float]:
    """Also returns the KL that finding the scale has cost."""
    values = table.numbers(encoding.target)
    shift = math.sqrt(_SCALE_SHARE) / noise_for(settings.epsilon, 1, settings.delta)
    # A count of none or all must stay on its side of the half, or the search goes astray.
    if len(values) < (fewest := math.ceil(6 * count_noise(shift))):
        raise InputError(
            f"{table.path}: finding the scale of {encoding.target!r} privately takes {fewest:,} "
            "rows at this epsilon. Raise --target-epsilon, or give --public."
        )
    rng = np.random.default_rng() if seed is None else stream(seed, "scale")
    centre, spread = private_scale(values, shift, rng)
    scales = {**encoding.scales, encoding.target: Scale(centre=centre, spread=spread)}
    return encoding.model_copy(update={"scales": scales}), shift**2 / 2


def fit_table(
    table: Table,
    encoding: Encoding,
    settings: Training | None = None,
    *,
    private_scales: bool = False,
    seed: int | None = None,
    device: str = "cpu",
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> TableModel:
    """Set `private_scales` if the encoding's scales come from `table`. Nothing is then promised."""
    settings = settings or Training()
    _require_small(encoding, min(settings.hidden, MOST_HIDDEN), table.path)
    scales = "the scaling uses no statistic of the private rows that epsilon leaves out"
    assumptions = (
        Assumption(
            "the columns, their kinds, the classes and the row count are public", "declared"
        ),
        Assumption(
            "the settings were not tuned on these rows, and a person has one row", "declared"
        ),
        Assumption(scales, "violated" if private_scales else "declared")
        if encoding.scales
        else Assumption(scales, "proved"),
    )
    upfront = 0.0
    if not encoding.classes and encoding.target not in encoding.scales:
        encoding, upfront = _with_target_scale(table, encoding, settings, seed)
    fitted = fit(
        encoding.rows(table), encoding.targets(table), len(encoding.classes), settings,
        seed=seed, device=device, assumptions=assumptions, upfront=upfront, progress=progress,
    )  # fmt: skip
    report = {"run": asdict(fitted.run), "upfront_kl": upfront, **fitted.guarantees.as_dict()}
    if not encoding.classes:  # a squared error has no range
        report["generalization"] = None
    return TableModel(encoding, settings.hidden, fitted.network, report)


def load_model(folder: Path | str, device: str = "cpu") -> TableModel:
    path, weights = Path(folder, MANIFEST), Path(folder, _WEIGHTS)
    saved = read_manifest(path, _Manifest, FORMAT, "holdsup sgld train")
    _require_small(saved.encoding, saved.hidden, path)
    # Before the network is made, so that a manifest cannot ask for more than the weights fill.
    if weights.is_file() and weights.stat().st_size < saved.encoding.width * saved.hidden:
        raise InputError(f"{weights}: is truncated or from another model. Copy it again.")
    network = make_network(saved.encoding.width, len(saved.encoding.classes), saved.hidden)
    load_weights(network, weights)
    if not all((values.abs() < _LARGEST_WEIGHT).all() for values in network.parameters()):
        raise InputError(f"{weights}: holds huge weights. Copy it again, or train again.")
    return TableModel(saved.encoding, saved.hidden, network.to(choose_device(device)), saved.report)
