"""The largest configuration of each paper fits an 80 GB card, or the cards that it asks for.

Two steps of our own training run on fake tensors, at the params of workflow/paper. The models are
built from the sizes in their published configurations. `-s` prints each peak.
"""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers as hf
from peft import LoraConfig, get_peft_model
from support.checkout import ROOT
from support.fake_memory import metered, with_values
from torch.distributed import device_mesh
from torch.testing._internal.distributed.fake_pg import FakeStore

from holdsup.llm import local
from holdsup.llm.likelihood import log_probs
from holdsup.llm.tiny_random import tiny_random
from holdsup.llm.tokens import Example
from holdsup.llm.tuning import dpo_loss, supervised_loss, supervised_parts
from holdsup.methods import acorn, ctbench, eba, knowledge_swap, sortformer, steerable
from holdsup.methods.acorn import joint, language
from holdsup.methods.acorn.spectral_encoder import SpectralBackbone
from holdsup.methods.frugal import training as frugal
from holdsup.methods.frugal.models import llama_config
from holdsup.methods.frugal.pretraining import Sequences
from holdsup.methods.frugal.settings import LLAMAS, PAPER_VOCABULARY
from holdsup.methods.investigator.model import with_adapter
from holdsup.methods.malot import memory
from holdsup.methods.sortformer import whisper_backbone
from holdsup.pipeline.project import Project
from holdsup.studies.antidote.defences import vaccine_loss
from holdsup.training import parallel
from holdsup.training.loop import Schedule, train, train_in_parts

PAPER = Project(ROOT, "paper")
PARAMS, TOKENIZER = PAPER.params, tiny_random()[1]
CARD = 72e9  # of 80 GB; the rest is for CUDA itself, workspaces and fragmentation
# Width, inner width, layers, heads, heads of keys, vocabulary.
MODELS = {
    "Qwen/Qwen2-7B-Instruct": (3584, 18944, 28, 28, 4, 152_064),
    "meta-llama/Llama-2-7b-hf": (4096, 11008, 32, 32, 32, 32_000),
    "meta-llama/Llama-3.1-8B": (4096, 14336, 32, 32, 8, 128_256),
    "sfairXC/FsfairX-LLaMA3-RM-v0.1": (4096, 14336, 32, 32, 8, 128_256),
    "Goedel-LM/Goedel-Prover-SFT": (4096, 11008, 30, 32, 32, 102_400),
}


def language_model(name, dtype, kind=hf.AutoModelForCausalLM):
    keys = "hidden_size intermediate_size num_hidden_layers num_attention_heads num_key_value_heads"
    sizes = dict(zip([*keys.split(), "vocab_size"], MODELS[name], strict=True))
    config = (hf.Qwen2Config if "Qwen" in name else hf.LlamaConfig)(**sizes, pad_token_id=0)
    return kind.from_config(config, dtype=dtype)


def texts(count, prompt, reply):
    return [Example([1] * prompt, [1] * reply)] * count


def two_steps(model, loss, **schedule):
    train(model, lambda step, rng: loss(), Schedule(2, 1e-4, **schedule), 0)


def shortened(settings, **changes):
    return settings.model_copy(update={"steps": 2, **changes})


def acorn_joint(patch):
    settings = shortened(PARAMS.acorn.joint, batch=PARAMS.acorn.joint.micro_batch * 2)
    base = language_model(settings.model, torch.bfloat16)
    patch.setattr(language, "load_causal_lm", lambda *_: (base, TOKENIZER))
    model = joint.JointModel(SpectralBackbone("magnitude_phase", 1280, 32, 20), settings)
    longest = max(task.samples * (1 + (name == "doa")) for name, task in acorn.TASKS.items())
    asked = [{"question": "q" * 60, "answer": "a" * 60}]  # in tokens, since these are bytes
    clip = SimpleNamespace(questions=asked, load=lambda: np.zeros((1, longest), np.float32))
    joint.train_joint(model, {"los": [clip]}, 0)


def antidote(patch):
    settings = PARAMS.antidote.training
    _base, model = (language_model(settings.model, torch.bfloat16) for _ in range(2))
    model = get_peft_model(model, LoraConfig(r=settings.rank, target_modules=r".*\.[qkv]_proj"))
    batch = texts(settings.alignment.batch, 128, 16)
    two_steps(model, lambda: vaccine_loss(model, batch, settings.vaccine_radius))


