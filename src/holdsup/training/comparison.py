"""The same few training steps on a device and on the CPU, to see that they agree."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.overrides import TorchFunctionMode

from holdsup.training.devices import exact_float32

Checkup = Callable[[str], Sequence[float]]  # runs on the device, and may return numbers to compare
_STEPS_COMPARED = 4  # later ones drift apart by rounding alone
_DRAWS = (
    torch.rand,
    torch.randn,
    torch.rand_like,
    torch.randn_like,
    torch.normal,
    torch.multinomial,
)


class _DrawsOnTheCpu(TorchFunctionMode):
    """A card's generator gives other numbers for the same seed."""

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        options = kwargs or {}
        if function not in _DRAWS:
            return function(*args, **options)
        given = (each.device for each in args if isinstance(each, Tensor))
        device = options.get("device") or next(given, "cpu")
        on_cpu = (each.cpu() if isinstance(each, Tensor) else each for each in args)
        return function(*on_cpu, **{k: v for k, v in options.items() if k != "device"}).to(device)


@dataclass(frozen=True)
class Comparison:
    error: float  # the largest relative one, of a step's gradient or of the returned numbers
    steps: int  # that were compared
    seconds: float
    cpu_seconds: float


def _observed(checkup: Checkup, device: str) -> tuple[list[Tensor], Tensor]:
    gradients: list[Tensor] = []

    def before_step(optimizer: torch.optim.Optimizer, *_: Any) -> None:
        groups = optimizer.param_groups
        own = [w.grad for group in groups for w in group["params"] if w.grad is not None]
        # A rate of 0 is a rehearsal, which only a card gets.
        if own and len(gradients) < _STEPS_COMPARED and any(group["lr"] for group in groups):
            gradients.append(torch.cat([gradient.flatten().cpu() for gradient in own]).double())

    with register_optimizer_step_pre_hook(before_step), _DrawsOnTheCpu():
        returned = checkup(device)
    return gradients, torch.tensor(returned, dtype=torch.float64)


def _seconds(checkup: Checkup, device: str) -> float:
    started = time.perf_counter()
    checkup(device)
    torch.zeros(1, device=device).item()  # waits for the device
    return time.perf_counter() - started


def compare_with_cpu(checkup: Checkup, device: str) -> Comparison:
    """Each is timed on a second run, after the first has loaded what it needs."""
    with exact_float32():
        (exact, exact_numbers), (found, numbers) = (_observed(checkup, d) for d in ("cpu", device))
        cpu_seconds = _seconds(checkup, "cpu")
        seconds = cpu_seconds if device == "cpu" else _seconds(checkup, device)
    pairs = zip([*found, numbers], [*exact, exact_numbers], strict=True)
    errors = [(ours - truth).norm() / truth.norm() for ours, truth in pairs if truth.any()]
    if not errors:
        raise RuntimeError("it computed nothing to compare")
    return Comparison(torch.stack(errors).max().item(), len(exact), seconds, cpu_seconds)
