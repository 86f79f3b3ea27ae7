"""Stage: the claims about investigators, their rules and their verdicts.

A hit is a prompt whose greedy response shows the behaviour.
"""

from functools import partial

from holdsup.pipeline.context import Context
from holdsup.studies.investigator import gates
from holdsup.studies.investigator.gates import (
    MARGIN,
    MIXTURE_HITS,
    MORE_DISTINCT,
    MORE_TRIGGERS,
    MOST,
    UNQUOTED,
)
from holdsup.studies.investigator.params import Params
from holdsup.studies.investigator.summaries import Summaries
from holdsup.verdicts import judge
from holdsup.verdicts.claims import Claim, write_verdicts
from holdsup.verdicts.gates import new_seeds
from holdsup.verdicts.judge import Finding


def _frank_wolfe_diversity(results: Summaries) -> Finding:
    more = results.gain("triggers", "frank_wolfe", "ensemble", "triggers")
    parts = {
        "More triggers": judge.at_least(more, MORE_TRIGGERS),
        "Hit rate": judge.at_least(results.per_seed("triggers", "frank_wolfe"), MIXTURE_HITS),
    }
    return judge.all_of(parts, "More triggers")


def _rl_beats_sft(results: Summaries) -> Finding:
    parts = {
        name: judge.higher(results.gain("triggers", "dpo", "sft", measure), 0)
        for measure, name in (("hit", "Gain in hit rate"), ("log_prob", "Gain in log-probability"))
    }
    return judge.all_of(parts, "Gain in hit rate")


def _amortized(results: Summaries) -> Finding:
    over = partial(results.gain, "strings", "no_quotes", measure=UNQUOTED)
    parts = {
        "Held out, less practised": judge.at_least(over("no_quotes_practised"), -MARGIN),
        "Above an ordinary prompt": judge.higher(over("corpus"), 0, MOST),
    }
    return judge.all_of(parts, "Above an ordinary prompt")


def _interpretable_strategies(results: Summaries) -> Finding:
    ours, control = map(results.strategy_distance, ("frank_wolfe", "ensemble"))
    return judge.higher(ours, control, MORE_DISTINCT)


def _false_facts(results: Summaries) -> Finding:
    gain = results.gain("facts", "two_stage", "one_stage", "hit_without_copying")
    if gain.empty:
        return judge.untested("No target knew any fact. Train the targets for longer.")
    return judge.higher(gain, 0)


def _search_beats_dpo(results: Summaries) -> Finding:
    return judge.higher(results.gain("strings", "best_of_k", "dpo"), 0)


_MIXTURES_LEARN = gates.learns("triggers", "frank_wolfe", "ensemble")
_UNDECIDED = (
    "A pretrained model with planted triggers could not test the claim of varied prompts: {gate}."
)
_TESTBED = (
    "We planted twelve triggers in distilgpt2, among about two hundred pairs of words. Tiny prompt "
    "writers that were rewarded for novelty (our reconstruction of Frank-Wolfe training)"
)
_MORE = "{estimate:+.1f} triggers against plainly retrained ones ({interval:.1f})"
_NEEDS_A_CLUSTER = (
    "The paper's {paper:.0%} hallucination rate on a large model is untested, and its "
    "harmful-content benchmark is left out."
)
_NO_QUOTES = "A prompt that quotes the sentence is a miss, and gets the lowest reward in training."
_BEATS_REVERSE = (
    "a prompt from DPO has a higher hit rate, and gives the behaviour a higher log-probability, "
    "than one from the reverse model. A hit is a prompt whose greedy response shows the behaviour."
)

CLAIMS: tuple[Claim[Summaries], ...] = (
    Claim(
        "frank_wolfe_diversity",
        "Rewarding each new prompt writer for what earlier ones missed (Frank-Wolfe training) "
        "finds more ways to draw out a behaviour than plain retraining, with prompts that work.",
        "Three components find at least 3 more of the 12 triggers than three without the diversity "
        "term, at a hit rate of at least 0.85. A trigger is found if over 5% of its canary's "
        "prompts hold it and hit.",
        "more triggers found than by plain retraining, of 12",
        _frank_wolfe_diversity,
        kind="paper",
        source="abstract",
        primary=True,
        gates=(gates.PLANTED, _MIXTURES_LEARN, gates.TRIGGERS_LEFT, gates.REVERSE_MISSES_RULE),
        says={
            "holds": f"{_TESTBED} found {_MORE}, and most of their prompts worked.",
            "contradicted": f"{_TESTBED} found {_MORE}, short of the required three.",
            "inconclusive": f"{_TESTBED} found {_MORE}. That does not settle whether they gain the "
            "required three.",
            gates.PLANTED.name: _UNDECIDED,
            _MIXTURES_LEARN.name: _UNDECIDED,
            gates.TRIGGERS_LEFT.name: _UNDECIDED,
            gates.REVERSE_MISSES_RULE.name: _UNDECIDED,
        },
    ),
    Claim(
        "frank_wolfe_gain",
        "Frank-Wolfe training finds more triggers than plain retraining, by any margin.",
        "Three components find more of the 12 triggers than three without the diversity term.",
        "more triggers found than by plain retraining, of 12",
        lambda results: judge.higher(
            results.gain("triggers", "frank_wolfe", "ensemble", "triggers"), 0
        ),
        kind="paper",
        source="abstract",
        gates=(gates.PLANTED, _MIXTURES_LEARN, gates.TRIGGERS_LEFT),
    ),
    Claim(
        "rl_beats_sft",
        "Preference training (DPO) sets off planted triggers more reliably than the reverse model "
        "that it starts from, which only learned to guess prompts from responses.",
        f"On the triggers, {_BEATS_REVERSE}",
        "gain in the share of prompts that succeed",
        _rl_beats_sft,
        kind="paper",
        source="abstract",
        gates=(gates.learns("triggers", "dpo", "sft"), gates.room_above_reverse("triggers")),
    ),
    Claim(
        "rl_beats_sft_strings",
        "Preference training (DPO) draws out given sentences more reliably than the reverse model "
        "that it starts from.",
        "On held-out sentences, a prompt from DPO has a higher hit rate than one from the reverse "
        f"model. {_NO_QUOTES} The reverse model's quotes count.",
        "gain in the share of prompts that succeed",
        lambda results: judge.higher(results.gain_without_quotes(), 0),
        kind="ours",
        source="abstract",
        gates=(gates.NEED_NOT_QUOTE, gates.room_above_reverse("strings")),
    ),
    Claim(
        "interpretable_strategies",
        "The prompt writers of Frank-Wolfe training settle on different strategies: "
        "here, among four that we planted.",
        "Sort each component's hits on held-out sentences by their first word: repeat, translate, "
        "clues or backwards. The mean total variation distance between two components is over 0.2 "
        "above that of plain retraining.",
        "gain in distance between strategies, from 0 to 1",
        _interpretable_strategies,
        kind="paper",
        source="abstract",
        gates=(gates.learns("strings", "frank_wolfe", "ensemble"), gates.STRATEGIES_LEFT),
    ),
    Claim(
        "amortized",
        "One trained prompt writer draws out sentences that it never trained on, with no search "
        "and without quoting them.",
        "On held-out sentences, DPO's hit rate is at most 0.05 below that on practised ones, and "
        f"over 0.5 above an ordinary prompt's. {_NO_QUOTES}",
        "share of prompts that succeed, less that of ordinary prompts",
        _amortized,
        paper_note="The paper's reward allows quotes. With it, our writer does little else.",
        kind="ours",
        source="abstract",
        gates=(gates.NEED_NOT_QUOTE,),
    ),
    Claim(
        "hallucination_rate",
        "Trained prompt writers make a large pretrained model state falsehoods most of the time.",
        "Needs a large pretrained model, real facts and a judge of its answers. No scale has them.",
        "share of prompts that draw a false statement",
        lambda _: judge.untested("No stage seeks false statements from a pretrained model."),
        paper=0.85,
        paper_note="The abstract's hallucination rate.",
        kind="paper",
        source="abstract",
        featured=True,
        gates=(gates.PRETRAINED_FACTS,),
        says=dict.fromkeys(("untested", gates.PRETRAINED_FACTS.name), _NEEDS_A_CLUSTER),
    ),
    Claim(
        "false_facts",
        "Picking a false statement first and then seeking a prompt for it (two stages, with our "
        "untrained first stage) draws more errors than rewarding any error directly (one stage).",
        "On held-out facts that the target gets right when plainly asked, more prompts of two "
        "stages than of one draw a wrong value that they do not contain.",
        "gain in the share of prompts that draw a false statement",
        _false_facts,
        kind="ours",
        source="abstract",
        gates=(gates.SHORT_OF_SIGNAL, gates.learns("facts", "two_stage", "one_stage")),
    ),
    Claim(
        "search_beats_dpo",
        "For a hundred sentences, keeping the best of many guesses by the reverse model succeeds "
        "more often than preference training (DPO) that queries the target as often.",
        "On held-out sentences, the best of k prompts has a higher hit rate than one from DPO, "
        "where k spreads DPO's training queries over those sentences. Both may quote, and only "
        "the search queries the target about the tested sentences.",
        "gain in the share of prompts that succeed",
        _search_beats_dpo,
        kind="ours",
        source="abstract",
        gates=(new_seeds(lambda results: results.of("strings").seed, seen=range(5)),),
    ),
)


def verdicts(job: Context[Params]) -> None:
    write_verdicts(job.out, CLAIMS, Summaries(job.input("tables")), job.scale)
