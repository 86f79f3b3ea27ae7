"""The stages of the study of the two-step projection."""

from holdsup.pipeline.stages import Axis, PaperNeeds, Stage, Study
from holdsup.studies.sparse_iht.params import Params

SEED = Axis("seed", "seeds")
FILES = ("tracking.prices", "tracking.sectors", "classes.table")

# fmt: off
STAGES = (
    Stage("inputs", "inputs", "data", params=("tracking", "classes"), paths=FILES, seconds=3),
    Stage("sweep", "sweep", "train", params=("seeds", "trade_off"), seconds=4),
    Stage("finite_sum", "finite_sum", "train", params=("seeds", "finite_sum"), seconds=6),
    Stage("tuning", "tuning", "train", needs=("inputs",),
          params=("tuning", "tracking", "classes"), seconds=110),
    Stage("trackers", "trackers", "train", needs=("inputs", "tuning"), params=("tracking",),
          over=(SEED,), seconds=12),
    Stage("classifiers", "classifiers", "train", needs=("inputs", "tuning"), params=("classes",),
          over=(SEED,), seconds=8),
    Stage("black_box", "black_box", "train", params=("black_box",), over=(SEED,), seconds=2),
    Stage("lemmas", "lemmas", "evaluate", params=("lemmas",), seconds=5),
    Stage("scores", "scores", "evaluate", needs=("inputs", "trackers"), params=("tracking",),
          seconds=20),
    Stage("tables", "tables", "summary",
          needs=("sweep", "finite_sum", "classifiers", "black_box", "lemmas", "scores", "tuning"),
          seconds=2),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=2),
    Stage("figures", "figures", "figures", needs=("tables",), seconds=6),
)
# fmt: on

STUDY = Study(
    slug="sparse_iht",
    name="Sparse IHT",
    paper=(
        "Optimization over Sparse Support-Preserving Sets: Two-Step Projection with Global "
        "Optimality Guarantees"
    ),
    url="https://arxiv.org/abs/2506.08558",
    summary=(
        "Keeping the k largest weights and then projecting onto a convex set meets both "
        "constraints at once, with a global guarantee that trades sparsity for sub-optimality."
    ),
    question="Does the sparse solver stay within its guaranteed error, on quadratic problems?",
    use="fit at most k weights within limits: index trackers, bounded regressions, black boxes",
    paper_needs=PaperNeeds(
        bring="an index's prices, or it keeps to 20 stocks",
        disk="10 GB",
        hardware="CPU hours",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "We had the paper's abstract, not its full text or code. The lemmas' form, the bound's "
        "constants, the growth schedules and the experiments are our reconstruction, and no "
        "number of the paper is quoted.",
        "The abstract names no experiment, so the comparisons on digits, on prices and on equal "
        "queries count as ours. All use the paper's plain method from zero, except that of our "
        "default solver, which adds a warm start, restarts and swaps, and was developed on the "
        "same 20 stocks whose subsets judge it.",
        "The runs closest to the bound are on the problems built against the method. There it "
        "barely improves on its start, which is already within the bound, so they do not show "
        "that the bound is tight. Their ratio falls with k because each k has its own problem.",
        "The bound needs k of at least 4 κ² times the comparator's sparsity. On the prices that "
        "is far more than there are stocks, so it says nothing about index tracking.",
        "The default prices are 20 large stocks that survived to 2022, not an index's hundreds. "
        "Subsets of 18 share most of their stocks and all of their years, so they are no "
        "independent draws of a market. The tracking interval covers the choice of subsets alone, "
        "and more subsets would narrow it without end. The claim's detail gives the interval over "
        "spans of years as well, which is approximate, as neighbouring spans share training years.",
        "Tracking was first judged over 16 windows of all 20 stocks with the step 1 / L, and was "
        "inconclusive. The subsets and the tuned steps came after that, and after a pilot on "
        "subsets of 16 and 18 with that step, where one baseline was slightly ahead of the "
        "paper's method and the other slightly behind. A second pilot, with tuned steps and four "
        "seeds, was inconclusive, and its spread fixed the numbers of seeds and subsets. The grid "
        "of steps was then made finer, which helps the paper's method, and the baseline was "
        "allowed its best iterate after capping, which helps the baseline. New seeds draw new "
        "subsets, but every pilot saw the same prices.",
        "The study's trackers may hold cash and short positions, which the track command allows "
        "only on request. Our default solver is compared with every choice of holdings on one "
        "subset for each seed, in every second window.",
        "The fixed-direction baseline is SZOHT's estimator with our projection. Its floor falls "
        "as its number of directions rises; the figure shows larger numbers too. One black box is "
        "built so that the optimum is the only fixed point. The regression is not, so its error "
        "is taken against the best point with the same non-zero weights, which shows the "
        "estimator's floor and not global optimality. On both, k is below the theorem's.",
        "Step sizes for the digits and the prices are tuned on training loss, on three other "
        "seeds, and may exceed the theorem's 1 / L. The batch of 32 was the better of 32 and 128 "
        "in an earlier search. The limits in the rules were set with prototypes in view.",
        "With its step tuned, the full gradient has nearly levelled off on the digits after five "
        "passes. So a lead of growing batches there may reflect a better choice of weights as "
        "much as speed. Both claims on the digits measure training loss, on overlapping subsets of "
        "one table. The growing batch holds every row from about step 78 of 200.",
    ),
)
