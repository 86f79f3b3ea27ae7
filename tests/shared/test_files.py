import pytest

from holdsup.core.errors import InputError, MissingExtraError, require_extra
from holdsup.core.files import atomic, check_output, write_text
from holdsup.core.seeds import derive_seed


def test_an_atomic_write_cannot_take_the_place_of_a_folder_with_files(tmp_path):
    write_text(tmp_path / "out/old", "kept")
    with pytest.raises(OSError, match="not empty"), atomic(tmp_path / "out") as partial:
        write_text(partial / "new", "whole")
    assert [path.name for path in sorted(tmp_path.rglob("*"))] == ["out", "old"]


def test_not_even_force_replaces_an_input_or_a_strangers_folder(tmp_path):
    source = tmp_path / "mine/in.txt"
    write_text(source, "x")
    (tmp_path / "soft").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    for output in (source, source.parent, tmp_path / "soft", tmp_path / "hard"):
        with pytest.raises(InputError, match="overwrite the input"):
            check_output(output, force=True, inputs=[source])
    with pytest.raises(InputError, match="holds other files"):
        check_output(source.parent, force=True, folder_marker="model.json")
    with pytest.raises(InputError, match="Add --force"):
        check_output(source.parent, force=False, folder_marker="in.txt")
    check_output(source.parent, force=True, folder_marker="in.txt")


def test_a_missing_extra_names_its_install_command():
    with pytest.raises(MissingExtraError, match=r"absent_module.*pip install 'holdsup\[acorn\]'"):
        require_extra("acorn", "numpy", "absent_module")


def test_labels_are_not_run_together():
    assert len({derive_seed(1, 23), derive_seed(12, 3), derive_seed(123), derive_seed(23, 1)}) == 4
