"""What `holdsup malot train` does around the three stages: from a user's files to a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from holdsup.core.errors import InputError
from holdsup.core.folders import MODEL_FILES, discard_checkpoints, writing_folder
from holdsup.io.settings import parse_settings, read_yaml
from holdsup.llm.loading import load_causal_lm
from holdsup.llm.small import write_model
from holdsup.methods.malot import lessons
from holdsup.methods.malot.checker import Checker
from holdsup.methods.malot.problems import read_proofs
from holdsup.methods.malot.settings import TransferSettings
from holdsup.methods.malot.solver import Progress
from holdsup.methods.malot.templates import SAVED_AS, Templates
from holdsup.methods.malot.transfer import STAGES, TransferReport, transfer_learn
from holdsup.training.devices import choose_device
from holdsup.training.parallel import from_leader, is_leader, wait_for_all


def transfer_settings(
    file: Path | None, each: dict[str, Any], max_tokens: int | None
) -> TransferSettings:
    """The defaults, then the file's values, then the options that apply to `each` stage."""
    raw, given = TransferSettings().model_dump(), (read_yaml(file) if file else None) or {}
    for key, value in given.items():
        both = isinstance(value, dict) and isinstance(raw.get(key), dict)
        raw[key] = raw[key] | value if both else value
    raw = parse_settings(TransferSettings, raw, str(file)).model_dump()
    for stage in STAGES:
        raw[stage] |= {key: value for key, value in each.items() if value is not None}
    raw["gather"] |= {} if max_tokens is None else {"max_tokens": max_tokens}
    return parse_settings(TransferSettings, raw, "options")


@dataclass
class Course:
    """The data of the three stages. It is read at once, since that fails faster than Lean."""

    reasoning: Path
    proofs: Path
    corrections: Path | None
    header: str

    def __post_init__(self) -> None:
        self.worked = lessons.read_reasoning(self.reasoning)
        self.pairs = read_proofs(self.proofs, self.header)
        self.rows = (
            lessons.read_corrections(self.corrections, self.header) if self.corrections else []
        )


def _warnings(course: Course, right: int, mended: int, report: TransferReport) -> list[str]:
    dropped = {
        f"rows of {course.proofs} that Lean does not pass": len(course.pairs) - right,
        f"rows of {course.corrections} on which Lean disagrees": len(course.rows) - mended,
        "examples that do not fit the model's context": sum(report.too_long.values()),
    }
    return [
        *(f"left out {count:,} {what}." for what, count in dropped.items() if count),
        *(f"the stage {stage} was skipped." for stage in STAGES if stage not in report.losses),
    ]


def teach(
    model: str,
    course: Course,
    checker: Checker,
    settings: TransferSettings,
    templates: Templates,
    output: Path,
    *,
    device: str,
    seed: int,
    progress: Progress,
) -> dict[str, Any]:
    """Writes the trained model to `output`, and returns the summary."""
    place, resume = choose_device(device), Path(f"{output.absolute()}.resume")
    network, tokenizer = load_causal_lm(model)
    right = from_leader(lambda: lessons.right_proofs(course.pairs, checker, course.proofs))
    mended = from_leader(lambda: lessons.real_corrections(course.rows, checker))
    report = transfer_learn(
        network.to(place), tokenizer, course.worked, right, checker, settings, templates, seed=seed,
        resume=resume, corrections=mended if course.corrections else None, progress=progress,
    )  # fmt: skip
    if not report.losses:
        raise InputError(f"{model}: no example fits its context, or all steps are 0. Change that.")
    wait_for_all()
    if is_leader():
        with writing_folder(output, SAVED_AS, MODEL_FILES) as folder:
            write_model(network, tokenizer, folder)
            templates.save(folder)
        stage = "[0-9a-f]" * 20  # as `transfer` names its files
        discard_checkpoints(resume, stage, f"{stage}.json", f"{stage}.safetensors")
    return {
        "output": str(output),
        "examples": report.examples,
        "last_loss": {stage: losses[-1] for stage, losses in report.losses.items()},
        "warnings": _warnings(course, len(right), len(mended), report),
    }