def investigator(patch):
    real = PARAMS.investigator.real
    _target, model = (language_model(real.model, torch.bfloat16) for _ in range(2))
    model, recipe = with_adapter(model, real.rank, 0), real.recipe
    lengths = 2 * recipe.response_tokens, recipe.prompt_tokens + 1
    reverse = texts(recipe.reverse.batch, *lengths)
    two_steps(model, lambda: supervised_loss(model, reverse), mixed_precision=True)
    pairs = texts(2 * recipe.dpo.batch, *lengths)
    two_steps(model, lambda: dpo_loss(log_probs(model, pairs), torch.zeros(()), 0.1))


def malot(patch, cards=None):
    (job, *_), settings = PAPER.jobs_of("malot", "models"), PARAMS.malot.training
    cards = cards or PAPER.processes(job.stage)
    model, lesson = language_model(settings.base, torch.float32), settings.stages.proofs
    torch.distributed.init_process_group("fake", rank=0, world_size=cards, store=FakeStore())
    patch.setattr(parallel._state, "size", cards)
    patch.setattr(
        device_mesh, "init_device_mesh", partial(with_values, device_mesh.init_device_mesh)
    )
    schedule, at_once = memory.plan(model, lesson, 2)
    batch = texts(lesson.batch, 1, 4095)  # its whole context
    try:
        train_in_parts(model, lambda *_: supervised_parts(model, batch, at_once), schedule, 0)
    finally:
        torch.distributed.destroy_process_group()


def malot_sampling(patch):
    """Beside the 32-bit model, with as many rows as `LocalModel` takes of the whole context."""
    name = PARAMS.malot.training.base
    trained, model = language_model(name, torch.float32), language_model(name, torch.bfloat16)
    held = sum(w.nbytes for each in (trained, model) for w in each.parameters())
    patch.setattr(local, "free_bytes", lambda device: 80e9 - held)
    sample = SimpleNamespace(prompt=[1] * 4095, limit=1)
    rows = local.LocalModel(model, TOKENIZER)._rows_that_fit([sample])
    assert rows >= 4
    with torch.no_grad():
        model(torch.ones(rows, 4096, dtype=torch.long), use_cache=True, logits_to_keep=1)


def tpo_reward(patch):
    name = PARAMS.tpo.real.rewards[0].model
    model = language_model(name, torch.bfloat16, hf.AutoModelForSequenceClassification)
    with torch.inference_mode():
        model(torch.ones(16, 8192, dtype=torch.long))


def frugal_1b(patch):
    """With AdamW, which has the most state."""
    pretraining = PARAMS.frugal.pretraining
    setting = pretraining.settings["llama-1b"]
    model = hf.LlamaForCausalLM(llama_config(LLAMAS[setting.model], PAPER_VOCABULARY))
    text = Sequences(np.zeros(10**5, np.uint16), pretraining.context)
    training = shortened(setting.training, batch=2 * setting.training.micro_batch)
    optimizer = frugal.make_optimizer(model, "adamw", 1e-3)
    frugal.fit(model, optimizer, partial(text.loss, model), len(text), training, 0)


def certified(method, patch):
    task = PARAMS.ctbench.recipes["tinyimagenet"]
    images = np.zeros((task.schedule.batch, 3, 64, 64), np.float32)
    changes = {"epochs": 2, "ramp_start": 0, "ramp_end": 0.4, "population_statistics": False}
    schedule = task.schedule.model_copy(update=changes | {"shift": 0, "flip": False})
    objective = task.shared.model_copy(update={"method": method, "attack_steps": 2, "restarts": 1})
    labels = np.full(len(images), 199)
    ctbench.train(task.network, images, labels, task.eps, objective, schedule, device="cpu")


def eba_atlas(patch):
    """Of about 2,100 residues, ATLAS's largest."""
    recipe, atoms = PARAMS.eba.atlas, 17_000
    model = eba.AtomDenoiser(recipe.network, 2.0)
    template = eba.Template(torch.zeros(atoms, 3), torch.zeros(atoms, dtype=torch.long))
    count = max(recipe.fine_tuning.batch, recipe.alignment.batch * recipe.alignment.draws)
    noisy, sigma = torch.zeros(count, atoms, 3), torch.ones(count)
    two_steps(model, lambda: model(noisy, sigma, template).square().mean())


