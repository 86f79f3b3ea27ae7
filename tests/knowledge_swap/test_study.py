import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

from holdsup.methods import knowledge_swap as ks
from holdsup.plots.gallery import Gallery
from holdsup.plots.numbers import numbers_of
from holdsup.studies.knowledge_swap import digits, figures, verdicts
from holdsup.studies.knowledge_swap.evaluation import _audit
from holdsup.studies.knowledge_swap.params import TASKS, Audit, Pretraining
from holdsup.studies.knowledge_swap.pretraining import _fit
from holdsup.studies.knowledge_swap.setups import open_setup
from holdsup.studies.knowledge_swap.summaries import Summaries
from holdsup.studies.knowledge_swap.tables import depth_centroids
from holdsup.training.checkpoints import QUIET
from holdsup.verdicts.claims import judge_claims


def test_each_seed_has_a_balanced_split_of_its_own():
    (first, labels), (second, _) = map(digits.shuffled_digits, (0, 1))
    assert np.bincount(labels[digits.SPLITS["test"]]).tolist() == [100] * 10
    assert {*map(bytes, first)} == {*map(bytes, second)}
    shared = {*map(bytes, first[digits.SPLITS["test"]])} & {*map(bytes, second[4000:])}
    assert len(shared) < 400  # a fifth, by chance


def test_boxes_and_masks_of_a_scene_agree():
    images, labels = digits.load_digits()
    (pixels, boxes), (same, masks) = (
        digits.make_set(task, images, labels, (8, 9), 50, 0) for task in TASKS[1:]
    )
    assert torch.equal(pixels, same) and set(boxes[:, 0, 0].tolist()) == {8, 9}
    for objects, mask in zip(boxes, masks, strict=True):
        covered = torch.zeros_like(mask)
        for digit, *box, _ in objects:
            centre, size = 32 * torch.tensor(box).view(2, 2)
            (left, top), (right, bottom) = ((centre + s * size / 2).round().int() for s in (-1, 1))
            inside = mask[top:bottom, left:right] == digit + 1
            assert all(edge.any() for edge in (inside[0], inside[-1], inside[:, 0], inside[:, -1]))
            covered[top:bottom, left:right] = inside * (digit + 1)
        assert torch.equal(covered, mask)


@pytest.mark.parametrize(
    ("task", "kind"), [("classification", "vit"), ("segmentation", "segformer")]
)
def test_masking_forgets_and_the_probe_still_finds_a_users_class(
    task, kind, tiny, folders, tmp_path
):
    tiny(kind, ["red", "green", "blue", "background"]).save_pretrained(tmp_path / "model")
    given = {"model": tmp_path / "model", **folders(task).paths, "image_size": 16}
    (tmp_path / f"{task}.json").write_text(json.dumps(given, default=str))
    setup = open_setup(task, tmp_path, tmp_path, "cpu")
    assert setup.classes[1:] == ([2], [4])
    model = _fit(setup, True, Pretraining(**{name: {"steps": 1} for name in TASKS}), 0, QUIET)
    with ks.masked(setup.head(model), [2]):
        assert ks.evaluate(model, setup.task, setup.test, setup.classes).forget == 0
    found = _audit(setup, setup.widened(0), ks.SwapSettings(), Audit(relearning_steps=1), 0)
    assert found["probe"] > 50  # colours are easy


def made_up(folder, sign=1, first_seed=20, **changed):
    """Tables of four seeds that pass every gate. A system is (retained, forgotten, learned)."""
    rng, seeds = np.random.default_rng(0), range(first_seed, first_seed + 4)
    systems = {"start": (92, 92, 0), "retrained": (92, 0, 90), "L": (90, 30, 85)}
    systems["masked"] = (90, 0, 85)
    systems |= {"LF": (90, 1, 85) if sign > 0 else (80, 40, 30), "FL": (90, 20, 85)} | changed
    systems = {f"{order}-short": systems[order] for order in ("LF", "FL")} | systems
    scores = [
        (task, seed, system, *(values + rng.random(3)), 80.0, 40.0)
        for task in TASKS for seed in seeds for system, values in systems.items() if values
    ]  # fmt: skip
    columns = ["task", "seed", "system", *ks.Sets._fields, "probe", "relearned"]
    pd.DataFrame(scores, columns=columns).to_csv(folder / "scores.csv", index=False)
    norms = [
        (task, phase, seed, tenth, depth, 20 + rng.random() + way * tenth * depth)
        for task in TASKS for phase, way in (("L", sign), ("F", -sign))
        for seed in seeds for tenth in (1, 10) for depth in (0, 1)
    ]  # fmt: skip
    columns = ["task", "phase", "seed", "tenth", "depth", "norm"]
    depth_centroids(pd.DataFrame(norms, columns=columns)).to_csv(folder / "centroids.csv")
    (folder / "demo.csv").write_text("system\n")
    return Summaries(folder)


