import hashlib
import random

import pytest
from support.publisher import publishing

from holdsup.core.errors import InputError
from holdsup.datasets.download import download

CONTENT = random.Random(0).randbytes(1000)
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server():
    with publishing({"a/set.zip": CONTENT, "b/set.zip": b"other"}) as server:
        yield server


@pytest.mark.parametrize("checksum", [SHA256, f"md5:{hashlib.md5(CONTENT).hexdigest()}", None])
def test_a_file_is_fetched_once_and_keeps_its_name(server, tmp_path, checksum):
    for _ in range(2):
        path = download(server.url("a/set.zip"), tmp_path, checksum)
        assert (path.name, path.read_bytes()) == ("set.zip", CONTENT)
    assert server.starts == [0]
    assert download(server.url("b/set.zip"), tmp_path, None).read_bytes() == b"other"


def test_a_cut_off_download_goes_on_where_it_stopped_also_in_a_later_call(server, tmp_path):
    server.cut_after = 150
    with pytest.raises(InputError, match="250 more expected"):
        download(server.url("a/set.zip"), tmp_path, SHA256)
    assert not list(tmp_path.rglob("set.zip"))
    assert download(server.url("a/set.zip"), tmp_path, SHA256).read_bytes() == CONTENT
    assert server.starts == list(range(0, 1000, 150))


@pytest.mark.parametrize(("checksum", "takes_ranges"), [(SHA256, False), (None, True)])
def test_it_starts_again_if_it_cannot_resume_safely(server, tmp_path, checksum, takes_ranges):
    server.cut_after, server.takes_ranges = 100, takes_ranges
    with pytest.raises(InputError):
        download(server.url("a/set.zip"), tmp_path, checksum)
    server.cut_after = None
    assert download(server.url("a/set.zip"), tmp_path, checksum).read_bytes() == CONTENT
    assert server.starts[-1] == 0


def test_a_kill_after_the_last_byte_loses_nothing(server, tmp_path):
    path = download(server.url("a/set.zip"), tmp_path, SHA256)
    path.rename(path.with_name("set.zip.partial"))
    assert download(server.url("a/set.zip"), tmp_path, SHA256).read_bytes() == CONTENT
    assert server.starts == [0, 1000]


def test_a_damaged_copy_is_replaced(server, tmp_path):
    download(server.url("a/set.zip"), tmp_path, SHA256).write_bytes(CONTENT[:-1])
    assert download(server.url("a/set.zip"), tmp_path, SHA256).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("name", "checksum", "size", "message"),
    [
        ("b/set.zip", SHA256, None, "expected checksum"),
        ("b/set.zip", None, 1000, "expected size"),
        ("c/set.zip", SHA256, None, "404.*put the file at"),
    ],
)
def test_a_wrong_or_absent_file_is_named_and_not_kept(
    server, tmp_path, name, checksum, size, message
):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        download(server.url(name), tmp_path, checksum, size)
    assert [path.suffix for path in tmp_path.glob("*/*")] == [".lock"]
    assert server.starts == [0]


def test_only_web_addresses_are_opened(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    with pytest.raises(InputError, match="http or https"):
        download((tmp_path / "mine.txt").as_uri(), tmp_path, None)
