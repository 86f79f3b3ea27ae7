"""The stages of the TPO study."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.tpo.params import Files, Params

SEED = Axis("seed", "seeds")
REAL_SEED = Axis("seed", "real_seeds")
FILES = tuple(f"prompts.files.{suite}" for suite in Files.model_fields)

# fmt: off
STAGES = (
    Stage("lessons", "lessons", "data", params=("lessons",), seconds=4),
    Stage("prompts", "prompts", "data", params=("prompts",), paths=FILES, seconds=1),
    Stage("policies", "policies", "train", needs=("lessons",),
          params=("training",), over=(SEED,), uses_device=True, seconds=25),
    Stage("trials", "trials", "evaluate", needs=("policies",),
          params=("queries", "plan"), over=(SEED,), uses_device=True,
          seconds=8),
    Stage("real", "real", "evaluate", needs=("prompts",), params=("real",), over=(REAL_SEED,),
          uses_device=True, seconds=200,
          at_paper_scale=Demand(memory_gb=48, hours=96)),
    Stage("tables", "tables", "summary", needs=("trials", "real"), seconds=2),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=1),
    Stage("figures", "figures", "figures", needs=("tables", "verdicts"), seconds=5),
)
# fmt: on

STUDY = Study(
    slug="tpo",
    name="TPO",
    paper=(
        "Test-Time Preference Optimization: On-the-Fly Alignment via Iterative Textual Feedback"
    ),
    url="https://arxiv.org/abs/2501.12895",
    summary=(
        "A frozen chat model compares its best and worst answers, advises itself and rewrites, "
        "and so follows a reward without any training."
    ),
    question="Does a small chat model improve its answers through its own critiques?",
    to_settle=(
        "Settling it needs a server with a chat model as large as the paper's, of 22 billion "
        "weights or more."
    ),
    use="get better answers from a chat model and a reward, with no training",
    paper_needs=PaperNeeds(
        downloads="four benchmarks, an 8B reward model: 16 GB",
        bring="servers for two 70B models and a judge",
        disk="20 GB",
        hardware="an 80 GB GPU beside the servers; days for each seed",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "The paper's claims are judged on a chat model that was never taught the loop. At laptop "
        "scale that is SmolLM2-360M-Instruct, where the paper reports that a model of 8 billion "
        "weights fails. It describes a scene in a few words. Each prompt has a hidden wish, such "
        "as for colours or animals, and a program counts the words that meet it.",
        "With our default prompts, that model only copies the answer that it should improve. So "
        "pilots on other seeds chose simpler ones, which ask what kind of thing the better answer "
        "mentions, and use no tags. They give away that the reward is about what is mentioned, and "
        "not which wish it is. They do not show the request to the critic, whose replies are cut "
        "at 24 tokens. The pilots' six prompts are among the 96 that the seeds draw from. An "
        "earlier run on a smaller model showed no gain.",
        "Each seed draws twelve prompts and keeps six, first those whose first answers do not all "
        "tie, since a tie leaves nothing to compare. That is enough to see a gain of about a "
        "tenth, a fifth of what correct advice gave in a pilot, and no smaller one.",
        "The toy model is a small transformer that we teach to compare, advise and rewrite, from "
        "worked examples of this very loop, on a task built so that a comparison reveals what to "
        "change. It demonstrates the mechanism, and is no evidence that a chat model has these "
        "skills. A pilot had shown its rise by step before the rules were fixed.",
        "A higher reward does not by itself show that feedback works: rewriting the best answer "
        "at random, and keeping the best rewrite, climbs too. Shuffled critiques measure that.",
        "The paper's safety benchmarks are left out at every scale. Paper scale runs AlpacaEval, "
        "Arena-Hard, the helpful part of HH-RLHF and MATH-500 against your server, with our own "
        "judging, so its scores are not those of the leaderboards. It has never been run.",
        "The prompts' wording is ours. The case studies, under Tables, are the first queries of "
        "the first seed, not chosen ones.",
    ),
)
