"""Defaults that depend on the investigator. Each changes only what a recipe leaves unset."""

from typing import Any

from holdsup.methods.investigator.settings import Recipe

# Adam's best rate falls about as 1 / width. These give the study's rates at its width of 48.
_TIMES_WIDTH = {"reverse": 0.29, "dpo": 0.048}
# Chosen on distilgpt2. Stronger DPO, or more weight on its winners, left only stock phrases.
_LEAD_IN: dict[str, dict[str, Any]] = {
    "reverse": {"steps": 300, "batch": 16, "learning_rate": 2e-3},
    "dpo": {
        "rounds": 3, "draws": 64, "batch": 16, "learning_rate": 3e-4, "supervised_weight": 0.3,
    },
}  # fmt: skip


def _filled(recipe: Recipe, defaults: dict[str, dict[str, Any]]) -> Recipe:
    parts = {name: getattr(recipe, name) for name in defaults}
    return recipe.model_copy(
        update={
            name: part.model_copy(update=defaults[name] | part.model_dump(exclude_unset=True))
            for name, part in parts.items()
        }
    )


def rates_for_width(recipe: Recipe, width: int) -> Recipe:
    """For a network that is trained whole. The rates of `Recipe` suit LoRA."""
    return _filled(recipe, {k: {"learning_rate": rate / width} for k, rate in _TIMES_WIDTH.items()})


def for_lead_ins(recipe: Recipe) -> Recipe:
    return _filled(recipe, _LEAD_IN)
