"""A Llama small enough to train from nothing on a CPU, saved as an ordinary Hugging Face folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from holdsup.core.folders import MODEL_FILES, writing_folder
from holdsup.llm.small_settings import Shape
from holdsup.training.devices import seeded

_END, _UNKNOWN = "<|end|>", "<|unknown|>"
_MARKS = (_END, _UNKNOWN, "<|system|>", "<|user|>", "<|assistant|>")
_CHAT_TEMPLATE = (
    "{% for turn in messages %}<|{{ turn.role }}|>{{ turn.content }}"
    "{% if turn.role == 'assistant' %}<|end|>{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)


def _for_chat(backend: Tokenizer) -> Any:
    from transformers import PreTrainedTokenizerFast

    backend.add_special_tokens(list(_MARKS))
    return PreTrainedTokenizerFast(
        tokenizer_object=backend,
        eos_token=_END,
        pad_token=_END,
        unk_token=_UNKNOWN,
        chat_template=_CHAT_TEMPLATE,
        model_input_names=["input_ids", "attention_mask"],
    )


def word_tokenizer(texts: Iterable[str]) -> Any:
    """A token for each word between spaces, and one for a line break. Decoding adds spaces."""
    splitter = pre_tokenizers.Split(Regex(r"\S+|\n"), "removed", invert=True)
    words = {word for text in set(texts) for word, _ in splitter.pre_tokenize_str(text)}
    vocabulary = [*_MARKS, *sorted(words - set(_MARKS))]
    backend = Tokenizer(models.WordLevel({w: i for i, w in enumerate(vocabulary)}, _UNKNOWN))
    backend.pre_tokenizer = splitter
    return _for_chat(backend)


def byte_pair_tokenizer(texts: Iterable[str], vocabulary_size: int) -> Any:
    """Gives any text back exactly, as code needs. The size includes 256 bytes and 5 marks."""
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary_size,
        special_tokens=list(_MARKS),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator(texts, trainer)
    return _for_chat(backend)


def new_model(tokenizer: Any, shape: Shape, seed: int) -> Any:
    from transformers import LlamaConfig, LlamaForCausalLM

    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=shape.width,
        intermediate_size=shape.expansion * shape.width,
        num_hidden_layers=shape.layers,
        num_attention_heads=shape.heads,
        max_position_embeddings=shape.context,
        rope_parameters={"rope_type": "default", "rope_theta": float(shape.context)},
        initializer_range=0.5 / shape.width**0.5,  # Llama's 0.02 is for widths in the thousands
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    with seeded(seed, "small model"):
        return LlamaForCausalLM(config).eval()


def write_model(model: Any, tokenizer: Any, folder: Path) -> None:
    """Straight into `folder`, for a caller that makes the write atomic."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def save_model(model: Any, tokenizer: Any, folder: Path) -> None:
    """Replaces a model that is there, and leaves other files alone."""
    with writing_folder(folder, "tokenizer_config.json", MODEL_FILES) as partial:
        write_model(model, tokenizer, partial)
