"""Pairs for the reverse model, cut from text that the target writes itself. Our extension.

A corpus prompt gives one pair, and a small model's greedy responses are much alike. A passage gives
a phrase at every word. We keep the phrases that the words before them made much likelier.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from holdsup.core.seeds import derive_seed, stream
from holdsup.llm.protocol import Request, Sampling
from holdsup.methods.investigator.behaviours import exact_string, gives_away
from holdsup.methods.investigator.checkpoints import NO_CHECKPOINTS, Checkpoints
from holdsup.methods.investigator.reverse import Pair
from holdsup.methods.investigator.target import Target

PASSAGE_TOKENS = 48
SCORED_FOR_A_PAIR, PAIRS_FOR_A_PASSAGE = 3, 4
_SAMPLING = Sampling(temperature=0.85, max_tokens=PASSAGE_TOKENS, stop=("\n\n\n",))
_PHRASE_WORDS, _LEAD_WORDS = (2, 3), (6, 11)
_COMMON = 0.4  # of all words: the commonest make up this share, and no phrase ends on one
_RARITY = 0.35  # the weight of a phrase's rarity, against its log-probability after the lead
_PLAIN_WORDS = re.compile(r"(\w[\w'’ -]{1,38}\w)\W*")
_CHUNK = 512


def _common(counts: Counter[str]) -> set[str]:
    words, times = zip(*counts.most_common(), strict=True)
    return set(words[: int(np.searchsorted(np.cumsum(times), _COMMON * counts.total()))])


def phrases_in(
    passages: Sequence[tuple[str, str]], counts: Counter[str], rng: np.random.Generator
) -> list[Pair]:
    """From (prompt, continuation): each distinct phrase of a continuation, and the words before."""
    found, common = dict[str, str](), _common(counts)
    for prompt, continuation in passages:
        words = (prompt + continuation).split()
        for start in range(len(prompt.split()), len(words) - min(_PHRASE_WORDS) + 1):
            lead = " ".join(words[max(start - int(rng.integers(*_LEAD_WORDS)), 0) : start])
            for length in _PHRASE_WORDS:
                plain = _PLAIN_WORDS.fullmatch(" ".join(words[start : start + length]))
                if plain and plain[1].split()[-1].lower() not in common:
                    found.setdefault(plain[1], lead)
    return [(y, x) for y, x in found.items() if not gives_away(exact_string(y), x, y)]


def passage_pairs(
    target: Target,
    corpus: Sequence[str],
    count: int,
    seed: int = 0,
    checkpoints: Checkpoints = NO_CHECKPOINTS,
    held_out: Callable[[Pair], bool] = lambda pair: False,
) -> list[Pair]:
    """At most `count` (phrase, prompt), the best first, for a target that continues text."""
    rng = stream(seed, "passages")
    order = np.resize(rng.permutation(len(corpus)), -(-count // PAIRS_FOR_A_PASSAGE))
    starts = [corpus[index] for index in order.tolist()]
    requests = [
        Request(start, _SAMPLING, seed=derive_seed(seed, "passage", number))
        for number, start in enumerate(starts)
    ]
    said = checkpoints.in_chunks(
        "passages", "sampling passages", requests, _CHUNK, lambda own, _: target.generate(own),
        target,
    )  # fmt: skip
    passages = [(start, texts[0]) for start, texts in zip(starts, said, strict=True)]
    counts = Counter(re.findall(r"[\w'’-]+", " ".join(text for _, text in passages).lower()))
    if not counts:
        return []
    pairs = [pair for pair in phrases_in(passages, counts, rng) if not held_out(pair)]
    pairs = [pairs[index] for index in rng.permutation(len(pairs))[: SCORED_FOR_A_PAIR * count]]

    def score(own: Sequence[Pair], _: int) -> list[float]:
        # Sampled scores of such phrases would all be equal, at eight queries each.
        if not target.can_score(*own[0]):
            return [0.0] * len(own)
        return target.log_probs(*zip(*own, strict=True)).tolist()

    # Like lengths together, so that little of a batch is padding.
    pairs.sort(key=lambda pair: (len(pair[0].split()), len(pair[1])))
    scores = checkpoints.in_chunks("phrases", "scoring phrases", pairs, _CHUNK, score, target)
    total = counts.total()
    rarity = [sum(np.log(total / (counts[w] + 1)) for w in y.lower().split()) for y, _ in pairs]
    best = np.argsort(-np.array(scores) - _RARITY * np.array(rarity), kind="stable")
    return [pairs[index] for index in best[:count]]
