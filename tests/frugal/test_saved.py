"""Files of the first release, which every later one must open. They are never regenerated."""

import shutil
from pathlib import Path

import pytest
import torch
import transformers
from torch import nn

from holdsup.io.jsonl import read_json
from holdsup.methods.frugal import Frugal
from holdsup.methods.frugal.settings import Training
from holdsup.methods.frugal.training import fit
from holdsup.training.checkpoints import Monitor

SAVED = Path(__file__).parent / "saved/1"
INPUTS = torch.arange(24.0).view(6, 4).square().sin()


def network():
    return nn.Sequential(nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 1))


def loss(model, rows=slice(None)):
    return (model(INPUTS[rows]) - INPUTS[rows, :1]).square().mean()


def assert_recorded(name, outputs):
    recorded = read_json(SAVED / "outputs.json")[name]
    assert outputs.flatten().tolist() == pytest.approx(recorded, abs=1e-4)


@pytest.mark.parametrize("subspace", ["block", "coordinate", "svd", "random"])
def test_an_optimizers_state_goes_on_as_it_did(subspace):
    saved, model = torch.load(SAVED / f"{subspace}.pt", weights_only=True), network()
    optimizer = Frugal(model, density=0.5)  # all settings come from the state
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    for _ in range(3):  # across a switch
        loss(model).backward()
        optimizer.step()
        optimizer.zero_grad()
    assert_recorded(subspace, model(INPUTS))


@pytest.mark.parametrize("version", "12")
def test_a_killed_training_ends_as_it_would_have(tmp_path, version):
    saved = SAVED.parent / version / "checkpoint.pt"
    model, monitor = network(), Monitor(Path(shutil.copy(saved, tmp_path)))
    optimizer, training = Frugal(model, 0.05, 0.5, update_gap=3), Training(steps=5, batch=4)
    fit(model, optimizer, lambda rows: loss(model, rows), 6, training, 0, monitor)
    assert_recorded("checkpoint", model(INPUTS))


def test_a_trained_model_opens_and_its_record_keeps_its_keys(holdsup, tmp_path):
    model = transformers.AutoModelForCausalLM.from_pretrained(SAVED / "model")
    assert_recorded("model", model(torch.tensor([[5, 6, 7]])).logits[0, -1])
    (tmp_path / "text.txt").write_text("a b c d " * 40)
    holdsup(
        "frugal", "pretrain", tmp_path / "text.txt", "--model", SAVED / "model", "--tokenizer",
        SAVED / "model", "--steps", 3, "--context", 4, "--batch-size", 2, "-o", tmp_path / "model",
    )  # fmt: skip
    then, now = (read_json(folder / "model/frugal.json") for folder in (SAVED, tmp_path))
    assert then["settings"].items() <= (now["settings"] | {"model": "start"}).items()
    assert then["result"].pop("optimizer") == now["result"]["optimizer"]
    result = {key: now["result"][key] for key in then["result"]}
    assert result == pytest.approx(then["result"], rel=1e-3)
