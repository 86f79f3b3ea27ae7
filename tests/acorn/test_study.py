"""How the study scores, labels and judges. The whole smoke pipeline runs in tests/contract."""

import numpy as np
import pandas as pd
import pytest

from holdsup.core.errors import InputError
from holdsup.io.audio import write_audio
from holdsup.methods import acorn
from holdsup.methods.acorn.questions import KINDS
from holdsup.methods.acorn.tasks import TASKS
from holdsup.studies.acorn import gates, measured, tables, zero_shot
from holdsup.studies.acorn.summaries import Summaries
from holdsup.studies.acorn.verdicts import CLAIMS
from holdsup.verdicts.claims import judge_claims


def answers(kind, values, texts):
    columns = {"value": values, "text": texts}
    return tables.grade(pd.DataFrame({"kind": kind, "spacing": 0.1, **columns}))


def test_text_that_does_not_parse_earns_nothing():
    words = answers("los", [1.0, 1, 0], ["Yes", "Maybe", "Yes"])
    assert list(words.error) == [0, 1, 1]
    assert list(words.parsed) == [1, 0, 1]
    numbers = answers("tdoa", [-3.0, 1, 5], ["-2.5", "1.0", "left"])
    np.testing.assert_allclose(numbers.error, [0.5, 0, 4])  # the last as the constant guess, 1
    assert answers("flight", [50.0], ["51.0"]).error.item() == pytest.approx(2)


def test_skill_is_the_share_of_the_constants_error_removed():
    clips = pd.DataFrame(
        {"set": "test", "task": "los", "system": ["constant"] * 4 + ["physics"] * 4}
        | {"seed": [None] * 4 + [0] * 4, "error": [1, 1, 0, 0, 1, 0, 0, 0]}
    )
    table = tables.score_table(clips)
    assert (list(table.score), list(table.skill)) == ([0.5, 0.75], [0, 0.5])


@pytest.mark.parametrize(("rt60", "label"), [(0.2, 0), (0.5, 1), (1.2, 2)])
def test_a_measured_response_gets_its_labels(tmp_path, rt60, label):
    channel = acorn.Channel(tail=acorn.Tail.from_rt60(rt60), array=acorn.Array(0.1, 60))
    write_audio(tmp_path / "h.wav", acorn.impulse_response(channel).taps, 16_000, bits=32)
    room = measured.read_response(tmp_path / "h.wav")
    assert room.rt60 == pytest.approx(rt60, rel=0.1)
    assert zero_shot.multipath_class(room.rt60) == label
    assert room.tdoa == pytest.approx(2.3324, abs=0.05)
    assert np.abs(room.blocked).max() < 0.3 * np.abs(room.taps).max()


def test_labelled_recordings_become_clips(sound, tmp_path):
    write_audio(tmp_path / "a.wav", np.stack([sound, sound, sound]), 16_000)
    labels, clips = tmp_path / "truth.csv", zero_shot.ZeroShotSet()
    labels.write_text("File;LOS;rt60_s;tdoa_samples;second_channel\na.wav;No;0,9;;\na.wav;;;-1,5;2")
    measured.add_recordings(clips, tmp_path, labels)
    clips.save(tmp_path)
    rows = pd.read_parquet(tmp_path / zero_shot.LABELS)
    assert list(zip(rows.task, rows.value, strict=True)) == [
        ("los", 0), ("multipath", 2), *[("doa", -1.5)] * 5
    ]  # fmt: skip
    for text, message in {
        "file,los\na.wav,perhaps": "yes or no",
        "file,azimuth\na.wav,3": "has no labels",
        "file,tdoa_samples,second_channel\na.wav,1,3": "3 channel",
        "file,los\nb.wav,yes": r"b\.wav",
    }.items():
        labels.write_text(text)
        with pytest.raises(InputError, match=message):
            measured.add_recordings(clips, tmp_path, labels)


def judged(name, phase=0.8, magnitude=0.1, rise=0.0, joint=None, seeds=(3, 4, 5)):
    """One claim on made-up skills. `rise` is what the second half of training added."""
    scores, language = [], [("llm", "los", 0, 1.0)]
    for seed in seeds:
        for system, level in {"magnitude_phase": phase, "magnitude": magnitude}.items():
            wobble = 1 + seed / 1000
            scores += [
                (task, system, seed, level * wobble, level * wobble - rise) for task in TASKS
            ]
            if joint is not None:
                language += [(f"joint_{system}", kind, seed, joint * wobble) for kind in KINDS]
    empty = pd.DataFrame()
    results = Summaries(
        phase=pd.DataFrame(scores, columns=["task", "system", "seed", "skill", "halfway_skill"]),
        language=pd.DataFrame(language, columns=["system", "kind", "seed", "skill"]).assign(
            audio="own", error=0.1
        ),
        scores=pd.DataFrame(columns=["set", "task", "system", "seed", "skill"]),
        checks=empty, breakdown=empty, losses=empty, examples=empty,
    )  # fmt: skip
    return judge_claims([claim for claim in CLAIMS if claim.id == name], results)[0]


@pytest.mark.parametrize(
    ("name", "run", "verdict", "failing"),
    [
        ("phase_helps", {}, "holds", []),
        ("phase_helps", {"phase": 0.05, "magnitude": 0.4}, "contradicted", []),
        ("phase_helps", {"phase": 0.15}, "untested", [gates.LEARNS]),
        ("phase_helps", {"magnitude": 0.6}, "untested", [gates.HEADROOM]),
        ("phase_helps", {"rise": 0.2}, "holds", []),
        ("phase_helps", {"rise": 0.3}, "untested", [gates.LEVELLED]),
        ("phase_helps_range", {"rise": 0.2}, "untested", [gates.LEVELLED]),
        ("phase_helps", {"seeds": (2, 3, 4)}, "untested", [gates.NEW_SEEDS.name]),
        ("llm_learns", {"joint": 0.8}, "holds", []),
        ("llm_learns", {"joint": 0.1}, "contradicted", []),
        ("llm_learns", {}, "untested", [gates.TRAINED_JOINTLY.name]),
        ("llm_learns", {"joint": 0.8, "seeds": (2, 3, 4)}, "untested", [gates.NEW_SEEDS.name]),
    ],
)
def test_gates_stop_weak_runs_and_let_either_verdict_through(name, run, verdict, failing):
    claim = judged(name, **run)
    assert claim["verdict"] == verdict
    assert [g["name"] for g in claim["gates"] if not g["passed"]] == failing
