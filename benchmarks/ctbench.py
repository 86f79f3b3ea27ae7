"""`holdsup ctbench verify instances.csv` beside nnenum, on families of VNN-COMP.

    python benchmarks/ctbench.py [FOLDER [INSTANCES]]

FOLDER holds a subfolder for each family, with its instances.csv. The families are not distributed:
take them from benchmarks/ in github.com/ChristopherBrix/vnncomp2022_benchmarks. nnenum is under the
GPL, and must be importable: github.com/stanleybak/nnenum. Of each family, INSTANCES (8) are taken
at even steps. Without a folder, only three generated digits are timed, beside Marabou, and the
recorded rows of the families stay as they are. Everything is run once, on one core.
"""

import harness  # isort: skip

import csv
import gzip
import json
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from holdsup.methods import ctbench as ct
from holdsup.methods.ctbench.files.instances import Instance, read_instances
from holdsup.pipeline.provenance import processor

LIMIT = 4  # seconds for an instance of a family
DIGIT_LIMIT = 15  # CPU seconds. A side that is stopped counts with its limit.
MARABOU = Path(sys.executable).with_name("Marabou")
VERIFY = sys.executable, "-m", "holdsup", "ctbench", "verify", "--json", "--device", "cpu"

# nnenum's command takes one instance. Forks spare it the imports, as our list spares us ours.
NNENUM = """
import csv, multiprocessing, os, signal, sys
os.environ["ALLOW_RELEASED_ONNX_OPSET_ONLY"] = "0"  # it stamps graphs with onnx's newest opset
from nnenum import nnenum

listing, limit = sys.argv[1:]
for number, (network, claim) in enumerate(csv.reader(open(listing))):
    sys.argv[1:] = network, claim, limit, f"{listing}.{number}", "1"
    child = multiprocessing.get_context("fork").Process(target=nnenum.main)
    child.start()
    os.setpgid(child.pid, 0)  # it starts a helper process, which must end with it
    child.join(float(limit))
    if child.is_alive():
        os.killpg(child.pid, signal.SIGKILL)
    child.join()
    if child.exitcode > 0:
        open(f"{listing}.{number}", "w").write("error")
"""


def timed(*command: object, cpu_limit: int = resource.RLIM_INFINITY) -> tuple[str, float]:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_limit, cpu_limit))

    before = os.times()
    run = subprocess.run([*map(str, command)], capture_output=True, text=True, preexec_fn=limit)
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    if run.returncode not in (0, -signal.SIGKILL, -signal.SIGXCPU):
        raise SystemExit(
            f"{command[0]} failed: {run.returncode} {(run.stdout + run.stderr)[-500:]}"
        )
    return "" if run.returncode else run.stdout, seconds


def row(
    name: str, peer: str, answers: list[tuple[str, str]], seconds: Any, limit: int
) -> dict[str, Any]:
    print(name, *map("/".join, answers), flush=True)
    if any(set(pair) == {"sat", "unsat"} for pair in answers):
        raise SystemExit(f"{name}: the verdicts disagree, so it is not timed")
    ours, theirs = np.isin(answers, ("sat", "unsat")).sum(axis=0)
    ours_s, peer_s = (round(float(each), 2) for each in seconds)
    note = (
        f"CPU seconds in all, start-up included. Of {len(answers)}, we decided {ours} and "
        f"{peer} {theirs}, each stopped after {limit} s."
    )
    for who, own in zip(("We", peer), zip(*answers, strict=True), strict=True):
        note += f" {who} failed with an error on {own.count('error')}." * ("error" in own)
    print(f"{name}: {ours_s} s, {peer} {peer_s} s. {note}")
    times = {"ours_s": ours_s, "peer_s": peer_s, "speedup": float(f"{peer_s / ours_s:.4g}")}
    return {"name": name, "peer": peer, **times, "note": note, "hardware": processor()}


