"""Files of each format, which every later version must open. They are never regenerated.

The weights mean something only with the bases of `irreps.py` and `convolution.py`, so these tests
also hold the signs and the order of those.
"""

from pathlib import Path

import numpy as np
import pytest

from holdsup.methods.steerable import load_model

SAVED = Path(__file__).parent / "saved" / "1"


def ripples(*grid):
    return np.sin(np.arange(np.prod(grid)) ** 1.5).reshape(grid)


def test_a_planar_classifier():
    model = load_model(SAVED / "classifier")
    assert model.classes == ("bar", "hook", "ring")
    assert model.probabilities(ripples(9, 7)) == pytest.approx([0.00279, 0.0212, 0.97601], abs=1e-4)


def test_a_classifier_with_the_papers_encoding_and_read_out():
    found = load_model(SAVED.with_name("2") / "classifier").probabilities(ripples(9, 7))
    assert found == pytest.approx([0.10309, 0.70265, 0.19426], abs=1e-4)


def test_a_segmenter_of_volumes():
    model = load_model(SAVED / "segmenter")
    assert model.classes == (0, 7)
    found = model.probabilities(ripples(7, 5, 6))[1, :4, 2, 3]
    assert found == pytest.approx([0.70952, 0.63949, 0.76928, 0.77218], abs=1e-4)
