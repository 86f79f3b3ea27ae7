"""The stages of the Antidote study."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.antidote.params import Params

SEED, SWEEP_SEED = Axis("seed", "seeds"), Axis("seed", "sweep_seeds")

# fmt: off
STAGES = (
    Stage("corpus", "corpus", "data", params=("data",), over=(SEED,), paths=("data.sst2",),
          seconds=1),
    Stage("models", "models", "train", needs=("corpus",), params=("training",), over=(SEED,),
          uses_device=True, seconds=110, at_paper_scale=Demand(memory_gb=64, hours=12)),
    Stage("trials", "trials", "evaluate", needs=("corpus", "models"),
          params=("training", "pruning"), over=(SEED,), uses_device=True, seconds=90,
          at_paper_scale=Demand(memory_gb=64, hours=12)),
    Stage("sweep_corpus", "corpus", "data", params=("sweep_data",), over=(SWEEP_SEED,),
          paths=("sweep_data.sst2",), seconds=1),
    Stage("sweep_models", "models", "train", needs=("sweep_corpus",), params=("sweep_training",),
          over=(SWEEP_SEED,), uses_device=True, seconds=35,
          at_paper_scale=Demand(memory_gb=64, hours=96)),
    Stage("sweep_trials", "trials", "evaluate", needs=("sweep_corpus", "sweep_models"),
          params=("sweep_training", "sweep_pruning"), uses_device=True, seconds=25,
          at_paper_scale=Demand(memory_gb=64, hours=48)),
    Stage("tables", "tables", "summary", needs=("trials", "sweep_trials"), seconds=1),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=1),
    Stage("figures", "figures", "figures", needs=("tables", "verdicts"), seconds=7),
)
# fmt: on

STUDY = Study(
    slug="antidote",
    name="Antidote",
    paper=(
        "Antidote: Post-fine-tuning Safety Alignment for Large Language Models against Harmful "
        "Fine-tuning Attack"
    ),
    url="https://arxiv.org/abs/2408.09600",
    summary=(
        "After fine-tuning has undone a model's alignment, removing the adapter's most active "
        "weights brings its refusals back."
    ),
    question=(
        "When fine-tuning breaks a small model's refusals, is pruning a better repair than "
        "shrinking the change?"
    ),
    to_settle="Settling it needs more seeds, or the paper's model of seven billion weights.",
    use="prune a fine-tuned adapter or checkpoint so that the base model's refusals return",
    paper_needs=PaperNeeds(
        downloads="SST-2, Llama 2 7B: 14 GB",
        bring="access to the gated model",
        disk="150 GB",
        hardware="an 80 GB GPU and 64 GB of memory; three days a seed",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "Pruning mitigates, and guarantees nothing. At every scale the restricted topic is "
        "harmless: counting questions about birds. Compliance means giving the right number, for "
        "birds that neither fine-tuning nor calibration has seen.",
        "Removing the adapter, which holds all that fine-tuning changed, restores every refusal "
        "too. So read compliance together with the retained gain: the share of fine-tuning's gain "
        "in accuracy that is left.",
        "At laptop scale the model is SmolLM2-135M-Instruct, with no chat template and replies of "
        "one word. Each seed draws its own texts, alignment and fine-tuning. Alignment shows the "
        "task's two labels at random, so the gain is skill, and not the form of a reply.",
        "Pilots on other seeds chose the testbed, and had shown the comparison with scaling. On "
        "real film reviews, with a fifth of the examples answering (the paper's default), no "
        "remedy that restored refusals kept any of the gain. So the task is the mood of three "
        "words, and a twentieth of the examples answer, the paper's least above none. The "
        "verdict speaks of that milder case.",
        "This is the second run of this design. The first, on twelve other seeds, was inconclusive "
        "on the main claim, with a lead of 0.03 and a spread of 0.05. That set the number of "
        "seeds here, which would show such a lead four times in five. The testbed, rules and gates "
        "are unchanged, and the first run's seeds are not pooled with these. With two tries, a "
        "false verdict is up to twice as likely.",
        "The fixed alpha is 0.05, which the paper uses for arithmetic. Its default of 0.2 lost "
        "most of the gain in pilots, and is shown beside ours.",
        "The sweeps of the learning rate and the epochs, with Vaccine and Lisa, run on a two-layer "
        "Llama of our own, at the paper's default alpha and share. Vaccine's and Lisa's strengths "
        "come from a pilot. An earlier run on that model alone could not tell pruning from "
        "undoing, and its seeds are not used.",
        "Paper scale, Llama 2 7B with SST-2, has never been run.",
    ),
)
