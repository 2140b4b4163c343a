"""These tests run under whichever Python starts them, with that Python's HDF5, netCDF and tools."""

import importlib
import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("H5PRESS_BUILD", ROOT / "build")).resolve()
GIVEN_ENVIRONMENT = dict(os.environ)

# Before h5py is imported: HDF5 reads its plugin path once.
os.environ["HDF5_PLUGIN_PATH"] = str(BUILD / "plugins")
# H5PRESS_COMMAND names the folder of another build's command, such as a sanitized one.
COMMANDS = Path(os.environ.get("H5PRESS_COMMAND", BUILD / "bin")).resolve()
os.environ["PATH"] = os.pathsep.join(
    [str(COMMANDS), str(Path(sys.executable).parent), os.environ["PATH"]]
)
os.environ.setdefault("PYTHONPATH", str(BUILD / "python"))
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def h5press():
    """The built package. Importing it registers the filters, so only tests that ask get it."""
    sys.path.insert(0, os.environ["PYTHONPATH"])
    return importlib.import_module("h5press")
