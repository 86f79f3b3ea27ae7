"""What `holdsup malot prove` reads and writes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from holdsup.core.errors import InputError
from holdsup.core.files import check_output, write_text
from holdsup.io.jsonl import write_jsonl
from holdsup.io.text import read_text
from holdsup.methods.malot import attempts as records
from holdsup.methods.malot.lean_files import BrokenFileError, FilledFile, fill_file
from holdsup.methods.malot.loop import TOO_LONG
from holdsup.methods.malot.problems import MAX_TEXT, Problem, read_problems
from holdsup.methods.malot.solver import Solver
from holdsup.methods.malot.toolchain import LeanError


@dataclass(frozen=True)
class Files:
    source: Path
    content: str | list[Problem]  # a Lean file's text, or the rows of JSON Lines
    output: Path
    log: Path  # of every attempt
    export: Path | None

    def check_outputs(self, templates: Path | None, *, force: bool) -> None:
        taken = [self.source, *filter(None, [templates])]
        for path in filter(None, (self.output, self.log, self.export)):
            check_output(path, force=force, inputs=taken)
            taken.append(path)


def open_files(
    source: Path, header: str, output: Path | None, log: Path | None, export: Path | None
) -> Files:
    """Read `source`, and name the outputs that the user did not."""
    name = Path(source.name.removesuffix(".gz"))
    is_lean = name.suffix.lower() == ".lean"
    content = read_text(source, MAX_TEXT) if is_lean else read_problems(source, header)
    output = output or source.with_name(f"{name.stem}.proved.{'lean' if is_lean else 'jsonl'}")
    log = log or output.parent / f"{output.stem.removesuffix('.proved')}.attempts.jsonl"
    return Files(source, content, output, log, export)


def _prove_rows(problems: Sequence[Problem], solver: Solver, output: Path) -> FilledFile:
    """The rows again, each with its `proof`, or null."""
    reasons = solver.checker.unusable(problems)
    usable = [problem for problem, reason in zip(problems, reasons, strict=True) if not reason]
    solved, outcome, rows = iter(solver(usable)), FilledFile("", list(problems)), []
    for number, (problem, reason) in enumerate(zip(problems, reasons, strict=True), 1):
        outcome.attempts.append([] if reason else next(solved))
        won = next((a.verdict for a in outcome.attempts[-1] if a.verdict.accepted), None)
        reason = None if won else reason or "no proof was found"
        outcome.left += [f"row {number}: {problem.name}: {reason}"] * bool(reason)
        exact = {"header": problem.header, "formal_statement": problem.statement}
        found = {"proof": won and won.proof, "axioms": list(won.axioms) if won else []}
        rows.append({**problem.row, **exact, **found, "accepted": bool(won), "reason": reason})
    write_jsonl(output, rows)
    return outcome


def _prove_text(path: Path, text: str, solver: Solver, output: Path, log: Path) -> FilledFile:
    try:
        filled = fill_file(text, solver.checker, solver, partial(solver.progress, "Theorems"))
    except BrokenFileError as error:
        write_jsonl(log, records.attempt_rows(error.filled.problems, error.filled.attempts))
        raise InputError(f"{path}: {error}. Copy the proofs from {log} by hand.") from error
    except LeanError as error:
        raise InputError(f"{path}: {error}") from error
    write_text(output, filled.text)
    return filled


def _summarize(outcome: FilledFile, rounds: int) -> dict[str, Any]:
    attempts = [attempt for own in outcome.attempts for attempt in own]
    by_round = records.proved_by_round(outcome.attempts, rounds)
    too_long = sum(attempt.verdict == TOO_LONG for attempt in attempts)
    return {
        "theorems": by_round[-1] + len(outcome.left),
        "proved": by_round[-1],
        "proved_by_round": by_round,
        "attempts": len(attempts),
        "timeouts": sum(attempt.verdict.status == "timeout" for attempt in attempts),
        "crashes": sum(attempt.verdict.status == "crash" for attempt in attempts),
        "tokens": sum(attempt.tokens for attempt in attempts),
        "warnings": [f"{too_long:,} prompts did not fit the model's context, or were refused."]
        * bool(too_long),
    }


def prove_file(files: Files, solver: Solver) -> dict[str, Any]:
    """Writes all outputs, and returns the summary."""
    if isinstance(files.content, str):
        outcome = _prove_text(files.source, files.content, solver, files.output, files.log)
    else:
        outcome = _prove_rows(files.content, solver, files.output)
    write_jsonl(files.log, records.attempt_rows(outcome.problems, outcome.attempts))
    if files.export:
        write_jsonl(files.export, records.correction_rows(outcome.problems, outcome.attempts))
    written = {"output": str(files.output), "attempts_file": str(files.log)}
    return written | _summarize(outcome, solver.settings.rounds) | {"left": outcome.left}