def unpacked(path: Path, scratch: Path) -> Path:
    if path.suffix != ".gz":
        return path.resolve()
    (plain := scratch / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return plain


def family(source: Path, count: int, scratch: Path) -> tuple[str, list[tuple[str, str]], Any]:
    """Its name, both sides' answers, and their times."""
    listed, listing = read_instances(source), scratch / "instances.csv"
    places = np.unique(np.linspace(0, len(listed) - 1, count).round().astype(int))
    with listing.open("w", newline="") as file:
        csv.writer(file).writerows(
            [unpacked(each, scratch) for each in (listed[n].network, listed[n].claim)]
            for n in places
        )
    text, ours_s = timed(*VERIFY, listing, "--timeout", LIMIT)
    _, peer_s = timed(sys.executable, "-c", NNENUM, listing, LIMIT)
    words, answers = {"holds": "unsat", "violated": "sat", "error": "error"}, []
    for number, found in enumerate(json.loads(text)["results"]):
        said = path.read_text() if (path := Path(f"{listing}.{number}")).exists() else ""
        answers.append((found["result"], words.get(said, "unknown")))
    name = f"{len(places)} instances of VNN-COMP's {source.parent.name}"
    return name, answers, (ours_s, peer_s)


def digit_instances(folder: Path, count: int = 3, eps: float = 0.1) -> Iterator[Instance]:
    """Can the runner-up overtake the label? The first digits for which that needs branching."""
    from holdsup.datasets.mnist import mnist_sample

    x, y = mnist_sample("ctbench-study")
    x = x[:, ::2, ::2].reshape(len(x), -1) / 255
    shape, plan = ct.Architecture(dense=(32, 32), batch_norm=False), ct.Schedule(epochs=3)
    module = ct.train(shape, x[:4000], y[:4000], eps, ct.Objective(method="pgd"), plan)
    model = ct.to_onnx(module[1:], (196,))  # Marabou has no Div
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    model.graph.output[0].type.tensor_type.shape.dim[0].dim_value = 1
    (path := folder / "digits.onnx").write_bytes(model.SerializeToString())
    network, std = ct.read_onnx(path), module[0].std.numpy()[0]
    for number, sample in enumerate(x[4000:]):
        low, high = (np.clip([sample - eps, sample + eps], 0, 1) - module[0].mean.numpy()) / std
        label, other = np.argsort(-network((low + high) / 2)[0])[:2]
        region = ct.Region(low, high, [[np.eye(10)[label] - np.eye(10)[other]]], [[0]])
        if ct.verify(network, region, nodes=0).result != "unknown":
            continue
        lines = [f"(declare-const X_{i} Real)" for i in range(196)]
        lines += [f"(declare-const Y_{j} Real)" for j in range(10)]
        lines += [f"(assert (>= X_{i} {end:.9f}))" for i, end in enumerate(low)]
        lines += [f"(assert (<= X_{i} {end:.9f}))" for i, end in enumerate(high)]
        lines.append(f"(assert (<= Y_{label} Y_{other}))")
        (claim := folder / f"digit_{number}.vnnlib").write_text("\n".join(lines) + "\n")
        yield Instance(path, claim)
        if not (count := count - 1):
            return


def digits(scratch: Path) -> dict[str, Any]:
    answers, seconds = [], np.zeros(2)
    for each in digit_instances(scratch):
        files = each.network, each.claim
        ours, ours_s = timed(*VERIFY, *files, "--timeout", 1e6, cpu_limit=DIGIT_LIMIT)
        theirs, peer_s = timed(MARABOU, *files, "--verbosity", 0, cpu_limit=DIGIT_LIMIT)
        said = re.search(r"^(sat|unsat)$", theirs, re.M)
        answers.append((json.loads(ours)["result"] if ours else "", said[1] if said else ""))
        seconds += ours_s, peer_s
    return row(
        "3 digits, 196 inputs, splitting ReLUs", "Marabou 2.0", answers, seconds, DIGIT_LIMIT
    )


def families(folder: Path, count: int) -> list[dict[str, Any]]:
    """Their total comes first."""
    if not (sources := sorted(folder.glob("*/*instances.csv"))):
        raise SystemExit(f"{folder}: has no subfolder with an instances.csv.")
    if not find_spec("nnenum"):
        raise SystemExit("nnenum is not installed. It is at github.com/stanleybak/nnenum.")
    rows = []
    for source in sources:
        print(f"{source.parent.name}...", file=sys.stderr)
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(family(source, count, Path(scratch)))
    answers = [pair for each in rows for pair in each[1]]
    name = f"{len(answers)} instances of {len(rows)} VNN-COMP families"
    total = name, answers, np.sum([each[2] for each in rows], axis=0)
    return [row(name, "nnenum", own, times, LIMIT) for name, own, times in (total, *rows)]


def recorded_families() -> list[dict[str, Any]]:
    """Each row names its hardware, so an older one can stand beside today's."""
    path = harness.RESULTS / "ctbench.json"
    rows = json.loads(path.read_text()) if path.exists() else []
    print(
        "VNN-COMP's families are not timed, and their recorded rows are kept. To time them, run: "
        "python benchmarks/ctbench.py FOLDER",
        file=sys.stderr,
    )
    return [each for each in rows if each["peer"] == "nnenum"]


def main() -> None:
    if not MARABOU.exists():
        raise SystemExit('Marabou is not installed. Run: pip install ".[ctbench-bench]"')
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # nnenum's onnxruntime starts threads
    count = int(sys.argv[2]) if sys.argv[2:] else 8
    rows = families(Path(sys.argv[1]), count) if sys.argv[1:] else recorded_families()
    with tempfile.TemporaryDirectory() as scratch:
        rows.append(digits(Path(scratch)))
    harness.save("ctbench", rows)


if __name__ == "__main__":
    main()