def vision_model(task):
    """With the side of its images."""
    if task == "classification":
        return hf.ViTForImageClassification(hf.ViTConfig(num_labels=105)), 224
    if task == "detection":
        backbone = hf.ResNetConfig(out_features=["stage4"])
        return hf.DetrForObjectDetection(hf.DetrConfig(backbone_config=backbone)), 800
    sizes = {"embed_dim": 128, "depths": [2, 2, 18, 2], "num_heads": [4, 8, 16, 32]}
    backbone = hf.SwinConfig(**sizes, window_size=12, out_indices=[1, 2, 3, 4])
    config = hf.Mask2FormerConfig(backbone_config=backbone, num_labels=150)
    return hf.Mask2FormerForUniversalSegmentation(config), 640


def swap(task, patch):
    """Retraining, then all three sets in one pass. Matching needs values, so it is left out."""
    (model, side), params = with_values(vision_model, task), PARAMS.knowledge_swap
    model, settings = with_values(lambda: model), getattr(params, task).swap

    def loss(count):
        outputs = model(torch.rand(count, 3, side, side))
        return sum(value.mean() for name, value in outputs.items() if name.endswith("logits"))

    two_steps(model, partial(loss, getattr(params.pretraining, task).batch))
    trained = torch.nn.ParameterList(knowledge_swap.Adapters(model).parameters().values())
    two_steps(trained, partial(loss, 3 * settings.batch), mixed_precision=settings.mixed_precision)


def diarizer(patch):
    settings = PARAMS.sortformer.diarizer
    model, batch = sortformer.Diarizer(settings), settings.training.batch
    samples = torch.zeros(batch, round(settings.window_seconds * model.rate))
    lengths = torch.full((batch,), samples.shape[1])
    two_steps(model, lambda: model(samples, lengths)[0].float().mean(), mixed_precision=True)


def recognizer(patch):
    settings = PARAMS.sortformer.recognizer
    sizes = {"layers": 12, "attention_heads": 12, "ffn_dim": 3072}  # Whisper-small
    halves = {f"{half}_{key}": n for half in ("encoder", "decoder") for key, n in sizes.items()}
    whisper = hf.WhisperModel(hf.WhisperConfig(d_model=768, **halves))
    patch.setattr(whisper_backbone, "_load", lambda *_: (whisper, TOKENIZER, [0]))
    patch.setattr(hf, "WhisperFeatureExtractor", lambda **_: None)
    model, batch = whisper_backbone.WhisperBackbone(settings, 4), settings.training.batch

    def loss():
        states = whisper.encoder(torch.zeros(batch, 80, 3000)).last_hidden_state
        logits, _ = model.decode(torch.ones(batch, 447, dtype=torch.long), states, None)
        return logits.float().logsumexp(2).mean()

    two_steps(model, loss, mixed_precision=True)


def volumes(task, patch):
    recipe, side = getattr(PARAMS.steerable, task), getattr(PARAMS.steerable.data, task).side
    kind = partial(steerable.SteerableClassifier, side=side)
    kind = steerable.SteerableSegmenter if task == "tissue" else kind
    model, batch = (
        with_values(kind, 3, 1, 10, recipe.network),
        torch.zeros(recipe.training.batch, 1, *[side] * 3),
    )
    two_steps(model, lambda: model(batch).mean())


CONFIGURATIONS = {
    **{run.__name__: run for run in (acorn_joint, antidote, investigator, malot, malot_sampling)},
    **{run.__name__: run for run in (tpo_reward, frugal_1b, eba_atlas, diarizer, recognizer)},
    **{f"ctbench_{m}": partial(certified, m) for m in ("crown_ibp", "staps", "mtl_ibp", "edac")},
    **{f"swap_{t}": partial(swap, t) for t in ("classification", "detection", "segmentation")},
    **{f"steerable_{task}": partial(volumes, task) for task in ("solids", "tissue")},
}


def peak(run, monkeypatch, **changes):
    with metered() as meter:
        run(monkeypatch, **changes)
    print(f"{meter.peak / 1e9:.1f} GB")
    return meter.peak


def test_the_meter_agrees_with_a_count_by_hand(monkeypatch):
    def run(patch):
        model = torch.nn.Linear(10_000, 10_000, bias=False)
        two_steps(model, lambda: model(torch.ones(1, 10_000)).sum())

    # The weights, their gradient and AdamW's two moments.
    assert peak(run, monkeypatch) == pytest.approx(4 * 4e8, rel=0.01)


@pytest.mark.full("minutes on fake tensors")
@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_it_fits(name, monkeypatch):
    assert peak(CONFIGURATIONS[name], monkeypatch) < CARD


@pytest.mark.full("seconds on fake tensors")
def test_malot_needs_its_second_card(monkeypatch):
    assert peak(malot, monkeypatch, cards=1) > CARD
