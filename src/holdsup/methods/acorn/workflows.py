"""From a folder of sounds to a data set, and from a data set to a saved model."""

import itertools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from holdsup.core.errors import InputError
from holdsup.core.files import check_output, write_json
from holdsup.core.folders import discard_checkpoints, writing_folder
from holdsup.core.seeds import derive_seed
from holdsup.methods.acorn.dataset import FORMAT, METADATA, read_split, write_split
from holdsup.methods.acorn.examples import Examples
from holdsup.methods.acorn.scene_settings import BENCHMARK, SceneSettings
from holdsup.methods.acorn.settings import (
    EncoderName,
    EncoderSettings,
    JointSettings,
    LanguageSettings,
    SpectralSettings,
)
from holdsup.methods.acorn.sources import split_folder
from holdsup.methods.acorn.tasks import SPLITS, TASKS, Split, TaskName

if TYPE_CHECKING:
    from holdsup.methods.acorn.dataset import Clip
    from holdsup.methods.acorn.encoder import Encoder

DATASET_MANIFEST = "dataset.json"
# Is told what is being done, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]


def _silent(activity: str, done: int, total: int) -> None:
    """The default `Progress`."""


def _ticker(progress: Progress, activity: str, total: int) -> Callable[[], None]:
    done = itertools.count(1)
    return lambda: progress(activity, next(done), total)


def build_dataset(
    folder: Path,
    output: Path,
    clips: int = 1000,
    *,
    split_by: Literal["folder", "file"] = "folder",
    seed: int = 0,
    settings: SceneSettings = BENCHMARK,
    progress: Progress = _silent,
) -> dict[str, Any]:
    """Write AQA-PHY with `clips` training clips a task, a tenth as many to validate and a fifth
    to test. Returns the manifest."""
    sources, skipped = split_folder(Path(folder), split_by, seed)
    counts = dict(zip(SPLITS, (clips, -(-clips // 10), -(-clips // 5)), strict=True))
    tick = _ticker(progress, "simulating", len(TASKS) * sum(counts.values()))
    manifest = {
        "format": FORMAT.number,
        "seed": seed,
        "clips_per_task": counts,
        "sources": {split: sorted({s.group for s in sources[split]}) for split in SPLITS},
        "skipped": skipped,
        "scenes": settings.model_dump(),
    }
    clip_files = [f"*/*/shard-*/{name}" for name in (METADATA, "[0-9]" * 7 + ".flac")]
    with writing_folder(output, DATASET_MANIFEST, clip_files) as partial:
        for task, split in itertools.product(TASKS, SPLITS):
            write_split(
                partial / task, task, split, sources[split], counts[split],
                seed=seed, settings=settings, on_clip=tick,
            )  # fmt: skip
        write_json(partial / DATASET_MANIFEST, manifest)
    return manifest


def _examples(
    encoder: "Encoder", clips: Mapping[TaskName, list["Clip"]], progress: Progress
) -> dict[TaskName, Examples]:
    if encoder.name != "physics":
        return {task: Examples.from_waveforms(part) for task, part in clips.items()}
    tick = _ticker(progress, "reading clips", sum(len(part) for part in clips.values()))
    return {task: Examples.from_front_end(part, tick) for task, part in clips.items()}


def train_model(
    dataset: Path,
    output: Path,
    encoder: EncoderName = "physics",
    encoder_settings: EncoderSettings | SpectralSettings | None = None,
    language: LanguageSettings | None = None,
    *,
    seed: int = 0,
    device: str = "auto",
    progress: Progress = _silent,
) -> dict[str, float]:
    """Train and save a model. Called again after a kill, it goes on from its checkpoints.

    With no `language`, the encoder is trained alone. With `JointSettings`, all is trained together
    as in the paper. Returns each task's test metric for an encoder with heads.
    """
    from holdsup.methods.acorn.storage import MANIFEST, make_encoder, save_model
    from holdsup.methods.acorn.training import train_encoder
    from holdsup.training.checkpoints import Monitor
    from holdsup.training.devices import choose_device, seeded
    from holdsup.training.parallel import is_leader

    dataset, output, place = Path(dataset), Path(output), choose_device(device)
    check_output(output, force=True, folder_marker=MANIFEST)  # before the long work

    def clips_of(split: Split) -> dict[TaskName, list["Clip"]]:
        return {task: read_split(dataset, task, split) for task in TASKS}

    clips, test_clips = clips_of("train"), clips_of("test")
    # A checkpoint of other data or settings must not be picked up.
    content = [derive_seed(repr((c.labels, c.questions))) for part in clips.values() for c in part]
    key = derive_seed(*content, encoder, repr(encoder_settings), repr(language), seed)
    checkpoints = output.resolve().with_name(f".{output.resolve().name}.checkpoints")

    def monitor(activity: str) -> Monitor:
        path = checkpoints / f"{derive_seed(key, activity):x}.pt"
        return Monitor(path, lambda done, total: progress(activity, done, total))

    model: Any
    scores: dict[str, float] = {}
    if isinstance(language, JointSettings):
        from holdsup.methods.acorn.joint import JointModel, train_joint

        if encoder == "physics":
            raise InputError("joint training needs --encoder magnitude_phase or magnitude")
        with seeded(seed, "joint"):
            model = JointModel.from_whisper(encoder, language).to(place)
        train_joint(model, clips, seed, monitor("training jointly"))
    else:
        model = heads = make_encoder(encoder, encoder_settings, seed).to(place)
        if language:  # loaded first, so that a wrong name fails before the long work
            from holdsup.methods.acorn.anchored import AnchoredModel, train_anchored

            with seeded(seed, "language"):
                model = AnchoredModel(heads, language).to(place)
        examples = _examples(heads, clips, progress)
        train_encoder(heads.requires_grad_(), examples, seed, monitor("training the encoder"))
        heads.requires_grad_(False)
        for task, test in _examples(heads, test_clips, progress).items():
            errors = TASKS[task].errors(heads.predict(task, test.inputs), test.values)
            scores[task] = TASKS[task].score(float(errors.mean()))
        if language:
            perceived = {task: heads.predict(task, examples[task].inputs) for task in TASKS}
            train_anchored(model, clips, perceived, seed, monitor("training the language model"))
    if is_leader():
        with writing_folder(output, MANIFEST) as partial:
            save_model(model, partial)
        discard_checkpoints(checkpoints, "*.pt")
    return scores
