"""Stage: the claims, their rules and their verdicts. Each task has its own copy of each claim."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import pandas as pd

from holdsup.pipeline.context import Context
from holdsup.studies.ctbench import comparisons, gates
from holdsup.studies.ctbench.comparisons import Comparison
from holdsup.studies.ctbench.params import Params
from holdsup.studies.ctbench.summaries import Summary, read_summaries
from holdsup.verdicts import judge
from holdsup.verdicts.claims import Claim, write_verdicts
from holdsup.verdicts.gates import Gate
from holdsup.verdicts.judge import Finding

T = TypeVar("T")
Results = dict[str, Summary]
RERUN_MARGIN = 5  # points of overlap


def _gain(differences: pd.Series) -> Finding:
    return judge.higher(differences, 0)


def _every(
    comparison: Comparison, results: Summary, rule: Callable[[pd.Series], Finding] = _gain
) -> Finding:
    parts = {name: rule(values) for name, values in comparison(results).items()}
    weakest = min(parts, key=lambda name: parts[name].estimate or 0)
    return judge.all_of(parts, weakest) if len(parts) > 1 else parts[weakest]


def _some(comparison: Comparison, results: Summary) -> Finding:
    """The best part decides. Each has its own chance to hold, so they share the error."""
    parts = {name: _gain(values) for name, values in comparison(results).items()}
    for name, part in parts.items():
        if part.at_error and part.confidence:
            parts[name] = part.at_error((1 - part.confidence) / len(parts))
    order = ("holds", "inconclusive", "untested", "contradicted")
    best = min(parts, key=lambda n: (order.index(parts[n].verdict), -(parts[n].estimate or 0)))
    return replace(parts[best], detail=f"The best of {len(parts)} cases is {best}.")


def _headline(scale: str) -> dict[str, str]:
    network = "full-size networks" if scale == "paper" else "small networks"
    where = f"{network} for MNIST digits, with the larger of two perturbations"
    unknown = "Whether fair treatment of an older method halves a newer one's lead is untested"
    return {
        "holds": f"On {where}, fair treatment of an older method more than halved a newer one's "
        "lead in provable accuracy, with {estimate:.1f} points to spare ({interval:.1f}).",
        "contradicted": "Our reconstruction did not show that fair treatment of an older method "
        f"halves a newer one's lead in provable accuracy. On {where}, it fell short by "
        "{size:.1f} points.",
        "inconclusive": f"On {where}, we cannot tell whether fair treatment of an older method "
        "halves a newer one's lead in provable accuracy. The margin beyond halving was "
        "{estimate:.1f} points ({interval:.1f}).",
        "untested": f"{unknown}: the run has too few seeds.",
        gates.RIVALS_CERTIFY.name: f"{unknown}: some networks proved too little.",
        gates.LEVELLED_OFF.name: f"{unknown}: training had not levelled off.",
        gates.OLD_LEAD.name: f"{unknown}: there was no clear lead to begin with.",
        gates.DECIDED.name: f"{unknown}: the verifier left too many images undecided.",
        gates.TUNED.name: f"{unknown}: the two were not tuned well enough to compare them.",
    }


_PAIRED = "The interval of the difference within a seed shows that"
_POINTS = "(percentage points)"
_COMPARABLE = (gates.RIVALS_CERTIFY, gates.LEVELLED_OFF, gates.TUNED)
EACH_TASK: tuple[Claim[Summary], ...] = (
    Claim(
        "gap_shrinks",
        "Newer ways to train provably robust networks lose much of their lead once the older "
        "interval training (IBP) gets the same schedule, tuning and verifier.",
        f"{_PAIRED} the newer MTL-IBP's lead over the fairly treated IBP is less than half of its "
        "lead over a plainly trained IBP that is certified by interval bounds alone.",
        f"half the old lead minus the new lead {_POINTS}",
        partial(_every, comparisons.beyond_halving),
        paper_note="The abstract says that the lead drops significantly. Halving is our reading, "
        "so a miss leaves room for a smaller drop. The paper's own lead on CIFAR-10 at 2/255 is "
        "still 8.4 points after fair treatment.",
        kind="paper",
        gates=(*_COMPARABLE, gates.OLD_LEAD, gates.DECIDED),
    ),
    Claim(
        "gap_drops",
        "A newer method's lead drops, by any margin, once interval training (IBP) is treated "
        "fairly.",
        f"{_PAIRED} MTL-IBP leads the fairly treated IBP by less than it leads the plain one, "
        "which is certified by interval bounds alone.",
        f"the old lead minus the new {_POINTS}",
        partial(_every, comparisons.lead_lost),
        paper_note="A better verifier alone can meet this rule. The figure shows its share.",
        kind="paper",
        gates=(*_COMPARABLE, gates.OLD_LEAD, gates.DECIDED),
        says={
            "holds": "The lead did drop, by {estimate:.1f} points ({interval:.1f}), counting what "
            "a better verifier adds."
        },
    ),
    Claim(
        "fair_schedule_helps",
        "A better schedule and tuning let the older interval training (IBP) prove more images "
        "robust.",
        f"{_PAIRED} IBP certifies more than under the plain schedule, with no more steps and the "
        "same verifier.",
        f"gain in certified accuracy {_POINTS}",
        partial(_every, comparisons.schedule_gain),
        paper_note="The paper compares with published figures, and beats almost all of them. "
        "That needs full-size training, and is not tested here.",
        kind="paper",
        gates=(*_COMPARABLE, gates.HEADROOM),
    ),
    Claim(
        "less_regularization",
        "A method that constrains the network less than interval training (IBP), in a well-chosen "
        "way, proves more images robust.",
        f"{_PAIRED} MTL-IBP has a higher certified accuracy than IBP.",
        f"gain in certified accuracy {_POINTS}",
        partial(_every, comparisons.fair_lead),
        paper_note="The abstract says that this matters most at large radii.",
        kind="paper",
        gates=(*_COMPARABLE, gates.LOOSER, gates.DECIDED),
    ),
    Claim(
        "less_fragmented",
        "Certified networks have a smoother loss: fewer units switch on or off under small noise.",
        f"{_PAIRED} fewer ReLUs switch under noise in the mean of the six certified networks than "
        "after adversarial (PGD) training and after standard training.",
        f"drop in units that switch, against the nearer baseline {_POINTS}",
        partial(_every, partial(comparisons.below_baselines, "fragmentation")),
        kind="paper",
        gates=(gates.LEARN, gates.ALL_CERTIFY),
    ),
    Claim(
        "shared_mistakes",
        "Networks from different methods of certified training fail on the same images.",
        f"{_PAIRED} more images are certified by none of the six than if they erred independently.",
        f"images that none certifies, beyond chance {_POINTS}",
        partial(_every, comparisons.beyond_independence),
        paper_note="Independence is the paper's yardstick. Any hard images would beat it.",
        kind="paper",
        gates=(gates.ALL_CERTIFY, gates.DISTINCT),
    ),
    Claim(
        "sparser",
        "Fewer of a certified network's units are active on an image.",
        f"{_PAIRED} fewer ReLUs are active on clean images in the mean of the six certified "
        "networks than after adversarial (PGD) training and after standard training.",
        f"drop in active units, against the nearer baseline {_POINTS}",
        partial(_every, partial(comparisons.below_baselines, "active")),
        kind="paper",
        gates=(gates.LEARN, gates.ALL_CERTIFY),
    ),
    Claim(
        "out_of_distribution",
        "Certified training can help with some kinds of damage to images that it never trained on.",
        "For at least one corruption, the six certified networks keep on average more of their "
        "clean accuracy than the standard network does. The intervals of the differences within a "
        "seed are corrected for the number of corruptions.",
        f"gain in accuracy kept, best case {_POINTS}",
        partial(_some, comparisons.corruption_gains),
        paper_note="The paper claims a potential, not a gain on average.",
        kind="paper",
        gates=(gates.LEARN, gates.CORRUPTIONS_HURT),
    ),
    Claim(
        "mistakes_like_reruns",
        "Networks from different methods share their failures about as much as two runs of one "
        "method do.",
        f"{_PAIRED} the other five methods' failures overlap with IBP's on average at most "
        f"{RERUN_MARGIN} points less than those of a second run of IBP. The overlap of two "
        "networks is the share that both fail on, of the images that either fails on.",
        f"overlap beyond a second run's {_POINTS}",
        partial(
            _every, comparisons.beyond_rerun, rule=partial(judge.at_least, threshold=-RERUN_MARGIN)
        ),
        gates=(gates.ALL_CERTIFY, gates.DISTINCT),
    ),
)


def _in_task(claim: Claim[Summary], results: Summary) -> Claim[Results]:
    def on_own(function: Callable[[Summary], T]) -> Callable[[Results], T]:
        return lambda every: function(every[results.task])

    changes: dict[str, Any] = {
        "id": f"{claim.id}_{results.task}",
        "statement": f"{claim.statement.removesuffix('.')} ({results.title}).",
        "decide": on_own(claim.decide),
        "gates": [Gate(gate.name, on_own(gate.check)) for gate in claim.gates],
    }
    return Claim(**vars(claim) | changes)


def claims(results: Results, scale: str) -> list[Claim[Results]]:
    first, drop, *rest = (_in_task(claim, own) for own in results.values() for claim in EACH_TASK)
    main = replace(first, primary=True, says=_headline(scale))
    return [main, replace(drop, featured=True), *rest]


def verdicts(job: Context[Params]) -> None:
    results = read_summaries(job.input("tables"))
    write_verdicts(job.out, claims(results, job.scale), results, job.scale)
