import os
import subprocess
import sys

import pytest

SCRIPT = """
import atexit, os
from holdsup.cli.main import main
names = "OMP_NUM_THREADS", "OMP_WAIT_POLICY", "NVIDIA_TF32_OVERRIDE"
atexit.register(lambda: print(*map(os.environ.get, names)))
main()
"""


@pytest.mark.parametrize(
    ("method", "own", "expected"),
    [
        ("feat-kd", {}, "1 PASSIVE 0"),
        ("frugal", {}, "None PASSIVE 0"),
        ("feat-kd", {"OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "ACTIVE"}, "4 ACTIVE 0"),
    ],
)
def test_threads_do_not_spin_unless_the_user_says_so(method, own, expected):
    env = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    command = [sys.executable, "-c", SCRIPT, method, "--help"]
    assert subprocess.check_output(command, env=env | own, text=True).splitlines()[-1] == expected
