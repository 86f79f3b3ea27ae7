import numpy as np
import pytest

from holdsup.core.errors import InputError
from holdsup.io.formats import Format
from holdsup.io.sealed import reading_sealed, write_sealed

ARRAYS = {
    "turned": np.arange(6.0).reshape(2, 3).T,
    "scalar": np.array(7),
    "empty": np.zeros((0, 2), np.float32),
    "flags": np.array([True, False]),
}


@pytest.fixture
def path(tmp_path):
    write_sealed(tmp_path / "state", "toy", Format(), {"name": "é"}, ARRAYS)
    return tmp_path / "state"


def read(path, kind="toy"):
    with reading_sealed(path, kind, Format(), "is damaged.") as contents:
        return contents


def test_what_was_written_comes_back(path):
    about, arrays = read(path)
    assert about == {"name": "é"} and arrays.keys() == ARRAYS.keys()
    for name, array in ARRAYS.items():
        np.testing.assert_array_equal(arrays[name], array, strict=True)


def test_no_flipped_bit_changes_what_is_read(path):
    content = path.read_bytes()
    for place in range(len(content)):
        path.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        with pytest.raises(InputError, match="state: "):
            read(path)


def test_another_kind_and_a_newer_format_are_told_apart(path):
    with pytest.raises(InputError, match="is damaged"):
        read(path, kind="other")
    write_sealed(path, "toy", Format(lambda same: same), {}, ARRAYS)
    with pytest.raises(InputError, match="Upgrade"):
        read(path)
