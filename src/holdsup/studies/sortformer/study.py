"""The stages of the study of Sortformer."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.sortformer.params import Params

_SEED = Axis("seed", "seeds")

# fmt: off
STAGES = (
    Stage("voices", "voices", "data", params=("voices",), seconds=90),
    Stage("front_end", "training", "train", needs=("voices",), params=("mixtures", "diarizer"),
          over=(_SEED,), uses_device=True, data_parallel=True, seconds=90,
          at_paper_scale=Demand(memory_gb=32, hours=48)),
    Stage("plain_recognizer", "training", "train", needs=("voices", "front_end"),
          params=("seeds", "mixtures", "diarizer", "recognizer", "plain_training"),
          uses_device=True, seconds=90, at_paper_scale=Demand(memory_gb=8, hours=1)),
    Stage("diarizers", "training", "train", needs=("voices", "front_end"),
          params=("mixtures", "real", "diarizer"), paths=("real.train",), over=(_SEED,),
          uses_device=True, data_parallel=True, seconds=130,
          at_paper_scale=Demand(memory_gb=32, hours=168)),
    Stage("recognizers", "training", "train",
          needs=("voices", "front_end", "plain_recognizer", "diarizers"),
          params=("mixtures", "diarizer", "recognizer"), over=(_SEED,), uses_device=True,
          data_parallel=True, seconds=80, at_paper_scale=Demand(memory_gb=32, hours=168)),
    Stage("evaluate", "evaluation", "evaluate", needs=("voices", "diarizers", "recognizers"),
          params=("mixtures", "real", "diarizer", "evaluation"), paths=("real.test",),
          over=(_SEED,), uses_device=True, seconds=30),
    Stage("tables", "tables", "summary", needs=("diarizers", "recognizers", "evaluate"), seconds=1),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=1),
    Stage("figures", "figures", "figures", needs=("tables", "verdicts"), seconds=5),
)
# fmt: on

STUDY = Study(
    slug="sortformer",
    name="Sortformer",
    paper=(
        "Sortformer: A Novel Approach for Permutation-Resolved Speaker Supervision in "
        "Speech-to-Text Systems"
    ),
    url="https://arxiv.org/abs/2409.06656",
    summary=(
        "A model of who speaks when (a diarizer) is trained to list speakers in the order in which "
        "they arrive. Its output can then help a speech recognizer to tag words with speakers, "
        "with no search over their possible orders."
    ),
    question=(
        "Does its loss teach a model to list synthetic speakers in the order that they arrive?"
    ),
    use=(
        "find who says what and when, score that, and train models that put out speakers in "
        "arrival order"
    ),
    paper_needs=PaperNeeds(
        downloads="LibriSpeech, Whisper-small: 60 GB",
        bring="licensed conversations, or none",
        disk="150 GB",
        hardware="an 80 GB GPU and 32 GB of memory; up to two weeks a seed",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "At laptop scale the speech is digits, said by a hundred variants of the eSpeak NG "
        "synthesiser. A quarter of their families are never trained on, and every claim is judged "
        "on those. They share one synthesiser, so they are closer than real speakers. Variants "
        "that are edited copies of each other count as one family.",
        "At laptop scale the diarization error scores overlapped speech and all time around turn "
        "boundaries. Its post-processing is tuned on held-out takes of the training voices.",
        "In place of the paper's NEST encoder, the first layer of Whisper-tiny, frozen, feeds a "
        "front end that learns the training speakers' names. In a pilot it did no better than that "
        "front end alone on ever new mixtures. On real spoken digits it did worse, and no better "
        "than assuming one speaker.",
        "Each seed has its own mixtures and front end. All share a recognizer of untagged words to "
        "start from, and the split of the voices, so intervals speak of these unseen voices.",
        "No gate asks whether the diarizers have levelled off, since the falling rate flattens "
        "every curve. So a small difference between the losses may be one of speed. In the pilot, "
        "Sort Loss and the hybrid tied.",
        "All recognizers get the same short fine-tuning. One without kernels must learn to diarize "
        "in that time. In a pilot its error was still 78% after 3,000 steps, and the paper takes "
        "50,000, so we expected the claim on kernels to stay untested at laptop scale. There, with "
        "no such start, one with kernels learned no words in 1,500 steps.",
        "The paper reports no share of recordings in order, so that way of counting is ours. "
        "Beating the usual loss on it is a low bar, which even calling all speech one speaker's "
        "clears; a gate therefore asks for accurate diarizers too. Our own limits on order and "
        "error became a separate claim after the results were seen. With them, the main claim "
        "was inconclusive.",
        "Sizes, rates and step counts were chosen after pilots on another seed and another split "
        "of the same voices. They are the same for all losses and all kernels.",
    ),
)
