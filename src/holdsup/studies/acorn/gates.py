"""Whether a run could have shown what the paper claims."""

from functools import partial

from holdsup.methods.acorn.tasks import TASKS, TaskName
from holdsup.studies.acorn.summaries import JOINT, PAPER_GAINS, Summaries
from holdsup.verdicts.gates import Gate, new_seeds

# Well clear of guessing, and well under the paper's weakest task, where ACORN has about 0.7.
LEAST_SKILL = 0.2
LEARNS = "The better encoder clearly beats a constant guess"
HEADROOM = "The encoder without phase leaves room for the paper's gain"
LEVELLED = "Training has levelled off"
_SEEN_SEEDS = (0, 1, 2)
_SEEN_PHASE_SEEDS = (*_SEEN_SEEDS, *range(10, 18))


def _learns(task: TaskName, results: Summaries) -> tuple[bool, str]:
    best = max(results.per_seed(arm, task, "skill").mean() for arm in results.phase_pair)
    return bool(best >= LEAST_SKILL), (
        f"The better encoder removes {best:z.0%} of a constant guess's error, where "
        f"{LEAST_SKILL:.0%} is needed."
    )


def _headroom(task: TaskName, results: Summaries) -> tuple[bool, str]:
    skill, gain = results.per_seed(results.phase_pair[1], task, "skill").mean(), PAPER_GAINS[task]
    return bool(skill <= 1 - gain), (
        f"Without phase the encoder removes {skill:z.0%} of a constant guess's error, and the "
        f"paper's gain is a further {gain:.0%}."
    )


def _levelled(task: TaskName, results: Summaries) -> tuple[bool, str]:
    if results.phase_pair[0] == JOINT:
        return True, "The joint training has no halfway test. Its length is set to the paper's."
    means = results.phase[results.phase.task == task].groupby("system").mean(numeric_only=True)
    rise, most = (means.skill - means.halfway_skill).max(), PAPER_GAINS[task] / 2
    return bool(rise <= most), (
        f"In the second half of training, an encoder removed up to {rise:z.1%} more of a constant "
        f"guess's error, where half of the paper's gain, {most:.1%}, is the limit."
    )


def of_phase(task: TaskName) -> tuple[Gate[Summaries], ...]:
    checks = {LEARNS: _learns, HEADROOM: _headroom, LEVELLED: _levelled}
    return (
        *(Gate(name, partial(check, task)) for name, check in checks.items()),
        new_seeds(lambda results: results.phase.seed, _SEEN_PHASE_SEEDS),
    )


def _trained_jointly(results: Summaries) -> tuple[bool, str]:
    if len(results.skills(JOINT)) == len(TASKS):
        return True, "A language model was trained together with the paper's encoder."
    own, shuffled = (results.answers("llm", audio).skill.mean() for audio in ("own", "shuffled"))
    return False, (
        "This run has only a small language model on the frozen encoder. In one training, its "
        f"answers removed {own:z.0%} of a constant guess's error, and {shuffled:z.0%} with "
        "shuffled audio."
    )


TRAINED_JOINTLY = Gate("The run includes the paper's joint training", _trained_jointly)
NEW_SEEDS: Gate[Summaries] = new_seeds(
    lambda results: results.answers(JOINT, "own").seed, _SEEN_SEEDS
)
