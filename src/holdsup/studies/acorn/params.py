"""The `acorn` section of params.yaml."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt, model_validator

from holdsup.io.settings import Settings
from holdsup.methods.acorn.scene_settings import SceneSettings
from holdsup.methods.acorn.settings import (
    EncoderSettings,
    JointSettings,
    LanguageSettings,
    SpectralSettings,
)


class Voices(Settings):
    train: tuple[str, ...] = ("en_US-ljspeech-medium", "en_US-john-medium", "en_US-norman-medium")
    validation: tuple[str, ...] = ("en_US-bryce-medium",)
    test: tuple[str, ...] = ("en_US-kristin-medium", "en_GB-cori-high")

    @model_validator(mode="after")
    def _no_voice_twice(self) -> "Voices":
        every = self.train + self.validation + self.test
        if len(set(every)) != len(every):
            raise ValueError("a voice may be in only one split, or the test is not of unseen ones")
        return self


class Sources(Settings):
    folder: str | None = None  # real recordings; the keys below `split_by` are then unused
    split_by: Literal["folder", "file"] = "folder"
    voices: Voices = Voices()
    sentence_pairs: PositiveInt = 16  # for each training voice; the others read half as many
    instruments: PositiveInt = 60  # of each family, for training; other splits get a third


class TrainingClips(Settings):
    los: PositiveInt = 6000
    multipath: PositiveInt = 5000
    doa: PositiveInt = 1000
    doppler: PositiveInt = 1500
    range: PositiveInt = 2500


class HeldOutClips(Settings):
    los: PositiveInt = 2000
    multipath: PositiveInt = 2000
    doa: PositiveInt = 1000
    doppler: PositiveInt = 1000
    range: PositiveInt = 2000


class Data(Settings):
    seed: NonNegativeInt = 0  # all training seeds share this one data set
    train: TrainingClips = TrainingClips()
    validation: PositiveInt = 200  # of each task
    test: HeldOutClips = HeldOutClips()
    scenes: SceneSettings = SceneSettings()


class Phase(Settings):
    """The clips that each seed draws for the paper's encoder and its control."""

    train: TrainingClips
    test: PositiveInt  # of each task


class Rooms(Settings):
    per_class: PositiveInt = 20  # of multipath
    clips: PositiveInt = 4  # of each room, with and without its direct path


class Traced(Settings):
    rooms: PositiveInt
    clips: PositiveInt  # of each room, with and without its direct path


class RealWorld(Settings):
    responses: str | None = None  # a folder of measured impulse responses
    recordings: str | None = None  # a folder of recordings, with `labels`
    labels: str | None = None  # a table; truth.csv in `recordings` if left out
    clips: PositiveInt = 4  # of each response


class Params(Settings):
    seeds: tuple[NonNegativeInt, ...]
    direction_seeds: tuple[NonNegativeInt, ...]  # of the main claim
    workers: tuple[NonNegativeInt, ...]  # jobs that share the shards of each task
    sources: Sources
    data: Data
    physics: EncoderSettings
    shipped: EncoderSettings
    phase: Phase
    spectral: SpectralSettings
    llm: LanguageSettings
    questions: PositiveInt  # test questions of each kind that a language model answers
    rooms: Rooms
    traced: Traced
    real_world: RealWorld
    joint: JointSettings = JointSettings()
