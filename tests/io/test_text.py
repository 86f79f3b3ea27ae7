from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdsup.core.errors import InputError
from holdsup.io.text import decode

PATH = Path("a.csv")
WESTERN = ["Café", "Müller", "São João", "œuvre", "€5", "°C", "µg/m³", "Åre", "Größe", "“so”"]
OTHER = ["Łódź", "Москва", "東京", "😀", "ℕ→", "≤", "███", "\x1b[0m"]


def tables(words):
    cells = st.lists(st.sampled_from([*words, "1.5", "abc", "-", "???"]), min_size=1, max_size=9)
    return cells.map(lambda cells: "name,n\n" + "".join(f"{cell},1\n" for cell in cells))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    tables(WESTERN + OTHER),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
)
def test_unicode_is_exact_however_odd_it_looks(text, encoding):
    assert decode(text.encode(encoding), PATH, notes := []) == text
    assert not notes


@settings(max_examples=300, derandomize=True, deadline=None)
@given(tables(WESTERN))
def test_short_windows_tables_are_exact_and_noted(text):
    assert decode(text.encode("cp1252"), PATH, notes := []) == text
    assert len(notes) == (not text.isascii())


@pytest.mark.parametrize(("text", "encoding"), [("Москва", "cp1251"), ("北京上海", "gbk")])
def test_another_script_needs_its_encoding_named(text, encoding):
    content = f"a,b\n1,{text}\n".encode(encoding)
    with pytest.raises(InputError, match=r"a\.csv: is not UTF-8"):
        decode(content, PATH)
    assert text in decode(content, PATH, encoding=encoding)


@pytest.mark.parametrize("encoding", ["klingon", "hex", "utf-8"])
def test_a_wrong_encoding_is_named(encoding):
    with pytest.raises(InputError, match=encoding):
        decode(b"caf\xe9", PATH, encoding=encoding)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(WESTERN + OTHER[:-1]), st.sampled_from(WESTERN), st.booleans())
def test_utf8_joined_with_windows_text_is_refused(word, western, windows_first):
    parts = [f"{word},1\n".encode(), f"{western},2\n".encode("cp1252")]
    with pytest.raises(InputError, match="is not UTF-8"):
        decode(b"name,n\n" + b"".join(parts[::-1] if windows_first else parts), PATH)


def test_the_line_that_breaks_a_utf8_file_is_named():
    with pytest.raises(InputError, match="line 3: is not UTF-8, though"):
        decode("name\nMüller\n".encode() + "Müller\n".encode("cp1252"), PATH)


@pytest.mark.parametrize("text", ["Das macht „Spaß“", "un «CAFÉ» noir", "Er sagte: weiß…"])
def test_windows_text_that_holds_valid_utf8_by_chance_is_read(text):
    content = f"Größe\n{text}\n"
    assert decode(content.encode("cp1252"), PATH) == content
