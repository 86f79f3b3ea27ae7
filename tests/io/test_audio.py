import io
import struct
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import av
import numpy as np
import pytest
import soundfile
from scipy.io import wavfile

from holdsup.core.errors import InputError, MissingExtraError
from holdsup.io import audio, audio_decoders
from holdsup.io.audio import find_audio, read_audio, resample, write_audio

WAV_FORMATS = Path(__file__).parents[3] / "shared" / "data" / "audio" / "wav_formats"
NOISE = np.random.default_rng(0).uniform(-0.9, 0.9, (2, 20_000)).astype(np.float32)


def tone(hertz, rate, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(int(rate * seconds)) / rate)


def wav_bytes(sound, *, channels=1, rate=8000, bits=16, length=None):
    frame = channels * bits // 8
    header = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, channels, rate, rate * frame, frame, bits)
    whole, part = (36 + len(sound), len(sound)) if length is None else (length, length)
    return struct.pack("<4sI4s24s4sI", b"RIFF", whole, b"WAVE", header, b"data", part) + sound


@pytest.mark.parametrize(
    ("suffix", "bits", "step"),
    [
        (".wav", 16, 2**-15),
        (".WAV", 24, 2**-23),
        (".wav", 32, 0),
        (".flac", 16, 2**-15),
        (".flac", 32, 2**-23),
    ],
)
def test_round_trip_is_within_half_a_step(tmp_path, suffix, bits, step):
    path = tmp_path / f"a{suffix}"
    write_audio(path, NOISE, 16_000, bits=bits)
    sound = read_audio(path)
    assert np.abs(sound.samples - NOISE).max() <= step / 2
    assert sound.samples.dtype == np.float32 and sound.samples.flags.c_contiguous
    assert (sound.rate, sound.original_rate, sound.seconds) == (16_000, 16_000, 1.25)
    np.testing.assert_allclose(sound.mono(), (NOISE[0] + NOISE[1]) / 2, atol=step + 1e-7)
    write_audio(tmp_path / f"b{suffix}", NOISE, 16_000, bits=bits)
    assert path.read_bytes() == (tmp_path / f"b{suffix}").read_bytes()
    assert b"PEAK" not in path.read_bytes()[:200]  # it holds the time of writing


def test_full_scale_does_not_wrap_and_floats_may_exceed_it(tmp_path):
    write_audio(tmp_path / "a.wav", [1.0, -1.0], 8000)
    assert read_audio(tmp_path / "a.wav").samples.tolist() == [[1 - 2**-15, -1]]
    write_audio(tmp_path / "a.wav", [3.0], 8000, bits=32)
    assert read_audio(tmp_path / "a.wav").samples.tolist() == [[3]]


@pytest.mark.parametrize(
    ("name", "samples", "options", "message"),
    [
        ("a.mp3", [0.0], {}, "End the name in .wav or .flac"),
        ("a.wav", [0.0], {"bits": 8}, "16, 24 or 32"),
        ("a.wav", [1.01], {}, "peak at 1.01 and would clip"),
        ("a.flac", [2.0], {"bits": 32}, "would clip"),
        ("a.wav", [np.nan], {"bits": 32}, "NaN"),
        ("a.wav", [], {}, "at least one frame"),
        ("a.wav", NOISE.T, {}, r"shape \(20000, 2\)"),
        ("a.flac", np.zeros((9, 4)), {}, "at most 8 channels"),
    ],
)
def test_refused_writes_leave_nothing(tmp_path, name, samples, options, message):
    with pytest.raises(InputError, match=message):
        write_audio(tmp_path / name, samples, 8000, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".ogg", ".mp3", ".aiff"])
def test_other_formats_keep_a_tone(tmp_path, suffix):
    soundfile.write(tmp_path / f"a{suffix}", tone(440, 16_000), 16_000)
    error = read_audio(tmp_path / f"a{suffix}").mono() - tone(440, 16_000)
    assert error.std() < 0.02  # lossy codecs; the tone's own is 0.35


def test_resampling_keeps_phase_and_removes_what_would_alias(tmp_path):
    write_audio(tmp_path / "a.wav", [tone(440, 44_100), tone(12_000, 44_100)], 44_100)
    sound = read_audio(tmp_path / "a.wav", 16_000)
    assert (sound.rate, sound.original_rate, sound.samples.shape) == (16_000, 44_100, (2, 8000))
    expected = np.stack([tone(440, 16_000), np.zeros(8000)])
    # The filter's ripple is about 0.1%, and it rings at the ends.
    np.testing.assert_allclose(sound.samples[:, 50:-50], expected[:, 50:-50], atol=2e-3)
    assert resample(np.zeros((2, 3, 10)), 1, 2).shape == (2, 3, 20)


