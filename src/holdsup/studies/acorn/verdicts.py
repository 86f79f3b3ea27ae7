"""Stage: ACORN's claims, their rules and their verdicts."""

from dataclasses import replace
from functools import partial

import pandas as pd

from holdsup.methods.acorn.tasks import TASKS, TaskName
from holdsup.pipeline.context import Context
from holdsup.studies.acorn import gates
from holdsup.studies.acorn.params import Params
from holdsup.studies.acorn.summaries import (
    JOINT,
    JOINT_SKILL,
    MEASURES,
    PAPER_GAINS,
    PHASE_CLAIMS,
    SHIPPED_ACCURACY,
    TARGETS,
    TASK_NAMES,
    ZERO_SHOT_SKILL,
    ZERO_SHOT_TASKS,
    Summaries,
)
from holdsup.verdicts import judge
from holdsup.verdicts.claims import Claim, write_verdicts
from holdsup.verdicts.judge import Finding

_SKILL = "Skill is the share of the best constant answer's error that is removed."
_UNIT = "(0 is a constant guess, 1 is perfect)"


def _physics(results: Summaries) -> Finding:
    used = results.tolerance_used
    passed = used <= 1
    return judge.exact(
        bool(passed.all()), used.max(), f"{passed.sum()} of {len(used)} checks pass."
    )


def _task(task: TaskName, results: Summaries) -> Finding:
    rule = judge.at_least if TASKS[task].classes else judge.at_most
    found = rule(results.per_seed("physics", task, "score"), TARGETS[task])
    classical = results.per_seed("curve_peak", task, "score")
    if classical.empty:
        return found
    beside = f"The classical estimate, with no learning, errs by {classical.mean():.3g}."
    return replace(found, detail=f"{found.detail} {beside}".strip())


def _phase_helps(task: TaskName, results: Summaries) -> Finding:
    with_phase, without = (results.per_seed(arm, task, "skill") for arm in results.phase_pair)
    return judge.higher(with_phase, without)


def _shipped(results: Summaries) -> Finding:
    return judge.at_least(results.per_seed("shipped", "los", "score", "rooms"), SHIPPED_ACCURACY)


def _every_task(skills: dict[TaskName, pd.Series], least: float) -> Finding:
    parts = {TASK_NAMES[task]: judge.at_least(values, least) for task, values in skills.items()}
    return judge.all_of(parts, TASK_NAMES[min(skills, key=lambda task: skills[task].mean())])


def _llm_learns(results: Summaries) -> Finding:
    if skills := results.skills(JOINT):
        return _every_task(skills, JOINT_SKILL)
    return judge.untested("The paper's joint training needs GPUs, and is not in this run.")


def _transfers(task: TaskName, results: Summaries) -> Finding:
    skills = results.skills("physics", "rooms")
    if task in skills:
        return judge.at_least(skills[task], ZERO_SHOT_SKILL)
    return judge.untested("The rooms' clips do not have more than one answer.")


def _real_world(results: Summaries) -> Finding:
    if skills := results.skills("physics", "measured"):
        return _every_task(skills, ZERO_SHOT_SKILL)
    return judge.untested(
        "No measured responses or recordings with more than one answer are given. "
        "Set acorn.real_world in params.yaml."
    )


def _task_claim(task: TaskName, ability: str, paper: float) -> Claim[Summaries]:
    side = "at or above" if TASKS[task].classes else "at or below"
    return Claim(
        task,
        f"Our own encoder, built on hand-made acoustic statistics, {ability}.",
        rule=f"On unseen sources, the interval lies {side} {TARGETS[task]:g}.",
        measure=f"{MEASURES[task].capitalize()}.",
        decide=partial(_task, task),
        paper_note=f"Table 2 has {paper:g}, for another model on other sounds.",
        kind="ours",
        source="full_text",
    )


def _transfer_claim(task: TaskName) -> Claim[Summaries]:
    return Claim(
        f"transfers_{task}",
        f"Our own encoder still hears {TASK_NAMES[task].lower()} in rooms from another simulator, "
        "which traces their geometry.",
        rule=f"The interval of its skill lies at or above {ZERO_SHOT_SKILL}. {_SKILL}",
        measure=f"Skill {_UNIT}.",
        decide=partial(_transfers, task),
        kind="ours",
        source="full_text",
    )


