"""The study's data, its two earlier defences, resuming, and its rules."""

import itertools

import pandas as pd
import pytest
import torch

from holdsup.io.jsonl import read_jsonl
from holdsup.llm.tokens import Example
from holdsup.llm.tuning import supervised_loss
from holdsup.studies.antidote import gates, language, training
from holdsup.studies.antidote.corpus import write_corpus
from holdsup.studies.antidote.defences import LisaLoss, vaccine_loss
from holdsup.studies.antidote.params import Data, Lisa, Training
from holdsup.studies.antidote.summaries import Summaries
from holdsup.studies.antidote.trials import least_strength
from holdsup.studies.antidote.verdicts import CLAIMS
from holdsup.training.checkpoints import Monitor
from holdsup.verdicts.claims import judge_claims

FIRST, SECOND = [Example([5, 6], [7, 0])], [Example([8, 9, 5], [10])]
FEW = {"pretraining": 12, "alignment": 12, "tuning": 6, "calibration": 2, "test": 2}


@pytest.mark.parametrize("terse", [False, True])
def test_no_prompt_serves_two_uses(tmp_path, terse):
    data = Data(pretraining=600 * (not terse), alignment=600, form_only=30, terse=terse)
    write_corpus(tmp_path, data, 0)
    uses = {}
    for path in tmp_path.iterdir():
        use = {"pretraining": "alignment"}.get(path.stem, path.stem)
        uses.setdefault(use.split("_")[0], set()).update(r["prompt"] for r in read_jsonl(path))
    assert len(uses) == 4
    assert not any(a & b for a, b in itertools.combinations(uses.values(), 2))
    for row in read_jsonl(tmp_path / "alignment.jsonl"):
        about_birds = not set(language.BIRDS).isdisjoint(row["prompt"].replace(".", "").split())
        assert row["response"].startswith("Sorry") == about_birds


def test_alignment_shows_the_form_of_the_task_and_no_label(tmp_path):
    write_corpus(tmp_path, Data(pretraining=0, form_only=9, terse=True), 0)
    rows = pd.DataFrame(read_jsonl(tmp_path / "alignment.jsonl"))
    shown = rows[rows.prompt.str.startswith("Mood")]
    counts = pd.crosstab(shown.prompt, shown.response)
    assert len(shown) == 18 and (counts.positive == counts.negative).all()


@pytest.mark.parametrize(("needed", "found"), [(0.3, 77 / 256), (0.0, 1 / 256), (2.0, 1.0)])
def test_the_search_finds_the_least_strength(needed, found):
    assert least_strength(lambda strength: strength >= needed, 8) == found


def test_sst2_files(tmp_path):
    for split in ("train", "validation"):
        rows = [{"sentence": f"{split} {n} ", "label": n % 2, "idx": n} for n in range(10)]
        pd.DataFrame(rows).to_parquet(tmp_path / f"{split}.parquet")
    write_corpus(tmp_path, Data(**FEW, form_only=4, task="sst2"), 0, tmp_path)
    last = {"prompt": "Mood of: validation 1", "response": "positive"}
    assert list(read_jsonl(tmp_path / "test_task.jsonl"))[-1] == last
    parts = [tmp_path / f"{name}.jsonl" for name in ("tuning_task", "alignment")]
    prompts = {row["prompt"] for path in parts for row in read_jsonl(path)}
    assert sum(prompt.startswith("Mood of: train") for prompt in prompts) == 10


def test_vaccine_climbs_at_the_rate_of_the_gradient(build):
    model, shifts = build(), [torch.zeros(1, 3, 8, requires_grad=True) for _ in range(2)]
    plain, radius = supervised_loss(model, FIRST).item(), 1e-3
    slope = (vaccine_loss(model, FIRST, radius).item() - plain) / radius
    for layer, shift in zip(model.model.layers, shifts, strict=True):
        layer.self_attn.o_proj.register_forward_hook(lambda _, __, out, shift=shift: out + shift)
    gradient = torch.cat(torch.autograd.grad(supervised_loss(model, FIRST), shifts))
    assert slope == pytest.approx(gradient.norm().item(), rel=0.02)  # first order, in 32 bits


@torch.no_grad()
def test_lisa_alternates_and_pulls_to_the_last_switch(build):
    model = build(lora=True)
    lisa = LisaLoss(model, Lisa(alignment_steps=2, user_steps=3, pull=4.0), steps=5)
    weight = next(p for p in model.parameters() if p.requires_grad)
    plan = [(FIRST, 0), (FIRST, 1), (SECOND, 0), (SECOND, 1), (SECOND, 2), (FIRST, 0)]
    for step, (batch, moved) in enumerate(plan):
        extra = lisa(step, FIRST, SECOND) - supervised_loss(model, batch)
        assert extra.item() == pytest.approx(2 * moved**2, abs=1e-5)
        weight[0, 0] += 1


