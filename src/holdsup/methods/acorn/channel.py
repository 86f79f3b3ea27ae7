"""ACORN's channel simulator (Wang et al., "Teaching Physical Awareness to LLMs through Sounds").

The received sound is y = h * warp(x), from five parts that can each be switched off:

    direct path    z(t) = cos(2 pi f t) exp(-alpha t), 10 ms long       Channel.los
    reflections    sum of gain_i z_i(t - delay_i)                       Channel.reflections
    reverberation  R(t), six bands of decaying noise                    Channel.tail
    Doppler        warp(x)(t) = x((1 - v/c) t - d0/c)                   velocity, distance
    array          the second microphone lags by d cos(theta) / c       Channel.array

There is no room geometry. Gains are relative to the direct path: the paper's absolute amplitude
would vanish anyway when a clip is brought to unit level.
"""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from holdsup.core.errors import InputError
from holdsup.core.seeds import stream
from holdsup.methods.acorn import reverb
from holdsup.methods.acorn.physics import RATE, SPEED_OF_SOUND, decay_from_rt60, tdoa_samples

if TYPE_CHECKING:
    from holdsup.methods.acorn.room import Room

PULSE_FREQUENCY = 2000.0
PULSE_DECAY = 8000.0
PULSE_SAMPLES = RATE // 100
MIN_SPACING, MAX_SPACING = 0.001, 10.0
MAX_TAIL_SECONDS = 20.0
# Half the length of the windowed sinc that makes a delay fractional.
_SINC_REACH = 48
_SHORTEST_BLOCK = 1024


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(message)


@dataclass(frozen=True)
class Reflection:
    delay: float  # seconds after the direct path
    gain: float  # relative to the direct path
    frequency: float = PULSE_FREQUENCY
    decay: float = PULSE_DECAY
    direction_cosine: float = 0.0  # the second microphone lags by this times d / c

    def __post_init__(self) -> None:
        _require(0 <= self.delay <= 10, f"a reflection's delay must be 0 to 10 s: {self.delay}")
        _require(abs(self.direction_cosine) <= 1, "direction_cosine must be within -1 and 1")


@dataclass(frozen=True)
class Tail:
    decays: tuple[float, ...]  # per second, one for each of the six bands
    start: float = 0.0125  # seconds after the direct path
    # Direct-to-tail energy ratio if every decay were `reference_decay`. A slower decay then adds
    # energy, as in Sabine's law.
    direct_ratio_db: float = 0.0
    reference_decay: float = 13.8
    seconds: float = 2.0
    seed: int = 0

    def __post_init__(self) -> None:
        _require(
            len(self.decays) == reverb.BANDS and all(0 < d < 1e5 for d in self.decays),
            f"a tail needs {reverb.BANDS} positive decay rates, got {self.decays}",
        )
        _require(0 < self.seconds <= MAX_TAIL_SECONDS, f"a tail lasts up to {MAX_TAIL_SECONDS} s")
        _require(0 <= self.start <= 10, f"a tail starts after 0 to 10 s, got {self.start}")

    @classmethod
    def from_rt60(cls, rt60: float, *, direct_ratio_db: float = 0.0, seed: int = 0) -> "Tail":
        """The same decay in every band, in a tail that ends once it has lost the 60 dB."""
        _require(
            0.01 <= rt60 <= MAX_TAIL_SECONDS,
            f"RT60 must be between 0.01 and {MAX_TAIL_SECONDS:g} seconds, got {rt60}",
        )
        decays = (decay_from_rt60(rt60),) * reverb.BANDS
        seconds = max(0.5, rt60)  # the reference decay, which sets the gain, needs that long
        return cls(decays, direct_ratio_db=direct_ratio_db, seconds=seconds, seed=seed)


