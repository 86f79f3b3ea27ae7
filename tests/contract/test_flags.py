"""A flag has one spelling and one meaning in every command."""

import importlib

import pytest
import typer

SPELLINGS = [
    ["--output", "-o"],
    ["--batch-size", "--batch"],
    ["--learning-rate", "--lr"],
]
RETIRED = {"--figure": "--plot", "--test-share": "--holdout", "--out": "--output"}
TOGETHER = [
    {
        "--decimal",
        "--day-first",
        "--sheet",
        "--missing",
        "--encoding",
    },  # the table reader names them
]


@pytest.fixture
def commands(slug):
    app = importlib.import_module(f"holdsup.methods.{slug}.commands").app
    return {
        verb: [option for option in command.params if option.param_type_name == "option"]
        for verb, command in typer.main.get_group(app).commands.items()
    }


def test_flags_are_spelt_alike(commands):
    for verb, options in commands.items():
        for option in options:
            assert not RETIRED.keys() & set(option.opts), (verb, option.opts)
            assert option.help, (verb, option.opts)
            for spellings in SPELLINGS:
                if set(spellings) & set(option.opts):
                    assert [o for o in option.opts if o in spellings] == spellings, verb


def test_flags_come_with_their_companions(commands):
    for verb, options in commands.items():
        flags = {flag for option in options for flag in option.opts}
        assert "--force" in flags or not flags & {"--output", "--plot"}, verb
        for group in TOGETHER:
            assert flags & group in (set(), group), verb
