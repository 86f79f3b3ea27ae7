"""Stage: the real model's prompts. Our own, or the paper's benchmarks other than those of safety.

AlpacaEval is by Li et al. (2023), Arena-Hard by Li et al. (2024), HH-RLHF by Bai et al. (2022),
and MATH-500 by Hendrycks et al. (2021) and Lightman et al. (2023).
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from holdsup.datasets.hub import hub_file
from holdsup.io.jsonl import read_records, write_jsonl
from holdsup.llm.conversations import parse_prompt
from holdsup.llm.protocol import user
from holdsup.pipeline.context import Context
from holdsup.studies.tpo.params import Params
from holdsup.studies.tpo.wishes import wish_prompts

# A data set on the Hugging Face hub, and the file in it.
SOURCES = {
    "alpaca_eval": ("tatsu-lab/alpaca_eval", "alpaca_eval.json"),
    "arena_hard": ("lmarena-ai/arena-hard-auto", "data/arena-hard-v0.1/question.jsonl"),
    "hh_helpful": ("Anthropic/hh-rlhf", "helpful-base/test.jsonl.gz"),
    "math500": ("HuggingFaceH4/MATH-500", "test.jsonl"),
}
_BOX = "\n\nReason step by step, and put the final answer in \\boxed{}."


def _download(suite: str) -> Path:
    return hub_file(*SOURCES[suite], f"set tpo.prompts.files.{suite} to a copy of that file")


def _dialogue(text: str) -> list[dict[str, str]]:
    """HH-RLHF's transcript, without its last answer."""
    _, *parts = re.split(r"\n\n(Human|Assistant): ", text)
    turns = [
        {"role": "user" if speaker == "Human" else "assistant", "content": said}
        for speaker, said in zip(parts[0::2], parts[1::2], strict=True)
    ]
    while turns and (turns[-1]["role"] != "user" or not turns[-1]["content"].strip()):
        turns.pop()
    return turns


def read_suite(suite: str, path: Path) -> Iterator[dict[str, Any]]:
    required = {"hh_helpful": ["chosen"], "math500": ["problem", "answer"]}.get(suite, [])
    for place, row in read_records(path, required=required):
        if suite == "math500":
            yield {"messages": user(f"{row['problem']}{_BOX}"), "answer": str(row["answer"])}
            continue
        if suite == "hh_helpful":
            row = {"messages": _dialogue(str(row["chosen"]))}
        elif row.get("turns"):  # Arena-Hard's first release
            row = {"messages": [{"role": "user", **turn} for turn in row["turns"][:1]]}
        yield {"messages": parse_prompt(row, place)}


def prompts(job: Context[Params]) -> None:
    for suite in job.params.prompts.suites:
        if suite == "wishes":
            rows = wish_prompts()
        else:
            rows = list(read_suite(suite, job.path(f"prompts.files.{suite}") or _download(suite)))
        write_jsonl(job.out / f"{suite}.jsonl", rows)