@dataclass(frozen=True)
class Array:
    spacing: float  # metres
    angle_deg: float  # 0 is beyond the first (left) microphone, 90 in front, 180 to the right

    def __post_init__(self) -> None:
        _require(
            MIN_SPACING <= self.spacing <= MAX_SPACING,
            f"the spacing must be {MIN_SPACING:g} to {MAX_SPACING:g} metres, got {self.spacing}",
        )
        _require(math.isfinite(self.angle_deg), f"the angle must be finite, got {self.angle_deg}")

    @property
    def tdoa_samples(self) -> float:
        return tdoa_samples(self.spacing, self.angle_deg)


@dataclass(frozen=True)
class Channel:
    los: bool = True
    reflections: tuple[Reflection, ...] = ()
    tail: Tail | None = None
    velocity: float = 0.0  # metres a second; positive recedes
    distance: float = 0.0  # metres at time zero
    array: Array | None = None
    coloured: bool = True  # False replaces the direct pulse z by a unit impulse

    def __post_init__(self) -> None:
        _require(
            self.los or bool(self.reflections) or self.tail is not None,
            "with no direct path, no reflections and no reverberation there is only silence",
        )
        _require(
            abs(self.velocity) <= 0.9 * SPEED_OF_SOUND,
            f"the speed must be at most {0.9 * SPEED_OF_SOUND:.0f} m/s, got {self.velocity}",
        )
        _require(0 <= self.distance <= 1e4, f"the distance must be 0 to 10 km: {self.distance}")


@dataclass(frozen=True)
class Response:
    taps: np.ndarray  # (microphones, samples)
    origin: int  # the tap of time zero; earlier ones hold negative delays and the sinc's ringing
    direct_share: float  # of the first microphone's energy


def pulse(frequency: float = PULSE_FREQUENCY, decay: float = PULSE_DECAY) -> np.ndarray:
    time = np.arange(PULSE_SAMPLES) / RATE
    return np.cos(2 * np.pi * frequency * time) * np.exp(-decay * time)


def _add_delayed(taps: np.ndarray, shape: np.ndarray, position: float) -> None:
    """Add `shape` at a fractional position. Sampling z off the grid would alias its sharp onset."""
    whole = round(position)
    if abs(position - whole) < 1e-9:
        taps[whole : whole + len(shape)] += shape
        return
    offsets = np.arange(-_SINC_REACH, _SINC_REACH + 1) - (position - whole)
    kernel = np.sinc(offsets) * np.cos(np.pi * offsets / (2 * _SINC_REACH + 2)) ** 2
    delayed = np.convolve(shape, kernel)
    taps[whole - _SINC_REACH : whole - _SINC_REACH + len(delayed)] += delayed


def impulse_response(channel: Channel) -> Response:
    """h for each microphone. Motion is not part of it: see `warp`."""
    array, tail = channel.array, channel.tail
    widest_lag = array.spacing / SPEED_OF_SOUND * RATE if array else 0.0
    origin = _SINC_REACH + math.ceil(widest_lag) + 1
    last_reflection = max((reflection.delay for reflection in channel.reflections), default=0.0)
    end = max(last_reflection, tail.start + tail.seconds if tail else 0.0)
    length = 2 * origin + math.ceil(end * RATE) + PULSE_SAMPLES
    taps = np.zeros((2 if array else 1, length), np.float32)

    direct = pulse() if channel.coloured else np.ones(1)
    direct_energy = float(direct @ direct)
    arrivals = [(direct, 0.0, array.tdoa_samples if array else 0.0)] if channel.los else []
    arrivals += [
        (r.gain * pulse(r.frequency, r.decay), r.delay * RATE, r.direction_cosine * widest_lag)
        for r in channel.reflections
    ]
    for shape, delay, lag in arrivals:
        for microphone, row in enumerate(taps):
            _add_delayed(row, shape, origin + delay + microphone * lag)

    if tail:
        reference = reverb.expected_energy([tail.reference_decay] * reverb.BANDS, tail.seconds)
        gain = math.sqrt(direct_energy / reference / 10 ** (tail.direct_ratio_db / 10))
        spacing = array.spacing if array else None
        late = reverb.make_tail(tail.decays, tail.seconds, spacing, stream("tail", tail.seed))
        start = origin + round(tail.start * RATE)
        taps[:, start : start + late.shape[1]] += gain * late

    share = min(1.0, direct_energy / float(taps[0] @ taps[0])) if channel.los else 0.0
    return Response(taps, origin, share)


