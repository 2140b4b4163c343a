"""These tests run under whichever Python starts them, with that Python's HDF5, netCDF and tools."""

import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.setdefault("H5PRESS_BUILD", str(ROOT / "build"))).resolve()

# Before h5py is imported: HDF5 reads its plugin path once.
os.environ["HDF5_PLUGIN_PATH"] = str(BUILD / "plugins")
os.environ["PATH"] = os.pathsep.join(
    [str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
)
os.environ.setdefault("PYTHONPATH", str(BUILD / "python"))
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"

pytest.register_assert_rewrite("support")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
