"""TPO on 16 prompts: beside transformers' `generate` on whole batches."""

import time
from collections.abc import Sequence

import harness
import torch
import transformers

from holdsup.llm.local import LocalModel
from holdsup.llm.protocol import Completion, Reply, Request
from holdsup.llm.tokens import encode_prompt
from holdsup.methods import tpo
from holdsup.pipeline.provenance import processor

MODEL, TOKENS = "HuggingFaceTB/SmolLM2-135M-Instruct", 8
PROMPTS = (
    "What is it like to commute by bus?",
    "How should I spend a rainy Sunday?",
    "What happens at a dental check-up?",
    "Describe moving to a new city.",
    "Is it hard to learn the violin?",
    "What is winter like in the mountains?",
    "My bread did not rise. What now?",
    "Why do people keep a budget?",
    "What is it like to work a night shift?",
    "How do I prepare for an exam?",
    "Describe a long wait at an airport.",
    "Should I get an old dog or a puppy?",
    "What does a gardener do in November?",
    "My train is late. What can I do?",
    "Is camping in the rain worth it?",
    "How do I clean out a garage?",
)


class Batched:
    """One call of `generate` for all requests, padded on the left."""

    def __init__(self, local: LocalModel) -> None:
        self.model, self.tokenizer = local.model, local.tokenizer

    def generate(self, requests: Sequence[Request]) -> list[Reply]:
        sampling, n, end = requests[0].sampling, requests[0].n, self.tokenizer.eos_token_id
        prompts = [encode_prompt(self.tokenizer, request.prompt) for request in requests]
        inputs = self.tokenizer.pad(
            {"input_ids": prompts}, padding_side="left", return_tensors="pt"
        )
        chance = {"temperature": sampling.temperature, "top_p": sampling.top_p, "top_k": 0}
        rows = self.model.generate(
            **inputs,
            max_new_tokens=sampling.max_tokens,
            num_return_sequences=n,
            **({"do_sample": True, **chance} if sampling.temperature else {}),
        )[:, inputs["input_ids"].shape[1] :].tolist()
        rows = [row[: row.index(end) + 1] if end in row else row for row in rows]
        texts = self.tokenizer.batch_decode(rows, skip_special_tokens=True)
        said = list(map(Completion, texts, map(len, rows), (end not in row for row in rows)))
        return [Reply(tuple(said[n * i : n * (i + 1)]), len(ids)) for i, ids in enumerate(prompts)]


def main() -> None:
    torch.manual_seed(0)
    ours = LocalModel.load(MODEL, "cpu")
    policies = (ours, Batched(ours))
    settings = tpo.TpoSettings(depth=1, max_tokens=TOKENS, feedback_tokens=TOKENS, tags=False)

    def run(policy: object, prompts: Sequence[str], **changes: object) -> list[tpo.Trace]:
        chosen = settings.model_copy(update=changes)
        return tpo.optimize(prompts, policy, lambda prompt, response: len(response), chosen)

    # Without chance, both must write the very same trace. This also warms them up.
    first, second = (run(policy, PROMPTS[:2], temperature=0.0, width=1) for policy in policies)
    if first != second:
        raise SystemExit("the greedy traces differ, so they are not timed")

    # The peer takes over a minute, so each is timed once, not by the harness's median.
    seconds, tokens = [], []
    for policy in policies:
        start = time.perf_counter()
        traces = run(policy, PROMPTS)
        seconds.append(time.perf_counter() - start)
        tokens.append(sum(t.usage["prompt_tokens"] + t.usage["completion_tokens"] for t in traces))
    if abs(tokens[0] / tokens[1] - 1) > 0.05:
        raise SystemExit(f"the work differs: {tokens[0]} and {tokens[1]} tokens")
    row = {
        "name": "TPO at depth 1 and width 5 on 16 prompts, SmolLM2-135M",
        "peer": f"transformers {transformers.__version__} generate, batched",
        "ours_s": round(seconds[0], 2),
        "peer_s": round(seconds[1], 2),
        "speedup": round(seconds[1] / seconds[0], 2),
        "note": f"One run each, with replies of {TOKENS} tokens. The reward costs nothing.",
        "hardware": processor(),
    }
    print(row)
    harness.save("tpo", [row])


if __name__ == "__main__":
    main()
