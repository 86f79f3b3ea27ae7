"""VNN-LIB 1.0: flat inputs X_i and outputs Y_j, and assertions that describe the UNSAFE set."""

import math
import re
from dataclasses import dataclass, field
from itertools import chain, pairwise, product
from pathlib import Path
from typing import NoReturn

import numpy as np

from holdsup.core.errors import InputError
from holdsup.io.text import read_text
from holdsup.io.wording import shown
from holdsup.methods.ctbench.properties import Property, Region

MAX_BYTES = 2**26
MAX_WORDS = 2**23  # opening brackets, names and numbers
MAX_DEPTH = 100
MAX_CASES = 100_000  # once every `or` is multiplied out
MAX_TERMS = 2**24  # written on the way there, in the whole file
MAX_VALUES = 2**26  # in the boxes and rows of all cases

_TOKEN = re.compile(r"\s+|;.*|[()]|[^\s();]+")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_VARIABLE = re.compile(r"[XY]_(0|[1-9]\d{0,8})", re.ASCII)
_IGNORED = {"set-logic", "set-info", "set-option", "check-sat", "get-model", "get-value", "exit"}
_CONSTANT = ""

Sum = dict[str, float]  # a coefficient for each variable, and the constant


@dataclass(frozen=True)
class _Atom:
    terms: Sum  # they add up to <= 0
    strict: bool
    bounded: str | None = None  # the input that it bounds, if any


@dataclass(slots=True)
class _Form:
    line: int
    items: list["_Form | str"] = field(default_factory=list)


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path, self.declared, self.terms = path, set[str](), 0

    def fail(self, line: int, problem: str) -> NoReturn:
        raise InputError(f"{self.path}: line {line}: {problem}")

    def spend(self, terms: int, line: int) -> None:
        """Before writing them: a short formula can multiply out to gigabytes."""
        self.terms += terms
        if self.terms > MAX_TERMS:
            self.fail(line, f"multiplies out beyond the limit of {MAX_TERMS:,} terms. Split it.")

    def forms(self, text: str) -> list["_Form | str"]:
        stack, line, words = [_Form(0)], 1, 0
        for match in _TOKEN.finditer(text):
            token = match[0]
            if token[0] == ";" or token.isspace():
                line += token.count("\n")
                continue
            if (words := words + (token != ")")) > MAX_WORDS:
                self.fail(line, f"is beyond the limit of {MAX_WORDS:,} words. Split the property.")
            if token == "(":
                stack[-1].items.append(form := _Form(line))
                stack.append(form)
                if len(stack) > MAX_DEPTH:
                    self.fail(line, f"is nested beyond the limit of {MAX_DEPTH}. Flatten it.")
            elif len(stack) == 1:
                self.fail(line, f"{shown(token)} is outside any command. Comments start with ;")
            elif token == ")":
                stack.pop()
            else:
                stack[-1].items.append(token)
        if len(stack) > 1:
            self.fail(stack[1].line, "this ( is never closed. Check that the file is complete.")
        return stack[0].items

    def head(self, form: "_Form | str", line: int) -> tuple[str, list["_Form | str"], int]:
        if isinstance(form, str) or not form.items or not isinstance(form.items[0], str):
            self.fail(line, "expected an operator and its arguments, as in (<= X_0 1.0).")
        return form.items[0], form.items[1:], form.line

    def term(self, form: "_Form | str", line: int) -> Sum:
        if isinstance(form, str):
            if form in self.declared:
                return {form: 1.0}
            if not _NUMBER.fullmatch(form):
                self.fail(line, f"{shown(form)} is no number or declared variable. Correct it.")
            return {_CONSTANT: float(form)}
        name, arguments, line = self.head(form, line)
        if name not in ("+", "-", "*", "/") or not arguments:
            self.fail(line, f"the term {shown(name)} is not supported. Use +, -, * and /.")
        first = self.term(arguments[0], line)
        if name == "-" and len(arguments) == 1:
            return _add({}, first, -1)
        for argument in arguments[1:]:
            other = self.term(argument, line)
            if name in "+-":
                _add(first, other, 1 if name == "+" else -1)
                continue
            if name == "*" and first.keys() == {_CONSTANT}:
                first, other = other, first
            if other.keys() != {_CONSTANT} or (name == "/" and not other[_CONSTANT]):
                self.fail(line, "is not linear, or divides by zero. Scale by numbers only.")
            number = other[_CONSTANT]
            self.spend(len(first), line)
            first = {key: c * number if name == "*" else c / number for key, c in first.items()}
        return first

    def atom(self, smaller: Sum, larger: Sum, strict: bool, line: int) -> _Atom:
        terms = {name: value for name, value in _add({**smaller}, larger, -1).items() if value}
        if not all(abs(value) < 1e100 for value in terms.values()):
            self.fail(line, "has a number beyond 1e100. Use finite bounds.")
        variables = terms.keys() - {_CONSTANT}
        bounded = next((name for name in variables if name[0] == "X"), None)
        if bounded and len(variables) > 1:
            self.fail(line, "ties an input to another variable. Bound each input by numbers.")
        return _Atom(terms, strict, bounded)

    def cases(self, form: "_Form | str", line: int) -> list[list[_Atom]]:
        """The formula as an `or` of `and`s."""
        name, arguments, line = self.head(form, line)
        if name in ("and", "or") and arguments:
            parts = [self.cases(argument, line) for argument in arguments]
            return self.conjoin(parts, line) if name == "and" else list(chain(*parts))
        if name not in ("<=", ">=", "<", ">", "=") or len(arguments) < 2:
            self.fail(
                line, f"{shown(name)} with {len(arguments)} arguments is not supported. Use and, "
                "or, and comparisons by <=, >=, <, > or =.",
            )  # fmt: skip
        pairs = list(pairwise(self.term(argument, line) for argument in arguments))
        swapped = [(right, left) for left, right in pairs]
        ordered = {"<": pairs, ">": swapped, "=": pairs + swapped}[name[0]]
        return [[self.atom(*pair, name in ("<", ">"), line) for pair in ordered]]

    def conjoin(self, parts: list[list[list[_Atom]]], line: int) -> list[list[_Atom]]:
        count = math.prod(map(len, parts))
        if count > MAX_CASES:
            self.fail(line, f"its cases exceed the limit of {MAX_CASES:,}. Split the property.")
        self.spend(count * sum(max(1, *map(len, part)) for part in parts), line)
        return [list(chain(*choice)) for choice in product(*parts)]

    def declare(self, arguments: list["_Form | str"], line: int) -> None:
        name = arguments[0] if arguments else ""
        if not (isinstance(name, str) and _VARIABLE.fullmatch(name) and arguments[1:] == ["Real"]):
            self.fail(line, "declare each variable as (declare-const X_0 Real), or with Y.")
        self.declared.add(name)

    def size(self, letter: str) -> int:
        count = sum(name[0] == letter for name in self.declared)
        for index in range(max(1, count)):
            if f"{letter}_{index}" not in self.declared:
                raise InputError(f"{self.path}: {letter}_{index} is not declared. Declare it.")
        return count


