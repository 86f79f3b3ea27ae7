import os

# Before numpy and torch load: workers run side by side, and nothing may phone home.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
os.environ.update(DVC_NO_ANALYTICS="1", HF_HUB_DISABLE_TELEMETRY="1")
os.environ.pop("HOLDSUP_SKIP_REPORT", None)

import json  # noqa: E402
import random  # noqa: E402
import sys  # noqa: E402
from collections import Counter  # noqa: E402
from types import SimpleNamespace  # noqa: E402

import numpy as np  # noqa: E402
import pytest  # noqa: E402
from support.checkout import ROOT  # noqa: E402

from holdsup.cli.main import main  # noqa: E402
from holdsup.io.formats import Format  # noqa: E402

LEFT_OUT = "only with --full, needs "


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also tests that need more than wheels")
    parser.addoption("--seed", type=int, default=0, help="of the global random generators")
    parser.addoption("--next-format", action="store_true", help="as if every format had changed")


def pytest_configure(config):
    if config.getoption("--next-format"):
        begin = Format.__init__
        Format.__init__ = lambda self, *migrations: begin(self, *migrations, lambda same: same)


def seed_global_generators(seed):
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (peers draw from it)
    if torch := sys.modules.get("torch"):  # the core methods' tests run without it
        torch.manual_seed(seed)


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(fixturedef, request):
    """A shared fixture is the same whichever test asks for it first."""
    if fixturedef.scope != "function":
        seed_global_generators(request.config.getoption("--seed"))


@pytest.fixture(autouse=True)
def _seeded(request):
    """A test draws the same numbers on every run, whichever tests ran before it."""
    seed_global_generators(request.config.getoption("--seed"))


def pytest_make_parametrize_id(val, argname):
    """Workers must collect the same names, and an archive's bytes hold the time it was made."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(config, items):
    for item in items:
        if (marker := item.get_closest_marker("full")) and not config.getoption("--full"):
            item.add_marker(pytest.mark.skip(reason=LEFT_OUT + marker.args[0]))


def pytest_terminal_summary(terminalreporter):
    skipped = Counter(
        (report.nodeid.split("::")[0], report.longrepr[2].removeprefix("Skipped: "))
        for report in terminalreporter.stats.get("skipped", [])
    )
    if skipped:
        terminalreporter.section("left out")
    for (file, reason), count in sorted(skipped.items()):
        terminalreporter.line(f"{file}: {count} test(s): {reason}")


@pytest.fixture
def holdsup(capfd):
    """Runs the command in this process. With --json, `.json` is what it printed."""

    def call(*arguments, code=0):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        assert (stop.value.code or 0) == code, err
        parsed = json.loads(out) if "--json" in arguments and code == 0 else None
        return SimpleNamespace(out=out, err=err, json=parsed)

    return call


@pytest.fixture(scope="session")
def real_audio():
    """Third-party recordings that are extra evidence where present, and are not distributed."""
    folder = ROOT.parent / "shared" / "data" / "audio"
    if not folder.is_dir():
        pytest.skip("the optional real recordings are absent")
    return folder
