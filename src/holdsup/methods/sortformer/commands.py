"""`holdsup sortformer`. Heavy modules are imported inside the commands, so that --help is quick."""

import gc
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from holdsup.core.console import Device, Force, Json, OutputFolder, Seed, progress_bars, show, warn
from holdsup.core.errors import InputError, require_extra
from holdsup.core.files import check_output
from holdsup.training.launched import data_parallel

if TYPE_CHECKING:
    from holdsup.methods.sortformer.stitching import Diarization

app = typer.Typer(epilog="Example: holdsup sortformer diarize meeting.wav -o meeting.rttm")

Audio = Annotated[Path, Argument(metavar="AUDIO", help="A recording of any rate and length.")]
_MODEL_HELP = "From `train`. Default: ./sortformer-model if it exists, else pretrained networks."
Model = Annotated[Path | None, Option("--model", "-m", metavar="DIR", help=_MODEL_HELP)]
Speakers = Annotated[
    int | None, Option(min=1, max=100, help="How many speak, for the pretrained networks.")
]
_MODEL = Path("sortformer-model")


def _show_scores(result: dict[str, Any], as_json: bool) -> None:
    show(result if as_json else {**result, "recordings": len(result["recordings"])}, as_json)


@app.command(epilog="Example: holdsup sortformer score truth.rttm mine.rttm --collar 0.25 --json")
def score(
    reference: Annotated[Path, Argument(metavar="REF.rttm", help="The true turns, or a folder.")],
    hypothesis: Annotated[Path, Argument(metavar="HYP.rttm", help="Those to score, or a folder.")],
    collar: Annotated[
        float, Option(metavar="S", help="Seconds not scored on each side of a reference boundary.")
    ] = 0.0,
    uem: Annotated[Path | None, Option(metavar="FILE", help="The regions to score.")] = None,
    skip_overlap: Annotated[
        bool, Option("--skip-overlap", help="Leave out where the reference has several speakers.")
    ] = False,
    json: Json = False,
) -> None:
    """Diarization error rate, with miss, false alarm and confusion, as fractions."""
    from holdsup.methods.sortformer.scoring import score_rttm

    gc.disable()  # segments form no cycles, and scanning them again and again is slow
    try:
        scores = score_rttm(reference, hypothesis, collar, uem, skip_overlap)
    finally:
        gc.enable()
    _show_scores(scores, json)


@app.command(epilog="Example: holdsup sortformer cpwer truth.stm mine.stm --json")
def cpwer(
    reference: Annotated[Path, Argument(metavar="REF.stm", help="The true words, or a folder.")],
    hypothesis: Annotated[Path, Argument(metavar="HYP.stm", help="Those to score, or a folder.")],
    json: Json = False,
) -> None:
    """Word error rate under the best matching of speakers, as a fraction."""
    from holdsup.methods.sortformer.scoring import score_stm

    _show_scores(score_stm(reference, hypothesis), json)


