"""Each large training, tiny. As a script, it runs them all as one of several processes."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch

from holdsup.core.seeds import stream
from holdsup.llm.small import new_model
from holdsup.llm.small_settings import Shape
from holdsup.methods import acorn, ctbench, investigator, knowledge_swap, malot, sortformer
from holdsup.methods.ctbench.settings import METHODS
from holdsup.methods.frugal.models import llama_config, new_language_model
from holdsup.methods.frugal.pretraining import Sequences
from holdsup.methods.frugal.settings import LLAMAS, Training
from holdsup.methods.frugal.training import fit, make_optimizer
from holdsup.methods.malot.lessons import Correction
from holdsup.methods.malot.transfer import proof_text, reasoning_text
from holdsup.studies.malot.small_prover import TEMPLATES, new_tokenizer
from holdsup.training.devices import seeded
from holdsup.training.parallel import together


def _clips(dataset):
    return {task: acorn.read_split(dataset, task, "train") for task in acorn.TASKS}


def acorn_encoder(name, dataset, **options):
    settings = acorn.EncoderSettings(steps=3, room_batch=3, curve_batch=2, width=16, **options)
    if name != "physics":
        listener = acorn.ListenerSettings(steps=1, batch=3, width=16, crop_seconds=0.2)
        settings = acorn.SpectralSettings(**dict.fromkeys(acorn.TASKS, listener), **options)
    model = acorn.make_encoder(name, settings)
    read = acorn.Examples.from_front_end if name == "physics" else acorn.Examples.from_waveforms
    acorn.train_encoder(model, {task: read(part) for task, part in _clips(dataset).items()}, 0)


def acorn_anchored(dataset, **options):
    settings = acorn.LanguageSettings(
        model="tiny-random", steps=3, batch=7, lora_dropout=0.0, **options
    )
    with seeded(0):
        model = acorn.AnchoredModel(acorn.make_encoder("physics"), settings)
    clips = _clips(dataset)
    truth = {task: np.array([c.labels["value"] for c in part]) for task, part in clips.items()}
    acorn.train_anchored(model, clips, truth, 0)


def acorn_joint(dataset, **options):
    settings = acorn.JointSettings(
        model="tiny-random", whisper="tiny-random", dtype="float32", steps=2, batch=3,
        lora_dropout=0.0, **options,
    )  # fmt: skip
    with seeded(0):
        model = acorn.JointModel.from_whisper("magnitude_phase", settings)
    acorn.train_joint(model, _clips(dataset), 0)


def frugal(subspace, dataset, **options):
    text = Sequences(stream("tokens").integers(50, size=600, dtype=np.uint16), 8)
    model = new_language_model(llama_config(LLAMAS["llama-tiny"], 50), "tiny", 0)
    optimizer = make_optimizer(model, "frugal", 1e-4, subspace=subspace, update_gap=2)
    settings = Training(steps=3, batch=7, micro_batch=3, **options)
    fit(model, optimizer, partial(text.loss, model), len(text), settings, 0)


def lot_transfer(dataset, **options):
    problem, failed = malot.Problem("theorem t : 1 = 1 := by"), malot.Verdict("error", "no", "x")
    worked = [("what is 1 + 1", "add 1 " * length, "2") for length in (1, 9, 4, 2)]
    texts = [reasoning_text(TEMPLATES, *worked[0]), proof_text(TEMPLATES, problem, "rfl", failed)]
    tokenizer = new_tokenizer(map(" ".join, texts))
    lesson = malot.Lesson(learning_rate=1e-3, steps=2, batch=3, **options)
    settings = malot.TransferSettings(reasoning=lesson, proofs=lesson, corrections=lesson)
    model = new_model(tokenizer, Shape(width=16, layers=1, heads=2), 0)
    malot.transfer_learn(
        model, tokenizer, worked, 3 * [(problem, "rfl")], None, settings, TEMPLATES,
        corrections=[Correction(problem, failed, "rfl")],
    )  # fmt: skip


def certified(method, dataset):
    x, y = stream("images").random((9, 2, 6, 6), np.float32), np.arange(9) % 3
    network = ctbench.Architecture(convolutions=((3, 3, 2),), dense=(6,))
    schedule = ctbench.Schedule(epochs=4, batch=9, ramp_end=0.6, learning_rate=1e-4, shift=1)
    objective = ctbench.Objective(method=method, l1=1e-3, robust_weight=0.7, restarts=2)
    ctbench.train(network, x, y, 0.05, objective, schedule, device="cpu")


def speakers(dataset, **options):
    """The front end, the diarizer and the recognizer in turn."""
    clips = {
        name: [sortformer.make_clip(np.sin(np.arange(3200) * step), 8000, name)]
        for name, step in {"low": 0.2, "middle": 0.7, "high": 1.6}.items()
    }
    draw = partial(sortformer.simulate_mixture, sortformer.Voices(clips, 8000), 2)
    short = {"steps": 2, "batch": 3, "learning_rate": 1e-4, **options}
    settings = sortformer.DiarizerSettings(window_seconds=2, pretraining=short, training=short)
    diarizer = sortformer.Diarizer(settings)
    diarizer.start_from(sortformer.pretrain_front_end(settings, draw, list(clips)))
    sortformer.train_diarizer(diarizer, draw)
    writing = sortformer.RecognizerSettings(window_seconds=2, training=short)
    sortformer.train_recognizer(sortformer.Recognizer(writing, diarizer, sorted(clips), 0), draw)


def swap(dataset, **options):
    with seeded(0):
        model = torch.nn.Sequential(torch.nn.Linear(6, 24), torch.nn.GELU(), torch.nn.Linear(24, 6))
        examples = knowledge_swap.Sets(*([(torch.randn(6), c)] for c in range(3)))
    settings = knowledge_swap.SwapSettings(steps=2, sparsity=0.0, **options)
    adapters, task = knowledge_swap.Adapters(model), knowledge_swap.Classification()
    knowledge_swap.run_phase(adapters, task, examples, [1], "L", settings)


def reverse_model(dataset, **options):
    recipe = investigator.Recipe(reverse={"steps": 2, "batch": 2, **options})
    with seeded(0):
        model = investigator.Investigator.from_pretrained("tiny-random", 6, device="cpu")
    investigator.train_reverse(model, [("We", " went"), ("It", " is")], recipe)


_BOTH = {
    "acorn physics": partial(acorn_encoder, "physics"),
    "acorn spectral": partial(acorn_encoder, "magnitude_phase"),
    "acorn anchored": acorn_anchored,
    "acorn joint": acorn_joint,
    "frugal block": partial(frugal, "block"),
    "frugal svd": partial(frugal, "svd"),
    "malot": lot_transfer,
    "sortformer": speakers,
}
WITH_MIXED_PRECISION = _BOTH | {"knowledge swap": swap, "investigator": reverse_model}
TRAININGS = _BOTH | {f"ctbench {m}": partial(certified, m) for m in METHODS}


def observe(training, *arguments, **options):
    """The gradient that each step's optimiser got, and how many numbers linear layers put out."""
    from torch.optim.optimizer import register_optimizer_step_pre_hook

    seen = {"gradients": [], "work": 0, "types": []}

    def before_step(optimizer, *_):
        weights = (weight for group in optimizer.param_groups for weight in group["params"])
        used = [weight.grad.flatten() for weight in weights if weight.grad is not None]
        seen["gradients"].append(torch.cat(used))

    class Counter(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), options=None):
            result = function(*arguments, **options or {})
            if function is torch.nn.functional.linear and result.requires_grad:
                seen["work"] += result.numel()
                seen["types"].append(str(result.dtype))
            return result

    with register_optimizer_step_pre_hook(before_step), Counter():
        training(*arguments, **options)
    return seen


if __name__ == "__main__":
    dataset, meeting, output = sys.argv[1:]
    with together("cpu", meeting):
        torch.save({name: observe(run, Path(dataset)) for name, run in TRAININGS.items()}, output)
