import json

import numpy as np
import pytest
import torch
from scipy import signal

from holdsup.core.errors import InputError
from holdsup.methods import acorn
from holdsup.methods.acorn.examples import front_end
from holdsup.methods.acorn.spectral.muon import Muon, orthogonalised
from holdsup.methods.acorn.spectral.training import anechoic_bursts, train_listener
from holdsup.methods.acorn.spectral_encoder import magnitude_and_phase, sinusoids
from holdsup.methods.acorn.whisper import backbone_from_whisper, load_whisper_encoder
from holdsup.training.checkpoints import Monitor

NAMES = ("physics", "magnitude", "magnitude_phase")
SMALL = acorn.EncoderSettings(steps=6, room_batch=2, curve_batch=2, width=16)
LISTENER = acorn.ListenerSettings(steps=3, batch=2, width=16, crop_seconds=0.2)
SMALL_SPECTRAL = acorn.SpectralSettings(**dict.fromkeys(acorn.TASKS, LISTENER))


def test_the_three_planes_are_scipys_spectrum(sound):
    level, sine, cosine = (p[0].numpy() for p in magnitude_and_phase(torch.tensor(sound[None])))
    frame = sound[1600 - 127 : 1600 + 127] * signal.get_window("hann", 254)
    assert level.shape[0] == 128
    rebuilt = 10**level * (cosine + 1j * sine)
    np.testing.assert_allclose(rebuilt[:, 10], np.fft.rfft(frame), atol=1e-4)


def test_only_the_papers_encoder_hears_a_negated_waveform(sound):
    clip = torch.tensor(sound[None, None, :48_000])
    planes, negated = magnitude_and_phase(clip[0]), magnitude_and_phase(-clip[0])
    for plane, other, sign in zip(planes, negated, (1, -1, -1), strict=True):
        torch.testing.assert_close(other, sign * plane)
    without, with_phase = (acorn.make_encoder(name).eval() for name in NAMES[1:])
    torch.testing.assert_close(without("los", clip), without("los", -clip))
    assert not torch.allclose(with_phase("los", clip), with_phase("los", -clip), atol=1e-4)
    # A fair control. Only on direction does each start from the planes that suit it.
    for task in acorn.TASKS.keys() - {"doa"}:
        torch.testing.assert_close(*(e.listener(task).state_dict() for e in (without, with_phase)))


def test_muon_steps_along_the_singular_vectors_of_a_gradient():
    matrix = torch.randn(24, 8, generator=torch.Generator().manual_seed(0)) * torch.logspace(
        0, -1, 8
    )
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    inner = left.T @ orthogonalised(matrix) @ right.T
    torch.testing.assert_close(inner, inner.diag().diag(), atol=1e-3, rtol=0)
    assert 0.65 < inner.diag().min() <= inner.diag().max() < 1.25


def test_the_other_weights_follow_torchs_adamw():
    ours, theirs = (torch.nn.Parameter(torch.linspace(-1, 2, 5)) for _ in range(2))
    peer = torch.optim.AdamW([theirs], 0.1, betas=(0.9, 0.95), weight_decay=0.2)
    for weight, optimizer in ((ours, Muon([{"params": [ours]}], 0.1, 0.2)), (theirs, peer)):
        for _ in range(5):
            weight.grad = weight.detach().sin() + 0.3
            optimizer.step()
    torch.testing.assert_close(ours, theirs)


def test_the_warm_up_clips_have_their_delays():
    pairs, delays = anechoic_bursts(8, 4000, np.random.default_rng(0))
    np.testing.assert_allclose([acorn.estimate_tdoa(pair)[0] for pair in pairs], delays, atol=0.1)


@pytest.mark.full("ten seconds of training")
def test_the_papers_encoder_learns_direction(clips):
    listener = acorn.ListenerSettings(steps=300, batch=16, crop_seconds=0.1, side_rate=1)
    encoder = acorn.make_encoder("magnitude_phase", acorn.SpectralSettings(doa=listener))
    train_listener(encoder.listener("doa"), acorn.Examples.from_waveforms(clips["doa"]), 0)
    pairs, delays = anechoic_bursts(100, 16_000, np.random.default_rng(1))
    assert np.abs(encoder.predict("doa", pairs) - delays).mean() < 1.5  # a constant has 3.5


