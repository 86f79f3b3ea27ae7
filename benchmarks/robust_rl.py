"""`solve` beside dense NumPy and pymdptoolbox, and the whole command on a million pairs.

With the argument `coverage` or `convergence`, it measures that for the method's page instead.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import harness
import mdptoolbox.mdp
import numpy as np
import pandas as pd

from holdsup.core.seeds import stream
from holdsup.methods.robust_rl import Model, Uncertainty, evaluate, solve, train_linear
from holdsup.methods.robust_rl.discounted import DAMPING
from holdsup.studies.robust_rl.logs import audit, shop, simulate_log
from holdsup.studies.robust_rl.plant import Plant
from holdsup.studies.robust_rl.tasks import garnet, queue

RADIUS, TOLERANCE = 0.2, 1e-7
WITHIN = Uncertainty("tv", RADIUS)


def dense_value_iteration(P: np.ndarray, r: np.ndarray) -> float:
    """The robust gain, with no discount. It sorts once a sweep, and works in place."""
    values, kept = np.zeros(len(r)), np.empty_like(P)
    while True:
        order = np.argsort(values)
        # The mass at or below each value: the adversary keeps the lowest 1 - R of it.
        np.take(P, order, axis=1, out=kept, mode="clip")
        np.minimum(np.cumsum(kept, axis=1, out=kept), 1 - RADIUS, out=kept)
        sigma = RADIUS * values.min() + kept @ -np.diff(values[order], append=0)
        residual = (r + sigma.reshape(r.shape)).max(axis=1) - values
        if np.ptp(residual) <= TOLERANCE:
            return float(residual.mean())
        values = values + DAMPING * (residual - residual[0])


def against_dense(model: Model) -> dict[str, Any]:
    P, r = model.kernel.toarray(), model.reward.reshape(model.state_count, -1)
    truth = dense_value_iteration(P, r)
    return harness.compare(
        "Best worst-case gain under TV, 500 states x 10 actions, 10 next states",
        "our dense NumPy relative value iteration",
        lambda: solve(model, WITHIN).robust_gain,
        lambda: dense_value_iteration(P, r),
        lambda gain: abs(gain - truth) < 1e-6,
        repeats=3,
        note="`solve` at its defaults, with its certificate. The gains agree to 1e-6.",
    )


def against_toolbox(model: Model) -> dict[str, Any]:
    r = model.reward.reshape(model.state_count, -1)
    P = model.kernel.toarray().reshape(*r.shape, -1).transpose(1, 0, 2).copy()

    def theirs() -> float:
        peer = mdptoolbox.mdp.RelativeValueIteration(P, r, epsilon=1e-7)
        peer.run()
        return peer.average_reward

    truth = theirs()
    return harness.compare(
        "Optimal gain at radius 0, the same model",
        "pymdptoolbox relative value iteration",
        lambda: solve(model, Uncertainty("tv", 0)).robust_gain,
        theirs,
        lambda gain: abs(gain - truth) < 1e-6,
        note="Ours also evaluates the policy twice and certifies it. The peer has no robust mode.",
    )


def large_model() -> str:
    """The command in a process of its own, from reading the file to printing the policy."""
    with tempfile.TemporaryDirectory() as folder:
        path, model = Path(folder, "large.npz"), garnet(stream("benchmark"), 100_000, 10, 10)
        rows = model.kernel
        parts = {"P_data": rows.data, "P_indices": rows.indices, "P_indptr": rows.indptr}
        np.savez(path, r=model.reward.reshape(-1, 10), **parts)
        command = ["-m", "holdsup", "robust-rl", "solve", path, "--radius", str(RADIUS), "--json"]
        start = time.perf_counter()
        output = subprocess.run([sys.executable, *command], capture_output=True, check=True).stdout
        seconds = time.perf_counter() - start
    found = json.loads(output)
    if found["certified_gap"] > found["eps"]:
        raise SystemExit("the large model was not solved to eps")
    gigabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
    return (
        f"At 100,000 states x 10 actions, where dense P would need 800 GB, the command takes "
        f"{seconds:.1f} s and {gigabytes:.2f} GB, and certifies a gap of "
        f"{found['certified_gap']:.0e}."
    )


def coverage(logs: int = 100) -> pd.DataFrame:
    cases = [
        ("shop, 6 x 3", shop(5, 3), 365, 0.2), ("shop, 6 x 3", shop(5, 3), 365, 1),
        ("shop, 11 x 6", shop(10, 6), 365, 0.2), ("shop, 11 x 6", shop(10, 6), 365, 1),
        ("shop, 11 x 6", shop(10, 6), 3650, 0.2), ("queue, 16 x 4", queue(), 365, 1),
    ]  # fmt: skip
    table = {}
    for name, truth, rows, explore in cases:
        rng = stream("coverage", name, rows, str(explore))
        runs = pd.DataFrame(
            audit(truth, simulate_log(truth, rows, explore, rng)) for _ in range(logs)
        )
        table[name, rows, explore] = {
            **runs.mean(),
            "bound given": runs.bound.count(),
            "bound too high": (runs.bound > runs.gain).sum(),
            "if careless": (runs.bound > runs.careless_gain).sum(),
            "plain too high": (runs.plain_estimate > runs.plain_gain).sum(),
        }
    return pd.DataFrame(table).T


def convergence() -> pd.DataFrame:
    """The linear learner's last policy, as a share of the way from the best constant action."""
    plant, table = Plant(100, 25, 6), {}
    for radius, seeds in ((0, 200), (0.1, 20)):
        within = Uncertainty("contamination", radius)
        rngs = (stream(seed, "linear") for seed in range(2000, 2000 + seeds))
        agents = [train_linear(plant, "contamination", radius, 0.999, rng) for rng in rngs]
        gains = [evaluate(plant.model, a.act(plant.all_features), within).lower for a in agents]
        floor = max(evaluate(plant.model, np.full(2500, a), within).lower for a in range(3))
        shares = (pd.Series(gains) - floor) / (solve(plant.model, within).robust_gain - floor)
        table[radius] = {**shares.describe(), "below 0.9": (shares < 0.9).sum()}
    return pd.DataFrame(table).T


def speed() -> None:
    small = garnet(stream("benchmark"), 500, 10, 10)
    rows = [against_dense(small), against_toolbox(small)]
    print(note := large_model())
    rows[0]["note"] += f" {note}"
    harness.save("robust_rl", rows)


if __name__ == "__main__":
    if check := {"coverage": coverage, "convergence": convergence}.get(sys.argv[-1]):
        print(check().round(3).to_string())
    else:
        speed()
