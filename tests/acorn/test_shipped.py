"""The model that `ask` uses by default, in rooms and on sounds that it was not trained on."""

from pathlib import Path

import numpy as np
import pytest

from holdsup.core.seeds import stream
from holdsup.datasets.sounds import generate_sound
from holdsup.io.audio import write_audio
from holdsup.methods import acorn
from holdsup.methods.acorn.shipped import model as shipped
from holdsup.pipeline.project import Project
from holdsup.pipeline.receipts import Ledger


def test_renewing_it_outdates_no_stage():
    ledger = Ledger(Project(Path(__file__).parents[2]))
    for job in ledger.project.jobs_of("acorn"):
        assert shipped.__name__ not in ledger.cookbook(job.study, job.stage).code.digests


def test_it_is_under_a_megabyte():
    assert 0 < sum(path.stat().st_size for path in shipped.FOLDER.iterdir()) < 1e6


@pytest.mark.parametrize(
    ("parts", "question", "expected"),
    [
        ("--reflections 4", "Is there a line of sight?", "Yes"),
        ("--rt60 0.6 --no-los", "Is there a line of sight?", "No"),
        ("--rt60 2", "How reverberant is it?", "Rich"),
        ("--room 6,5,3 --angle 120 --spacing 0.1", "What is the TDoA?", -2.33),
    ],
)
def test_ask_needs_no_model(holdsup, sound, tmp_path, monkeypatch, parts, question, expected):
    monkeypatch.chdir(tmp_path)
    write_audio(tmp_path / "dry.wav", sound, 16_000)
    holdsup("acorn", "simulate", "dry.wav", "-o", "rec.wav", *parts.split())
    found = holdsup("acorn", "ask", "rec.wav", question, "--json").json
    assert found["answer"] == pytest.approx(expected, abs=0.2)
    assert found["confidence"] is None if found["unit"] else 0.5 <= found["confidence"] <= 1


def test_it_hears_a_near_source_being_blocked_in_traced_rooms():
    model, rng, right = acorn.load_shipped(), stream("shipped rooms"), []
    for _ in range(15):
        size, sound = rng.uniform([4, 4, 2.5], [7, 7, 3]), generate_sound("clicks", 3, 16_000, rng)
        middle = size * rng.uniform(0.4, 0.6, 3)
        for los in (True, False):
            room = acorn.make_room(
                size, source=middle, microphones=middle + 0.4, absorption=0.5, los=los
            )
            heard = acorn.simulate(sound, room)[:, :48_000]
            heard += 0.01 * heard.std() * rng.standard_normal(heard.shape)
            right.append((acorn.ask(model, heard, "Is it in view?").answer == "Yes") == los)
    assert np.mean(right) >= 0.75