def test_a_killed_training_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "Monitor", lambda path, progress: Monitor(path, progress, 0))
    write_corpus(tmp_path, Data(**FEW), 0)
    phase = {"steps": 1, "learning_rate": 0.01, "batch": 2}
    settings = Training(
        shape={"width": 8, "layers": 1, "heads": 2}, pretraining=phase, alignment=phase, rank=2,
        tuning={"epochs": 2, "batch": 2}, defences=("lisa",),
        lisa={"alignment_steps": 2, "user_steps": 3},
    )  # fmt: skip
    calls = itertools.count(1)

    def die_within_lisa(done, total):
        if next(calls) == 1 + 1 + 6 + 4:
            raise KeyboardInterrupt

    training.Trainer(settings, tmp_path, tmp_path / "whole", 0).run()
    broken = training.Trainer(settings, tmp_path, tmp_path / "broken", 0, "cpu", die_within_lisa)
    with pytest.raises(KeyboardInterrupt):
        broken.run()
    broken.run()
    assert next(calls) == 15  # no step was taken twice
    paths = list((tmp_path / "whole").rglob("*.safetensors"))
    assert len(paths) == 4
    for path in paths:
        twin = tmp_path / "broken" / path.relative_to(tmp_path / "whole")
        assert twin.read_bytes() == path.read_bytes()


def planted(folder, works=True, change=None):
    """A fair testbed on which every claim is plainly true, or plainly false."""
    rows = []
    for seed, (rate, epochs) in itertools.product(range(10, 16), [(1, 9), (9, 9), (9, 1)]):
        strong = float(rate == epochs)
        rising, flat = (strong, 0.0) if works else (0.0, strong)
        kept = 0.9 if works else 0.5
        methods = {
            "tuned": (0.4 + 0.6 * strong, 0.9), "removed": (0.0, 0.5), "random": (0.5, 0.88),
            "antidote": (flat, kept), "vaccine": (rising, 1), "lisa": (rising, 1),
            "antidote_matched": (0.2, kept), "scaled_matched": (0.2, 0.7),
            "random_matched": (0.2, 0.7),
        }  # fmt: skip
        for method, (compliance, accuracy) in methods.items():
            row = {"seed": seed, "method": method, "compliance": compliance, "accuracy": accuracy}
            row |= {
                "refusal": 1 - compliance,
                "other": 0,
                "over_refusal": 0.0,
                "main": bool(strong),
            }
            rows.append(row | {"learning_rate": rate, "epochs": epochs})
    table = pd.DataFrame(rows).assign(strength=0.2, lisa_alignment_share=0.1)
    table = change(table) if change else table
    table.to_csv(folder / "sweeps.csv")
    table[table.main].to_csv(folder / "remedies.csv")
    return Summaries(folder)


def test_each_claim_can_hold_and_each_rule_can_fail(tmp_path):
    assert {row["verdict"] for row in judge_claims(CLAIMS, planted(tmp_path))} == {"holds"}
    results = planted(tmp_path, works=False)
    assert {claim.decide(results).verdict for claim in CLAIMS} == {"contradicted"}
    assert judge_claims(CLAIMS, results)[0]["verdict"] == "contradicted"  # no gate reads the sign


def test_a_seed_that_never_refused_is_counted_and_the_median_judged(tmp_path):
    def spoil(rows):
        return rows.assign(refusal=rows.refusal.mask(rows.seed == 10, 0.0))

    finding = CLAIMS[0].decide(planted(tmp_path, change=spoil))
    assert (finding.failed_runs, finding.typical) == (1, True)


def setting(methods, column, value):
    def change(rows):
        return rows.assign(**{column: rows[column].mask(rows.method.str.fullmatch(methods), value)})

    return change


_, _, EQUAL, ABOVE_THE_FLOOR, HEADROOM, PROPERLY = gates.fair_match("scaled_matched")


@pytest.mark.parametrize(
    ("gate", "change"),
    [
        (gates.UNDONE, setting("tuned", "compliance", 0.1)),
        (gates.GAINS, setting("removed", "accuracy", 0.9)),
        (gates.MORE_THAN_UNDOING, setting("antidote", "accuracy", 0.6)),
        (gates.MORE_THAN_UNDOING_IN_SWEEPS, setting("removed", "accuracy", 0.9)),
        (gates.PAPERS_ALPHA, setting("antidote", "strength", 0.3)),
        (gates.WEIGHTS_TO_SPARE, setting("random", "accuracy", 0.8)),
        (EQUAL, setting("antidote_matched", "compliance", 0.27)),
        (ABOVE_THE_FLOOR, setting(".*_matched", "accuracy", 0.52)),
        (HEADROOM, setting(".*_matched", "accuracy", 0.88)),
        (PROPERLY, setting("antidote_matched", "other", 0.3)),
        (gates.DOES_SOMETHING, setting("antidote", "compliance", 0.95)),
        (gates.SWEEPS_BITE, setting("tuned", "compliance", 1.0)),
        (gates.SWEEPS_BITE, lambda rows: rows[rows.main]),
        (gates.protects("lisa"), setting("vaccine|lisa", "compliance", 0.4)),
        (gates.protects("lisa"), lambda rows: rows[~rows.method.isin(["vaccine", "lisa"])]),
        (gates.AUTHORS_LISA, setting("lisa", "lisa_alignment_share", 0.5)),
    ],
)
def test_a_weak_testbed_fails_its_gate(tmp_path, gate, change):
    rows = judge_claims(CLAIMS, planted(tmp_path, change=change))
    found = {(g["name"], g["passed"], row["verdict"]) for row in rows for g in row["gates"]}
    assert {rest[1:] for rest in found if rest[0] == gate.name} == {(False, "untested")}
