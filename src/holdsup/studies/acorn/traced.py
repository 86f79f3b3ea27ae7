"""Stage: training clips in traced rooms, for the model that `ask` ships with.

They are more varied than the test's rooms in rooms.py, and share no room or sound with them.
"""

import math

import numpy as np
import pyroomacoustics as pra
from scipy import signal

from holdsup.core.seeds import stream
from holdsup.methods.acorn.channel import convolve
from holdsup.methods.acorn.examples import Examples, front_end
from holdsup.methods.acorn.physics import RATE, SPEED_OF_SOUND, decay_from_rt60
from holdsup.methods.acorn.reverb import BANDS
from holdsup.methods.acorn.room import WALLS
from holdsup.methods.acorn.scene_settings import BENCHMARK
from holdsup.methods.acorn.scenes import add_noise
from holdsup.methods.acorn.sources import Jukebox
from holdsup.methods.acorn.tasks import TASKS
from holdsup.pipeline.context import Context
from holdsup.studies.acorn.params import Params
from holdsup.studies.acorn.sources import read_sources
from holdsup.studies.acorn.zero_shot import measure_rt60, multipath_class

_FADE = math.log(10**3.5)  # paths are traced for 35 dB, after which noise hides them
_MOST_BOUNCES = 45
_TELEPHONE_SHARE = 0.25  # of clips, whose sound loses its top octave or so


def _responses(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One random room's response with its direct path, and the direct path alone."""
    scale = rng.random()  # larger rooms tend to ring longer
    size = np.array([*(3 + 7 * scale) * rng.uniform(0.8, 1.4, 2), rng.uniform(2.3, 3 + 2 * scale)])
    rt60 = 0.1 * 11 ** (0.6 * scale + 0.4 * rng.random())
    loss = 12 * math.log(10) / (SPEED_OF_SOUND * rt60 * (1 / size).sum())  # Eyring's formula
    losses = loss * np.exp(rng.uniform(0, 0.7) * rng.standard_normal(len(WALLS)))
    walls = {wall: pra.Material(-math.expm1(-x)) for wall, x in zip(WALLS, losses, strict=True)}
    while True:
        microphone, source = rng.uniform(0.4, size - 0.4, (2, 3))
        if 0.3 <= np.linalg.norm(source - microphone) <= rng.uniform(1.5, 4):
            break

    def trace(bounces: int) -> np.ndarray:
        room = pra.ShoeBox(size, fs=RATE, materials=walls, max_order=bounces)
        room.add_source(source).add_microphone(microphone).compute_rir()
        return room.rir[0][0]

    whole, direct = trace(min(_MOST_BOUNCES, 2 + math.ceil(_FADE / losses.mean()))), trace(0)
    # Image sources are all positive and pile up an offset, which would pass for a long decay.
    high_pass = signal.butter(2, 50, "highpass", fs=RATE, output="sos")
    pair = signal.sosfilt(high_pass, [whole, np.pad(direct, (0, len(whole) - len(direct)))])
    return pair[0].astype(np.float32), pair[1].astype(np.float32)


def _hear(taps: np.ndarray, jukebox: Jukebox, rng: np.random.Generator) -> np.ndarray:
    stop = len(taps) + TASKS["los"].samples
    sound = jukebox.play(jukebox.choose(rng), stop, rng)
    if rng.random() < _TELEPHONE_SHARE:
        low_pass = signal.butter(10, rng.uniform(3200, 5000), fs=RATE, output="sos")
        sound = signal.sosfilt(low_pass, sound).astype(np.float32)
    return add_noise(
        convolve(sound, taps[None], len(taps), stop), rng.uniform(*BENCHMARK.snr_db), rng
    )


def traced(job: Context[Params]) -> None:
    pra.constants.set("num_threads", 1)
    # Its zero-phase high-pass depends on a response's length, so the direct path would not cancel.
    pra.constants.set("rir_hpf_enable", False)
    jukebox = Jukebox(read_sources(job.input("sources", split="train")), augment=True)
    count, tick = job.params.traced.rooms, job.ticker(job.params.traced.rooms)
    inputs, classes, side_targets = [], [], []
    for index in range(count):
        rng = stream("training rooms", index)
        whole, direct = _responses(rng)
        rt60, share = max(measure_rt60(whole), 0.05), min(1, direct @ direct / (whole @ whole))
        log_decays = [math.log(decay_from_rt60(rt60))] * BANDS
        for los in (1, 0) * job.params.traced.clips:
            inputs.append(front_end("los", _hear(whole if los else whole - direct, jukebox, rng)))
            classes.append(multipath_class(rt60))
            side_targets.append([los, 1, 1, los * share, *log_decays])
        tick()
    room = np.array(side_targets, np.float32)
    for task, values in {"los": room[:, 0], "multipath": classes}.items():
        examples = Examples(np.stack(inputs), np.array(values, np.float64), room)
        examples.save(job.out / f"{task}.safetensors")
