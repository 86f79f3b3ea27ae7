import json
from pathlib import Path

import pytest

from holdsup.core.errors import InputError
from holdsup.core.files import record_name, write_text
from holdsup.core.folders import MODEL_FILES, discard_checkpoints, writing_folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def put(folder, files):
    for name, text in files.items():
        write_text(folder / name, text)


def save(folder, files, marker="model.json", rivals=()):
    with writing_folder(folder, marker, rivals) as staged:
        put(staged, {marker: "new"} | files)


def held(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".files")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_the_earlier_runs_files_go_and_the_users_stay(out):
    save(out, {"a/1": "old", "a/2": "old", "b/c/3": "old", "edited": "old"})
    mine = {"notes": "mine", "a/3": "mine", "edited": "mine"}
    put(out, mine)
    (out / "empty").mkdir()
    save(out, {"a/1": "new"})
    assert held(out) == {"model.json": "new", "a/1": "new"} | mine
    assert (out / "empty").is_dir() and not (out / "b").exists()


def test_a_folder_without_a_record_loses_only_the_names_that_are_written(out):
    put(out, {"model.json": "old", "weights": "old", "notes": "mine"})
    save(out, {"weights": "new"})
    assert held(out) == {"model.json": "new", "weights": "new", "notes": "mine"}


def test_the_working_folder_stays_the_same_folder(out, monkeypatch):
    put(out, {"model.json": "old"})
    monkeypatch.chdir(out)
    save(Path(), {})
    assert Path("model.json").read_text() == "new"


def test_what_is_in_the_way_is_set_aside(out, tmp_path, capsys):
    save(out, {})
    put(out, {"card": "mine", "weights/inner": "mine", "adapter": "mine"})
    put(tmp_path, {"elsewhere/config": "mine"})
    (out / "linked").symlink_to(tmp_path / "elsewhere")
    new = dict.fromkeys(["card", "weights", "adapter/config", "linked/config"], "new")
    save(out, new)
    aside = {f"set-aside-1/{name}": "mine" for name in ("card", "weights/inner", "adapter")}
    assert held(out).items() >= (new | aside).items()
    assert held(tmp_path / "elsewhere") == {"config": "mine"}
    assert "adapter and 3 more would clash" in capsys.readouterr().err


def test_unrecorded_weights_cannot_pass_for_the_new_ones(out):
    put(out, {"model.json": "old", "model.safetensors": "old"})
    save(out, {"model.safetensors.index.json": "new"}, rivals=MODEL_FILES)
    assert not (out / "model.safetensors").exists()
    assert held(out)["set-aside-1/model.safetensors"] == "old"


def test_one_command_does_not_remove_anothers_files(out):
    save(out, {"weights": "first"})
    with pytest.raises(InputError, match="holds other files"):
        save(out, {}, "analysis.json")
    put(out, {"analysis.json": "printed"})
    save(out, {}, "analysis.json")
    assert held(out) == {"model.json": "new", "weights": "first", "analysis.json": "new"}


def test_a_record_reaches_nothing_outside_its_folder(out, tmp_path):
    save(out, {"a": "same"})
    put(tmp_path, {"beside": "same"})
    (out / "up").symlink_to(tmp_path)
    record = out / record_name("model.json")
    checksum = json.loads(record.read_text())["files"]["a"]
    names = ["../beside", str(tmp_path / "beside"), "up/beside"]
    record.write_text(json.dumps({"files": dict.fromkeys(names, checksum)}))
    save(out, {})
    assert (tmp_path / "beside").read_text() == "same"


def test_a_failure_in_the_block_changes_nothing(out, tmp_path):
    for before in ({}, {"out/model.json": "old"}):
        put(tmp_path, before)
        with pytest.raises(RuntimeError), writing_folder(out, "model.json") as staged:
            put(staged, {"model.json": "half"})
            raise RuntimeError
        assert held(tmp_path) == before


@pytest.mark.parametrize("failing", range(8))
def test_a_failure_at_any_move_is_undone(out, monkeypatch, failing):
    save(out, {"a": "old", "b/c": "old"})
    before, rename, calls = held(out), Path.rename, iter(range(99))

    def unreliable(source, destination):
        if next(calls) == failing:
            raise OSError("disk full")
        return rename(source, destination)

    monkeypatch.setattr(Path, "rename", unreliable)
    with pytest.raises(OSError, match="disk full"):
        save(out, {"a": "new", "d": "new"})
    assert held(out) == before


def test_checkpoints_go_without_their_neighbours(out):
    put(out, {"1.pt": "ours", "notes": "mine"})
    discard_checkpoints(out, "*.pt")
    assert held(out) == {"notes": "mine"}
    (out / "notes").unlink()
    discard_checkpoints(out, "*.pt")
    assert not out.exists()