def warp(
    sound: np.ndarray, velocity: float, distance: float, start: int, stop: int, zero: int = 0
) -> np.ndarray:
    """x((1 - v/c) t - d0/c) at samples `start` to `stop`, by linear interpolation.

    Time zero is `sound[zero]`, and x is silent outside `sound`.
    """
    delay = distance / SPEED_OF_SOUND * RATE
    positions = (1 - velocity / SPEED_OF_SOUND) * np.arange(start, stop) + (zero - delay + 1)
    padded = np.pad(sound.astype(np.float32, copy=False), (1, 2))
    np.clip(positions, 0, len(sound) + 1, out=positions)
    below = positions.astype(np.intp)
    left = padded[below]
    return left + (positions - below).astype(np.float32) * (padded[below + 1] - left)


def _span(samples: np.ndarray, start: int, length: int) -> np.ndarray:
    """Along the last axis, with silence before and after the samples."""
    span = np.zeros((*samples.shape[:-1], length), samples.dtype)
    inside = samples[..., max(start, 0) : max(start + length, 0)]
    span[..., max(-start, 0) :][..., : inside.shape[-1]] = inside
    return span


def convolve(sound: np.ndarray, taps: np.ndarray, start: int, stop: int) -> np.ndarray:
    """Samples `start` to `stop` of the convolution with each row of `taps`."""
    # Overlap-save, with the taps in a few parts: SciPy vectorises many short transforms, and not
    # one long one.
    if stop <= start:
        return np.zeros((len(taps), 0), sound.dtype)
    taps = taps[:, :stop]
    block = max(_SHORTEST_BLOCK, 1 << (taps.shape[1] // 5).bit_length())
    parts, blocks = -(-taps.shape[1] // block), -(-(stop - start) // block)
    needed = _span(sound, start - parts * block, (parts + blocks) * block)
    heard = fft.rfft(sliding_window_view(needed, 2 * block)[::block])
    filters = fft.rfft(_span(taps, 0, parts * block).reshape(len(taps), parts, block), 2 * block)
    spectra = filters[:, 0, None] * heard[parts - 1 :]
    for part in range(1, parts):
        spectra += filters[:, part, None] * heard[parts - 1 - part :][:blocks]
    return fft.irfft(spectra)[..., block:].reshape(len(taps), -1)[:, : stop - start]


def simulate(sound: np.ndarray, channel: "Channel | Room") -> np.ndarray:
    """What the microphones receive, (microphones, samples), of a mono sound at 16 kHz.

    The result lasts until the sound, and any reflections and tail, have ended.
    """
    sound = np.asarray(sound, np.float32)
    _require(
        sound.ndim == 1 and sound.size > 0 and bool(np.isfinite(sound).all()),
        f"the sound must be a non-empty 1-D array of finite samples, got shape {sound.shape}",
    )
    if not isinstance(channel, Channel):
        taps = channel.response.taps
        return convolve(sound, taps, channel.response.origin, len(sound) + taps.shape[1] - 1)
    if channel.velocity or channel.distance:
        span = len(sound) + channel.distance / SPEED_OF_SOUND * RATE
        length = math.ceil(span / (1 - channel.velocity / SPEED_OF_SOUND))
        sound = warp(sound, channel.velocity, channel.distance, 0, length)
    response = impulse_response(channel)
    rings = channel.tail is not None or bool(channel.reflections)
    stop = len(sound) + (response.taps.shape[1] - 1 if rings else response.origin)
    return convolve(sound, response.taps, response.origin, stop)
