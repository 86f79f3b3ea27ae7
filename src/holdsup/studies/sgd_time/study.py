"""The stages of the study of SGD's convergence time."""

from holdsup.pipeline.stages import Axis, PaperNeeds, Stage, Study
from holdsup.studies.sgd_time.params import Params

SEED = Axis("seed", "seeds")
GROUP = Axis("group", ("camel", "surfaces", "noise", "depth"))

# fmt: off
STAGES = (
    Stage("samples", "samples", "data", seconds=3),
    Stage("predict", "predict", "evaluate", needs=("samples",), params=("steps",),
          uses_device=True, seconds=8),
    Stage("runs", "runs", "train", needs=("samples", "predict"), params=("runs",),
          over=(GROUP, SEED), seconds=8),
    Stage("solve", "solve", "evaluate", needs=("samples", "predict"), params=("steps",), seconds=6),
    Stage("tables", "tables", "summary", needs=("predict", "runs", "solve"), seconds=3),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=3),
    Stage("figures", "figures", "figures", needs=("tables", "verdicts"), seconds=9),
)
# fmt: on

STUDY = Study(
    slug="sgd_time",
    name="SGD convergence time",
    paper=(
        "The Global Convergence Time of Stochastic Gradient Descent in Non-Convex Landscapes: "
        "Sharp Estimates via Large Deviations"
    ),
    url="https://arxiv.org/abs/2503.16398",
    summary=(
        "With a small constant step size, SGD needs about exp(E / step) steps to reach a global "
        "minimum. The rate E, called the energy, follows from the costliest obstacles that SGD may "
        "meet and from the distribution of its noise."
    ),
    question="Does theory predict how long SGD takes to find a test function's lowest point?",
    use="find which trap holds SGD up on a small loss, and the step or batch size that escapes it",
    paper_needs=PaperNeeds(
        disk="under 1 GB",
        hardware="CPU hours",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "We worked from the paper's abstract, its authors' poster and summaries, not from its "
        "text. The test function (the camel), its noise and its target's radius are the paper's. "
        "Its step sizes and start, and all other cases' settings, are ours.",
        "Every energy is computed before any run, so a prediction has no fitted slope. The margins "
        "were set after a prototype had run on the camel, the double well and iris.",
        "The camel is judged on log(mean steps), as in the paper. Other rates are those of "
        "log(step * mean steps), which leaves out the 1 / step that even plain gradient descent "
        "takes. The two agree only in the limit, and the table of slopes gives both. A pilot on "
        "three other seeds, with 1 / step from 750 to 1,750, gave 1.05 on the paper's measure and "
        "0.83 on the other. We then moved to smaller steps, 1,250 to 2,250, where the choice of "
        "measure matters less. The interval covers sampling noise, and not the distance from the "
        "limit.",
        "The main claim's margin of 20% would also pass two simpler predictions, the sum of the "
        "barriers on the way and the highest of them. The claim about the costliest obstacles "
        "tells them apart from the energy, the second only in one dimension.",
        "The bound from the depth of the minima is our own, for Gaussian noise. We have not seen "
        "the paper's inequality.",
        "For the small network, a pilot on another seed had shown the miss before the rule was "
        "fixed, on this network and on two others. The rule is that of the other cases.",
        "One setting was changed after the first run. With a target of radius 0.1, two-valued "
        "noise at one step size hopped across it for ever in 186 of 500 runs, which left no slope "
        "to judge. Those cases and their Gaussian controls now have a radius of 0.5.",
        "The main claim once included two cases of our own. We split them off after seeing five "
        "seeds, on which the camel alone passed and the camel under uneven noise was inconclusive. "
        "We then gave that case weaker noise and a higher ratio of energy to step, 7 to 10 in "
        "place of 4 to 7, to bring it nearer the theorem's limit. No verdict uses those seeds.",
        "Two-valued noise of ±0.25 is too weak to climb the double well. The theorem assumes "
        "finite costs, so the table of runs shows that case, and no claim rests on it.",
        "The one-dimensional solver involves no chance, so its slopes have no interval.",
        "The petal lengths are from Anderson's and Fisher's iris data, as shipped by scikit-learn.",
    ),
)
