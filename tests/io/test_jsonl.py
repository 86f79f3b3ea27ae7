import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdsup.core.errors import InputError
from holdsup.io import jsonl
from holdsup.io.jsonl import read_json, read_jsonl, read_records, write_jsonl

ROWS = [{"id": 1, "text": "café\u2028😀"}, {"id": 2.5, "text": None}]
LINES = [json.dumps(row, ensure_ascii=False) for row in ROWS]
TEXT = "\n".join(LINES) + "\n"
SPELLINGS = {
    **{code: TEXT.encode(code) for code in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"]},
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "blank-lines": ("\n \n" + "\n\n".join(LINES)).encode(),
    "joined-files": b"".join((line + "\n").encode("utf-8-sig") for line in LINES),
    "commas": ",\n".join(LINES).encode(),
    "gzip": gzip.compress(TEXT.encode("utf-16")),
    "array": json.dumps(ROWS).encode(),
    "indented-array": json.dumps(ROWS, indent=2).encode(),
    "indented-objects": "\n".join(json.dumps(row, indent=2) for row in ROWS).encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.jsonl"


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings_give_the_same_rows(path, name):
    path.write_bytes(SPELLINGS[name])
    assert list(read_jsonl(path, required=["id", "text"])) == ROWS


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"id": 1', "not valid JSON.*column 9, 'its end'"),
        (b"{'id': 1}", "double quotes.*column 2"),
        (b'{"id": 1,}', "not valid JSON"),
        (b'{"id": True}', "column 8, 'True}'"),
        (b"# note", "column 1, '# note'"),
        (b'{"id": NaN}', "'NaN' is not a finite number"),
        (b'{"id": 1e999}', "not a finite number"),
        (b'{"id": 1, "id": 2}', "'id' appears twice"),
        (b'{"id": "\\ud83d"}', "surrogate"),
        (b"[1]", "expected an object"),
        (b'{"ID": 1}', "'id' is missing.*Rename 'ID'"),
        pytest.param(b'{"id": ' + b"9" * 5000 + b"}", "digits", id="long-integer"),
        pytest.param(b'{"id":' + b"[" * 100 + b"]" * 100 + b"}", "nested", id="deep"),
        pytest.param(b"[" * 100_000, "nested", id="very-deep"),
    ],
)
def test_rows_stream_until_the_error_names_its_line(path, line, message):
    path.write_bytes(b'{"id": 0}\n\n' + line + b"\n")
    rows = read_jsonl(path, required=["id"])
    assert next(rows) == {"id": 0}
    with pytest.raises(InputError, match=f"a.jsonl: line 3: .*{message}"):
        next(rows)


@pytest.mark.parametrize("before", [0, 2, 5000])
def test_another_encoding_is_refused_at_its_line(path, before):
    path.write_bytes(b'{"id": 0}\n' * before + b'{"id": "caf\xe9"}\n')
    with pytest.raises(InputError, match=f"line {before + 1}: is not UTF-8"):
        list(read_jsonl(path))


def test_places(path):
    path.write_text('{\n"a": 1\n}\n\n{\n"a": 2\n}')
    assert [place for place, _ in read_records(path)] == [f"{path}: line 1", f"{path}: line 5"]
    path.write_text('[{"a": 1}, {}]')
    with pytest.raises(InputError, match="item 2 of the array"):
        list(read_jsonl(path, required=["a"]))


def test_limits_and_damage(path, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE", 1000)
    monkeypatch.setattr(jsonl, "MAX_DOCUMENT", 2000)
    for content, message in [
        (gzip.compress(b" " * 10**6), "limit"),
        (b"[\n" + b"{},\n" * 1000, "limit"),
        (gzip.compress(LINES[0].encode())[:-12], "truncated"),
        (b"PK\x03\x04\x00\x00", "binary|not valid JSON"),
    ]:
        path.write_bytes(content)
        for read in (read_json, lambda path: list(read_jsonl(path))):
            with pytest.raises(InputError, match=message):
                read(path)


def test_read_json(path):
    path.write_text(json.dumps(ROWS, indent=1), encoding="utf-16")
    assert read_json(path) == ROWS
    for text, message in [(" ", "empty"), (TEXT, "line 2: a second"), ("\n[\n1,\n?]", "line 4")]:
        path.write_text(text, encoding="utf-8")
        with pytest.raises(InputError, match=message):
            read_json(path)


def test_a_failed_write_keeps_the_old_file(path):
    write_jsonl(path, ROWS)
    with pytest.raises(ValueError, match="JSON"):
        write_jsonl(path, [{"a": 1}, {"a": float("nan")}])
    assert list(read_jsonl(path)) == ROWS
    assert list(path.parent.iterdir()) == [path]


def test_gzip_is_written_the_same_every_time(tmp_path):
    for name in ("a.jsonl.gz", "b.jsonl.gz"):
        write_jsonl(tmp_path / name, ROWS)
    content = (tmp_path / "a.jsonl.gz").read_bytes()
    assert content == (tmp_path / "b.jsonl.gz").read_bytes()
    assert [json.loads(line) for line in gzip.decompress(content).splitlines()] == ROWS


VALUES = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    st.lists,
    max_leaves=5,
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(st.text(), VALUES, max_size=3), max_size=3))
def test_round_trip(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    write_jsonl(path, rows)
    assert list(read_jsonl(path)) == rows
