"""Files of each format, which every later version must open. They are never regenerated."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from holdsup.methods import acorn

SAVED = Path(__file__).parent / "saved" / "1"


def sweeps(task):
    time = np.arange(task.samples) / 16_000
    hiss = np.sin(1e7 * time**2)  # fills every band, so that no phase is rounding noise
    return np.stack([np.sin(9000 * (time + k * 1e-4) ** 2) + hiss for k in range(task.channels)])


def behaviour(model):
    """Nothing here depends on the base language model, which is not saved."""
    found = {}
    if isinstance(model, acorn.JointModel):
        clip = torch.tensor(sweeps(acorn.TASKS["range"]), dtype=torch.float32)
        found["tokens"] = model.projection(model.encoder(clip))[0, ::4, 0].tolist()
    else:
        encoder = getattr(model, "encoder", model)
        for name, task in acorn.TASKS.items():
            belief = encoder.probabilities(name, encoder.prepare(name, sweeps(task))[None])[0]
            found[name] = (len(belief) * belief[:: -(-len(belief) // 4)]).tolist()
    if hasattr(model, "language"):
        weights = model.named_parameters()
        found["trained"] = [
            w.norm().item() for n, w in weights if "lora_B" in n or "projection." in n
        ]
    return found


@pytest.mark.parametrize("name", ["1/spectral", "1/anchored", "1/joint", "2/spectral"])
def test_a_model_answers_as_it_did(name):
    folder = SAVED.parent / name
    model = acorn.load_model(folder)
    expected = json.loads(folder.with_name("expected.json").read_text())[folder.name]
    found = behaviour(model)
    assert found.keys() == expected.keys()
    for key, values in expected.items():  # the front end rounds to 16 bits
        np.testing.assert_allclose(found[key], values, rtol=5e-3, atol=1e-4, err_msg=key)
    assert acorn.ask(model, sweeps(acorn.TASKS["range"]), "Time of flight?").kind == "flight"


def test_a_data_set_keeps_its_labels_and_sound():
    (clip,) = acorn.read_split(SAVED / "dataset", "range", "train")
    assert clip.labels["value"] == 51.06205
    assert [(q["form"], q["answer"][:4]) for q in clip.questions] == [
        ("closed", "51.1"),
        ("open", "51.1"),
    ]
    assert acorn.estimate_echo(clip.load()[0]) == pytest.approx(51.06205, abs=0.1)