def _add(total: Sum, other: Sum, factor: float) -> Sum:
    """In place, or a long sum would take quadratic time."""
    for name, coefficient in other.items():
        total[name] = total.get(name, 0) + factor * coefficient
    return total


def _narrow(box: np.ndarray, atoms: list[_Atom]) -> list[_Atom]:
    """Apply the bounds on inputs to `box`, which is (low, high), and return the other atoms."""
    others = []
    for atom in atoms:
        if (name := atom.bounded) is None:
            others.append(atom)
            continue
        index, slope = int(name[2:]), atom.terms[name]
        end = -atom.terms.get(_CONSTANT, 0) / slope + 0.0
        end = math.nextafter(end, -slope * math.inf) if atom.strict else end
        if slope > 0:
            box[1, index] = min(box[1, index], end)
        else:
            box[0, index] = max(box[0, index], end)
    return others


def _region(box: np.ndarray, clauses: list[list[_Atom]], outputs: int) -> Region:
    # Short clauses repeat their rows. One with no row is always met.
    clauses = [atoms or [_Atom({_CONSTANT: -1.0}, False)] for atoms in clauses]
    offsets = np.zeros((len(clauses), max(map(len, clauses))))
    rows = np.zeros((*offsets.shape, outputs))
    for clause, row in np.ndindex(offsets.shape):
        atom = clauses[clause][row % len(clauses[clause])]
        offset = atom.terms.get(_CONSTANT, 0.0)
        offsets[clause, row] = math.nextafter(offset, math.inf) if atom.strict else offset
        for name in atom.terms.keys() - {_CONSTANT}:
            rows[clause, row, int(name[2:])] = atom.terms[name]
    return Region(box[0], box[1], rows, offsets)


def read_vnnlib(path: Path | str) -> Property:
    path = Path(path)
    reader, parts, line = _Reader(path), [], 1
    for form in reader.forms(read_text(path, MAX_BYTES)):
        name, arguments, line = reader.head(form, line)
        if name == "declare-const":
            reader.declare(arguments, line)
        elif name == "assert" and len(arguments) == 1:
            parts.append(reader.cases(arguments[0], line))
        elif name not in _IGNORED:
            reader.fail(
                line, f"the command {shown(name)} is not supported in this form. Use VNN-LIB 1.0: "
                "declare-const, and assert with one formula.",
            )  # fmt: skip
    inputs, outputs = reader.size("X"), reader.size("Y")
    outer = np.array([[-np.inf], [np.inf]]).repeat(inputs, axis=1)
    common = _narrow(outer, [atom for part in parts if len(part) == 1 for atom in part[0]])
    cases = reader.conjoin([[common], *(part for part in parts if len(part) > 1)], line)
    height = max(sum(atom.bounded is None for atom in atoms) for atoms in cases)
    if len(cases) * (inputs + height * outputs) > MAX_VALUES:
        raise InputError(f"{path}: needs more than the limit of {MAX_VALUES:,} values. Split it.")

    by_box: dict[bytes, tuple[np.ndarray, list[list[_Atom]]]] = {}
    notes = set()
    for atoms in cases:
        clause = _narrow(box := outer.copy(), atoms)
        if len(empty := np.flatnonzero(box[0] > box[1])):
            notes.add(f"{path}: the bounds of X_{empty[0]} leave no input, so a case is vacuous.")
            continue
        for side, index in np.argwhere(np.isinf(box))[:1]:
            which = ("lower", "upper")[side]
            raise InputError(f"{path}: X_{index} has no {which} bound. Bound every input.")
        if not clause:
            notes.add(f"{path}: a case says nothing of the outputs, so all its inputs are unsafe.")
        by_box.setdefault(box.tobytes(), (box, []))[1].append(clause)
    regions = tuple(_region(box, clauses, outputs) for box, clauses in by_box.values())
    return Property(regions, inputs, outputs, tuple(sorted(notes)))
