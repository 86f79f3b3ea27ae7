"""A network's repeated blocks: what is sharded, or computed again in the backward pass."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from torch import nn
from torch.utils.checkpoint import checkpoint


def blocks_of(module: nn.Module) -> list[nn.Module]:
    """The members of its outermost lists of modules, such as a transformer's layers."""
    if isinstance(module, nn.ModuleList):
        return list(module)
    return [block for child in module.children() for block in blocks_of(child)]


@contextmanager
def recomputing(model: nn.Module) -> Iterator[None]:
    """Gradient checkpointing: keep only each block's input, for a third more time.

    A block must then have no side effect, such as a batch norm's statistics or an attention cache.
    """
    blocks = {block: vars(block).get("forward") for block in blocks_of(model)}
    for block in blocks:
        vars(block)["forward"] = partial(checkpoint, block.forward, use_reentrant=False)
    try:
        yield
    finally:
        for block, own in blocks.items():
            del vars(block)["forward"]
            vars(block).update({"forward": own} if own else {})
