"""Choosing a torch device, and seeding torch without disturbing the caller's generators."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

import torch

from holdsup.core.console import warn
from holdsup.core.errors import InputError
from holdsup.core.machine import visible_cards
from holdsup.core.seeds import derive_seed


def cuda_problem(name: str | torch.device = "cuda") -> str | None:
    """Why torch cannot compute on that card, with the remedy."""
    if not torch.backends.cuda.is_built():
        return (
            f"torch {torch.__version__} is built without CUDA. Install a CUDA build "
            "(https://pytorch.org/get-started), or use the device cpu."
        )
    try:
        torch.ones(1, device=name).add(1).item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).strip().partition("\n")[0]
        return f"{cause} Check the driver and torch's build, or use the device cpu."
    return None


@cache
def _warn_of_idle_card() -> None:
    if visible_cards() and (problem := cuda_problem()):
        warn([f"this machine has a GPU, but the CPU is used: {problem}"])


def card_bytes(device: torch.device) -> float:
    """A CUDA card's whole memory. No other device's is known."""
    is_card = device.type == "cuda"
    return torch.cuda.get_device_properties(device).total_memory if is_card else math.inf


def free_bytes(device: torch.device) -> float:
    if device.type != "cuda":
        return math.inf
    unused = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + unused


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """`auto` is a CUDA card if there is one, else the CPU."""
    if name == "auto":
        if not torch.cuda.is_available():
            _warn_of_idle_card()
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if str(name).startswith("cuda") and (problem := cuda_problem(name)):
        raise InputError(f"the device {str(name)!r} is not available here: {problem}")
    try:
        device = torch.device(name)
        torch.empty(0, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"the device {name!r} is not available here. Use auto, cpu, or cuda with a GPU."
        ) from error
    return device


def device_of(module: torch.nn.Module) -> torch.device:
    return next(module.parameters()).device


def mixed_precision(
    module: torch.nn.Module, enabled: bool, keeps_casts: bool = True
) -> AbstractContextManager[object]:
    """Products in bfloat16, which needs no loss scaling. Weights and optimiser keep their type."""
    if not enabled:
        return nullcontext()
    return torch.autocast(device_of(module).type, torch.bfloat16, cache_enabled=keeps_casts)


@contextmanager
def exact_float32() -> Iterator[None]:
    """By default, cuDNN rounds a convolution's inputs to TF32, which has three digits."""
    allowed, torch.backends.cudnn.allow_tf32 = torch.backends.cudnn.allow_tf32, False
    try:
        yield
    finally:
        torch.backends.cudnn.allow_tf32 = allowed


@contextmanager
def seeded(*labels: int | str) -> Iterator[None]:
    """Seed torch for the block, then put its generators back."""
    cards = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
    with torch.random.fork_rng(devices=cards):
        seed = derive_seed(*labels)
        torch.default_generator.manual_seed(seed)
        if cards:
            torch.cuda.manual_seed_all(seed)
        yield
