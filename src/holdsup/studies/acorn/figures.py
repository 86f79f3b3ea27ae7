"""Stage: the figures, tables and example sounds of the report."""

from dataclasses import replace

import pandas as pd

from holdsup.core.seeds import stream
from holdsup.datasets.sounds import generate_sound
from holdsup.methods.acorn.channel import Array, Channel, Reflection, Tail, simulate
from holdsup.methods.acorn.physics import RATE
from holdsup.methods.acorn.questions import KINDS
from holdsup.methods.acorn.scenes import draw_chirp, draw_reflections
from holdsup.methods.acorn.tasks import TASKS
from holdsup.pipeline.context import Context
from holdsup.plots.gallery import Gallery, open_gallery
from holdsup.studies.acorn import charts
from holdsup.studies.acorn.demonstrations import demonstration
from holdsup.studies.acorn.params import Params
from holdsup.studies.acorn.summaries import PHASE_CLAIMS, TASK_NAMES, ZERO_SHOT_TASKS, Summaries

_DOTS = "Ticks are seeds, dots their means, and bands 95% intervals over seeds."
_SKILL = "Skill is the share of a constant guess's error that is removed."


def _figures(gallery: Gallery, results: Summaries) -> None:
    caption = f"The paper's encoder with phase and without, paired by seed. {_SKILL} {_DOTS}"
    for task, claim in PHASE_CLAIMS.items():
        gallery.figure(claim, charts.phase(results, task), caption)
    caption = (
        "Generated answers of a language model that hears the paper's encoder. At laptop scale "
        f"this is one training of a small one, with the encoder frozen. {_SKILL}"
    )
    gallery.figure("llm_learns", charts.language(results), caption)
    gallery.figure("shipped_los", charts.shipped(results), _DOTS)
    for task, name in TASK_NAMES.items():
        caption = (
            f"{name} on unseen sources. The rule is for our encoder, and Small ACORN is a reduced "
            f"copy of the paper's. {_DOTS} Small ACORN's rows cover other, fewer clips."
        )
        gallery.figure(task, charts.task(results, task), caption)
    caption = f"Box-shaped rooms simulated by pyroomacoustics. {_DOTS}"
    for task in ZERO_SHOT_TASKS:
        gallery.figure(f"transfers_{task}", charts.zero_shot(results, "rooms", [task]), caption)
    caption = "Measured responses and recordings. A blocked response has its direct sound cut out."
    gallery.figure("real_world", charts.zero_shot(results, "measured", ZERO_SHOT_TASKS), caption)
    caption = "Ticks are measurements of the simulator's output, and dots their means."
    gallery.figure("physics", charts.closed_forms(results), caption)
    caption = "Mean training losses, in their 95% intervals over seeds."
    gallery.figure("losses", charts.losses(results), caption)


def _seed_means(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    return table.drop(columns="seed").groupby(by, sort=False).mean().reset_index()


def _tables(gallery: Gallery, results: Summaries) -> None:
    scores = _seed_means(results.scores, ["set", "task", "system"]).drop(columns="error")
    scores.insert(3, "metric", [TASKS[task].metric for task in scores.task])
    gallery.table("scores", scores, "Encoders and baselines, as means over seeds.")
    breakdown = _seed_means(results.breakdown, ["set", "task", "factor", "level"])
    gallery.table("breakdown", breakdown.drop(columns="error"), "Scores by condition.")
    language = _seed_means(results.language, ["system", "audio", "kind"])
    gallery.table("language", language, "Language models, as means over seeds.")
    phase = _seed_means(results.phase, ["task", "system"])
    gallery.table("phase", phase, "The paper's encoder and its control, as means over seeds.")
    gallery.table("checks", results.checks, "The simulator against closed forms.")


def _sounds(gallery: Gallery) -> None:
    """Made by the simulator here and now, so that a clone without data has them too."""
    rng = stream("report sounds")
    notes, taps = (generate_sound(family, 2.5, RATE, rng) for family in ("tones", "clicks"))
    dry = notes + taps
    office = Channel(reflections=draw_reflections(6, rng), tail=Tail.from_rt60(0.5))
    channels = {
        "dry": (Channel(coloured=False), "The source: generated notes and taps."),
        "office": (office, "Moderate multipath: RT60 0.5 s."),
        "blocked": (replace(office, los=False), "The same room without a line of sight."),
        "hall": (replace(office, tail=Tail.from_rt60(2.0)), "Rich multipath: RT60 2 s."),
        "approaching": (Channel(velocity=-40), "Approaching at 40 m/s: the pitch rises by 11.7%."),
        "left": (Channel(array=Array(0.15, 10)), "From the left, by delay alone. Use headphones."),
    }
    for name, (channel, caption) in channels.items():
        gallery.sound(name, simulate(dry, channel)[:, : 4 * RATE], RATE, caption)
    echo = simulate(draw_chirp(rng), Channel(reflections=(Reflection(0.1, 0.4),)))
    gallery.sound("echo", echo, RATE, "A chirp and its echo after 100 ms, from 17 m.")


def _questions(gallery: Gallery, results: Summaries) -> None:
    for row in results.examples.itertuples():
        kind = KINDS[str(row.kind)]
        unit = "" if kind.words else f" {kind.task.unit}"
        caption = f"“{row.question}” The model: {row.text}{unit}. The truth: {row.truth}{unit}."
        if kind.task.name == "doppler":
            caption += " The original is on the left, and what was received on the right."
        gallery.sound(f"question_{kind.name}", demonstration(kind).clip, RATE, caption)


def figures(job: Context[Params]) -> None:
    results = Summaries.read(job)
    with open_gallery(job.out) as gallery:
        _figures(gallery, results)
        _tables(gallery, results)
        _questions(gallery, results)
        _sounds(gallery)
