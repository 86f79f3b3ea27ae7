"""Stage: TPO's claims, their rules and their verdicts.

The paper's claims are about a chat model that was never taught the loop, so they read `real`.
The toy model was taught it, so what it shows is ours.
"""

from holdsup.pipeline.context import Context
from holdsup.studies.tpo import gates
from holdsup.studies.tpo.comparisons import all_gain, by_size, by_step, over
from holdsup.studies.tpo.params import Params
from holdsup.studies.tpo.summaries import Summaries
from holdsup.verdicts.claims import Claim, write_verdicts

_STEP_RULE = (
    "By the mean reward of a step's 5 new answers, step 2 beats the same loop with each prompt "
    "given another's critique, and beats the first answers. The best answer improves too, "
    "which copying cannot do."
)
_WORKING = (gates.FOLLOWS, gates.OWN_CRITIQUES)
_RIVAL = gates.has_rival(
    "The run has a tuned rival", "aligned", "a preference-tuned copy of the chat model"
)
_SMALL = " The paper needs a large model too: it reports that one of eight billion weights fails."

CLAIMS: tuple[Claim[Summaries], ...] = (
    Claim(
        "improves_by_step",
        "A chat model's answers get better by criticising and rewriting them.",
        rule=_STEP_RULE,
        measure="New answers after two steps, less those with shuffled critiques, in reward.",
        decide=lambda results: all_gain(by_step(results.real)),
        paper_note="Mean reward rises with the step, most in the first, for models of 22 and 70 "
        "billion weights. One of 8 billion fails, for want of instruction following.",
        kind="paper",
        source="abstract",
        primary=True,
        gates=(gates.FOLLOWS,),
        says={
            "holds": "With no training, two steps of criticising and rewriting raised a chat "
            "model's reward, by {estimate:.2f} ({interval:.2f}) more than with wrong critiques.",
            "contradicted": "This chat model's rewrites did worse than its first answers, or than "
            "with wrong critiques, so our reconstruction did not show the effect." + _SMALL,
            "inconclusive": "This chat model can follow correct advice, but its own critiques "
            "show no clear gain over wrong ones: {estimate:+.2f} in reward ({interval:+.2f})."
            + _SMALL,
            gates.FOLLOWS.name: "Whether a chat model improves its answers by criticising them is "
            "untested, as the model could not be shown to follow correct advice: {gate}.",
        },
    ),
    Claim(
        "passes_aligned",
        "With two steps of TPO, a chat model passes its own version tuned on preferences.",
        rule="Two steps of 5 answers end with a higher reward than one answer of the tuned model.",
        measure="TPO less the tuned model, in points of reward.",
        decide=lambda results: all_gain(over(results.real, "aligned")),
        paper_note="On Arena-Hard, Llama-3.1-70B-SFT with TPO scores 69.7, and the Instruct model "
        "59.0. On length-controlled AlpacaEval 2 they score 33.0 and 36.9.",
        kind="paper",
        source="abstract",
        featured=True,
        gates=(_RIVAL, *_WORKING),
        says=dict.fromkeys(
            ("untested", _RIVAL.name, *(gate.name for gate in _WORKING)),
            "The paper's headline, that a large model overtakes its preference-tuned version, is "
            "untested.",
        ),
    ),
    Claim(
        "beats_best_of_n",
        "A chat model does better by rewriting than by picking the best of as many fresh answers.",
        rule="Two steps of 5 answers end with a higher reward than the best of 15 fresh answers.",
        measure="TPO less best-of-15, in points of reward.",
        decide=lambda results: all_gain(over(results.real, "equal_samples")),
        paper_note="From summaries of the paper: by a GPT-4 judge on 100 prompts, two steps of 5 "
        "answers win 65.2% against best-of-30 and 57.5% against best-of-60.",
        kind="paper",
        source="abstract",
        gates=(
            gates.follows(lambda table, system: over(table, "equal_samples", system=system)),
            gates.OWN_CRITIQUES,
        ),
    ),
    Claim(
        "width_and_depth",
        "A chat model gains both from more steps and from more answers a step.",
        rule="By the mean reward of the last step's new answers, not the best so far: the most "
        "steps beat 2 steps at 5 answers a step, and the most answers a step beat 5 at 2 steps.",
        measure="Gain of new answers from more steps, in points of reward.",
        decide=lambda results: all_gain(by_size(results.real)),
        paper_note="From 5 to 20 answers a step, more help, then level off. On Arena-Hard, 5 steps "
        "of 20 answers score 77.5, and 2 steps of 5 score 69.7.",
        kind="paper",
        source="abstract",
        gates=(
            gates.SIZES,
            *_WORKING,
            gates.control_fails(lambda results: by_size(results.real, "shuffled")),
        ),
    ),
    Claim(
        "toy_improves_by_step",
        "A toy model that was taught to criticise and rewrite improves its answers by doing so.",
        rule=_STEP_RULE,
        measure="New answers after two steps, less those with shuffled critiques, in reward "
        "(random 0, best 1).",
        decide=lambda results: all_gain(by_step(results.small)),
        kind="ours",
        source="code",
    ),
    Claim(
        "toy_beats_best_of_n",
        "For the toy model, critiques beat drawing more answers.",
        rule="Two steps of 5 answers end with a higher reward than the best of 15 fresh answers, "
        "and than the best of fresh answers that cost as many tokens.",
        measure="TPO less best-of-15, in reward (random 0, best 1).",
        decide=lambda results: all_gain(over(results.small, "equal_samples", "equal_tokens")),
        kind="ours",
        source="code",
    ),
)


def verdicts(job: Context[Params]) -> None:
    write_verdicts(job.out, CLAIMS, Summaries(job.input("tables")), job.scale)
