"""The stages of the study of CTBench."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.ctbench.params import Params

TASK, SEED = Axis("task", "tasks"), Axis("seed", "seeds")
TUNING_SEED, ANALYSIS_SEED = Axis("seed", "tuning_seeds"), Axis("seed", "analysis_seeds")
_TRAINING, _CERTIFYING = Demand(memory_gb=32, hours=168), Demand(memory_gb=48, hours=168)

# fmt: off
STAGES = (
    Stage("data", "data", "data", params=("data",), seconds=4),
    Stage("tune", "tuning", "train", needs=("data",), over=(TASK, TUNING_SEED), uses_device=True,
          params=("recipes", "certification"), data_parallel=True, seconds=75,
          at_paper_scale=_TRAINING),
    Stage("choose", "tuning", "evaluate", needs=("tune",), over=(TASK,), params=("recipes",),
          seconds=2),
    Stage("train", "training", "train", needs=("data", "choose"), over=(TASK, SEED),
          params=("recipes",), uses_device=True, data_parallel=True, seconds=20,
          at_paper_scale=_TRAINING),
    Stage("train_others", "training", "train", needs=("data", "choose"), over=(TASK, ANALYSIS_SEED),
          params=("recipes",), uses_device=True, data_parallel=True, seconds=100,
          at_paper_scale=_TRAINING),
    Stage("evaluate", "evaluation", "evaluate", needs=("data", "train"), over=(TASK, SEED),
          params=("recipes", "certification", "analysed"), seconds=10, at_paper_scale=_CERTIFYING),
    Stage("evaluate_others", "evaluation", "evaluate", needs=("data", "train_others"),
          over=(TASK, ANALYSIS_SEED), params=("recipes", "certification", "analysed"), seconds=30,
          at_paper_scale=_CERTIFYING),
    Stage("tables", "tables", "summary", needs=("choose", "evaluate", "evaluate_others"),
          seconds=2),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=1),
    Stage("figures", "figures", "figures", needs=("tables", "verdicts"), seconds=12),
)
# fmt: on

STUDY = Study(
    slug="ctbench",
    name="CTBench",
    paper="CTBench: A Library and Benchmark for Certified Training",
    url="https://arxiv.org/abs/2406.04848",
    summary=(
        "Under one schedule, one tuning budget and one verifier, older methods of certified "
        "training are said to improve and to catch up with newer ones."
    ),
    question=(
        "Do newer ways to train provably robust networks lose half their lead in a fair comparison?"
    ),
    to_settle=(
        "Settling a margin this small needs about 200 seeds, or the paper's testbed: a seven-layer "
        "network trained on whole image sets, which takes a GPU."
    ),
    use="train a provably robust classifier, or check an ONNX network against a VNN-LIB property",
    paper_needs=PaperNeeds(
        downloads="three image sets and their corruptions: 12 GB",
        disk="25 GB",
        hardware=(
            "months of one GPU; 48 GB of memory to certify on Tiny ImageNet; CPU-years unless "
            "`data.test` is a few hundred"
        ),
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "At laptop scale a four-layer network trains on 600 MNIST digits, of which every second "
        "row and column is kept: for 1,080 steps at the large radius and 540 at the small. With so "
        "few digits, training can level off within our budget, and a gate asks that it has. The "
        "paper's CNN7 gets 16,000 steps on 60,000, and certifies far more.",
        "The paper compares with figures from the literature. Our stand-in, the plain IBP, is the "
        "recipe behind its figures for IBP (Shi et al., 2021): the same initialisation, ramp and "
        "regulariser, but no L1 penalty, no clean loss, running batch-norm statistics, and "
        "interval bounds as its only certificate. At the small radius it trains at twice that "
        "radius, as is the custom, and for twice the others' steps, which it needs to level off. "
        "The published MTL-IBP was already tuned and fully verified, so one MTL-IBP serves in both "
        "leads. That overstates the old lead by whatever the paper's training adds to MTL-IBP.",
        "The rules are our reading of the paper's abstract. The times of the ramp and of the "
        "rate's drops are the authors'. Their MTL-IBP averages its last weights, and their IBP "
        "keeps its best checkpoint; here both average. In pilots on three tuning seeds, 0.005 was "
        "the best of four rates for each of the three compared networks at the large radius. The "
        "L1 penalties are from the same pilots. IBP and MTL-IBP then get the same number of "
        "trials, of one setting each. The other methods, which no claim ranks, have fixed "
        "settings, from the paper or from a search on an earlier testbed.",
        "This is our third testbed. The first favoured the main claim, but its training had not "
        "levelled off. The second had three layers, and a plain IBP without the initialisation and "
        "the regulariser; MTL-IBP had no lead over it. On this network that older recipe "
        "certified less in pilots than the one we now use: 5 points less at the same rate, and 1 "
        "with twice the steps.",
        "The network may decide the main verdict. In pilots of one or two seeds, the margin beyond "
        "halving was about +2 points on a larger convolutional network, where the verifier left "
        "too much undecided, and about -1.5 on one with three dense layers, which is less like the "
        "paper's and certified less. On the chosen one it was near zero, and up to 2 at worse "
        "rates. Nearly all of the drop came from the verifier. So we expected an inconclusive "
        "result, and added the claim without a margin. The main rule is unchanged, and all seeds "
        "are new. By the pilots' spread, twenty seeds gave 80% power for a margin of 0.6 points. "
        "The run's own spread was twice as wide.",
        "Whether fewer units are active also depends on the testbed: on the second, that claim was "
        "contradicted at the large radius.",
        "With so few digits, twice the steps can lower certified accuracy, as they did by 1 to 3 "
        "points in pilots. The gate on levelling off refuses only a rise.",
        "These choices followed results on other seeds. MTL-IBP stands for the newer methods. Each "
        "radius is judged alone, and the larger, which the paper's first figure shows, is primary. "
        "Corruptions are judged one by one. The fair schedule is judged on IBP, and no longer on "
        "CROWN-IBP too. MTL-IBP must be looser than IBP on average, not in every seed, since they "
        "no longer share initial weights. The limits on undecided images and on the rise from "
        "twice the steps were set with earlier results in view.",
        "Each network has its own initial weights and batches, but a run of twice the steps starts "
        "as its short one does. At laptop scale each seed also draws its own training and test "
        "digits from one pool of 4,500, so intervals cover training and the split, but not the "
        "pool or the tuning. The 500 validation digits lie outside the pool. The corruptions there "
        "are our own, not MNIST-C.",
    ),
)
