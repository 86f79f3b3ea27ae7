from types import SimpleNamespace

import pytest

from holdsup.core.errors import InputError
from holdsup.studies.eba import atlas_data
from holdsup.studies.eba.params import AtlasData


def with_platforms(monkeypatch, *names):
    platforms = SimpleNamespace(
        getNumPlatforms=lambda: len(names),
        getPlatform=lambda index: SimpleNamespace(getName=lambda: names[index]),
    )
    monkeypatch.setattr(atlas_data.openmm, "Platform", platforms)


def test_a_job_that_holds_a_card_labels_on_it_or_stops(monkeypatch):
    with_platforms(monkeypatch, "Reference", "CPU", "CUDA")
    assert atlas_data.on_its_card(AtlasData(), "cuda").platform == "CUDA"
    with_platforms(monkeypatch, "Reference", "CPU")
    assert atlas_data.on_its_card(AtlasData(), "cpu").platform == "auto"
    with pytest.raises(InputError, match="OpenMM has no CUDA platform"):
        atlas_data.on_its_card(AtlasData(), "cuda")
