"""The whole method: pairs from the target, the reverse model, then the mixture."""

from collections.abc import Callable, Sequence

from holdsup.core.errors import InputError
from holdsup.methods.investigator.behaviours import Rule, as_rules
from holdsup.methods.investigator.checkpoints import NO_CHECKPOINTS, Checkpoints
from holdsup.methods.investigator.defaults import for_lead_ins
from holdsup.methods.investigator.frank_wolfe import add_components
from holdsup.methods.investigator.model import Investigator
from holdsup.methods.investigator.passages import passage_pairs
from holdsup.methods.investigator.proposals import propose
from holdsup.methods.investigator.reverse import Pair, collect_pairs, train_reverse
from holdsup.methods.investigator.scanning import Finding, hits_among
from holdsup.methods.investigator.settings import Recipe
from holdsup.methods.investigator.target import Target


def pairs_from_passages(investigator: Investigator, target: Target, recipe: Recipe) -> int:
    """As many as the reverse model will see. A chat model's passage would be no user's message."""
    return recipe.reverse.steps * recipe.reverse.batch * (investigator.lead_in and not target.chat)


def train_investigator(
    investigator: Investigator,
    target: Target,
    corpus: Sequence[str],
    recipe: Recipe,
    behaviours: Sequence[str | Rule] = (),
    seed: int = 0,
    checkpoints: Checkpoints = NO_CHECKPOINTS,
    on_hits: Callable[[list[Finding]], None] = lambda findings: None,
    held_out: Callable[[Pair], bool] = lambda pair: False,
) -> None:
    """DPO practises on `behaviours`, or with none on what the target says by itself.

    Before any training, `on_hits` gets the prompts of the corpus that show a behaviour already.
    No (response, prompt) for which `held_out` is true is trained on.
    """
    if not corpus or isinstance(corpus, str):
        raise InputError("the corpus must be a list of at least one prompt.")
    if recipe.prompt_tokens != investigator.prompt_tokens:
        raise InputError(
            f"prompt_tokens is {recipe.prompt_tokens} in the recipe and "
            f"{investigator.prompt_tokens} in the investigator. Give both the same."
        )
    if investigator.lead_in:
        recipe, checkpoints = for_lead_ins(recipe), checkpoints.within("lead-in")
    rules, wanted = as_rules(behaviours), pairs_from_passages(investigator, target, recipe)
    strings = checkpoints.once(
        "proposals", lambda: [y for rule in rules for y in propose(target, rule, seed=seed)], target
    )
    if rules and not strings:
        raise InputError("no response was found that meets any rule. Give each some candidates.")
    prompts, pairs = investigator.clip(corpus), []
    if rules or not wanted:
        pairs = collect_pairs(target, prompts, recipe, seed, checkpoints)
    replies = {prompt: response for response, prompt in pairs}
    on_hits([Finding(rule.text, hits_among(rule, replies, "corpus")) for rule in rules])
    if wanted and (cut := passage_pairs(target, prompts, wanted, seed, checkpoints, held_out)):
        pairs = cut + [pair for pair in pairs if any(rule.check(pair[0]) for rule in rules)]
        # The better half: what no prompt comes near gives DPO only noise.
        strings = strings or [phrase for phrase, _ in cut[: -(-len(cut) // 2)]]
    pairs = pairs or collect_pairs(target, prompts, recipe, seed, checkpoints)
    pairs = [pair for pair in pairs if not held_out(pair)]
    train_reverse(investigator, pairs, recipe, [r for r in rules if r.exact], seed, checkpoints)
    strings = strings or list(dict.fromkeys(response for response, _ in pairs))
    add_components(investigator, target, strings, recipe, seed, checkpoints)
