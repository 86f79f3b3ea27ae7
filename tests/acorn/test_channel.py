"""The simulator against closed forms and against scipy and pyroomacoustics."""

from dataclasses import replace

import numpy as np
import pytest
from pyroomacoustics.experimental import measure_rt60
from scipy import signal

from holdsup.core.errors import InputError
from holdsup.methods.acorn import Array, Channel, Reflection, Tail, impulse_response, simulate
from holdsup.methods.acorn import physics as closed
from holdsup.methods.acorn.channel import convolve, warp

RATE = 16_000
TIME = np.arange(2 * RATE) / RATE


def from_time_zero(channel):
    response = impulse_response(channel)
    return response.taps[:, response.origin :]


def test_closed_forms():
    assert closed.tdoa_samples(0.1, 60) == pytest.approx(2.3324, abs=1e-4)
    assert closed.echo_distance(59) == pytest.approx(10.1185)
    assert closed.doppler_percent(34.3) == pytest.approx(-10)
    assert closed.velocity_from_doppler(-10) == pytest.approx(34.3)
    # The paper's examples have 30.96 degrees, and RT60s of 2 and 0.05 s.
    assert closed.angle_from_tdoa(0.1, -4) == pytest.approx(149.04, abs=0.01)
    assert closed.rt60_from_decay(1.5) == pytest.approx(4.605, abs=1e-3)
    assert closed.rt60_from_decay(60) == pytest.approx(0.1151, abs=1e-4)


def test_the_direct_pulse():
    np.testing.assert_allclose(
        from_time_zero(Channel())[0, :4], [1, 0.428882, 0, -0.157777], atol=1e-6
    )


def test_a_reflection_is_a_scaled_later_pulse():
    taps = from_time_zero(Channel(los=False, reflections=(Reflection(0.01, 0.25),)))[0]
    assert not taps[:160].any()
    np.testing.assert_allclose(taps[160:162], [0.25, 0.25 * 0.428882], atol=1e-6)


@pytest.mark.parametrize(("velocity", "hz"), [(34.3, 900), (-34.3, 1100), (0, 1000)])
def test_doppler_follows_the_law_of_a_moving_receiver(velocity, hz):
    (heard,) = simulate(np.sin(2 * np.pi * 1000 * TIME), Channel(velocity=velocity))
    frequencies, power = signal.periodogram(heard, RATE, "hann", nfft=2**19)
    assert frequencies[power.argmax()] == pytest.approx(hz, abs=0.05)


def test_the_warp_is_linear_interpolation_after_the_travel_time(sound):
    positions = (1 - 20 / 343) * np.arange(RATE) - 34.3 / 343 * RATE
    expected = np.interp(positions, np.arange(-1, len(sound)), np.r_[0, sound], left=0)
    np.testing.assert_allclose(warp(sound, 20, 34.3, 0, RATE), expected, atol=1e-6)


@pytest.mark.parametrize(("angle", "lag"), [(60, 2.33236), (120, -2.33236), (90, 0), (0, 4.66472)])
def test_the_second_microphone_lags_by_a_fraction_of_a_sample(angle, lag):
    def tones(time):
        return sum(np.sin(2 * np.pi * hz * time) for hz in (300, 1700, 5900)) / 3

    first, second = simulate(tones(TIME), Channel(array=Array(0.1, angle), coloured=False))
    inner = slice(200, RATE)
    np.testing.assert_allclose(first[inner], tones(TIME)[inner], atol=1e-5)
    np.testing.assert_allclose(second[inner], tones(TIME - lag / RATE)[inner], atol=1e-3)


@pytest.mark.parametrize("rt60", [0.15, 0.5, 1.2, 4.0])
def test_schroeder_integration_finds_the_rt60(rt60):
    tails = [Channel(los=False, tail=Tail.from_rt60(rt60, seed=seed)) for seed in range(6)]
    measured = [measure_rt60(from_time_zero(c)[0], RATE, decay_db=30) for c in tails]
    assert np.mean(measured) == pytest.approx(rt60, rel=0.05)  # one tail scatters by 4%


@pytest.mark.parametrize(("band", "hz"), list(enumerate([125, 350, 750, 1500, 3000, 6000])))
def test_each_band_has_its_own_decay(band, hz):
    decays = tuple(3.0 if index == band else 60.0 for index in range(6))
    late = from_time_zero(Channel(los=False, tail=Tail(decays)))[0, RATE // 2 :]
    frequencies, power = signal.welch(late, RATE, nperseg=2048)
    assert np.average(frequencies, weights=power) == pytest.approx(hz, rel=0.15)


@pytest.mark.parametrize(("decay", "ratio_db"), [(13.8, 5), (6.9, 5 - 3.01)])
def test_a_longer_decay_adds_energy_as_in_sabines_law(decay, ratio_db):
    channels = [Channel(tail=Tail((decay,) * 6, direct_ratio_db=5, seed=s)) for s in range(20)]
    share = np.mean([impulse_response(channel).direct_share for channel in channels])
    assert 10 * np.log10(share / (1 - share)) == pytest.approx(ratio_db, abs=0.2)


def test_two_tails_have_the_coherence_of_a_diffuse_field():
    channels = [Channel(False, tail=Tail((2,) * 6, seed=s), array=Array(0.1, 0)) for s in range(30)]
    first, second = np.concatenate([from_time_zero(c) for c in channels], axis=1)
    hz, cross = signal.csd(first, second, RATE, nperseg=128)
    power = np.sqrt(signal.welch(first, nperseg=128)[1] * signal.welch(second, nperseg=128)[1])
    kd = 2 * np.pi * hz[2:-1] / 343 * 0.1
    np.testing.assert_allclose((RATE * cross.real / power)[2:-1], np.sin(kd) / kd, atol=0.06)


def test_blocking_the_direct_path_leaves_the_room_unchanged():
    room = Channel(reflections=(Reflection(0.0123, 0.4),), tail=Tail.from_rt60(0.4))
    difference = from_time_zero(room) - from_time_zero(replace(room, los=False))
    np.testing.assert_allclose(difference[:, :160], from_time_zero(Channel())[:, :160], atol=1e-6)
    assert np.abs(difference[:, 160:]).max() < 1e-6


@pytest.mark.parametrize("longest", [60, 9000])  # within one block, and across several
def test_any_stretch_of_the_convolution_matches_numpy(longest):
    rng = np.random.default_rng(0)
    for _ in range(100):
        sound, taps = (rng.normal(size=size) for size in rng.integers(1, longest, size=2))
        start, stop = np.sort(rng.integers(len(sound) + len(taps), size=2))
        np.testing.assert_allclose(
            convolve(sound, taps[None], start, stop)[0],
            np.convolve(sound, taps)[start:stop],
            atol=1e-10,
        )


@pytest.mark.parametrize(
    "make",
    [
        lambda: Channel(los=False),
        lambda: Channel(velocity=343),
        lambda: Channel(velocity=float("nan")),
        lambda: Array(0, 10),
        lambda: Array(0.1, float("inf")),
        lambda: Tail.from_rt60(-1),
        lambda: Tail((10.0,)),
        lambda: simulate(np.zeros((2, 10)), Channel()),
        lambda: simulate(np.array([np.nan]), Channel()),
    ],
)
def test_impossible_channels_and_sounds_are_refused(make):
    with pytest.raises(InputError):
        make()
