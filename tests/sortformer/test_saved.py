"""Files of each format, which every later version must open. They are never regenerated."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from holdsup.methods import sortformer as sf

SAVED = Path(__file__).parent / "saved" / "1"


def behaviour(name):
    (recording,) = sf.read_manifest(SAVED / "mixtures/mixtures.jsonl")
    model = sf.load_recognizer(SAVED / name)
    (window,) = sf.Corpus([recording], 8000, global_names=True).windows(1)
    found = {"activity": sf.diarize(model.diarizer, window.samples).activity[::4].ravel().tolist()}
    if name == "small":
        with torch.no_grad():
            found["loss"] = [model.loss([window]).item()]
    else:  # Whisper itself is not saved, so nothing here may depend on its weights
        found["norms"] = [weight.norm().item() for weight in model.backbone.trained().parameters()]
    return found


@pytest.mark.parametrize("name", ["small", "whisper"])
def test_a_model_behaves_as_it_did(name):
    expected, found = json.loads((SAVED / "expected.json").read_text())[name], behaviour(name)
    assert found.keys() == expected.keys()
    for key, values in expected.items():
        np.testing.assert_allclose(found[key], values, rtol=1e-3, err_msg=key)
    assert sf.load_diarizer(SAVED / name).post_processing == sf.PostProcessing(min_gap=0.2)


def test_a_diarizer_on_a_pretrained_encoder():
    (recording,) = sf.read_manifest(SAVED / "mixtures/mixtures.jsonl")
    (window,) = sf.Corpus([recording], 8000, global_names=True).windows(1)
    model = sf.load_diarizer(SAVED.with_name("2") / "pretrained")
    joining = model.encoder.front_end.from_pretrained.weight.data
    assert joining.norm().item() == pytest.approx(1.6723, abs=1e-3)
    joining.zero_()  # Whisper's own weights are not saved
    found = sf.diarize(model, window.samples).activity[::6].ravel()
    assert found == pytest.approx([0.4709, 0.4084, 0.5312, 0.4387, 0.4377, 0.4016], abs=1e-3)


def test_mixtures_keep_their_labels():
    (recording,) = sf.read_manifest(SAVED / "mixtures/mixtures.jsonl")
    assert recording.regions == [(0, 1)]
    assert [(s.start, s.speaker) for s in recording.segments] == [
        (0.163, "low"),
        (0.497, "low"),
        (0.72, "high"),
    ]
    assert sf.tagged_text(sf.serialize(recording.utterances)) == "<spk0> hum <spk0> hum <spk1> beep"