@pytest.mark.parametrize("length", [0, 0xFFFFFFFF, 0x7FFFF000])
def test_streamed_wav(tmp_path, length):
    (tmp_path / "a.wav").write_bytes(wav_bytes(struct.pack("<2h", 16384, -8192), length=length))
    assert read_audio(tmp_path / "a.wav").samples.tolist() == [[0.5, -0.25]]


def test_streamed_flac_over_several_blocks(tmp_path, monkeypatch):
    path = tmp_path / "a.flac"
    write_audio(path, NOISE, 8000)
    expected, content = read_audio(path).samples, bytearray(path.read_bytes())
    content[22:26] = bytes(4)  # STREAMINFO's count of frames
    path.write_bytes(content)
    monkeypatch.setattr(audio_decoders, "_BLOCK_SAMPLES", 5000)
    np.testing.assert_array_equal(read_audio(path).samples, expected)
    monkeypatch.setattr(audio, "MAX_SAMPLES", 30_000)
    with pytest.raises(InputError, match="above the limit"):
        read_audio(path)


def encoded(suffix, seconds=3, rate=16_000, seekable=True, **options):
    """A tone between two bursts of noise, so that a variable bitrate varies."""
    codec = {"mp3": "libmp3lame", "ogg": "libopus", "webm": "libopus", "mp4": "aac"}[suffix]
    sound = tone(440, rate, seconds).astype(np.float32)
    sound[: rate // 4] = sound[-rate // 4 :] = NOISE[0, : rate // 4] / 2
    file = io.BytesIO()
    pipe = SimpleNamespace(write=file.write)
    with av.open(file if seekable else pipe, "w", suffix, container_options=options) as container:
        stream = container.add_stream(codec, rate, {"abr": "1"} if suffix == "mp3" else {})
        stream.layout, stream.bit_rate = "mono", 32_000
        frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def lossless(kind):
    soundfile.write(file := io.BytesIO(), NOISE.T, 16_000, format=kind)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "seconds"),
    [
        pytest.param(lambda: encoded("mp3", 10, seekable=False), 10, id="mp3-without-length"),
        pytest.param(lambda: encoded("mp3") + bytes(3000), 3, id="mp3-with-padding"),
        pytest.param(lambda: 2 * encoded("mp3", id3v2_version="0"), 6, id="joined-bare-mp3"),
        pytest.param(lambda: encoded("ogg", 2) + encoded("ogg", 3), 5, id="chained-opus"),
        pytest.param(lambda: lossless("OGG") + lossless("OGG"), 2.5, id="chained-vorbis"),
        pytest.param(lambda: encoded("mp4"), 3, id="m4a"),
        pytest.param(lambda: encoded("webm", seekable=False), 3, id="webm-from-a-browser"),
    ],
)
def test_compressed_audio_is_read_to_its_end(tmp_path, make, seconds):
    (tmp_path / "a.bin").write_bytes(make())
    # Where no header states them, a codec's delay and padding stay: up to six MP3 frames.
    assert read_audio(tmp_path / "a.bin").seconds == pytest.approx(seconds, abs=0.22)


@pytest.mark.parametrize("suffix", ["mp3", "mp4"])
def test_compressed_audio_keeps_its_timing(tmp_path, suffix):
    (tmp_path / "a").write_bytes(encoded(suffix))
    error = read_audio(tmp_path / "a", 16_000).mono() - tone(440, 16_000, 3)
    assert error[8000:-8000].std() < 0.04  # one sample late would give 0.06


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: 2 * encoded("mp3"), id="mp3"),
        pytest.param(lambda: 2 * encoded("mp4"), id="m4a"),
        pytest.param(lambda: 2 * lossless("WAV"), id="wav"),
        pytest.param(lambda: 2 * lossless("RF64"), id="rf64"),
        pytest.param(lambda: 2 * lossless("FLAC"), id="flac"),
        pytest.param(lambda: wav_bytes(bytes(40_000), length=400), id="stopped-recorder"),
        pytest.param(
            lambda: b"".join(encoded("mp3", 1, r, id3v2_version="0") for r in (16_000, 8000)),
            id="two-rates",
        ),
    ],
)
def test_more_sound_than_can_be_read_is_refused(tmp_path, make):
    (tmp_path / "a").write_bytes(make())
    with pytest.raises(InputError, match="joined end to end"):
        read_audio(tmp_path / "a")


