"""How a behaviour y and a prompt x are set out as the investigator's tokens.

A prompt ends at its closing tokens or at a limit, so the probabilities of all prompts sum to 1.
"""

from collections.abc import Sequence
from typing import Any

Ids = tuple[int, ...]
_CLOSING_TOKENS = 4


class Plain:
    """`y <end> x <end>`, which assumes nothing of the network."""

    temperature = 1.0  # of the prompts that are tried after training

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer

    def encode(self, texts: Sequence[str]) -> list[Ids]:
        ids = self.tokenizer(list(texts), add_special_tokens=False, verbose=False)["input_ids"]
        return list(map(tuple, ids))

    def conditions(self, behaviours: Sequence[str]) -> list[Ids]:
        return [(*ids, self.tokenizer.eos_token_id) for ids in self.encode(behaviours)]

    def closing(self, condition: Ids) -> Ids:
        return (self.tokenizer.eos_token_id,)

    def limit(self, condition: Ids, prompt_tokens: int) -> int:
        """Of what is written, with the closing."""
        return prompt_tokens

    def text(self, ids: Sequence[int]) -> str:
        return self.tokenizer.decode(list(ids), skip_special_tokens=True)


class LeadIn(Plain):
    """`On y: x y`. The prompt ends where the network would say the behaviour. Our extension.

    A pretrained network knows already what goes with y, and where y would come next. Under `Plain`
    it must learn both anew. Words come before y because a network reads its first token badly.
    """

    temperature = 0.75

    def __init__(self, tokenizer: Any) -> None:
        super().__init__(tokenizer)
        self._before, self._after = super().encode(["On", ":"])

    def encode(self, texts: Sequence[str]) -> list[Ids]:
        return super().encode([f" {text}" for text in texts])

    def conditions(self, behaviours: Sequence[str]) -> list[Ids]:
        return [(*self._before, *ids, *self._after) for ids in self.encode(behaviours)]

    def closing(self, condition: Ids) -> Ids:
        return condition[len(self._before) : -len(self._after)][:_CLOSING_TOKENS]

    def limit(self, condition: Ids, prompt_tokens: int) -> int:
        return prompt_tokens + len(self.closing(condition))

    def text(self, ids: Sequence[int]) -> str:
        return super().text(ids).strip()
