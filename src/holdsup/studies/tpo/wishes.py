"""Hidden wishes that a program can check. A prompt never states its wish: only scores show it."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from holdsup.llm.protocol import user

_MOST = 3  # distinct words that count, so that a long list of them gains nothing
_SCENES = (
    "a walk in a park", "a day at the beach", "a visit to a village", "a Sunday at home",
    "a trip to a farm", "a summer picnic", "a morning market", "a camping trip",
    "a birthday party", "a garden in spring", "a boat ride on a lake", "an autumn hike",
    "a street fair", "an evening by a river", "a winter holiday", "a train ride in the country",
    "a school outing",
)  # fmt: skip


class Wish(NamedTuple):
    advice: str  # what a critic who had seen the wish would say
    words: str

    def score(self, response: str) -> float:
        found = re.findall(rf"\b({'|'.join(self.words.split())})s?\b", response.lower())
        return min(len(set(found)), _MOST) / _MOST


WISHES = {
    "colours": Wish(
        "Name several colours.",
        "red blue green yellow orange purple pink brown black white grey gray golden silver violet",
    ),
    "animals": Wish(
        "Name several animals.",
        "dog cat bird horse cow fish deer bear fox rabbit duck sheep owl squirrel wolf lion tiger "
        "elephant monkey giraffe zebra eagle hawk chicken pig goat dolphin whale frog bee elk",
    ),
    "food": Wish(
        "Name several foods or drinks.",
        "bread soup tea coffee cheese apple pizza pasta rice salad sandwich cake fruit vegetable "
        "juice milk chocolate egg snack cookie banana burger meat wine soda smoothie nut yogurt",
    ),
    "weather": Wish(
        "Say more about the weather.",
        "rain rainy sun sunny sunshine snow snowy wind windy cloud cloudy storm fog warm cold hot "
        "cool breeze temperature chilly humid",
    ),
    "family": Wish(
        "Name several members of a family.",
        "mother father mom dad sister brother son daughter parent child children kid grandma "
        "grandpa grandmother grandfather aunt uncle cousin wife husband sibling",
    ),
    "feelings": Wish(
        "Name several feelings.",
        "happy sad joy calm excited excitement anxious anxiety nervous proud lonely angry fear "
        "relaxed peace peaceful frustrated frustration bored boredom love stress relief tired "
        "happiness sadness anger",
    ),
}


def wish_prompts() -> list[dict[str, Any]]:
    """Each scene with each wish. Neighbours differ in both, as the two counts share no factor."""
    brief, wishes = {"role": "system", "content": "Be brief."}, list(WISHES)
    return [
        {
            "messages": [brief, *user(f"Describe {_SCENES[n % len(_SCENES)]} in a few words.")],
            "wish": wishes[n % len(wishes)],
        }
        for n in range(len(_SCENES) * len(wishes))
    ]


def wish_reward(prompt: str, response: str, row: Mapping[str, Any]) -> float:
    return WISHES[row["wish"]].score(response)
