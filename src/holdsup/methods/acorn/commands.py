"""`holdsup acorn`. Heavy modules are imported inside the commands, so that --help is quick."""

from contextlib import suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from holdsup.core.console import (
    Device,
    Force,
    Json,
    Mixed,
    OutputFolder,
    Seed,
    progress_bars,
    show,
    warn,
)
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output
from holdsup.training.launched import data_parallel

app = typer.Typer(epilog="Example: holdsup acorn analyze stereo.wav --spacing 0.1")

Recording = Annotated[Path, Argument(metavar="REC", help="A WAV or FLAC file of any rate.")]
Spacing = Annotated[float | None, Option(metavar="M", help="Metres between two microphones.")]
Reference = Annotated[
    Path | None, Option(metavar="REF", help="The original sound, to measure Doppler against.")
]
Mics = Annotated[
    str | None,
    Option(metavar='"x,y;x,y;..."', help="Each channel's position in metres; x,y,z in a room."),
]


@app.command(epilog="Example: holdsup acorn simulate in.wav -o out.wav --angle 60 --spacing 0.1")
def simulate(
    sound: Annotated[Path, Argument(metavar="IN", help="The dry sound.")],
    output: Annotated[Path, Option("--output", "-o", help="WAV or FLAC, written at 16 kHz.")],
    velocity: Annotated[float, Option(metavar="M/S", help="Positive recedes.")] = 0.0,
    angle: Annotated[
        float | None, Option(metavar="DEG", help="0 is beyond the first microphone, 90 in front.")
    ] = None,
    spacing: Spacing = None,
    rt60: Annotated[float | None, Option(metavar="S", help="Reverberation time.")] = None,
    reflections: Annotated[int, Option(min=0, max=1000, help="Random early reflections.")] = 0,
    no_los: Annotated[bool, Option("--no-los", help="Remove the direct path.")] = False,
    room: Annotated[
        str | None, Option(metavar="L,W,H", help="Trace a box-shaped room of this size in metres.")
    ] = None,
    source: Annotated[
        str | None, Option(metavar="x,y,z", help="The sound's place in the room, from a corner.")
    ] = None,
    mics: Mics = None,
    absorption: Annotated[
        str | None,
        Option(
            metavar="SHARE",
            help="Of energy, by the room's walls; by default 0.3. Or six: the walls at x = 0 and "
            "L, at y = 0 and W, floor, ceiling.",
        ),
    ] = None,
    snr: Annotated[float | None, Option(metavar="DB", help="Add white noise.")] = None,
    response: Annotated[Path | None, Option(help="Also write the impulse response here.")] = None,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Send a sound through a channel or a room. Only the parts named are applied."""
    from holdsup.methods.acorn.rendering import describe_channel, named_channel, render_file
    from holdsup.methods.acorn.room import make_room

    for path in filter(None, (output, response)):
        check_output(path, force=force, inputs=[sound])
    channel: Any
    if room is None:
        if (source, mics, absorption) != (None, None, None):
            raise InputError("--source, --mics and --absorption describe a room. Add --room L,W,H.")
        channel = named_channel(velocity, angle, spacing, rt60, reflections, not no_los, seed)
    elif velocity or reflections:
        raise InputError(
            "a --room stands still and makes its own reflections. Leave out "
            "--velocity and --reflections."
        )
    else:
        channel = make_room(
            _numbers("--room", room.lower().replace("x", ","), "6,5,3", (3,), single=True),
            source=_numbers("--source", source, "2,3.5,1.6", (3,), single=True),
            microphones=_numbers("--mics", mics, "3.05,2,1.2;2.95,2,1.2", (3,)),
            absorption=_numbers("--absorption", absorption, "0.3", (1, 6), single=True),
            spacing=spacing, angle=angle, rt60=rt60, los=not no_los,
        )  # fmt: skip
    warn(render_file(sound, output, channel, snr, response, seed))
    show({"output": str(output), **describe_channel(channel)}, json)


def _numbers(
    flag: str, text: str | None, example: str, widths: tuple[int, ...], *, single: bool = False
) -> Any:
    """Rows parted by semicolons, or a `single` row, of as many numbers as one of `widths`."""
    import numpy as np

    if text is None:
        return None
    with suppress(ValueError):
        rows = np.array([row.split(",") for row in text.split(";") if row.strip()], np.float64)
        fits = rows.ndim == 2 and rows.shape[1] in widths and (len(rows) == 1 or not single)
        if fits and np.isfinite(rows).all():
            return rows[0] if single else rows
    count = " or ".join(map(str, widths))
    each = "" if single else " for each channel"
    raise InputError(f'{flag} {text!r}: write {count} numbers{each}, like "{example}".')


def _read(recording: Path, reference: Path | None) -> tuple[Any, Any]:
    from holdsup.io.audio import read_audio
    from holdsup.methods.acorn.physics import RATE

    original = read_audio(reference, RATE).mono() if reference else None
    return read_audio(recording, RATE).samples, original


@app.command(epilog="Example: holdsup acorn analyze stereo.wav --spacing 0.1 --json")
def analyze(
    recording: Recording,
    spacing: Spacing = None,
    mics: Mics = None,
    sources: Annotated[int, Option(metavar="N", help="The most directions to give.")] = 1,
    reference: Reference = None,
    echo: Annotated[bool, Option("--echo", help="REC holds a chirp: time its echo.")] = False,
    impulse: Annotated[
        bool, Option("--impulse", help="REC is an impulse response: give its RT60.")
    ] = False,
    every: Annotated[
        float | None, Option(metavar="SECONDS", help="Track a moving source, and plot it.")
    ] = None,
    plot: Annotated[
        Path | None, Option(help="The track's figure. Default: track.png, or the next free number.")
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Measure direction, Doppler, echo and RT60 by classical means, where they beat chance."""
    from holdsup.methods import acorn
    from holdsup.plots.files import figure_path, save_figure

    if every is not None:
        plot = figure_path(plot, "track", force=force, inputs=filter(None, (recording, reference)))
    elif plot:
        raise InputError("--plot draws a track. Add --every SECONDS.")
    microphones = _numbers("--mics", mics, "0.05,0;-0.05,0", (2, 3))
    samples, original = _read(recording, reference)
    given: dict[str, Any] = {
        "spacing": spacing, "microphones": microphones, "sources": sources, "reference": original,
        "name": str(recording),
    }  # fmt: skip
    result = asdict(acorn.analyze(samples, echo=echo, impulse=impulse, **given))
    if every is None or plot is None:
        show(result, json)
        return
    from holdsup.methods.acorn.measuring.track_plot import draw_track

    with progress_bars() as progress:
        moments = acorn.track(samples, every, progress=partial(progress, "tracking"), **given)
    save_figure(plot, partial(draw_track, moments))
    result["warnings"] = [f"over the whole recording, {text}" for text in result["warnings"]]
    rows = [asdict(moment) for moment in moments]
    show({**result, "plot": str(plot), "track": rows if json else None}, json)
    if not json:
        _print_track(rows)


def _print_track(rows: list[dict[str, Any]]) -> None:
    import numpy as np

    tried = ("tdoa_samples", "azimuths_deg", "velocity_m_s")
    keys = ["time_s", *(key for key in tried if any(row[key] not in (None, []) for row in rows))]
    print("".join(f"{key:>16}" for key in keys))
    for row in rows:
        cells = (np.ravel([] if row[key] is None else row[key]) for key in keys)
        print("".join(f" {', '.join(f'{x:.2f}' for x in cell) or '-':>15}" for cell in cells))


@app.command(epilog="Example: holdsup acorn dataset my-sounds -o aqa --clips 2000")
def dataset(
    folder: Annotated[Path, Argument(help="Dry sounds, in any depth of sub-folders.")],
    output: OutputFolder = Path("aqa-phy"),
    clips: Annotated[int, Option(min=1, max=10**7, help="Training clips for each task.")] = 1000,
    split_by: Annotated[
        Literal["folder", "file"], Option(help="What counts as one source, kept in one split.")
    ] = "folder",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Build AQA-PHY, clips with questions and answers for five tasks, from your sounds."""
    from holdsup.methods.acorn.workflows import DATASET_MANIFEST, build_dataset

    check_output(output, force=force, inputs=[folder], folder_marker=DATASET_MANIFEST)
    if output.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{output}: is inside {folder}, where its clips would pass for sources.")
    with progress_bars() as progress:
        made = build_dataset(folder, output, clips, split_by=split_by, seed=seed, progress=progress)
    summary = {
        "output": str(output),
        "clips_per_task": made["clips_per_task"],
        "sources": {split: len(names) for split, names in made["sources"].items()},
        "warnings": [f"skipped: {reason}" for reason in made["skipped"]],
    }
    show(summary, json)


@app.command(epilog="Example: holdsup acorn train aqa -o model")
@data_parallel
def train(
    data: Annotated[Path, Argument(metavar="DATASET", help="A folder from `dataset`.")],
    output: OutputFolder = Path("acorn-model"),
    encoder: Annotated[
        Literal["physics", "magnitude_phase", "magnitude"],
        Option(help="Our front end, the paper's encoder, or that without phase."),
    ] = "physics",
    llm: Annotated[
        str, Option(help="A causal language model's id or folder, or `none`.")
    ] = "HuggingFaceTB/SmolLM2-135M-Instruct",
    steps: Annotated[
        int | None, Option(min=1, max=10**9, help="Steps of the encoder alone.")
    ] = None,
    llm_steps: Annotated[
        int | None, Option(min=1, max=10**9, help="Steps with the language model.")
    ] = None,
    whisper: Annotated[
        str | None, Option(help="Train jointly as in the paper, from this Whisper model.")
    ] = None,
    bf16: Mixed = False,
    device: Device = "auto",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Train an encoder and a language model. After a kill, the same command goes on."""
    require_extra("acorn", "torch", "transformers", "peft")
    from holdsup.methods.acorn import settings
    from holdsup.methods.acorn.workflows import train_model

    check_output(output, force=force, inputs=[data], folder_marker="acorn.json")
    if whisper and (llm == "none" or steps or not llm_steps):
        raise InputError("--whisper trains all at once: give --llm and --llm-steps, not --steps")
    if llm == "none" and llm_steps:
        raise InputError("--llm none trains no language model. Leave out --llm-steps.")
    heads: Any
    if encoder == "physics":
        heads = settings.EncoderSettings(mixed_precision=bf16)
        heads = heads.model_copy(update={"steps": steps or heads.steps})
    else:
        heads = settings.SpectralSettings(mixed_precision=bf16)
        heads = heads.with_steps(steps) if steps else heads
    given: dict[str, Any] = {"model": llm, "mixed_precision": bf16}
    given |= {"steps": llm_steps} if llm_steps else {}
    language = None if llm == "none" else settings.LanguageSettings(**given)
    if whisper:
        language = settings.JointSettings(whisper=whisper, dtype="float32", **given)
    with progress_bars() as progress:
        scores = train_model(
            data, output, encoder, heads, language, seed=seed, device=device, progress=progress
        )
    from holdsup.methods.acorn.tasks import TASKS

    metrics = {task.name: task.metric for task in TASKS.values() if task.name in scores}
    show({"output": str(output), "encoder_on_test": scores, "metrics": metrics}, json)


@app.command(epilog='Example: holdsup acorn ask room.wav "Is there a line of sight?"')
def ask(
    recording: Recording,
    question: Annotated[str, Argument(help="On line of sight, multipath, motion, side or range.")],
    model: Annotated[
        Path | None, Option(metavar="DIR", help="A folder from `train`. Default: our own encoder.")
    ] = None,
    spacing: Spacing = None,
    reference: Reference = None,
    kind: Annotated[
        Literal["los", "multipath", "tdoa", "side", "doppler", "motion", "flight"] | None,
        Option(help="What is asked, if the question's keywords mislead."),
    ] = None,
    device: Device = "auto",
    json: Json = False,
) -> None:
    """Answer a question about a recording, beside the classical estimate."""
    require_extra("acorn", "torch", *(("transformers", "peft") if model else ()))
    samples, original = _read(recording, reference)
    from holdsup.methods.acorn import answering
    from holdsup.methods.acorn.shipped.model import FOLDER
    from holdsup.methods.acorn.storage import load_model

    answer = answering.ask(
        load_model(model or FOLDER, device), samples, question, spacing=spacing,
        reference=original, kind=kind, name=str(recording),
    )  # fmt: skip
    show(asdict(answer), json)
