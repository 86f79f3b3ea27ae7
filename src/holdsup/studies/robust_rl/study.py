"""The stages of the study of robust average-reward RL."""

from holdsup.pipeline.stages import Axis, PaperNeeds, Stage, Study
from holdsup.studies.robust_rl.params import Params

SEED = Axis("seed", "seeds")
LEARNER = ("plant", "approximation")
NEURAL = (*LEARNER, "neural")

# fmt: off
STAGES = (
    Stage("models", "models", "data", params=("plant",), seconds=2),
    Stage("random_models", "models", "data", params=("garnet", "close_calls"), over=(SEED,),
          seconds=2),
    Stage("reduction", "tabular", "train", needs=("models",), params=("reduction",), seconds=5),
    Stage("random_reduction", "tabular", "train", needs=("random_models",), params=("reduction",),
          over=(SEED,), seconds=4),
    Stage("samples", "tabular", "train", needs=("models", "random_models"), params=("samples",),
          over=(SEED,), seconds=5),
    Stage("close_calls", "tabular", "train", needs=("random_models",), params=("close_calls",),
          over=(SEED,), seconds=2),
    Stage("shift", "tabular", "train", needs=("models",), params=("seeds", "shift"), seconds=4),
    Stage("linear", "linear", "train", params=(*LEARNER, "linear"), over=(SEED,), seconds=6),
    Stage("neural", "networks", "train", params=NEURAL, over=(Axis("task", "neural_tasks"),),
          uses_device=True, seconds=40),
    Stage("scores", "scores", "evaluate",
          needs=("models", "random_models", "reduction", "random_reduction", "samples", "shift",
                 "close_calls", "linear"), seconds=15),
    Stage("neural_scores", "networks", "evaluate", needs=("neural",), params=NEURAL, seconds=5),
    Stage("tables", "tables", "summary", needs=("scores", "neural_scores"), seconds=2),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=2),
    Stage("figures", "figures", "figures", needs=("tables",), seconds=5),
)
# fmt: on

STUDY = Study(
    slug="robust_rl",
    name="Robust average-reward RL",
    paper=(
        "A Reduction Framework for Distributionally Robust Reinforcement Learning under Average "
        "Reward"
    ),
    url="https://openreview.net/forum?id=B5p7bjTI8v",
    summary=(
        "The best worst-case long-run reward can be found by solving a robust discounted problem, "
        "which needs few samples and scales to large problems."
    ),
    question="On random tasks, does its policy improve with samples as fast as predicted?",
    use=(
        "find a long-run policy for a stock, queue or machine whose probabilities you distrust, "
        "with a lower bound on its gain from a log, under stated assumptions"
    ),
    paper_needs=PaperNeeds(
        disk="2 GB",
        hardware="a CPU-day for each MuJoCo task",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "We had the paper's abstract, not its text or code. The discount rule, the algorithms and "
        "the experiments are our reconstruction, the bounds are derived by us, and no number of "
        "the paper is quoted.",
        "The check of the reduction takes the true H from an undiscounted solver. Every other "
        "run on the small tasks estimates H from the model that it is given, which is our "
        "extension.",
        "The rate is tested in the number of samples alone, not in H or in the numbers of states "
        "and actions. Its ε is tiny at every N, so the shortfall comes from sampling and not from "
        "discounting. We do not know which of our four kinds of model error the paper covers.",
        "Both rules on rates, and their thresholds, were written after seeds 0 to 9 were seen: a "
        "two-sided rule had failed KL for falling faster than an upper bound. The tasks with near "
        "ties came later, from pilots on seeds from 1000, because four fixed tasks were soon "
        "solved exactly and so could hardly fail. The verdicts use none of those seeds.",
        "The structured tasks and their shifts were designed so that caution can matter. Random "
        "models hide the effect. The radius is set from the known range of shifts, and not tuned. "
        "Only KL is judged: on the queue, TV and contamination do worse than trusting the model.",
        "The plant was designed in pilots, on other seeds, so that the exact robust and non-robust "
        "optima differ. On a first design, the non-robust optimum covered 99% of the way too. "
        "The robust optimum is simple: produce when the stock is low, and never overhaul.",
        "Contamination changes decisions only as a discount smaller by the factor 1 - R would. So "
        "the judged actor-critic differs from the non-robust one only in its horizon. The "
        "chi-square learner, our extension, and the neural variant are shown but not judged.",
        "Our first linear critic diverged on seed 105, and was redesigned on that seed and on "
        "pilots. We do not know the paper's learners, so their convergence is not tested.",
    ),
)