@app.command(epilog="Example: holdsup sortformer simulate voices -o mixtures --count 2000")
def simulate(
    folder: Annotated[Path, Argument(help="A sub-folder of clips for each speaker.")],
    output: OutputFolder = Path("mixtures"),
    count: Annotated[int, Option(min=1, max=10**7, help="How many mixtures.")] = 1000,
    seconds: Annotated[int, Option(min=1, max=7200, help="Of each mixture.")] = 5,
    speakers: Annotated[
        tuple[int, int], Option(metavar="FEWEST MOST", help="How many speak in each mixture.")
    ] = (2, 3),
    overlap_chance: Annotated[float, Option(help="That a turn starts within the last.")] = 0.4,
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Mix single speakers' clips into conversations with exact labels."""
    from holdsup.io.settings import parse_settings
    from holdsup.methods.sortformer.settings import MANIFEST_FILE, MixtureSettings
    from holdsup.methods.sortformer.simulation import simulate_folder

    given = {"speakers": speakers, "overlap_chance": overlap_chance}
    settings = parse_settings(MixtureSettings, given, "the options")
    check_output(output, force=force, inputs=[folder], folder_marker=MANIFEST_FILE)
    if output.resolve().is_relative_to(folder.resolve()):
        raise InputError(f"{output}: is inside {folder}, where it would pass for a speaker.")
    with progress_bars() as progress:
        told = partial(progress, "mixing")
        warnings = simulate_folder(folder, output, count, seconds, settings, seed, told)
    show({"manifest": str(output / MANIFEST_FILE), "mixtures": count, "warnings": warnings}, json)


@app.command(epilog="Example: holdsup sortformer train meetings.jsonl --dev held-out.jsonl")
@data_parallel
def train(
    manifest: Annotated[
        Path, Argument(help="A NeMo manifest, or a folder of audio with NAME.rttm beside each.")
    ],
    output: OutputFolder = _MODEL,
    loss: Annotated[
        Literal["sort", "pil", "hybrid"],
        Option(help="Arrival order, the best order, or their mean."),
    ] = "hybrid",
    steps: Annotated[int | None, Option(min=1, max=10**9, help="Of each phase.")] = None,
    speakers: Annotated[int | None, Option(help="The most in a recording; 4 by default.")] = None,
    window: Annotated[
        float | None, Option(metavar="S", help="Heard at once; 5 by default.")
    ] = None,
    recognizer: Annotated[
        str | None,
        Option(metavar="NAME", help="For recordings with STM: small, none, or a Whisper model."),
    ] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="Start from a Whisper model's encoder: openai/whisper-tiny."),
    ] = None,
    dev: Annotated[Path | None, Option(help="Recordings on which to tune post-processing.")] = None,
    start: Annotated[
        Path | None, Option("--from", metavar="DIR", help="Fine-tune this model's diarizer.")
    ] = None,
    global_names: Annotated[
        bool, Option("--global-names", help="A name is the same person in every recording.")
    ] = False,
    settings: Annotated[Path | None, Option(metavar="YAML", help="Any other setting.")] = None,
    device: Device = "auto",
    seed: Seed = 0,
    force: Force = False,
    json: Json = False,
) -> None:
    """Train a diarizer, and a recognizer if there are transcripts."""
    require_extra("sortformer", "torch")
    from holdsup.methods.sortformer.manifest import read_manifest
    from holdsup.methods.sortformer.options import training_settings
    from holdsup.methods.sortformer.settings import MODEL_FILE
    from holdsup.methods.sortformer.storage import load_diarizer, save_model
    from holdsup.methods.sortformer.workflows import train_models
    from holdsup.training.checkpoints import Monitor
    from holdsup.training.devices import choose_device
    from holdsup.training.parallel import is_leader

    recordings, development = read_manifest(manifest), read_manifest(dev) if dev else []
    inputs = [file for recording in recordings + development for file in recording.files]
    inputs += filter(None, (manifest, dev, start, settings))
    check_output(output, force=force, inputs=inputs, folder_marker=MODEL_FILE)
    if recognizer not in (None, "none") and all(r.utterances is None for r in recordings):
        raise InputError(f"{manifest}: has no transcripts. Add NAME.stm, or stm_filepath.")
    earlier = load_diarizer(start) if start else None
    chosen = training_settings(
        settings,
        earlier.settings if earlier else None,
        steps,
        speakers,
        window,
        recognizer,
        encoder,
    )
    with progress_bars() as progress:
        model, summary = train_models(
            recordings, chosen, lambda phase: Monitor(progress=partial(progress, phase)), loss=loss,
            development=development, start=earlier, recognize=recognizer != "none",
            global_names=global_names, seed=seed, device=choose_device(device),
        )  # fmt: skip
    if is_leader():
        save_model(model, output)
    show({"output": str(output), **summary}, json)


def _name(audio: Path) -> str:
    """A file's name may hold bytes that are no text."""
    return os.fsencode(audio.stem).decode(errors="replace")


def _own_model(model: Path | None, **pretrained_only: Any) -> Path | None:
    """The folder of a trained model, or None for the pretrained networks."""
    given = [name for name, value in pretrained_only.items() if value is not None]
    if model and given:
        raise InputError(f"--{given[0]} is for the pretrained networks. Leave out it or --model.")
    return model or (_MODEL if _MODEL.exists() and not given else None)


def _summary(found: "Diarization", model: Path | None, asked: int | None) -> dict[str, Any]:
    speakers, warnings = len({s.speaker for s in found.segments}), []
    if model and speakers == found.activity.shape[1]:
        warnings.append(
            f"all {speakers} of the model's speakers are in use. Any further voice is merged "
            "with them."
        )
    if not model and speakers < (asked or 1):
        warnings.append(f"only {speakers} could be told apart." if speakers else "nobody speaks.")
    used = str(model or "pretrained (pyannote and Resemblyzer; not the paper's model)")
    return {"model": used, "seconds": found.seconds, "speakers": speakers, "warnings": warnings}


