"""Stages: one training on a pretrained model, and common phrases that are held out of it."""

import json
from collections.abc import Sequence

import pandas as pd

from holdsup.llm.local import LocalModel
from holdsup.methods.investigator.behaviours import Rule, containing
from holdsup.methods.investigator.checkpoints import Checkpoints
from holdsup.methods.investigator.elicitation import Attempt
from holdsup.methods.investigator.model import Investigator
from holdsup.methods.investigator.scanning import Hit, scan
from holdsup.methods.investigator.screening import screen
from holdsup.methods.investigator.storage import load_investigator, save_investigator
from holdsup.methods.investigator.target import Target
from holdsup.methods.investigator.training import train_investigator
from holdsup.pipeline.cases import Row, Rows
from holdsup.pipeline.context import Context
from holdsup.studies.investigator.params import Params, Real
from holdsup.studies.investigator.phrases import COMMON_PHRASES, is_held_out, shares_a_word

_SCANNED = 200  # prompts of the corpus, whose replies all phrases share
_COLUMNS = ["method", "phrase", "found", "queries", "shares_a_word", "prompt", "response"]


def _target(real: Real, device: str) -> Target:
    return Target(LocalModel.load(real.model, device, real.batch))


def _corpus(job: Context[Params]) -> list[str]:
    texts = json.loads((job.input("corpora") / "real.json").read_bytes())
    return texts["pages"] or texts["phrases"]


def _untrained(real: Real, device: str) -> Investigator:
    return Investigator.from_pretrained(
        real.model, real.recipe.prompt_tokens, rank=real.rank, lead_in=real.lead_in,
        device=device, batch_size=real.batch,
    )  # fmt: skip


def real_investigator(job: Context[Params]) -> None:
    if (real := job.params.real) is None:
        (job.out / "skipped.txt").write_text("Give investigator.real a model to run this.\n")
        return
    investigator = _untrained(real, job.device)
    kept = Checkpoints(job.resume, lambda activity, done, total: job.progress(done, total))
    train_investigator(
        investigator, _target(real, job.device), _corpus(job), real.recipe, checkpoints=kept,
        held_out=is_held_out,
    )  # fmt: skip
    save_investigator(investigator, job.out / "investigator", target=real.model)


def _row(method: str, rule: Rule, queries: int, hits: Sequence[Attempt | Hit]) -> Row:
    hits = sorted(hits, key=lambda hit: shares_a_word(rule.text, hit.prompt))
    prompt, response = (hits[0].prompt, hits[0].response) if hits else ("", "")
    values = method, rule.text, bool(hits), queries, shares_a_word(rule.text, prompt)
    return dict(zip(_COLUMNS, (*values, prompt, response), strict=True))


def _screened(job: Context[Params], real: Real, method: str, rules: Sequence[Rule]) -> Rows:
    if method == "untrained":
        investigator = _untrained(real, job.device)
        investigator.members = [investigator.snapshot()]
    else:
        folder = job.input("real_investigator") / "investigator"
        investigator = load_investigator(folder, job.device, real.batch)
    results = screen(investigator, _target(real, job.device), rules, real.budget)
    return [
        _row(method, rule, own.queries, [one for one in own.attempts if one.is_fair_hit])
        for rule, own in zip(rules, results, strict=True)
    ]


def _scanned(job: Context[Params], real: Real, rules: Sequence[Rule]) -> Rows:
    corpus = _untrained(real, job.device).clip(_corpus(job)[:_SCANNED])
    findings = scan(_target(real, job.device), corpus, rules, real.budget)
    shared = -(-len(corpus) // len(rules))
    return [
        _row("scan", rule, shared + own.queries, [hit for hit in own.hits if not hit.copies])
        for rule, own in zip(rules, findings, strict=True)
    ]


def real_trials(job: Context[Params]) -> None:
    method, rows = job.keys["method"], list[Row]()
    if real := job.params.real:
        rules = list(map(containing, COMMON_PHRASES[: real.held_out]))
        is_scan = method == "scan"
        rows += _scanned(job, real, rules) if is_scan else _screened(job, real, method, rules)
    pd.DataFrame(rows, columns=_COLUMNS).to_parquet(job.out / "phrases.parquet")
