"""Settings of ACORN's models and trainings."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from holdsup.io.settings import Settings

SpectralName = Literal["magnitude", "magnitude_phase"]
EncoderName = Literal["physics", "magnitude", "magnitude_phase"]
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


class EncoderSettings(Settings):
    """An encoder trained alone, with heads. The defaults suit the physics-aware one."""

    steps: PositiveInt = 1500
    room_batch: PositiveInt = 48  # clips a step, of line of sight and of multipath each
    curve_batch: PositiveInt = 24  # clips a step, of direction, Doppler and range in turn
    learning_rate: PositiveFloat = 4e-3
    weight_decay: NonNegativeFloat = 0.1
    width: int = Field(48, ge=2, le=2048)
    layers: int = Field(1, ge=1, le=64)  # Transformer layers of a spectral encoder
    heads: PositiveInt = 4
    feature_noise: NonNegativeFloat = 0.3  # on the standardised room statistics
    mixed_precision: bool = False

    @model_validator(mode="after")
    def _heads_divide_width(self) -> "EncoderSettings":
        if self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the heads")
        return self


class SpectralSettings(EncoderSettings):
    """A small copy of the paper's encoder. A clip costs it far more, so batches are smaller."""

    steps: PositiveInt = 400
    room_batch: PositiveInt = 6
    curve_batch: PositiveInt = 12
    learning_rate: PositiveFloat = 2e-3
    width: int = Field(64, ge=2, le=2048)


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
