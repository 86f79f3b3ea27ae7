"""Settings of ACORN's models and trainings."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from holdsup.io.settings import Settings

SpectralName = Literal["magnitude", "magnitude_phase"]
EncoderName = Literal["physics", "magnitude", "magnitude_phase"]
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


def _check_heads(width: int, heads: int) -> None:
    if width % (2 * heads):
        raise ValueError("width must be a multiple of twice the heads")


class EncoderSettings(Settings):
    """The physics-aware encoder. A jointly trained one is saved with its shape in these too."""

    steps: PositiveInt = 1500
    room_batch: PositiveInt = 48  # clips a step, of line of sight and of multipath each
    curve_batch: PositiveInt = 24  # clips a step, of direction, Doppler and range in turn
    learning_rate: PositiveFloat = 4e-3
    weight_decay: NonNegativeFloat = 0.1
    width: int = Field(48, ge=2, le=2048)
    layers: int = Field(1, ge=1, le=64)  # Transformer layers of a jointly trained encoder
    heads: PositiveInt = 4
    feature_noise: NonNegativeFloat = 0.3  # on the standardised room statistics
    mixed_precision: bool = False

    @model_validator(mode="after")
    def _heads_divide_width(self) -> "EncoderSettings":
        _check_heads(self.width, self.heads)
        return self


class ListenerSettings(Settings):
    """A small copy of the paper's encoder for one task, and its training."""

    steps: PositiveInt
    batch: PositiveInt
    crop_seconds: float | None = Field(None, ge=0.05)  # heard at a time; by default, the whole clip
    aligned: bool = True  # whether channels are compared at each moment, or as means over time
    learning_rate: PositiveFloat = 2e-3  # Muon's
    side_rate: PositiveFloat = 0.05  # share of that for the second and third input branches
    weight_decay: NonNegativeFloat = 0.05
    width: int = Field(64, ge=2, le=2048)
    layers: int = Field(1, ge=1, le=64)
    heads: PositiveInt = 4

    @model_validator(mode="after")
    def _fits(self) -> "ListenerSettings":
        _check_heads(self.width, self.heads)
        return self


class SpectralSettings(Settings):
    los: ListenerSettings = ListenerSettings(
        steps=2400, batch=24, crop_seconds=0.5, weight_decay=0.2
    )
    multipath: ListenerSettings = ListenerSettings(steps=700, batch=12, crop_seconds=1)
    doa: ListenerSettings = ListenerSettings(steps=1200, batch=16, crop_seconds=0.25, side_rate=1)
    doppler: ListenerSettings = ListenerSettings(
        steps=700, batch=8, crop_seconds=1, aligned=False, learning_rate=3e-3
    )
    range: ListenerSettings = ListenerSettings(
        steps=3200, batch=32, learning_rate=3e-3, width=32, layers=2
    )
    mixed_precision: bool = False

    def with_steps(self, steps: int) -> "SpectralSettings":
        """For every task."""
        listeners = {key: own for key, own in self if isinstance(own, ListenerSettings)}
        changed = {key: own.model_copy(update={"steps": steps}) for key, own in listeners.items()}
        return self.model_copy(update=changed)


class LanguageSettings(Settings):
    """The language model and its LoRA. The defaults suit the anchored projection."""

    model: str = SMOLLM
    dtype: Literal["float32", "bfloat16"] = "float32"
    lora_rank: int = Field(8, ge=1, le=1024)
    lora_alpha: int = Field(32, ge=1, le=2**16)
    lora_dropout: float = Field(0.05, ge=0, lt=1)
    steps: PositiveInt = 30
    batch: PositiveInt = 14
    learning_rate: PositiveFloat = 1e-3
    mixed_precision: bool = False


class JointSettings(LanguageSettings):
    """The paper's training: encoder, projection and LoRA together, from Whisper's weights."""

    model: str = "Qwen/Qwen2-7B-Instruct"
    whisper: str = "openai/whisper-large-v2"
    dtype: Literal["float32", "bfloat16"] = "bfloat16"
    steps: PositiveInt = 229_688  # 7 epochs of 1,050,000 pairs
    batch: PositiveInt = 32
    micro_batch: PositiveInt = Field(8, repr=False)  # clips that a process takes at a time
    learning_rate: PositiveFloat = 1e-4