def test_the_papers_size():
    with torch.device("meta"):
        backbone = acorn.SpectralBackbone("magnitude_phase", 1280, 32, 20)
    assert sum(p.numel() for p in backbone.parameters()) == pytest.approx(0.65e9, rel=0.01)


@pytest.mark.parametrize("task", acorn.TASKS)
def test_the_front_end_ignores_loudness_and_survives_silence(clips, task):
    clip = clips[task][0].load()
    np.testing.assert_allclose(front_end(task, clip / 1024), front_end(task, clip), atol=1e-3)
    clip[:, 300:] = 0
    assert np.isfinite(front_end(task, clip)).all()


def test_swapping_channels_mirrors_the_delay_curves(clips):
    clip = clips["doa"][0].load()
    np.testing.assert_allclose(
        front_end("doa", clip[::-1])[:, ::-1], front_end("doa", clip), atol=5e-3
    )


@pytest.mark.parametrize(("task", "limit"), [("doa", 0.15), ("doppler", 0.1), ("range", 0.5)])
def test_a_short_training_measures_unseen_sources(dataset, encoder, task, limit):
    test = acorn.Examples.from_front_end(acorn.read_split(dataset, task, "test"))
    errors = acorn.TASKS[task].errors(encoder.predict(task, test.inputs), test.values)
    assert np.median(errors) < limit


def test_the_room_heads_fit_their_labels(encoder, examples):
    for task in ("los", "multipath"):
        assert np.mean(encoder.predict(task, examples[task].inputs) == examples[task].values) > 0.95


@pytest.mark.parametrize("name", NAMES)
def test_a_broken_training_ends_as_an_unbroken_one_and_loads(clips, examples, name, tmp_path):
    if name != "physics":
        examples = {task: acorn.Examples.from_waveforms(part) for task, part in clips.items()}
    settings = SMALL if name == "physics" else SMALL_SPECTRAL
    whole, broken, resumed = (acorn.make_encoder(name, settings) for _ in range(3))
    losses = acorn.train_encoder(whole, examples, 0)

    def stop(done, total):
        if done == 4:
            raise KeyboardInterrupt

    steps = []
    with pytest.raises(KeyboardInterrupt):
        acorn.train_encoder(broken, examples, 0, Monitor(tmp_path / "state", stop, 0))
    monitor = Monitor(tmp_path / "state", lambda done, total: steps.append(done))
    assert acorn.train_encoder(resumed, examples, 0, monitor) == losses
    assert steps == list(range(5, len(losses) + 1))

    acorn.save_model(resumed, tmp_path / "model")
    loaded = acorn.load_model(tmp_path / "model")
    torch.testing.assert_close(loaded.state_dict(), whole.state_dict(), rtol=0, atol=0)
    assert loaded.name == name


def test_damaged_and_newer_models_are_refused(encoder, tmp_path):
    acorn.save_model(encoder, tmp_path)
    weights = tmp_path / "encoder.safetensors"
    weights.write_bytes(weights.read_bytes()[:-10])
    with pytest.raises(InputError, match=r"encoder\.safetensors"):
        acorn.load_model(tmp_path)
    (tmp_path / "acorn.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        acorn.load_model(tmp_path)


@pytest.mark.parametrize(
    "name",
    ["tiny-random", pytest.param("openai/whisper-tiny", marks=pytest.mark.full("a model"))],
)
def test_the_transformer_from_whisper_computes_what_whisper_does(name):
    whisper = load_whisper_encoder(name)
    backbone = backbone_from_whisper("magnitude_phase", whisper).eval()
    mel = torch.randn(1, 80, 3000, generator=torch.Generator().manual_seed(0))
    gelu = torch.nn.functional.gelu
    with torch.no_grad():
        whisper.embed_positions.weight.copy_(sinusoids(1500, whisper.config.d_model, "cpu"))
        ours = backbone.transform(gelu(backbone.halve(gelu(whisper.conv1(mel)))).mT)
        torch.testing.assert_close(ours, whisper(mel).last_hidden_state, atol=2e-3, rtol=1e-3)


def test_the_positions_are_whispers():
    from transformers.models.whisper import modeling_whisper

    expected = modeling_whisper.sinusoids(150, 64)
    torch.testing.assert_close(sinusoids(150, 64, "cpu"), expected, atol=1e-4, rtol=0)
