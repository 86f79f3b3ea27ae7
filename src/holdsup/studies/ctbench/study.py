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
          params=("recipes", "certification"), data_parallel=True, seconds=35,
          at_paper_scale=_TRAINING),
    Stage("choose", "tuning", "evaluate", needs=("tune",), over=(TASK,), params=("recipes",),
          seconds=2),
    Stage("train", "training", "train", needs=("data", "choose"), over=(TASK, SEED),
          params=("recipes",), uses_device=True, data_parallel=True, seconds=13,
          at_paper_scale=_TRAINING),
    Stage("train_others", "training", "train", needs=("data", "choose"), over=(TASK, ANALYSIS_SEED),
          params=("recipes",), uses_device=True, data_parallel=True, seconds=50,
          at_paper_scale=_TRAINING),
    Stage("evaluate", "evaluation", "evaluate", needs=("data", "train"), over=(TASK, SEED),
          params=("recipes", "certification", "analysed"), seconds=3, at_paper_scale=_CERTIFYING),
    Stage("evaluate_others", "evaluation", "evaluate", needs=("data", "train_others"),
          over=(TASK, ANALYSIS_SEED), params=("recipes", "certification", "analysed"), seconds=7,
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
        "Settling it needs a testbed on which the newer method leads. The paper's is a seven-layer "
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
        "At laptop scale a three-layer network trains on 600 MNIST digits, of which every second "
        "row and column is kept: for 540 steps at the large radius and 360 at the small. With so "
        "few digits, training can level off within our budget, and a gate asks that it has. The "
        "paper's CNN7 gets 16,000 steps on 60,000, and certifies far more.",
        "The paper compares with figures from the literature. Our stand-in for those is a plain "
        "schedule: the same network, with torch's initialisation, a linear ramp, no "
        "regulariser or L1 penalty, running batch-norm statistics and no tuning but of its rate. "
        "At the small radius it trains at twice that radius, as is the custom. It is weaker than "
        "the best published recipe for IBP, which already had the initialisation and the "
        "regulariser.",
        "The rules are our reading of the paper's abstract. The times of the ramp and of the "
        "rate's drops are the paper's. The shared rate and L1 penalty come from a pilot. IBP and "
        "MTL-IBP get the same number of trials, of one setting each. The other methods, which no "
        "claim ranks, have fixed settings, from the paper or from a search on an earlier testbed.",
        "One shared rate of 0.03 held IBP back in pilots at the large radius. There, IBP, the "
        "plain IBP and MTL-IBP now each have the rate at which they certified most validation "
        "digits, on up to three tuning seeds: 0.02, 0.03 and 0.03. IBP tried 0.005, 0.012, 0.02 "
        "and 0.03, and the other two 0.005, 0.012, 0.03 and 0.07. For IBP and the plain IBP, the "
        "next best rate was within a point. At the small radius, all share one rate. We also "
        "strengthened the verifier's attack, which had left about 2% of MTL-IBP's pilot digits "
        "undecided.",
        "At the large radius the plain IBP gets twice the others' steps, so that it too can level "
        "off. We decided that after five pilots, in which doubling its steps changed its certified "
        "accuracy by -1 to +5 points. It makes the baseline stronger, and the main claim harder to "
        "meet. The pilots' leads below were measured before this change.",
        "These choices followed results on other seeds. MTL-IBP stands for the newer methods. Each "
        "radius is judged alone, and the larger, which the paper's first figure shows, is primary. "
        "Corruptions are judged one by one. The fair schedule is judged on IBP, and no longer on "
        "CROWN-IBP too. MTL-IBP must be looser than IBP on average, not in every seed, since they "
        "no longer share initial weights. The limits on undecided images and on the rise from "
        "twice the steps were set with those results in view.",
        "An earlier testbed, with 378 steps on 3,500 digits, favoured the main claim. We gave it "
        "up because training had not levelled off: in pilots with three times the steps, most or "
        "all of IBP's gain from fair treatment was gone. On this one, six pilot seeds put the "
        "old lead at 0 to 6 points, and the margin beyond halving on either side of zero. Either "
        "may be too small to see. At the small radius, pilots met the rule while the plain IBP "
        "trained at that radius itself. We doubled its radius afterwards, since that baseline was "
        "weaker than the literature's.",
        "Each network has its own initial weights and batches, but a run of twice the steps starts "
        "as its short one does. At laptop scale each seed also draws its own training and test "
        "digits from one pool of 4,500, so intervals cover training and the split, but not the "
        "pool or the tuning. The 500 validation digits lie outside the pool. The corruptions there "
        "are our own, not MNIST-C.",
    ),
)
