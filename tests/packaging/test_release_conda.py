"""The conda packages, installed from the channel that the release holds."""

import pytest

from artefacts import DIST
from commands import run

pytestmark = pytest.mark.release

WRITE = """
import h5press, numpy as np, os, xarray as xr
assert os.path.exists(f"{h5press.PLUGIN_PATH}/libh5press_predict.so")
xr.Dataset({"t": ("x", np.arange(5000.0) + 0.1)}).to_netcdf("in.nc")
h5press.repack("in.nc", "out.nc", codec="predict", digits={"t": 0})
"""
READ = """
import sys, xarray as xr
assert list(xr.open_dataset("out.nc", engine="netcdf4")["t"].values) == list(range(5000))
assert "h5press" not in sys.modules
"""


@pytest.mark.parametrize("hdf5", ["1.14", "2"])
def test_readers_need_no_import_and_no_variable(hdf5, tmp_path):
    channels = ("--override-channels", "-c", (DIST / "conda").as_uri(), "-c", "conda-forge")
    packages = ("h5press", f"hdf5={hdf5}", "xarray", "netcdf4")
    # A package cache of its own, as an earlier build of this version has the same file name.
    cache = f"{tmp_path}/packages,{run('micromamba', 'info', '--base').split()[-1]}/pkgs"
    run(
        "micromamba",
        "create",
        "-y",
        "--no-pyc",
        "-p",
        tmp_path / "env",
        *channels,
        *packages,
        CONDA_PKGS_DIRS=cache,
    )
    tools = tmp_path / "env/bin"

    run(tools / "python", "-c", WRITE, PYTHONPATH="")
    run(tools / "python", "-c", READ, PYTHONPATH="")
    dump = run(tools / "ncdump", "-s", "out.nc")
    assert 't:_Filter = "48504,' in dump
    assert "4998, 4999 ;" in " ".join(dump.split())
    assert f"HDF5 {hdf5}." in run(tools / "h5press", "--version")
    run(tools / "python", "-m", "h5press", "verify", "in.nc", "out.nc", PYTHONPATH="")
