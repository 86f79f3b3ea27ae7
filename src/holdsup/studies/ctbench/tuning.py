"""Stages: the same number of trials for each tuned method, scored on validation images."""

from functools import partial

import numpy as np
import pandas as pd

from holdsup.core.files import write_json
from holdsup.methods.ctbench.certification import certify
from holdsup.methods.ctbench.onnx_reader import read_onnx
from holdsup.methods.ctbench.settings import CERTIFIED, MethodName
from holdsup.pipeline.cases import Rows, run_cases
from holdsup.pipeline.context import Context
from holdsup.studies.ctbench.params import RIVALS, Params, Task
from holdsup.studies.ctbench.splits import load_split
from holdsup.studies.ctbench.training import trained
from holdsup.verdicts.gates import tuned_inside


def tune(job: Context[Params]) -> None:
    task, effort = job.params.recipes[job.keys["task"]], job.params.certification.effort
    x, y = load_split(job.input("data") / task.source, "validation")

    def run(method: MethodName, trial: int) -> Rows:
        system = task, task.objective(method, trial)
        network = read_onnx(trained(job, f"{method}-{trial}", system, label=method))
        # Each method is scored by its own aim: to be certified, or to withstand the attack.
        aims_at_proof = method in CERTIFIED
        own = effort if aims_at_proof else effort.model_copy(update={"nodes": 0})
        good = ("certified",) if aims_at_proof else ("certified", "unknown")
        score = np.mean(
            [each.verdict in good for each in certify(network, x, y, task.eps, effort=own)]
        )
        return [{"system": method, "trial": trial, "score": score}]

    # IBP and the newer method are always scored, so that their gate can say what is missing.
    tuned = [name for name, own in task.trials.items() if name in RIVALS or len(own) > 1]
    cases = [partial(run, name, trial) for name in tuned for trial in range(len(task.trials[name]))]
    run_cases(job, "trials", cases)


def _is_inside(key: str, tried: pd.Series, value: float) -> bool:
    is_full = key in ("ibp_share", "box_share", "robust_weight") and value == 1  # no grid goes on
    return is_full or tuned_inside(tried, value)


def best_trials(task: Task, scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each trial: its mean score, whether it won, and whether it is inside its grid."""
    rows = []
    for method in [name for name in task.trials if name in set(scores.system)]:
        own = scores[scores.system == method].groupby("trial").score
        tried = pd.DataFrame(task.objective(method, n).model_dump() for n in range(own.ngroups))
        varied = tried.columns[tried.nunique() > 1]
        for trial, given in enumerate(task.trials[method]):
            inside = [_is_inside(key, tried[key], tried[key][trial]) for key in varied]
            rows.append({
                "system": method, "trial": trial,
                "settings": ", ".join(f"{k} {value}" for k, value in given.items()) or "defaults",
                "seeds": own.size()[trial], "score": own.mean()[trial],
                "chosen": trial == own.mean().idxmax(), "inside": bool(inside) and all(inside),
            })  # fmt: skip
    return pd.DataFrame(rows)


def choose(job: Context[Params]) -> None:
    task = job.params.recipes[job.keys["task"]]
    scores = [pd.read_parquet(folder / "trials.parquet") for _, folder in job.inputs("tune")]
    trials = best_trials(task, pd.concat(scores))
    trials.insert(0, "task", job.keys["task"])
    trials.to_csv(job.out / "trials.csv", index=False)
    best = trials[trials.chosen]
    chosen = dict(zip(best.system, best.trial.tolist(), strict=True))
    write_json(job.out / "chosen.json", dict.fromkeys(task.trials, 0) | chosen)