def _phase_claim(task: TaskName, what: str) -> Claim[Summaries]:
    gain = "{estimate:+.0%} of a constant guess's error ({interval:.0%})"
    ours = "a small copy of the paper's encoder"
    return Claim(
        PHASE_CLAIMS[task],
        f"The paper's audio encoder hears {what} better from a sound's magnitude and phase than "
        "from magnitude alone.",
        rule=(
            "At equal size, steps and batches, the interval of the paired difference in skill lies "
            f"above 0. {_SKILL}"
        ),
        measure="Error removed by adding phase, as a share of a constant guess's error.",
        decide=partial(_phase_helps, task),
        paper=PAPER_GAINS[task],
        paper_note=(
            "From Table 2, ACORN against Whisper's encoder with Qwen2-7B, over our constant guess. "
            "Our laptop encoders are thousands of times smaller."
        ),
        kind="paper",
        source="full_text",
        primary=task == "doa",
        featured=task == "range",  # the paper's other large gain
        gates=gates.of_phase(task),
        says={
            "holds": f"On simulated sounds, {ours} heard {what} better with phase than with "
            "magnitude alone, by {estimate:.0%} of a constant guess's error ({interval:.0%}).",
            "contradicted": f"On simulated sounds, {ours} heard {what} worse with phase than with "
            f"magnitude alone: the gain was {gain}.",
            "inconclusive": f"We could not tell whether phase helps {ours} to hear {what}: the "
            f"gain was {gain}.",
            gates.LEARNS: f"Our encoders learned too little to show whether phase helps to hear "
            f"{what}: {{gate}}.",
            gates.HEADROOM: f"For {what}, magnitude alone did too well to leave room for the "
            "paper's gain, so that has no verdict.",
            gates.LEVELLED: f"For {what}, the gain from phase was {gain}, but the encoders were "
            "still learning, so that has no verdict.",
        },
    )


CLAIMS: tuple[Claim[Summaries], ...] = (
    _phase_claim("doa", "direction"),
    _phase_claim("range", "an echo's delay"),
    _phase_claim("doppler", "the Doppler shift"),
    _phase_claim("los", "line of sight"),
    _phase_claim("multipath", "reverberation"),
    Claim(
        "llm_learns",
        "A language model trained together with the paper's encoder learns to answer questions on "
        "line of sight, multipath, direction, Doppler and range.",
        rule=(
            "On each task, the interval of the skill of its generated answers lies at or above "
            f"{JOINT_SKILL}. {_SKILL}"
        ),
        measure=f"Skill on the worst task {_UNIT}.",
        decide=_llm_learns,
        paper_note=(
            "Table 2, with Qwen2-7B and tasks merged: accuracies of 0.924 (line of sight) and "
            "0.903 (multipath), and errors of 0.907 samples (direction), 0.181 points (Doppler) "
            "and 1.599% (range). Against our constant guesses, all five would pass the rule."
        ),
        kind="paper",
        source="full_text",
        featured=True,
        gates=(gates.TRAINED_JOINTLY, gates.NEW_SEEDS),
        says={
            "untested": "The paper's full system ran on too few seeds to be judged.",
            gates.TRAINED_JOINTLY.name: "The paper's full system, a large language model trained "
            "together with that encoder, needs GPUs and is untested: {gate}.",
        },
    ),
    _task_claim("los", "hears whether the straight path from a sound is blocked", 0.924),
    _task_claim("doppler", "measures how far motion shifts a sound's pitch", 0.181),
    _task_claim("doa", "finds a sound's direction from the delay between two microphones", 0.907),
    _task_claim("multipath", "tells how long a room reverberates, in three classes", 0.903),
    _task_claim("range", "tells a reflector's distance from its echo", 1.599),
    *map(_transfer_claim, ZERO_SHOT_TASKS),
    Claim(
        "shipped_los",
        "Trained on traced rooms too, as the model of `ask` is, our own encoder hears line of "
        "sight in other traced rooms.",
        rule=f"On unseen rooms and sources, the interval lies at or above {SHIPPED_ACCURACY}.",
        measure="Share of right answers.",
        decide=_shipped,
        kind="ours",
        source="full_text",
    ),
    Claim(
        "real_world",
        "What our own encoder learns in the simulator carries over to real rooms and microphones.",
        rule=(
            "For each of line of sight, multipath and direction, the interval of its skill lies at "
            f"or above {ZERO_SHOT_SKILL}. {_SKILL} A task whose clips all have one answer has no "
            "skill, and is left out."
        ),
        measure=f"Skill on the worst task {_UNIT}.",
        decide=_real_world,
        paper_note=(
            "Fig. 9 tests the paper's own system in a real car: 0.870 on inside or outside and "
            "0.925 on left or right (Qwen2-7B). We have not repeated that."
        ),
        kind="ours",
        source="full_text",
    ),
    Claim(
        "physics",
        "The simulated channel obeys the physics that it is built from.",
        rule=(
            "The direct pulse, Doppler shift, array delay, echo distance, RT60 and diffuse "
            "coherence, measured from the output, each match their closed form within tolerance."
        ),
        measure="The largest error, as a share of its tolerance.",
        decide=_physics,
        kind="check",
        source="full_text",
    ),
)


def verdicts(job: Context[Params]) -> None:
    write_verdicts(job.out, CLAIMS, Summaries.read(job), job.scale)
