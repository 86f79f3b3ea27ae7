"""The stages of the study of Steerable Transformers."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.steerable.params import SIDE_TASKS, TASKS, Params

# fmt: off
_SEED, _SIDE_SEED = (Axis("seed", "seeds"),), (Axis("seed", "side_seeds"),)
_LARGE = Demand(memory_gb=32, hours=48)
STAGES = (
    Stage("slices", "data", "data", params=("slices",), over=_SEED, seconds=3),
    Stage("lesions", "training", "train", needs=("slices",), params=("lesions",), over=_SEED,
          uses_device=True, seconds=55, at_paper_scale=_LARGE),
    Stage("evaluate", "evaluation", "evaluate", needs=("slices", "lesions"),
          params=("probes", "lesions"), over=_SEED, uses_device=True, seconds=10),
    Stage("controls", "training", "train", needs=("slices",), params=("lesions",), over=_SIDE_SEED,
          uses_device=True, seconds=100, at_paper_scale=_LARGE),
    Stage("data", "data", "data", params=("data",), over=_SIDE_SEED, seconds=8),
    *(
        Stage(task, "training", "train", needs=("data",), params=(task,), over=_SIDE_SEED,
              uses_device=True, seconds=seconds, at_paper_scale=_LARGE)
        for task, seconds in zip(SIDE_TASKS, (20, 32, 14), strict=True)
    ),
    Stage("evaluate_others", "evaluation", "evaluate",
          needs=("slices", "controls", "data", *SIDE_TASKS), params=("probes", *TASKS),
          over=_SIDE_SEED, uses_device=True, seconds=15),
    Stage("tables", "tables", "summary", needs=("evaluate", "evaluate_others"), seconds=1),
    Stage("verdicts", "verdicts", "summary", needs=("tables",), metrics=("metrics.json",),
          seconds=1),
    Stage("figures", "figures", "figures", needs=("tables", "verdicts"), seconds=5),
)
# fmt: on

STUDY = Study(
    slug="steerable",
    name="Steerable Transformers",
    paper="Steerable Transformers for Volumetric Data",
    url="https://arxiv.org/abs/2405.15932",
    summary=(
        "Steerable convolutions make features that turn with an image or volume. The paper builds "
        "attention that keeps this property, and says that adding it improves such networks."
    ),
    question="Does attention help a rotation-aware network to outline made-up brain lesions?",
    use="classify or segment images, volumes and NIfTI scans that come in any orientation",
    paper_needs=PaperNeeds(
        downloads="Rotated MNIST, ModelNet10: 0.6 GB",
        disk="5 GB",
        hardware="a 40 GB GPU for a week or two",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "We made the lesions to need distant context, so our gain says that this attention can "
        "supply it, and not how much real scans gain. They are painted on 2-D slices of one "
        "averaged brain, which is cut into front and back. In a pilot on cubes of 16 voxels, the "
        "steerable CNN saw far enough by itself, and attention gained nothing.",
        "The main claim was first judged on the 3-D tissue task, where no label needs distant "
        "context. That task is still shown. For the lesions, the gate on precision became one on "
        "the room that context leaves. Their layout, rates and limits come from pilots on the "
        "seeds 1000 to 1006 and on validation items. Both judged rates are the best of a grid on "
        "three seeds; the controls take the steerable CNN's.",
        "On the lesions, a transformer sometimes never learns to use the bright core. The rule "
        "therefore judges the median over seeds, and such runs stay in.",
        "Attention has the paper's encoding and the width of its hidden layer, and classifiers "
        "have its read-out. Our orders reach 1 or 2, and the paper's up to 8. The rest follows a "
        "description of the authors' code, with real coefficients, batch normalisation and a layer "
        "norm of our own. The encoding fades fast with distance, so the gain may owe little to it.",
        "The paper's gains are small in classification, and come from networks with 120,000 to "
        "2.5 million weights. They were measured on other data, so we use them only to ask "
        "whether our intervals are narrow enough. At laptop scale they cannot be.",
        "At laptop scale our networks have a few thousand weights. All systems get the same "
        "steps, although a plain CNN's step is several times cheaper. The steerable networks also "
        "had more tuning trials. Outside the lesions, rates were tuned on one seed, with a table "
        "of distances as the encoding.",
        "In 3-D the judged steerable networks see only upright items, and the plain CNN random "
        "poses. Tuning showed that this hurts on the solids, whose rods often lie along the grid "
        "when upright. We kept the protocol, and added both steerable networks with augmentation "
        "there. They are shown, and not judged.",
        "The generated solids are eight arrangements of the same four rods and two balls. The "
        "tissue task finds grey and white matter in noisy patches, training on the back of the "
        "brain and testing on its front.",
    ),
)
