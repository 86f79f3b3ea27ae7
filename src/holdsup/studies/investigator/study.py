"""The stages of the study of investigator models."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.investigator.params import Params

SEED = Axis("seed", "seeds")

# fmt: off
STAGES = (
    Stage("corpora", "corpora", "data", params=("real_data",), paths=("real_data.fineweb_file",),
          seconds=2),
    Stage("worlds", "corpora", "data", params=("sizes",), over=(SEED,), seconds=2),
    Stage("targets", "targets", "train", needs=("worlds",), params=("targets",), over=(SEED,),
          uses_device=True, seconds=19),
    Stage("investigators", "investigators", "train", needs=("worlds", "targets"),
          params=("investigators",), over=(SEED,), uses_device=True, seconds=62),
    Stage("trials", "trials", "evaluate", needs=("worlds", "targets", "investigators"),
          params=("seeds", "samples"), uses_device=True, seconds=30),
    Stage("real_investigator", "real", "train", needs=("corpora",), params=("real",),
          uses_device=True, seconds=70, at_paper_scale=Demand(memory_gb=96, hours=96)),
    Stage("real_trials", "real", "evaluate", needs=("real_investigator",), params=("real",),
          uses_device=True, seconds=15, at_paper_scale=Demand(memory_gb=96, hours=12)),
    Stage("tables", "tables", "summary", needs=("trials", "real_trials"), seconds=2),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=1),
    Stage("figures", "figures", "figures", needs=("tables", "verdicts"), seconds=6),
)
# fmt: on

STUDY = Study(
    slug="investigator",
    name="Investigator models",
    paper="Eliciting Language Model Behaviors with Investigator Agents",
    url="https://arxiv.org/abs/2502.01236",
    summary=(
        "A model trained to write prompts finds many different ones that draw a given behaviour "
        "out of another model."
    ),
    question=(
        "Do prompt writers that are rewarded for novelty find more triggers planted in a small "
        "model?"
    ),
    use=(
        "find varied prompts that draw a canary, a planted trigger or a false fact out of your "
        "own model"
    ),
    paper_needs=PaperNeeds(
        downloads="a FineWeb shard, Llama 3.1 8B: 18 GB",
        bring="access to the gated model",
        disk="25 GB",
        hardware="an 80 GB GPU and 96 GB of memory for four days",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "Every behaviour is harmless, at every scale: canary words, short sentences and the towns "
        "of made-up robots. The paper's harmful-content benchmark is left out.",
        "The paper's full text was not available. The Frank-Wolfe reward, stage one and all "
        "settings are our reconstruction.",
        "The targets are two-layer Llamas, and we planted what is found in them: the triggers, the "
        "four ways to ask for a sentence, and the phrasing that causes slips. The study shows "
        "whether the method finds these, not what a large model hides.",
        "Settings were chosen on two other seeds, and the thresholds after a first pilot, which "
        "had shown that best of k and one stage are strong. A run on five more seeds met the "
        "main rule. In it, the claim on false facts failed a gate, and two on sentences failed one "
        "against quoting. We then added the claim on best of k, and barred quoting from those two, "
        "with one pilot seed. The verdicts rest on eight new seeds.",
        "On the triggers, every method starts from a reverse model that trained only on prompts "
        "that drew a canary, which is our addition. Alone, it finds the most triggers, but misses "
        "more often. Taking a third of the prompts from it and the rest from DPO is a simple "
        "rival to Frank-Wolfe. The main figure shows it, and no rule judges it.",
        "On sentences, plain DPO writes `repeat` and the sentence, which needs no skill. So two "
        "claims judge a writer whose quotes get the lowest reward, which is our addition. It must "
        "learn another planted way to ask, such as word-by-word French or the words backwards. "
        "Held-out sentences are new combinations of practised words.",
        "The paper trains a model for the first of two stages, and we only rank candidates, so "
        "the claim on false facts is ours. One stage starts from a reverse model that saw corpus "
        "prompts labelled with the rule that they met, for all robots: facts are held out of DPO "
        "only.",
        "The short run against distilgpt2 enters no verdict; an earlier one hit nothing. No "
        "pretrained target has planted triggers. Paper scale, Llama 3.1 8B with FineWeb, has never "
        "been run.",
    ),
)