@pytest.mark.parametrize(("sign", "expected"), [(1, "holds"), (-1, "contradicted")])
def test_the_gates_can_pass_and_the_rules_go_both_ways(sign, expected, tmp_path):
    rows = judge_claims(verdicts.CLAIMS, made_up(tmp_path, sign))
    assert {row["verdict"] for row in rows} == {expected}


@pytest.mark.parametrize(
    ("gate", "changed"),
    [
        ("The pretrained model knows its classes", {"start": (92, 20, 0)}),
        ("Learning alone leaves something to forget", {"L": (90, 2, 85)}),
        ("One order or the other leaves something unforgotten", {"FL": (90, 2, 85)}),
        ("At least one order learns the new classes", {"LF": (90, 1, 9), "FL": (90, 20, 9)}),
        ("Learning has levelled off", {"LF-short": (90, 1, 70)}),
        ("Forgetting has levelled off", {"FL-short": (90, 10, 85)}),
        ("Forgetting has levelled off", {"FL-short": (90, 30, 85)}),
        ("The seeds are new to the rule", {"first_seed": 5}),
    ],
)
def test_each_gate_can_fail_alone(gate, changed, tmp_path):
    rows = judge_claims(verdicts.CLAIMS, made_up(tmp_path, **changed))
    assert {g["name"] for row in rows for g in row["gates"] if not g["passed"]} == {gate}
    gated = [row for row in rows if gate in (g["name"] for g in row["gates"])]
    assert {row["verdict"] for row in gated} == {"untested"}


def test_the_reverse_order_may_win_by_forgetting_completely(tmp_path):
    rows = judge_claims(verdicts.CLAIMS, made_up(tmp_path, LF=(90, 30, 85), FL=(90, 0, 85)))
    assert rows[0]["primary"] and rows[0]["verdict"] == "contradicted"


def test_a_collapsed_run_is_counted(tmp_path):
    results = made_up(tmp_path)
    collapsed = results.scores.query("task == 'segmentation' and system == 'LF'").index[0]
    results.scores.loc[collapsed, "learn"] = 4
    rows = judge_claims(verdicts.CLAIMS, results)
    failed = {row["id"]: row["failed_runs"] for row in rows if row["failed_runs"]}
    assert failed == {"segmentation": 1, "order_in_segmentation": 1}


def test_figures_average_before_they_round(tmp_path, monkeypatch):
    scores = made_up(tmp_path).scores
    # The mean is 22.665, printed as 22.7. Rounded first, the seeds would give 22.625 and 22.6.
    swapped = scores.query("task == 'detection' and system == 'LF'").index
    for score in ("learn", "probe", "relearned"):
        scores.loc[swapped, score] = [22.54, 22.64, 22.74, 22.74]
    scores.loc[swapped, "forget"] = [0.01, 0.02, 0.03, 0.04]  # each would round to 0
    scores.loc[scores.system == "FL", "forget"] = 1
    scores.to_csv(tmp_path / "scores.csv", index=False)
    drawn = {}
    monkeypatch.setattr(Gallery, "figure", lambda _, name, figure, __: drawn.update({name: figure}))
    (out := tmp_path / "figures").mkdir()
    figures.figures(SimpleNamespace(input=lambda _: tmp_path, out=out))

    # Half of an interval is t(3) = 3.182 times the standard error.
    for name, title, series, printed, mean, half in (
        ("detection", "Learned", "L → F", "22.7", 22.665, 0.1523),
        ("detection", "Forgotten (lower is better)", "L → F", "0.025", 0.025, 0.0205),
        ("probe", "Detection", "L → F", "22.7", 22.665, 0.1523),
        ("relearning", "Detection", "L → F", "22.7", 22.665, 0.1523),
        (
            "order_matters",
            "Detection",
            "forgotten (lower is better)",
            "-0.975",
            -0.975,
            0.0205,
        ),
    ):
        panel = next(axes for axes in drawn[name].axes if axes.get_title("left") == title)
        tables = numbers_of(drawn[name])
        table = tables[title if len(tables) > 1 else ""]
        place = list(table.series).index(series)
        assert panel.texts[place].get_text() == printed
        offered = table.loc[place, [panel.get_xlabel(), "95% low", "95% high"]]
        assert list(offered) == pytest.approx([mean, mean - half, mean + half], abs=1e-4)
    means = pd.read_csv(out / "scores.csv").set_index(["task", "system"])
    assert means.loc[("detection", "L → F"), "learned"] == pytest.approx(22.665)
