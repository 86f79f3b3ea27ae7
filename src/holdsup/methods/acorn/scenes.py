"""Draw a random channel for a task, and record a labelled clip through it.

The paper gives the ranges of the pulses, decays, motion and array. It leaves the rest open; our
choices and their physical grounds are listed in docs/methods/acorn.md. All draws are uniform.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from holdsup.methods.acorn.channel import (
    PULSE_DECAY,
    PULSE_FREQUENCY,
    Array,
    Channel,
    Reflection,
    Tail,
    convolve,
    impulse_response,
    warp,
)
from holdsup.methods.acorn.physics import RATE, SPEED_OF_SOUND, doppler_percent
from holdsup.methods.acorn.reverb import BANDS
from holdsup.methods.acorn.scene_settings import BENCHMARK, SceneSettings
from holdsup.methods.acorn.tasks import TASKS, TaskName

LEAD_IN = 2 * RATE  # a clip starts this long into a sound, so that it has no free first onset
# Decay rates of Negligible, Moderate and Rich multipath: the inner limits are RT60 0.3 and 0.8 s.
MULTIPATH_DECAYS = ((23.03, 60.0), (8.635, 23.03), (1.5, 8.635))

# Gives that many samples of a running sound.
Sound = Callable[[int], np.ndarray]


@dataclass(frozen=True)
class Scene:
    task: TaskName
    value: float  # the answer, as `Task` defines it
    channel: Channel
    snr_db: float
    early: bool  # whether the channel has early reflections, other than a range task's echo


def draw_reflections(
    count: int, rng: np.random.Generator, settings: SceneSettings = BENCHMARK
) -> tuple[Reflection, ...]:
    return tuple(
        Reflection(
            delay=rng.uniform(*settings.reflection_delay),
            gain=rng.uniform(*settings.reflection_gain),
            frequency=PULSE_FREQUENCY * rng.uniform(0.8, 1.2),
            decay=PULSE_DECAY * rng.uniform(1.0, 1.5),
            direction_cosine=rng.uniform(-1, 1),
        )
        for _ in range(count)
    )


def _draw_switches(
    task: TaskName, label: int, rng: np.random.Generator, probability: float
) -> tuple[bool, bool, bool, bool]:
    """Direct path, early reflections, reverberation and motion."""
    while True:
        los, early, reverb, moving = (bool(on) for on in rng.random(4) < probability)
        los = bool(label) if task == "los" else los or task in ("doa", "range")
        reverb = reverb or task == "multipath"
        if los or early or reverb:
            return los, early, reverb, moving or task == "doppler"


def draw_scene(
    task: TaskName, rng: np.random.Generator, settings: SceneSettings = BENCHMARK, turn: int = 0
) -> Scene:
    """A random scene. Classes take turns, so that counting `turn` up balances them."""
    label = turn % max(1, len(TASKS[task].classes))
    los, early, reverb, moving = _draw_switches(task, label, rng, settings.switch_probability)
    count = int(rng.integers(*settings.reflection_count, endpoint=True)) if early else 0
    decay = MULTIPATH_DECAYS[label] if task == "multipath" else settings.decay
    tail = Tail(
        decays=tuple(rng.uniform(*decay, BANDS).tolist()),
        start=rng.uniform(*settings.tail_start),
        direct_ratio_db=rng.uniform(*settings.direct_ratio_db),
        seed=int(rng.integers(2**62)),
    )
    channel = Channel(
        los=los,
        reflections=draw_reflections(count, rng, settings),
        tail=tail if reverb else None,
        velocity=rng.uniform(*settings.velocity) if moving else 0.0,
    )
    value = float(label)
    if task == "doa":
        array = Array(rng.uniform(*settings.spacing), rng.uniform(0, 180))
        channel, value = replace(channel, array=array), array.tdoa_samples
    elif task == "doppler":
        channel = replace(channel, distance=rng.uniform(*settings.distance))
        value = doppler_percent(channel.velocity)
    elif task == "range":
        echo = Reflection(rng.uniform(*settings.echo_delay), rng.uniform(*settings.echo_gain))
        channel, value = _with_echo(channel, echo), 1000 * echo.delay
    snr_db = rng.uniform(*(settings.range_snr_db if task == "range" else settings.snr_db))
    return Scene(task, value, channel, snr_db, early)


def _with_echo(channel: Channel, echo: Reflection) -> Channel:
    """The room is scaled by the echo's gain, so that the target is the strongest reflector."""
    tail = channel.tail
    if tail:
        tail = replace(tail, direct_ratio_db=tail.direct_ratio_db - 20 * math.log10(echo.gain))
    room = (replace(other, gain=other.gain * echo.gain) for other in channel.reflections)
    return replace(channel, reflections=(echo, *room), tail=tail)


def draw_chirp(rng: np.random.Generator, settings: SceneSettings = BENCHMARK) -> np.ndarray:
    """A linear sweep, up or down, after a short silence."""
    seconds = rng.uniform(*settings.chirp_seconds)
    edges = [rng.uniform(*settings.chirp_low_hz), rng.uniform(*settings.chirp_high_hz)]
    first, last = rng.permutation(edges)
    time = np.arange(round(seconds * RATE)) / RATE
    sweep = np.sin(2 * np.pi * (first * time + (last - first) * time**2 / (2 * seconds)))
    silence = round(rng.uniform(*settings.chirp_start) * RATE)
    return np.pad(sweep, (silence, 0)).astype(np.float32)


def unit_level(clip: np.ndarray) -> np.ndarray:
    """Unit RMS, with one factor for all channels: loudness must not give an answer away."""
    return clip / max(float(np.sqrt(np.mean(np.square(clip)))), 1e-12)


def add_noise(clip: np.ndarray, snr_db: float, rng: np.random.Generator) -> np.ndarray:
    """White noise, independent for each microphone. The result has unit level."""
    noise = rng.standard_normal(clip.shape, np.float32)
    return unit_level(unit_level(clip) + 10 ** (-snr_db / 20) * noise)


def record(
    scene: Scene, sound: Sound, rng: np.random.Generator, settings: SceneSettings = BENCHMARK
) -> tuple[np.ndarray, float]:
    """The clip, (channels, samples), and the direct path's share of the channel's energy.

    A Doppler clip holds the original, then what was received. A range clip plays a chirp and
    leaves `sound` unused.
    """
    channel, length = scene.channel, TASKS[scene.task].samples
    response = impulse_response(channel)
    stop = length + response.origin
    if scene.task == "range":
        lead, zero, source = 0, 0, draw_chirp(rng, settings)
    else:
        stretch = max(1.0, 1 - channel.velocity / SPEED_OF_SOUND)
        lead = LEAD_IN
        zero = math.ceil(lead * stretch + channel.distance / SPEED_OF_SOUND * RATE)
        source = sound(zero + math.ceil(stop * stretch))
    emitted = source
    if channel.velocity or channel.distance:
        lead = min(lead, response.taps.shape[1])  # nothing earlier is still heard
        emitted = warp(source, channel.velocity, channel.distance, -lead, stop, zero)
    received = convolve(emitted, response.taps, lead + response.origin, lead + stop)
    clip = add_noise(received, scene.snr_db, rng)
    if scene.task == "doppler":
        clip = np.stack([unit_level(source[zero : zero + length]), clip[0]])
    return clip, response.direct_share
