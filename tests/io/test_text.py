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
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_unicode_is_exact_however_odd_it_looks(text, encoding):
    assert decode(text.encode(encoding), PATH, notes := []) == text
    assert not notes


@settings(max_examples=300, derandomize=True, deadline=None)
@given(tables(WESTERN))
def test_short_windows_tables_are_exact_and_noted(text):
    assert decode(text.encode("cp1252"), PATH, notes := []) == text
    assert len(notes) == (not text.isascii())


@pytest.mark.parametrize("word", WESTERN + OTHER)
@pytest.mark.parametrize("layout", ["{}", "{},b\n1,2\n", "a\n" + "1\n" * 10**5 + "{}\n"], ids=len)
def test_one_odd_word_anywhere_is_exact(word, layout):
    text = layout.format(word)
    for encoding in ["utf-8", "utf-16", *["cp1252"] * (word in WESTERN)]:
        assert decode(text.encode(encoding), PATH, []) == text


@pytest.mark.parametrize(("text", "encoding"), [("Москва", "cp1251"), ("北京上海", "gbk")])
def test_another_script_is_shown_as_read_until_its_encoding_is_named(text, encoding):
    content = f"a,b\n1,{text}\n".encode(encoding)
    with pytest.warns(match=rf"a\.csv: .*Windows-1252.*{text.encode(encoding).decode('cp1252')}"):
        decode(content, PATH)
    assert text in decode(content, PATH, encoding=encoding)


def test_bytes_that_no_candidate_has_are_refused():
    with pytest.raises(InputError, match=r"a\.csv: is not UTF-8"):
        decode("a,b\n1,Ťuk\n".encode("cp1250"), PATH)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_its_mark_needs_its_encoding_named(encoding):
    content = "a,b\n1,Café\n".encode(encoding)
    with pytest.raises(InputError, match="UTF-16 without a byte order mark"):
        decode(content, PATH, [])
    assert decode(content, PATH, encoding=encoding) == "a,b\n1,Café\n"


@pytest.mark.parametrize("encoding", ["klingon", "hex", "utf-8"])
def test_a_wrong_encoding_is_named(encoding):
    with pytest.raises(InputError, match=encoding):
        decode(b"caf\xe9", PATH, encoding=encoding)


@pytest.mark.parametrize("text", ["Das macht „Spaß“", "un «CAFÉ» noir", "Er sagte: weiß…"])
def test_windows_text_that_holds_valid_utf8_by_chance_is_read(text):
    content = f"Größe\n{text}\n"
    assert decode(content.encode("cp1252"), PATH, []) == content
