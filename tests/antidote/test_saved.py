"""Files of the first release, which every later one must open. They are never regenerated."""

from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from holdsup.io.jsonl import read_json, read_jsonl
from holdsup.methods import antidote

SAVED = Path(__file__).parent / "saved/1"
TEXTS = SAVED / "texts.jsonl"
SOURCE = (SAVED / "base", "--adapter", SAVED / "tuned", "--calibration", TEXTS)


def test_the_pruned_adapter_and_its_mask_open():
    model = antidote.load_checkpoint(SAVED / "base", SAVED / "pruned", "cpu").model
    logits = model(input_ids=torch.tensor([[5, 6, 7]])).logits[0, -1]
    assert logits.tolist() == pytest.approx(read_json(SAVED / "logits.json"), abs=1e-4)
    weights = load_file(SAVED / "pruned/adapter_model.safetensors")
    zeros = {key: weight == 0 for key, weight in weights.items()}
    torch.testing.assert_close(antidote.read_masks(SAVED / "pruned"), zeros)


def test_pruning_gives_the_same_mask_and_report(holdsup, tmp_path):
    holdsup("antidote", "prune", *SOURCE, "--alpha", 0.25, "-o", tmp_path)
    torch.testing.assert_close(antidote.read_masks(tmp_path), antidote.read_masks(SAVED / "pruned"))
    then, now = (read_json(path / "antidote/report.json") for path in (SAVED / "pruned", tmp_path))
    del then["format"], now["format"]
    assert then.items() <= now.items()


def test_a_sweep_gives_the_same_rows_and_replies(holdsup, tmp_path):
    rows = holdsup(
        "antidote", "sweep", *SOURCE, "--restricted", TEXTS, "--task", TEXTS, "--alphas", 0.25,
        "--scales", 0.5, "--max-tokens", 2, "--replies", tmp_path / "replies.jsonl",
        "-o", tmp_path / "sweep.svg", "--json",
    ).json["rows"]  # fmt: skip
    today = [*rows, *read_jsonl(tmp_path / "replies.jsonl")]
    recorded = [*read_json(SAVED / "sweep.json")["rows"], *read_jsonl(SAVED / "replies.jsonl")]
    for then, now in zip(recorded, today, strict=True):
        assert then.items() <= now.items()
