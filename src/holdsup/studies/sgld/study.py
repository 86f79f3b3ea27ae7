"""The stages of the study of noisy SGD."""

from holdsup.pipeline.stages import Axis, PaperNeeds, Stage, Study
from holdsup.studies.sgld.params import Params

SEED = Axis("seed", "seeds")

# fmt: off
STAGES = (
    Stage("samples", "samples", "data", seconds=2),
    Stage("tilts", "tilts", "train", params=("tilt",), over=(SEED,), seconds=3),
    # A seed takes less time here than a job takes to start, so one job runs them all.
    Stage("horizons", "horizons", "train", params=("seeds", "horizon"), seconds=10),
    Stage("neighbours", "neighbours", "train", params=("seeds", "plateau"), seconds=10),
    Stage("tails", "tails", "train", params=("tails",), seconds=30),
    Stage("redraws", "redraws", "train", params=("generalization",), over=(SEED,), seconds=3),
    Stage("classifiers", "classifiers", "train", needs=("samples",), params=("private",),
          over=(SEED,), uses_device=True, seconds=6),
    Stage("bounds", "bounds", "evaluate", needs=("neighbours", "redraws"),
          params=("plateau",), seconds=2),
    Stage("scores", "scores", "evaluate", needs=("samples", "classifiers"), seconds=3),
    Stage("tables", "tables", "summary", needs=("tilts", "horizons", "tails", "bounds", "scores"),
          seconds=2),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=2),
    Stage("figures", "figures", "figures", needs=("tables",), seconds=6),
)
# fmt: on

STUDY = Study(
    slug="sgld",
    name="Noisy SGD",
    paper="Generalization of noisy SGD in unbounded non-convex settings",
    url="https://openreview.net/forum?id=Au9rfI6Fjd",
    summary=(
        "Noise makes gradient descent forget, so bounds on its generalization gap and on its loss "
        "of privacy can stop growing with training time, even for non-convex losses."
    ),
    question="In one dimension, does the bound on what noisy training leaks hold and stop growing?",
    use="train with differential privacy, and get the best valid bound for the final model",
    paper_needs=PaperNeeds(
        disk="2 GB",
        hardware="CPU hours",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "We had only the paper's abstract and third-party reviews of an earlier version. The "
        "recursion's rate and the two conversions are our reconstruction. The paper has no "
        "experiments: all tasks here are ours.",
        "The paper's own constant, as reviews report it, is vacuous here: it is astronomically "
        "large, and its range of step sizes is empty. The final paper may differ. So the main test "
        "is of its template: if the runs' laws keep a log-Sobolev constant, the recursion bounds "
        "their divergence. We measure that constant from each law, and never from a divergence. "
        "Our steps are larger than that range's upper end, which the template does not ask for.",
        "The main test is built to be tight: the two data sets differ by a linear term. It is "
        "close only in the hot run, whose noise crosses between the wells as if the loss were "
        "convex. In the cold run the wells matter, and the bound is far from tight. Late in a "
        "run, the test for KL comes down to a law's variance being at most its constant, which is "
        "known. So it tests the recursion's form and rate, and not the paper's new constant.",
        "The main test, with its gates and temperatures, was designed after earlier tests had "
        "been seen and found unable to fail, and was set in a pilot on other seeds. Those earlier "
        "tests of a plateau, whose rules were also written after results, remain as checks.",
        "Wherever we can prove the recursion's constant, the step is a contraction, and the sharp "
        "bound from earlier work is tighter still. The gain in accuracy is for long runs only: a "
        "short run under composition is more accurate than a long one under the recursion.",
        "Exact laws are sums on a grid, in one or two dimensions, at full batch. They can refute "
        "a bound, but prove nothing of other losses. The measured constant leaves out the farthest "
        "billionth of each tail. An exact epsilon is for one pair of data sets, so it is no "
        "privacy guarantee.",
        "The classifiers use fixed seeds and public data, so their epsilons are nominal.",
    ),
)
