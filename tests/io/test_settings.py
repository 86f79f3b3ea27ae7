import json
import re
from pathlib import Path
from typing import Literal

import pytest
from pydantic import Field, ValidationError, model_validator

from holdsup.core.errors import InputError
from holdsup.io.settings import Settings, parse_settings, read_yaml


class Encoder(Settings):
    steps: int = Field(10, gt=0)
    rate: float = 0.1
    kind: Literal["small", "large"] = "small"

    @model_validator(mode="after")
    def _large_needs_steps(self):
        if self.kind == "large" and self.steps < 5:
            raise ValueError("a large encoder needs 5 steps")
        return self


class Study(Settings):
    encoder: Encoder = Encoder()
    others: dict[str, Encoder] = Field(default_factory=dict)
    seeds: tuple[int, ...] = (0,)
    ranges: tuple[tuple[float, float], ...] = ()
    width: int | Literal["auto"] | None = None
    folder: Path = Path("out")
    default: bool = False
    type: str = "a"


def test_yaml_and_python_and_json_agree():
    raw = {"encoder": {"rate": 1}, "seeds": [0, 1], "ranges": [[0, 0.5]], "folder": "x"}
    study = parse_settings(Study, raw, "params.yaml")
    assert study == Study(
        encoder=Encoder(rate=1.0), seeds=(0, 1), ranges=((0.0, 0.5),), folder=Path("x")
    )
    assert isinstance(study.encoder.rate, float)
    assert Study.model_validate(json.loads(study.model_dump_json())) == study
    assert parse_settings(Study, None, "params.yaml") == Study()
    with pytest.raises(ValidationError, match="frozen"):
        study.seeds = ()


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({"encoder": {"stepz": 1}}, ".encoder.stepz: unknown key. Did you mean steps?"),
        ({"others": {"a": {"q": 1}}}, ".others.a.q: unknown key. Known keys: steps, rate, kind."),
        ({"encoder": {"steps": "3"}}, ".encoder.steps: expected an integer, got '3'"),
        ({"encoder": {"steps": True}}, ".encoder.steps: expected an integer, got true"),
        ({"encoder": {"steps": 3.0}}, ".encoder.steps: expected an integer, got 3.0"),
        ({"encoder": {"steps": 0}}, ".encoder.steps: expected more than 0, got 0"),
        ({"encoder": {"rate": True}}, ".encoder.rate: expected a number, got true"),
        ({"encoder": {"rate": float("inf")}}, ".encoder.rate: expected a finite number, got inf"),
        ({"encoder": {"kind": "x"}}, ".encoder.kind: expected 'small' or 'large', got 'x'"),
        ({"encoder": {"kind": "large", "steps": 1}}, ".encoder: a large encoder needs 5 steps"),
        ({"seeds": [0, "1"]}, ".seeds[1]: expected an integer, got '1'"),
        ({"seeds": 3}, ".seeds: expected a list, got 3"),
        ({"ranges": [[1]]}, ".ranges[0][1]: is missing. Add it."),
        ({"width": "3"}, ".width: expected an integer or 'auto', got '3'"),
        ({"default": "yes"}, ".default: expected true or false, got 'yes'"),
        ({"type": None}, ".type: expected text, got nothing"),
        ([1], ": expected a mapping of keys to values, got [1]"),
    ],
)
def test_messages(raw, message):
    with pytest.raises(InputError) as caught:
        parse_settings(Study, raw, "params.yaml", "acorn")
    assert str(caught.value) == f"params.yaml: acorn{message}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_yaml_1_2(tmp_path, encoding):
    text = "---\na: &a {rate: 1e-3, n: 010}\nb: {<<: *a, n: 2}\nc: [no, é, 2025-07-13]\n---\n"
    (tmp_path / "a.yaml").write_text(text, encoding=encoding, newline="\r\n")
    assert read_yaml(tmp_path / "a.yaml") == {
        "a": {"rate": 0.001, "n": 10},
        "b": {"rate": 0.001, "n": 2},
        "c": ["no", "é", "2025-07-13"],
    }


@pytest.mark.parametrize("text", ["", "# nothing\n", "---\n"])
def test_empty_yaml(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text)
    assert read_yaml(tmp_path / "a.yaml") == {}


ALIAS_BOMB = "a0: &a0 [1]\n" + "".join(
    f"a{level + 1}: &a{level + 1} [{f'*a{level}, ' * 9}]\n" for level in range(12)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a: 1\nb: 2\na: 3", "line 3: is not valid YAML (while constructing a mapping, found dup"),
        (b"a:\n\tb: 1", "line 2: is not valid YAML"),
        ("a:\n\u00a0\u00a0b: 1".encode(), "line 2: has a no-break space"),
        (b"a: [1\nb: 2", "line 2: is not valid YAML"),
        ("a: 1\nb:\u00a02".encode(), "line 2: has a no-break space"),
        (b"```yaml\na: 1\n```", "line 1: is not valid YAML"),
        (b"- 1", "expected a mapping"),
        (b"a:1", "a space after each colon"),
        (b"1: a", "the key 1 is not text"),
        (b"a: {{b}}", "line 1: is not valid YAML"),
        (b"a: 1\n---\nb: 2", "line 3: a second document"),
        (b"a: 1\nb: \x07", "unacceptable character #x0007"),
        (b"a: !!python/name:os.getcwd", "constructor for the tag"),
        (b"a: !!int abc", "'abc'"),
        (b"a: &a [*a]", "refers to itself"),
        pytest.param(b"a:\n" + b"- " * 2000, "nested deeper", id="deep"),
        pytest.param(ALIAS_BOMB.encode(), "expands to more than", id="alias-bomb"),
        pytest.param(b"#" * 2**21, "limit of 1 MiB", id="large"),
    ],
)
def test_bad_yaml(tmp_path, content, message):
    (tmp_path / "a.yaml").write_bytes(content)
    with pytest.raises(InputError, match=f"a.yaml: .*{re.escape(message)}"):
        read_yaml(tmp_path / "a.yaml")
