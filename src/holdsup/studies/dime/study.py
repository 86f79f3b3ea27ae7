"""The stages of the study of DIME."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.dime.params import Params

SEED = Axis("seed", "seeds")
_SUITE = (Axis("task", "suite_tasks"), Axis("arm", "suite_arms"))
_TRIAL = (
    _SUITE[0], Axis("method", "tuning_arms"), Axis("level", "tuning_levels"),
    Axis("tuning_seed", "tuning_seeds"),
)  # fmt: skip
_LONG = Demand(memory_gb=16, hours=72)

# fmt: off
STAGES = (
    Stage("problems", "problems", "data", params=("tabular",), seconds=2),
    Stage("iteration", "tabular", "train", needs=("problems",), params=("tabular",), seconds=3),
    Stage("samplers", "samplers", "train", params=("bandit",),
          over=(Axis("seed", "bandit_seeds"),), uses_device=True, seconds=20),
    Stage("tuning", "agents", "train", params=("suite", "tuning"), over=_TRIAL,
          uses_device=True, seconds=35, at_paper_scale=_LONG),
    Stage("suite", "agents", "train", needs=("tuning",), params=("suite",), over=(*_SUITE, SEED),
          uses_device=True, seconds=45, at_paper_scale=_LONG),
    Stage("sampler_scores", "sampler_scores", "evaluate", needs=("problems", "samplers"),
          params=("bandit_seeds", "bandit"), uses_device=True, seconds=10),
    Stage("suite_scores", "scores", "evaluate", needs=("suite",), params=("suite",), over=_SUITE,
          uses_device=True, seconds=8, at_paper_scale=Demand(memory_gb=8, hours=12)),
    Stage("tables", "tables", "summary",
          needs=("problems", "iteration", "tuning", "sampler_scores", "suite_scores"), seconds=2),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=2),
    Stage("figures", "figures", "figures", needs=("tables",), seconds=6),
)
# fmt: on

STUDY = Study(
    slug="dime",
    name="DIME",
    paper="DIME: Diffusion-Based Maximum Entropy Reinforcement Learning",
    url="https://arxiv.org/abs/2502.02316",
    summary=(
        "A lower bound on a diffusion policy's entropy makes maximum-entropy policy iteration "
        "work for it, so that a control policy can have several modes."
    ),
    question=(
        "Does it beat two other ways to train a diffusion policy, on a small task with six robots?"
    ),
    use=(
        "train a diffusion policy on a continuous-control task, behind stable-baselines3's "
        "interface"
    ),
    paper_needs=PaperNeeds(
        disk="60 GB",
        hardware=(
            "400 trainings and 600 shorter ones for tuning, each with a 4 GB GPU and 16 GB of "
            "memory for 5 to 15 hours a million steps"
        ),
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "The paper's case rests on dog and humanoid tasks with millions of steps. The robots' task "
        "is ours, and was committed before any policy had been trained on it. It has many actions "
        "and many solutions, but it is short, its reward is dense, and one solution is enough, so "
        "exploration matters less than in the paper. No scale has the strongest non-diffusion "
        "agents, which the paper says DIME matches with fewer updates.",
        "DIME has the authors' 16 denoising steps, prior, entropy target and ratios of updates. "
        "Observations and rewards are not scaled, but the critic's range is automatic. At laptop "
        "scale its networks, batches and discount are smaller than theirs, and its rates and "
        "starting step size higher. Every policy is scored on sampled actions, as the authors do, "
        "so DIME and the Gaussian pay for the entropy that they keep. The other two add noise "
        "only while training.",
        "That noise matters here. On one pilot seed DIME's return was -3.5, where Diffusion-QL's "
        "typical one was -2.6. It became -2.4 with each action the mean of 32 samples, -2.9 with "
        "twice the training, and -3.3 with an entropy target twice as far below zero. We kept the "
        "authors' evaluation and target, and a claim of ours judges averaged actions.",
        "The run is marked as having no commit before it. The main rule, its gates, the params and "
        "the seeds were committed first. But a fault in the headline's wording stopped the last "
        "stage, and in mending it we made the averaged actions a claim. No result had been seen.",
        "Q-score matching and Diffusion-QL are our reconstructions of two of the paper's diffusion "
        "baselines. All arms share DIME's critic, sizes, data budget and updates, so only the "
        "actor's training differs; as published, the baselines have simpler critics.",
        "Each arm has one option tuned, on grids of equal size and on other seeds; at laptop "
        "scale, for four fifths of a training, and at paper scale for a quarter. The learning rate "
        "is shared: in a pilot on one seed it was DIME's best of three, and another starting step "
        "size changed little. The gates' thresholds were set after that pilot, in which DIME was "
        "behind all three other arms.",
        "A first run of 4,000 steps on 20 other seeds failed two gates: training had not levelled "
        "off, and the best values of DIME and Diffusion-QL were the lowest of their grids. DIME "
        "was behind in 18 of them, by a median of 1.2; at that rate, 15 seeds settle the claim "
        "nine times in ten. It got stuck in three, and Diffusion-QL in two. We then lengthened "
        "training, and centred each grid on the best of further trials on the tuning seeds. The "
        "rule and the gates stayed.",
        "DIME's tuning says less than Diffusion-QL's. Starting temperatures from 0.000001 to 0.01 "
        "did about equally well, so its grid is coarse, with the authors' 1 at the edge. Its "
        "entropy target and step size were varied on one seed only.",
        "The main claim is judged on the median difference; the paper gives interquartile means. "
        "That was decided after a pilot of four seeds, in which Diffusion-QL led in three and "
        "alone left a landmark uncovered in the fourth. The means were nearly level, "
        "so the change favours the baseline. A median hides such reliability, and the claim's "
        "detail gives each method's mean and its failed runs.",
        "The rule for several modes was first applied to a prior of standard deviation 1, which is "
        "ours. It was aimed at the authors' 2.5 after both results were seen. That prior then "
        "scored at the threshold, so every arm's training on the bandit was lengthened, in a pilot "
        "on other seeds.",
        "Policy iteration is checked on tables with exact evaluation and improvement, where only a "
        "bug could break it. That says nothing of the networks' gradient steps.",
        "At laptop scale this study takes well over the 45 minutes of one core that the studies "
        "aim at.",
    ),
)
