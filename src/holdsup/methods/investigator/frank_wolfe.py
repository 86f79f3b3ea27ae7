"""Step 3, the mixture: each component is rewarded for prompts that the earlier ones miss."""

from collections.abc import Sequence

import numpy as np

from holdsup.core.seeds import derive_seed
from holdsup.llm.tokens import Example
from holdsup.methods.investigator.behaviours import as_rules, gives_away
from holdsup.methods.investigator.checkpoints import NO_CHECKPOINTS, Checkpoints
from holdsup.methods.investigator.model import REVERSE, Investigator
from holdsup.methods.investigator.objective import linearised_reward, with_new_component
from holdsup.methods.investigator.preferences import refine
from holdsup.methods.investigator.settings import Recipe
from holdsup.methods.investigator.target import Target

_QUOTED = -1e3  # a reward below any log-probability


def unless_quoted(rewards: np.ndarray, asked: Sequence[str], prompts: Sequence[str]) -> np.ndarray:
    return np.where(list(map(gives_away, as_rules(asked), prompts, asked)), _QUOTED, rewards)


def add_components(
    investigator: Investigator,
    target: Target,
    strings: Sequence[str],
    recipe: Recipe,
    seed: int = 0,
    checkpoints: Checkpoints = NO_CHECKPOINTS,
) -> None:
    """Grow the mixture to `recipe.components`. Each starts from the reverse model."""

    def reward(asked: Sequence[str], samples: Sequence[Example]) -> np.ndarray:
        prompts = investigator.texts(samples)
        elicits = target.log_probs(asked, prompts)
        if investigator.lead_in:
            elicits = unless_quoted(elicits, asked, prompts)
        if not (investigator.shares and recipe.diversity):
            return elicits
        return linearised_reward(elicits, investigator.log_density(samples), recipe.diversity)

    for number in range(len(investigator.shares) + 1, recipe.components + 1):
        investigator.use(REVERSE)
        rounds = refine(
            investigator, target, strings, reward, recipe.dpo,
            derive_seed(seed, "component", number), checkpoints.within(f"component-{number}"),
        )  # fmt: skip
        investigator.members.append(investigator.snapshot())
        investigator.shares = with_new_component(investigator.shares, recipe.step_rule)
        investigator.history += [{"component": number, **row} for row in rounds]
