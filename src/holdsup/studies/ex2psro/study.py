"""The stages of the study of Ex2PSRO."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.ex2psro.params import TASKS, Params

_WEEK = Demand(memory_gb=8, hours=168)

# fmt: off
STAGES = (
    Stage("instances", "instances", "data", params=("bargaining",),
          over=(Axis("seed", "bargaining.seeds"),), seconds=1),
    Stage("tuning", "tuning", "train", params=(*TASKS, "tuning_seeds"),
          uses_device=True, seconds=410, at_paper_scale=_WEEK),
    Stage("chain", "runs", "train", needs=("tuning",), params=("chain",),
          over=(Axis("seed", "chain.seeds"),), seconds=2,
          at_paper_scale=_WEEK),
    Stage("chain_neural", "runs", "train", needs=("tuning",), params=("chain_neural",),
          over=(Axis("seed", "chain_neural.seeds"),), uses_device=True, seconds=7,
          at_paper_scale=_WEEK),
    Stage("bargaining", "runs", "train", needs=("instances", "tuning"), params=("bargaining",),
          over=(Axis("seed", "bargaining.seeds"),), uses_device=True, seconds=3,
          at_paper_scale=_WEEK),
    Stage("harvest", "runs", "train", needs=("tuning",), params=("harvest",),
          over=(Axis("seed", "harvest_seeds"),), uses_device=True, seconds=17,
          at_paper_scale=_WEEK),
    Stage("scores", "scores", "evaluate", needs=("instances", *TASKS),
          params=(*TASKS, "fresh_response", "fresh_attempts"), uses_device=True, seconds=70,
          at_paper_scale=_WEEK),
    Stage("tables", "tables", "summary", needs=("tuning", *TASKS, "scores"), seconds=2),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=2),
    Stage("figures", "figures", "figures", needs=("tables",), seconds=6),
)
# fmt: on

STUDY = Study(
    slug="ex2psro",
    name="Ex2PSRO",
    paper=(
        "Explicit Exploration for High-Welfare Equilibria in Game-Theoretic Multiagent "
        "Reinforcement Learning"
    ),
    url="https://openreview.net/forum?id=AxqgpcL90a",
    summary=(
        "Pulling each new response towards the best play seen so far leads a game solver to "
        "equilibria of higher welfare, with no extra simulation."
    ),
    question="Does it find equilibria that pay both players more, in a small bargaining game?",
    use="find the best equilibrium of a two-player game: exactly if it is small, else by a search",
    paper_needs=PaperNeeds(
        disk="5 GB",
        hardware="CPU-weeks for each Harvest seed; the networks are too small to gain from a GPU",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "The paper trains networks for days on each run. At laptop scale, the chain and a small "
        "bargaining game optimise the paper's objective with exact action values instead. Harvest "
        "has the paper's sparse map and episode length, but half its iterations, and its soft "
        "actor-critic uses tables. Those players see only the cells beside them and whether the "
        "other is in range, and unlike the paper's they know roughly how many apples are left.",
        "Harvest's map, observation and training were chosen in pilots without any pull, so that "
        "plain PSRO sustains the orchard and leaves room. On the dense map, or with the paper's "
        "entropy bonus of 0.03 in place of 0.01, it barely beat random play or new responses fell "
        "far behind. Our sparse map leaves less room than the paper's seems to, since our plain "
        "PSRO gathers more.",
        "Bargaining has been the primary claim from the start, though the paper's large gain is in "
        "Harvest. We meant Harvest to take its place, but in pilots a tuned plain PSRO did about "
        "as well there as Ex2PSRO, so no affordable number of seeds would settle the sign. That "
        "choice may favour the paper. Harvest's seeds can tell if the gain is as large as the "
        "paper's, but our orchard may have no much better equilibrium: its gate asks for room for "
        "only half that gain, and the scripted players who show it are not in equilibrium.",
        "The grids and Harvest's final check were set from pilots. After them, Harvest's regret "
        "margin was raised from 1 to 2 apples, which also eases its gate “Regret can be measured”, "
        "and bargaining's grid was widened once after tuning chose its edge. An earlier run on "
        "other seeds could test neither game. The verdicts use seeds that none of this saw.",
        "Each arm tunes on the same other seeds: first beta, if it has one, then the threshold "
        "at which its solver of the payoff table stops. The thresholds run from never stopping "
        "early to stopping at once, so no value lies beyond them and no gate checks their edge. "
        "The neural chain's threshold is not tuned. With exact values or tables, the best beta can "
        "be far from the paper's. In bargaining, small betas all do about equally well, so noise "
        "chooses among them, and a tuned value inside the range says little.",
        "The chain traps only responses that see no clock, as the paper's do. With full recall, "
        "plain PSRO finds the better equilibrium by itself. We removed the clock after seeing "
        "that on tuning seeds. A pull to the worst episodes also escapes the trap, so the chain "
        "says little about what should be imitated.",
        "Regret is exact on the chain and in the small bargaining game. Elsewhere it is the "
        "largest gain of the solver's own policies and of new, longer-trained responses, and the "
        "true regret may be higher.",
    ),
)
