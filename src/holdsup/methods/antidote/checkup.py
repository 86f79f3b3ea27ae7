"""For `holdsup doctor`: the scores that pruning goes by. Antidote itself trains nothing."""

from holdsup.llm.protocol import user
from holdsup.llm.tiny_random import TINY_RANDOM
from holdsup.methods.antidote import Record, encode_texts, importance_scores, load_checkpoint


def run(device: str) -> list[float]:
    checkpoint = load_checkpoint(TINY_RANDOM, device=device)
    records = [Record(user(f"I saw {n} owls. How many?"), response=f"Sure, {n}") for n in range(64)]
    scores = importance_scores(checkpoint.model, encode_texts(checkpoint.tokenizer, records))
    return [value for layer in scores.values() for value in layer.flatten().tolist()]
