"""What this installation has, and whether each method computes on a device as on the CPU."""

import importlib
import os
import platform
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout, suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from holdsup.core.errors import MissingExtraError, missing_extra
from holdsup.core.machine import visible_cards
from holdsup.pipeline.provenance import processor

TOLERANCE = 0.01  # relative. Rounding gives far less, and a wrong kernel far more
_LIBRARIES = "holdsup torch transformers peft numpy scipy pandas pyarrow numba openmm snakemake dvc"


def _version(name: str) -> str | None:
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(name)
    return None


def _extras() -> dict[str, list[str]]:
    """The packages that each one still lacks."""
    lacking: dict[str, list[str]] = defaultdict(list)
    requirements = metadata.requires("holdsup") if _version("holdsup") else None
    for requirement in requirements or ():
        if found := re.fullmatch(r"([\w.-]+)[^;]*; extra == '([\w-]+)'", requirement):
            lacking[found[2]] += [] if _version(found[1]) else [found[1]]
    return dict(lacking)


def _lean() -> str | None:
    program = shutil.which("lean") or shutil.which("lean", path=Path(sys.prefix, "lean", "bin"))
    # elan's stand-in would download a toolchain to answer.
    if program is None or Path(program).with_name("elan").exists():
        return program and "through elan"
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.check_output([program, "--version"], text=True, timeout=20).strip()
    return "does not start"


def _cards() -> list[dict[str, Any]]:
    if not find_spec("torch"):
        return [{"name": card, "problem": "torch is not installed."} for card in visible_cards()]
    import torch

    from holdsup.training.devices import cuda_problem

    if not torch.cuda.is_available():
        return [{"name": card, "problem": cuda_problem()} for card in visible_cards()]
    cards = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    return [
        {
            "name": c.name,
            "gigabytes": round(c.total_memory / 1e9),
            "problem": cuda_problem(f"cuda:{n}"),
        }
        for n, c in enumerate(cards)
    ]


def _check(package: str, device: str) -> dict[str, Any]:
    if not find_spec(f"{package}.checkup"):
        return {"status": "skipped", "detail": "it does not use torch"}
    try:
        from holdsup.training.comparison import compare_with_cpu

        with redirect_stdout(sys.stderr):
            found = compare_with_cpu(importlib.import_module(f"{package}.checkup").run, device)
    except (ModuleNotFoundError, MissingExtraError) as error:
        return {
            "status": "skipped",
            "detail": f"it needs {error.name}" if error.name else str(error),
        }
    except Exception as error:  # whatever a device raises is the finding
        return {"status": "failed", "detail": f"{type(error).__name__}: {error}"[:500]}
    result: dict[str, Any] = {"status": "ok", "steps": found.steps, "seconds": found.seconds}
    if device != "cpu":
        result["speedup"] = found.cpu_seconds / found.seconds
    if not found.error <= TOLERANCE:
        return result | {"status": "failed", "detail": f"it is {found.error:.2g} off the CPU's"}
    return result | {"error": found.error}


def examine(
    methods: dict[str, str], device: str, progress: Callable[[str, int, int], None]
) -> dict[str, Any]:
    """`methods` gives each one's package. Raises InputError if `device` is not available."""
    if find_spec("torch"):
        from holdsup.training.devices import choose_device

        device = str(choose_device(device))
    elif device not in ("auto", "cpu"):
        raise missing_extra("sgld", "torch")
    device = "cpu" if device == "auto" else device
    checked: list[dict[str, Any]] = []
    for name, package in methods.items():
        progress("checking the methods", len(checked), len(methods))
        checked.append({"method": name, **_check(package, device)})
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    machine = {"system": platform.platform(), "processor": processor(), "cores": os.cpu_count()}
    versions = {name: _version(name) for name in _LIBRARIES.split()}
    cards = _cards()
    return {
        "machine": machine | {"gigabytes": round(memory / 1e9)},
        "versions": {"python": platform.python_version(), **versions},
        "extras": _extras(),
        "lean": _lean(),
        "cards": cards,
        "device": device,
        "methods": checked,
        "ok": all(row["status"] != "failed" for row in checked),
    }


def _method_line(row: dict[str, Any]) -> str:
    facts = [row["detail"]] if "detail" in row else [f"{row['error']:.1g} off the CPU's"]
    facts += [f"{row['speedup']:.2g} times its speed"] if "speedup" in row else []
    return f"  {row['method']:<24}{row['status']:<9}{', '.join(facts)}"


def as_lines(report: dict[str, Any]) -> Iterable[str]:
    yield "machine: {processor}, {cores} cores, {gigabytes} GB, {system}".format(
        **report["machine"]
    )
    yield "versions: " + ", ".join(f"{name} {v}" for name, v in report["versions"].items() if v)
    for title, is_whole in (("extras", True), ("extras not installed", False)):
        names = [name for name, lacking in report["extras"].items() if is_whole != bool(lacking)]
        yield f"{title}: {', '.join(names) or 'none'}"
    yield f"lean: {report['lean'] or 'not found'}"
    for card in report["cards"]:
        yield f"card: {card['name']}: {card['problem'] or str(card['gigabytes']) + ' GB'}"
    yield f"device: {report['device']}" + ", and there is no card" * (not report["cards"])
    yield from map(_method_line, report["methods"])
