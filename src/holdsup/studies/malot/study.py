"""The stages of the MA-LoT study."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.malot.params import Params

SEED = Axis("seed", "seeds")
FILES = ("data.reasoning", "data.proofs", "data.minif2f")

# fmt: off
STAGES = (
    Stage("tuning", "tuning", "train", params=("data", "training", "loop", "tuning", "lean"),
          over=(Axis("tuning_seed", "tuning.seeds"),), uses_device=True, seconds=105,
          scales=("smoke", "laptop")),
    Stage("theorems", "theorems", "data", params=("data", "lean"), paths=FILES, over=(SEED,),
          seconds=2, at_paper_scale=Demand(memory_gb=80, hours=24)),
    Stage("models", "training", "train", needs=("theorems",), params=("training", "lean"),
          over=(SEED,), uses_device=True, data_parallel=True, seconds=65,
          at_paper_scale=Demand(memory_gb=160, hours=168, cards=2)),
    Stage("portfolio", "portfolio", "evaluate", needs=("theorems",), params=("lean",),
          seconds=150, at_paper_scale=Demand(memory_gb=80, hours=24)),
    Stage("trials", "trials", "evaluate", needs=("tuning", "theorems", "models"),
          params=("data", "training", "loop", "lean"), over=(SEED,), uses_device=True, seconds=45,
          at_paper_scale=Demand(memory_gb=128, hours=168)),
    Stage("tables", "tables", "summary", params=("loop", "data"), seconds=2,
          needs=("tuning", "theorems", "models", "portfolio", "trials")),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=1),
    Stage("figures", "figures", "figures", needs=("tables", "verdicts"), seconds=5),
)
# fmt: on

STUDY = Study(
    slug="malot",
    name="MA-LoT",
    paper=(
        "MA-LoT: Model-Collaboration Lean-based Long Chain-of-Thought Reasoning enhances Formal "
        "Theorem Proving"
    ),
    url="https://arxiv.org/abs/2503.03205",
    summary=(
        "A prover writes whole Lean proofs, and a corrector rewrites those that fail, with Lean's "
        "errors in its chain of thought."
    ),
    question="Does correcting failed proofs beat starting afresh, on toy theorems?",
    use=(
        "fill the `sorry`s of a Lean 4 project with tactics or a language model, and check proofs "
        "so that no cheat passes"
    ),
    paper_needs=PaperNeeds(
        downloads="Goedel-Prover-SFT: 14 GB",
        bring="Mathlib and three JSON Lines files",
        disk="400 GB a seed",
        hardware=(
            "two 80 GB GPUs for weeks, since all weights are tuned; 4 GB of memory for each Lean "
            "worker"
        ),
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "Lean is real. A proof counts only if a warm worker and a fresh process both accept it.",
        "Below paper scale, a small transformer learns from nothing to prove equations by a chain "
        "of rewrites. Each seed draws its own library of lemmas, theorems and model. The model "
        "never sees the library, but every lemma that a test needs is used in its training proofs. "
        "When it misremembers one, Lean's error prints the true goal. That is the only kind of "
        "fault here, and simp would prove these theorems if it were handed the library. So the "
        "size of a gain says nothing of real mathematics.",
        "The small model writes no reasoning: asked to, it repeats its placeholder. So the "
        "verdicts are on the loop of proving and correcting, and not on the long thoughts that the "
        "paper adds to both sides of its comparison. Effects that need those stay untested.",
        "An earlier testbed, whose errors said only that a guess was wrong, showed no gain. This "
        "one was designed afterwards, in pilots on other seeds that showed every arm's result. "
        "They set the steps, the rates, and prompts and tokens under which so small a model learns "
        "to read an error.",
        "The library was enlarged from 676 lemmas to 1,296 after a pilot on one seed, with Lean's "
        "messages imitated. There the loop beat fresh attempts by the same model, but lost to a "
        "prover that had trained as long on whole proofs, which proved nearly everything. So the "
        "verdicts speak only of a prover that often misremembers.",
        "Two gates changed. The main claim had gates that asked for written reasoning; they now "
        "guard only the claims about it. And after a pilot, we set the grid of temperatures, and "
        "let a best temperature of 0 pass, since none is lower.",
        "A budget counts samples, as in the paper: some fresh attempts, then two rounds of half as "
        "many corrections. No theorem gets more, though the paper seems to count a round's average "
        "cost. Prompts are not counted, and a corrector's is about twice as long.",
        "The prover is still learning when its training ends, and no gate asks that it level off: "
        "the paper compares two uses of one model, which also fails often. A claim of ours gives "
        "the last stage's steps to whole proofs instead. More training may reverse that claim.",
        "The small model forgets at once, so a share of the last stage's steps replays earlier "
        "ones. The paper has no replay, and starts from a model that already knows Lean. Our first "
        "stage works products of the same library in words.",
        "The corrector is trained with real errors only, so another theorem's mislead it.",
        "Test statements that do not compile are listed and left out of every rate, and then there "
        "is no miniF2F score. Paper scale, with Mathlib and 7B models, has never been run.",
    ),
)
