"""The stages of the study of energy-based alignment."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.eba.params import SHARDS, SPLITS, Params

_PAPER = ("paper",)
_SEEDS = (Axis("seed", "seeds"),)
_TUNING = (Axis("tuning_seed", "tuning_seeds"),)

# fmt: off
STAGES = (
    Stage("dynamics", "dynamics", "data", params=("dynamics",), seconds=60),
    Stage("tuning_labels", "labels", "data", params=("dynamics", "labels"), over=_TUNING,
          seconds=11),
    Stage("labels", "labels", "data", params=("dynamics", "labels"), over=_SEEDS, seconds=11),
    Stage("landscape_tuning", "training", "train", params=("landscape",), over=_TUNING,
          uses_device=True, seconds=25),
    Stage("landscape", "training", "train", needs=("landscape_tuning",), params=("landscape",),
          over=_SEEDS, uses_device=True, seconds=8),
    Stage("dipeptide_tuning", "training", "train", needs=("tuning_labels",), params=("dipeptide",),
          over=_TUNING, uses_device=True, seconds=120),
    Stage("dipeptide", "training", "train", needs=("labels", "dipeptide_tuning"),
          params=("dipeptide",), over=_SEEDS, uses_device=True, seconds=22),
    Stage("evaluate", "evaluation", "evaluate",
          needs=("dynamics", "labels", "landscape", "dipeptide"),
          params=("seeds", "dipeptide", "evaluation"), uses_device=True, seconds=80),
    Stage("atlas_data", "atlas_data", "data", params=("atlas_data",), over=(Axis("shard", SHARDS),),
          paths=tuple(f"atlas_data.{split}" for split in SPLITS), uses_device=True, scales=_PAPER,
          at_paper_scale=Demand(memory_gb=16, hours=96)),
    Stage("atlas_tuning", "atlas", "train", needs=("atlas_data",), params=("atlas",),
          over=_TUNING, uses_device=True, scales=_PAPER,
          at_paper_scale=Demand(memory_gb=64, hours=168)),
    Stage("atlas", "atlas", "train", needs=("atlas_data", "atlas_tuning"), params=("atlas",),
          over=_SEEDS, uses_device=True, scales=_PAPER,
          at_paper_scale=Demand(memory_gb=64, hours=56)),
    Stage("atlas_scores", "atlas", "evaluate", needs=("atlas_data", "atlas"),
          params=("seeds", "atlas", "atlas_samples"), uses_device=True, scales=_PAPER,
          at_paper_scale=Demand(memory_gb=32, hours=48)),
    Stage("tables", "tables", "summary",
          needs=("landscape_tuning", "dipeptide_tuning", "evaluate", "atlas_tuning",
                 "atlas_scores"), seconds=1),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=1),
    Stage("figures", "figures", "figures", needs=("tables", "verdicts"), seconds=5),
)
# fmt: on

STUDY = Study(
    slug="eba",
    name="EBA",
    paper="Aligning Protein Conformation Ensemble Generation with Physical Feedback",
    url="https://arxiv.org/abs/2505.24203",
    summary=(
        "A diffusion model of conformations is trained to rank small groups of them as their "
        "force-field energies do. That is said to bring its ensembles closer to molecular dynamics."
    ),
    question=(
        "Does feedback from physical energies give more realistic shapes of one small molecule?"
    ),
    use=(
        "weight a protein conformation generator by OpenMM energies, and measure an ensemble "
        "against molecular dynamics"
    ),
    paper_needs=PaperNeeds(
        downloads="ATLAS: 1 TB, deleted as it goes",
        bring="its splits",
        disk="20 GB",
        hardware="an 80 GB GPU and 64 GB of memory for a week, and GPUs to label 380,000 frames",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "The paper's claims are judged on the form in the authors' released script: pairs, and no "
        "reference model. The anchored form, which is our commands' default, counts as ours. No "
        "sample in the study is restrained or relaxed.",
        "The losses follow a description of the authors' code, and the claims the abstract and a "
        "published summary. The denoiser is our own small one, not Protenix. Every limit is ours.",
        "Both training sets give all basins equal weight on purpose, an error that more "
        "fine-tuning cannot mend. The paper fine-tunes on plain molecular dynamics, which leaves "
        "less to gain.",
        "On the landscape the paper's form gets raw energies, where the authors minimise first, "
        "and DPO and the anchored form get minimised ones. All are tuned against the truth.",
        "Each seed has its own dynamics, training frames, network and samples. They share the "
        "reference dynamics, whose own error is shown but is in no interval. Tuning never sees it.",
        "A sample with a bad bond, a clash or a mirrored centre is broken, and a run with over a "
        "tenth of those has failed. If any run fails, the rules judge the median.",
        "The oracle weights the training frames exactly by their energies. Minimised energies "
        "leave out entropy, so it differs from the dynamics. It is the anchored form's optimum, "
        "and need not be the released form's, whose shares of the basins are held to it.",
        "The main claim is measured against the dynamics, as in the paper. With the oracle as the "
        "yardstick of that divergence, the gain in pilots was much smaller, and at one setting "
        "about zero. The dipeptide's table gives both divergences.",
        "An earlier run, on other seeds, judged the anchored form, and held the basins' shares to "
        "the dynamics, a rule that the oracle missed. The present rules came after it, and the "
        "grids and step counts after pilots on further seeds. On the dipeptide, we doubled the "
        "batch of alignment and of further fine-tuning after the released form lost to the latter "
        "on one of three pilot seeds.",
    ),
)
