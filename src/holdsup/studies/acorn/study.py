"""The stages of the ACORN study."""

from holdsup.pipeline.stages import Axis, Demand, PaperNeeds, Stage, Study
from holdsup.studies.acorn.params import Params

SEED = Axis("seed", "seeds")
SPLIT = Axis("split", ("train", "validation", "test"))
TASK = Axis("task", ("los", "multipath", "doa", "doppler", "range"))
WORKER = Axis("worker", "workers")
VARIANT = Axis("variant", ("magnitude", "magnitude_phase"))
# The paper's joint training needs GPUs. The smoke scale runs it on tiny random models.
JOINT_SCALES = ("smoke", "paper")
PHASE = ("data", "phase", "spectral")
REAL_WORLD = ("real_world.responses", "real_world.recordings", "real_world.labels")

# fmt: off
STAGES = (
    Stage("sources", "sources", "data", params=("sources",), paths=("sources.folder",),
          over=(SPLIT,), seconds=28),
    Stage("aqa", "aqa", "data", needs=("sources",), params=("data", "workers"),
          over=(TASK, WORKER), seconds=30, at_paper_scale=Demand(memory_gb=4, hours=2)),
    Stage("features", "features", "data", needs=("aqa",), over=(TASK, WORKER), seconds=35,
          at_paper_scale=Demand(memory_gb=4, hours=2)),
    Stage("rooms", "rooms", "data", needs=("sources",), params=("rooms",), seconds=21),
    Stage("traced", "traced", "data", needs=("sources",), params=("traced",), seconds=240),
    Stage("measured", "measured", "data", needs=("sources",), params=("real_world",),
          paths=REAL_WORLD, seconds=2),
    Stage("physics", "train_encoders", "train", needs=("features",), params=("physics",),
          over=(SEED,), uses_device=True, seconds=30),
    Stage("shipped", "train_encoders", "train", needs=("features", "traced"), params=("shipped",),
          over=(SEED,), uses_device=True, seconds=80),
    Stage("direction", "phase", "train", needs=("sources",), params=PHASE,
          over=(Axis("seed", "direction_seeds"),), uses_device=True, seconds=100),
    Stage("other_tasks", "phase", "train", needs=("sources",), params=PHASE,
          over=(Axis("task", ("los", "multipath", "doppler", "range")), SEED), uses_device=True,
          seconds=150),
    Stage("first_encoder", "phase", "train", needs=("direction", "other_tasks"),
          params=("seeds", "direction_seeds", "spectral"), seconds=4),
    Stage("llm", "small_system", "train", needs=("aqa", "first_encoder"), params=("llm",),
          uses_device=True, seconds=720),
    Stage("joint", "train_joint", "train", needs=("aqa",), params=("joint",),
          over=(VARIANT, SEED), uses_device=True, data_parallel=True, scales=JOINT_SCALES,
          at_paper_scale=Demand(memory_gb=64, hours=96)),
    Stage("physics_test", "evaluate_encoders", "evaluate",
          needs=("aqa", "features", "rooms", "measured", "physics", "shipped"), uses_device=True,
          seconds=12),
    Stage("llm_test", "evaluate_language", "evaluate", needs=("aqa", "first_encoder", "llm"),
          params=("llm", "questions"), uses_device=True, seconds=150),
    Stage("joint_test", "evaluate_language", "evaluate", needs=("aqa", "joint"),
          params=("questions",), over=(VARIANT, SEED), uses_device=True, scales=JOINT_SCALES),
    Stage("closed_forms", "closed_forms", "evaluate", seconds=3),
    Stage("checks", "closed_forms", "summary", needs=("closed_forms",), seconds=2),
    Stage("tables", "tables", "summary",
          needs=("direction", "other_tasks", "physics_test", "llm_test", "joint_test"), seconds=3,
          plots={"losses.csv": {"x": "step", "y": "loss", "template": "scatter"}}),
    Stage("verdicts", "verdicts", "summary", needs=("checks", "tables"),
          metrics=("metrics.json",), seconds=2),
    Stage("figures", "figures", "figures", needs=("checks", "tables", "verdicts"), seconds=9),
)
# fmt: on

STUDY = Study(
    slug="acorn",
    name="ACORN",
    paper="Teaching Physical Awareness to LLMs through Sounds",
    url="https://arxiv.org/abs/2506.08524",
    summary=(
        "A simulator of sound channels makes questions and answers that teach a language model to "
        "hear line of sight, multipath, direction, Doppler and range."
    ),
    question="Does a small audio model locate simulated sounds better if it hears their phase?",
    use=(
        "simulate sound channels; measure direction, Doppler and range; ask a language model "
        "about a recording"
    ),
    paper_needs=PaperNeeds(
        downloads="Whisper-large-v2, Qwen2-7B: 22 GB",
        bring="AudioSet's clips",
        disk="150 GB, besides AudioSet",
        hardware="an 80 GB GPU and 64 GB of memory; four days for each of six joint trainings",
    ),
    params=Params,
    stages=STAGES,
    notes=(
        "Only the claims on phase and llm_learns are about the paper. The others are about our own "
        "encoder, a small network over hand-built statistics. For direction, Doppler and range, "
        "classical estimates with no learning meet the same rules. The limits of the five task "
        "rules were set from a prototype's scores.",
        "At laptop scale the paper's encoder has one or two layers, where the paper has 32, and "
        "each task has its own. It starts from weights that pass the spectrum through, not from "
        "Whisper's, and trains with Muon on crops. It answers through a head that multiplies the "
        "two channels' tokens, which suits phase. Room tasks also predict the simulator's other "
        "settings, and direction warms up on anechoic noise.",
        "The control is that same network, fed magnitudes alone, where the paper's is Whisper's "
        "pretrained encoder. On direction each starts from the planes that suit it. The control "
        "stayed at chance there in every pilot, with either start. On the other tasks both start "
        "from the levels, and the phase branches learn at a twentieth of the rate.",
        "This design followed a run on seeds 0 to 2, in which both encoders were at chance on "
        "three tasks. Direction became the main claim after pilots had shown a gain on it; it is "
        "also the paper's largest. About thirty pilots of one seed each, on other clips and "
        "sounds, set the training, and most of them tuned the control. On line of sight and range, "
        "phase at the full rate did worse than none. The same design has also run on seeds 10 to "
        "17, where the main claim held.",
        "Direction has eight seeds. The budget leaves the other tasks three, too few to see gains "
        "as small as the paper's. Each seed draws its own clips from the same sources. Our own "
        "encoders share one data set, so their intervals cover only training.",
        "The paper's gains are from its column for merged tasks. In its column for single tasks, "
        "Whisper's encoder does worse on direction than our constant guess.",
        "The small language model is one training, so it is a measurement and has no verdict. It "
        "gets two audio tokens from the task's own frozen encoder, which has learned from labels.",
        "The shipped encoder trains in rooms of the simulator that tests it, so its score there is "
        "no transfer. A pilot on other training rooms reached 71%, under its rule. The claims on "
        "transfer are about an encoder that saw only the paper's simulator.",
        "The paper's numbers are not like for like. It trains 0.65 billion encoder weights jointly "
        "with a 7B model on AudioSet sounds, with channel settings that it leaves partly open.",
        "With the default sources, test sounds are two unseen voices and unseen instruments of the "
        "same generated families. Real recordings are harder.",
    ),
)
