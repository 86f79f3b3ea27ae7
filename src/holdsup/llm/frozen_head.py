"""Given a slice of the tokens in training, torch copies a frozen output head once for each text."""

from typing import Any

from torch.utils.hooks import RemovableHandle


def share_frozen_head(model: Any) -> RemovableHandle:
    """Hand the head its input in one piece. As a `with` block, it ends with the block."""
    return model.get_output_embeddings().register_forward_pre_hook(lambda _, x: x[0].contiguous())