@pytest.mark.parametrize("suffix", ["mp3", "mp4", "ogg", "webm"])
def test_compressed_audio_that_was_cut_is_refused(tmp_path, suffix):
    content = encoded(suffix)
    (tmp_path / "a").write_bytes(content[: len(content) * 3 // 5])
    with pytest.raises(InputError, match="damaged"):
        read_audio(tmp_path / "a")


@pytest.mark.parametrize("make", [lambda: encoded("ogg"), lambda: lossless("OGG")])
def test_a_chained_ogg_that_was_cut_in_its_last_link_is_refused(tmp_path, make):
    first, last = make(), make()
    for cut in range(10, len(last), 397):
        if b"OggS" not in last[max(0, cut - 3) : cut + 4]:  # nothing shows a cut between pages
            (tmp_path / "a.ogg").write_bytes(first + last[:cut])
            with pytest.raises(InputError, match="damaged"):
                read_audio(tmp_path / "a.ogg")


def test_a_playlist_opens_no_other_file(tmp_path):
    (tmp_path / "a.mp3").write_bytes(encoded("mp3"))
    (tmp_path / "list.wav").write_text(f"ffconcat version 1.0\nfile '{tmp_path}/a.mp3'\n")
    with pytest.raises(InputError, match="not audio"):
        read_audio(tmp_path / "list.wav")


def test_without_the_extra_only_compressed_audio_is_refused(tmp_path, monkeypatch):
    (tmp_path / "a.mp3").write_bytes(encoded("mp3"))
    (tmp_path / "a.flac").write_bytes(lossless("FLAC"))
    monkeypatch.setitem(sys.modules, "av", None)
    assert read_audio(tmp_path / "a.flac").seconds == 1.25
    with pytest.raises(MissingExtraError, match=r"a\.mp3: .*holdsup\[audio\]"):
        read_audio(tmp_path / "a.mp3")


def test_64_bit_integers(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav_bytes(struct.pack("<2q", 2**62, -(2**63)), bits=64))
    assert read_audio(tmp_path / "a.wav").samples.tolist() == [[0.5, -1]]


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".aiff", ".ogg", ".rf64"])
def test_a_file_cut_anywhere_is_refused(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    soundfile.write(path, NOISE.T, 16_000)
    content = path.read_bytes()
    for cut in [10, 30, len(content) - 1, *np.random.default_rng(1).integers(1, len(content), 20)]:
        path.write_bytes(content[:cut])
        with pytest.raises(InputError, match=r"truncated|damaged"):
            read_audio(path)


@pytest.mark.parametrize(
    ("content", "rate", "message"),
    [
        (b"", None, "is empty"),
        (b"<html>Not found</html>", None, "not audio"),
        (wav_bytes(b""), None, "no samples"),
        (wav_bytes(bytes(600), channels=300), None, "300 channels"),
        (wav_bytes(bytes(2), rate=10**8), None, "100000000 Hz"),
        (wav_bytes(bytes(200_000), rate=1), 16_000, "at 16000 Hz is above the limit"),
        (wav_bytes(bytes(2)), 0, "0 Hz"),
    ],
    ids=["empty", "html", "no-frames", "channels", "rate", "resampled-size", "asked-rate"],
)
def test_bad_files(tmp_path, content, rate, message):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(InputError, match=f"a.wav: .*{message}"):
        read_audio(tmp_path / "a.wav", rate)


def test_nan_is_located(tmp_path):
    soundfile.write(tmp_path / "a.wav", [[0, 0], [0, np.nan]], 10, "FLOAT")
    with pytest.raises(InputError, match=r"channel 2 is NaN or infinite at 0\.100 s"):
        read_audio(tmp_path / "a.wav")


def test_missing_file_and_folder(tmp_path):
    for call, path, message in [
        (read_audio, tmp_path / "a.wav", "no such file"),
        (read_audio, tmp_path, "is a folder"),
        (find_audio, tmp_path / "a", "no such folder"),
        (find_audio, tmp_path, "holds no audio files"),
    ]:
        with pytest.raises(InputError, match=message):
            call(path)


def test_find_audio_skips_hidden_files_and_survives_a_loop(tmp_path):
    for name in ["b.WAV", "a/c.flac", "._b.wav", ".git/d.wav", "__MACOSX/e.wav", "f.wav/g.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert find_audio(tmp_path) == [tmp_path / "a/c.flac", tmp_path / "b.WAV"]


@pytest.mark.skipif(not WAV_FORMATS.is_dir(), reason="needs the shared data")
@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
def test_wav_variants_agree_with_a_second_decoder():
    for path in find_audio(WAV_FORMATS):
        if "ulaw" in path.name:  # SciPy has no mu-law
            expected, rate = soundfile.read(path)
        else:
            rate, expected = wavfile.read(path)
            if expected.dtype.kind == "u":
                expected = (expected - 128.0) / 128
            elif expected.dtype.kind == "i":
                expected = expected / 2.0 ** (8 * expected.itemsize - 1)
        sound = read_audio(path)
        assert f"{sound.rate}Hz" in path.name and f"{len(sound.samples)}ch" in path.name
        assert sound.rate == rate
        np.testing.assert_allclose(sound.samples, np.atleast_2d(expected.T), atol=1e-7)


def test_imports_stay_light():
    script = """
import sys, holdsup.io.settings, holdsup.io.jsonl
print("numpy" in sys.modules)
import holdsup.io.audio
print("pandas" in sys.modules, "scipy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False"] * 3
