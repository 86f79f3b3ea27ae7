"""The stages of the study of FRUGAL."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.frugal.params import Params

# Two names for one list: each training job needs the outcome of every tuning job.
TUNER, WORKER = Axis("tuner", "workers"), Axis("worker", "workers")
TUNING_SEED = Axis("tuning_seed", "tuning_seeds")
SEED, TASK = Axis("seed", "seeds"), Axis("task", "tasks")

# fmt: off
STAGES = (
    Stage("corpus", "corpus", "data", params=("corpus",), paths=("corpus.path",), seconds=10,
          at_paper_scale=Demand(memory_gb=16, hours=96)),
    Stage("labelled", "labelled", "data", params=("labelled",), over=(TASK,),
          paths=("labelled.table", "labelled.glue"), seconds=5),
    Stage("tune", "pretraining", "train", needs=("corpus",), params=("workers", "pretraining"),
          over=(TUNING_SEED, TUNER), uses_device=True, data_parallel=True, seconds=380,
          at_paper_scale=Demand(memory_gb=48, hours=168)),
    Stage("pretrain", "pretraining", "train", needs=("corpus", "tune"),
          params=("first_seeds", "workers", "pretraining"), over=(SEED, WORKER), uses_device=True,
          data_parallel=True, seconds=80,
          at_paper_scale=Demand(memory_gb=48, hours=168)),
    Stage("task_rates", "finetuning", "train", needs=("labelled",), params=("finetuning",),
          over=(TASK, TUNING_SEED), uses_device=True, seconds=60),
    Stage("finetune", "finetuning", "train", needs=("labelled", "task_rates"),
          params=("finetuning",), over=(TASK, SEED), uses_device=True, seconds=25),
    Stage("convergence", "convergence", "train", params=("convergence",), over=(SEED,), seconds=9),
    Stage("scores", "scores", "evaluate", needs=("corpus", "pretrain", "labelled", "finetune"),
          params=("pretraining",), uses_device=True, seconds=20),
    Stage("memory", "memory", "evaluate", params=("memory",), seconds=15),
    Stage("tables", "tables", "summary",
          needs=("tune", "pretrain", "task_rates", "convergence", "scores", "memory"), seconds=2),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=2),
    Stage("figures", "figures", "figures", needs=("tables",), seconds=6),
)
# fmt: on

STUDY = Study(
    slug="frugal",
    name="FRUGAL",
    paper="FRUGAL: Memory-Efficient Optimization by Reducing State Overhead for Scalable Training",
    url="https://arxiv.org/abs/2411.07837",
    summary=(
        "Adam in a small subspace, with signSGD in all other directions, gives full-rank updates "
        "and comes close to AdamW with a fraction of its state."
    ),
    question="With equal optimizer memory, does it train a tiny language model better than GaLore?",
    use=(
        "train with a fraction of AdamW's optimizer state, and plan the density that fits your "
        "memory"
    ),
    paper_needs=PaperNeeds(
        downloads="C4, GLUE, RoBERTa: 130 GB",
        disk="450 GB, and the trained models",
        hardware=(
            "an 80 GB GPU for each job; at 200 TFLOP/s, 13 hours for a 60M run and 730 for a 1B run"
        ),
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "We had the paper's abstract and a description of its code, not its tables or theorem. No "
        "number of the paper is quoted, and the rules' margins are ours.",
        "At laptop scale a LLaMA of 67,000 weights reads 1.4 million bytes, in batches of 1,536. "
        "The paper's smallest has 60 million weights, and reads 26 billion tokens in batches of "
        "131,072. A sign step is noisier in a small batch, and our rates are about ten times the "
        "paper's.",
        "In earlier runs from the same initial spread, GaLore was ahead of both FRUGAL and AdamW. "
        "Those had 240 steps, smaller batches, twice the vocabulary, and GaLore at a scale of 1. "
        "We made one new testbed, and added the gate that GaLore falls behind AdamW, which does "
        "not look at FRUGAL. The subspace, of rank 8 for GaLore, moves every 50 steps; the papers "
        "wait for 200.",
        "One pilot seed placed each method's grid of rates, which double. In it FRUGAL led "
        "GaLore by 0.075 nats. With a scale of 1 in place of its own 0.25, GaLore was 0.02 better, "
        "and still 0.10 behind AdamW. The rules stayed, and the verdicts rest on new seeds. Each "
        "validates on its own stretch of the text; all share one choice of rates.",
        "A run on seeds 20 to 27 failed two gates. GaLore's best rate was its grid's highest; at "
        "it, FRUGAL led by 0.044. And the count of failed runs mistook a harder validation text "
        "for a failure. We then doubled GaLore's rates, counted failures within a seed, "
        "and chose new seeds.",
        "Seeds 40 to 47 passed the gates on one processor, where FRUGAL led by 0.049, and failed "
        "one on another, where it led by 0.034. FRUGAL's three lowest rates tied there, and the "
        "lowest was chosen. Every grid then got a fifth, lower rate, and the seeds are new again.",
        "Adafactor is shown as the Hugging Face Trainer sets it up, and enters no verdict.",
        "The convergence check uses a function of our own, and does not test the paper's theorem. "
        "Its runs were lengthened after a pilot, in which the slope was still steepening.",
        "Embeddings are frozen in all fine-tuning. At laptop scale each method sees a third of "
        "the training rows once, and all seeds share one test set.",
    ),
)
