import json

import numpy as np
import pytest
from pydantic import ConfigDict
from support.checkout import ROOT

from holdsup.core.errors import InputError
from holdsup.core.files import write_json
from holdsup.io.formats import Format, read_manifest, read_stamped
from holdsup.io.sealed import reading_sealed, write_sealed
from holdsup.io.settings import Settings


class Model(Settings):
    width: int


class Manifest(Model):
    format: int


@pytest.mark.parametrize("found", [None, 0, True, 1.0, "1", [1]])
def test_only_a_higher_format_asks_for_an_upgrade(found):
    with pytest.raises(InputError, match="damaged"):
        Format().upgrade({}, found, "model.json")
    with pytest.raises(InputError, match=r"model\.json: has format 2.*Upgrade"):
        Format().upgrade({}, 2, "model.json")


def test_a_manifest_is_judged_by_its_format_before_its_fields(tmp_path):
    path = tmp_path / "model.json"
    with pytest.raises(InputError, match=r"has no model\.json.*`make it`"):
        read_manifest(path, Manifest, Format(), "make it")
    write_json(path, {"format": 2, "depth": 3})
    with pytest.raises(InputError, match="Upgrade"):
        read_manifest(path, Manifest, Format(), "make it")
    write_json(path, {"format": 1, "width": 3})
    assert read_manifest(path, Manifest, Format(), "make it").width == 3


def test_a_stamped_file_of_another_kind_is_named(tmp_path):
    write_json(path := tmp_path / "model.json", {"kind": "plan", "format": 1, "width": 3})
    assert read_stamped(path, Model, "plan", Format(), "make it") == Model(width=3)
    with pytest.raises(InputError, match="is no model"):
        read_stamped(path, Model, "model", Format(), "make it")


def _renamed(stored):
    stored["width"] = stored.pop("size")
    return stored


def _doubled(stored):
    return stored | {"width": 2 * stored["width"]}


@pytest.mark.parametrize(
    "stored", [{"format": 1, "size": 3}, {"format": 2, "width": 3}, {"format": 3, "width": 6}]
)
def test_a_file_passes_through_the_later_migrations_in_order_and_is_not_rewritten(tmp_path, stored):
    path, history = tmp_path / "model.json", Format(_renamed, _doubled)
    write_json(path, stored)
    assert read_manifest(path, Manifest, history, "make it") == Manifest(format=3, width=6)
    assert json.loads(path.read_text()) == stored
    write_json(path, stored | {"kind": "plan"})
    assert read_stamped(path, Model, "plan", history, "make it") == Model(width=6)


def test_a_released_model_opens_after_a_field_was_renamed():
    def rename(stored):
        stored["count"] = stored.pop("atoms")
        return stored

    class Later(Settings):
        model_config = ConfigDict(extra="ignore")
        count: int

    folder = ROOT / "tests/eba/saved/1/model"
    atoms = (folder / "template.pdb").read_text().count("\nATOM")
    assert read_manifest(folder / "model.json", Later, Format(rename), "train").count == atoms


def test_sealed_arrays_are_migrated_with_their_description(tmp_path):
    def halve(stored):
        about, arrays = stored
        return about | {"unit": 2}, {"x": arrays["x"] / 2}

    write_sealed(path := tmp_path / "a", "run", Format(), {}, {"x": np.array([4.0])})
    with reading_sealed(path, "run", Format(halve), "damaged") as (about, arrays):
        assert (about, arrays["x"].tolist()) == ({"unit": 2}, [2])