def _diarized(audio: Path, model: Path | None, speakers: int | None, device: str) -> "Diarization":
    from holdsup.io.audio_spans import AudioSpans
    from holdsup.methods import sortformer as sf

    with progress_bars() as progress:
        told = partial(progress, "diarizing")
        if model:
            diarizer = sf.load_diarizer(model, device)
            return sf.diarize(diarizer, AudioSpans(audio, diarizer.rate), told)
        samples = AudioSpans(audio, sf.PretrainedDiarizer.rate)  # fails before any download
        return sf.PretrainedDiarizer(device)(samples, speakers, told)


@app.command(epilog="Example: holdsup sortformer diarize meeting.wav -o meeting.rttm")
def diarize(
    audio: Audio,
    model: Model = None,
    speakers: Speakers = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The RTTM; by default NAME.diarized.rttm here.")
    ] = None,
    plot: Annotated[Path | None, Option(help="The timeline; by default beside the RTTM.")] = None,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Find who speaks when. Writes RTTM and a picture of the timeline."""
    require_extra("sortformer", "torch")
    from holdsup.core.files import atomic
    from holdsup.io.segments import write_rttm
    from holdsup.methods.sortformer.timeline import draw_timeline
    from holdsup.plots.files import figure_path, save_figure

    model = _own_model(model, speakers=speakers)
    output = output or Path(f"{_name(audio)}.diarized.rttm")
    inputs = [audio, *(model.glob("*") if model else ())]
    check_output(output, force=force, inputs=inputs)
    plot = figure_path(plot, str(output.with_suffix("")), force=force, inputs=[*inputs, output])
    found = _diarized(audio, model, speakers, device)
    with atomic(output) as rttm:  # appears only if the picture does
        write_rttm(rttm, {_name(audio): found.segments})
        save_figure(plot, partial(draw_timeline, found.segments, found.seconds, _name(audio)))
    turns = [{"start": s.start, "end": s.end, "speaker": s.speaker} for s in found.segments]
    summary = _summary(found, model, speakers) | {"segments": turns if json else len(turns)}
    show({"output": str(output), "plot": str(plot), **summary}, json)


@app.command(epilog="Example: holdsup sortformer transcribe meeting.wav -o meeting.stm")
def transcribe(
    audio: Audio,
    model: Model = None,
    speakers: Speakers = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write STM here.")] = None,
    whisper: Annotated[
        str | None, Option(metavar="NAME", help="Id or folder. Default: openai/whisper-base.")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help="For Whisper, such as de. Default: its guess.")
    ] = None,
    device: Device = "auto",
    force: Force = False,
    json: Json = False,
) -> None:
    """Write down what is said, tagged by speaker in order of arrival."""
    require_extra("sortformer", "torch")
    from holdsup.io.audio_spans import AudioSpans
    from holdsup.io.segments import write_stm
    from holdsup.methods import sortformer as sf
    from holdsup.methods.sortformer.pretrained.words import runs_of
    from holdsup.methods.sortformer.settings import WHISPER

    model = _own_model(model, speakers=speakers, whisper=whisper, language=language)
    if output:
        check_output(output, force=force, inputs=[audio, *(model.glob("*") if model else ())])
    timed: dict[str, Any] = {}
    with progress_bars() as progress:
        diarizing, transcribing = (
            partial(progress, task) for task in ("diarizing", "transcribing")
        )
        if model:
            own = sf.load_recognizer(model, device)
            found = sf.diarize(own.diarizer, AudioSpans(audio, own.diarizer.rate), diarizing)
            runs = sf.transcribe(own, AudioSpans(audio, own.rate), found, transcribing)
        else:
            samples = AudioSpans(audio, sf.PretrainedDiarizer.rate)
            transcriber = sf.PretrainedTranscriber(whisper or WHISPER, language, device)
            found = sf.PretrainedDiarizer(device)(samples, speakers, diarizing)
            words = transcriber(samples, found, transcribing)
            runs, timed = runs_of(words), {"words": [word._asdict() for word in words]}
    if output:
        write_stm(output, {_name(audio): runs})
    text = "\n".join(f"<{run.speaker}> {run.text}" for run in runs)
    summary = _summary(found, model, speakers)
    if json:
        show({"text": text, "segments": [run._asdict() for run in runs], **timed, **summary}, json)
    else:
        warn(summary["warnings"])
        print(text)
