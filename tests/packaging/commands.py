"""Runs commands as on a machine where no variable points at h5press or at an HDF5."""

import subprocess
from pathlib import Path

from conftest import GIVEN_ENVIRONMENT, ROOT

GOLDEN = ROOT / "tests/golden/1.0.h5"
SEARCH_PATHS = ("HDF5_PLUGIN_PATH", "LD_LIBRARY_PATH")


def run(*command: str | Path, code: int = 0, **variables: str) -> str:
    env = {name: value for name, value in GIVEN_ENVIRONMENT.items() if name not in SEARCH_PATHS}
    done = subprocess.run(command, capture_output=True, text=True, env=env | variables)
    assert done.returncode == code, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout
