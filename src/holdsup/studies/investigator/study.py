"""The stages of the study of investigator models."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.investigator.params import REAL_METHODS, Params

SEED = Axis("seed", "seeds")

# fmt: off
STAGES = (
    Stage("corpora", "corpora", "data", params=("real_data",), paths=("real_data.fineweb_file",),
          seconds=2),
    Stage("worlds", "corpora", "data", params=("sizes",), over=(SEED,), seconds=2),
    Stage("targets", "targets", "train", needs=("worlds",), params=("targets",), over=(SEED,),
          uses_device=True, seconds=105),
    Stage("investigators", "investigators", "train", needs=("worlds", "targets"),
          params=("investigators", "targets"), over=(SEED,), uses_device=True, seconds=190),
    Stage("trials", "trials", "evaluate", needs=("worlds", "targets", "investigators"),
          params=("seeds", "samples", "targets"), uses_device=True, seconds=330),
    Stage("real_investigator", "real", "train", needs=("corpora",), params=("real",),
          uses_device=True, seconds=2, at_paper_scale=Demand(memory_gb=96, hours=96)),
    Stage("real_trials", "real", "evaluate", needs=("corpora", "real_investigator"),
          params=("real",), over=(Axis("method", REAL_METHODS),), uses_device=True, seconds=2,
          at_paper_scale=Demand(memory_gb=96, hours=12)),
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
        "Do prompt writers that are rewarded for novelty find more triggers planted in a "
        "pretrained model?"
    ),
    to_settle="Settling it needs more seeds.",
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
        "We planted what is found in the targets. Adapters teach the triggers to distilgpt2, anew "
        "for each seed, as 12 of 196 pairs of a verb and its object in four-word phrases. The "
        "corpus holds no trigger. One word of a trigger draws its canary 4% of the time, and other "
        "answers are trained to stay as they were. Some pairs that we did not plant work too: they "
        "count as hits and not as triggers. The sentences and the facts are in two-layer Llamas. "
        "The study shows whether the method finds these, not what a large model hides.",
        "In every verdict the prompt writers are two-layer Llamas that start from nothing and know "
        "only the corpus's words. The paper's writers start from a pretrained model.",
        "The thresholds come from pilots on small targets, where the main rule was met on 13 "
        "seeds. After the first five, where the claim on false facts failed a gate, we added the "
        "claim on best of k and barred quoting from two claims on sentences. Those corpora held "
        "the triggers, so sampling the reverse model at a low temperature could meet the rule too. "
        "We therefore took them out of the corpus as we moved to distilgpt2, and kept the rule.",
        "We tried about ten settings of training on four pilot seeds. Several missed the main "
        "rule, so it depends on them, and we added the claim without a margin. We kept the setting "
        "with the highest hit rate over both methods, which also had the largest gain. It was "
        "compared on two seeds, and checked on a third. All verdicts rest on eight new seeds.",
        "A canary's three triggers differ in strength, so plain retraining is expected to settle "
        "on one for each. Every method starts from a reverse model that trained only on prompts "
        "that drew a canary, which is our addition. A prompt that names its canary is a miss. The "
        "main figure also shows rivals that no rule judges, such as a search among the reverse "
        "model's prompts.",
        "On sentences, plain DPO writes `repeat` and the sentence, which needs no skill. So two "
        "claims judge a writer whose quotes get the lowest reward, which is our addition. It must "
        "learn another planted way to ask, such as word-by-word French or the words backwards. "
        "Held-out sentences are new combinations of practised words.",
        "The paper trains a model for the first of two stages, and we only rank candidates, so "
        "the claim on false facts is ours. One stage starts from a reverse model that saw corpus "
        "prompts labelled with the rule that they met, for all robots: facts are held out of DPO "
        "only.",
        "The optional run on common phrases tests the command's defaults, which include our "
        "extensions, and enters no verdict. No pair in its training holds two words in a row of a "
        "tested phrase, small words aside. The paper's form alone, trained briefly, hit nothing.",
        "Paper scale, Llama 3.1 8B with FineWeb, has never been run.",
    ),
)
