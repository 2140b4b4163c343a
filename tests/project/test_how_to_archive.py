"""Follows docs/how-to-archive.md, block after block, on a folder of netCDF-3."""

import re
import shutil
from pathlib import Path

import netCDF4
import numpy as np
import pytest

from support import PREDICT, ROOT, field, filters, run

pytestmark = pytest.mark.command


def test_the_how_to():
    names = ["1990/jan.nc", "1990/feb.nc", "1991/jan.nc"]
    for seed, name in enumerate(names):
        Path("archive", name).parent.mkdir(parents=True, exist_ok=True)
        with netCDF4.Dataset(f"archive/{name}", "w", format="NETCDF3_CLASSIC") as file:
            for dimension, length in (("time", None), ("y", 90), ("x", 120)):
                file.createDimension(dimension, length)
            file.createVariable("x", "f4", "x")[:] = np.arange(120) * 0.3
            variable = file.createVariable("temperature", "f4", ("time", "y", "x"))
            variable[:] = field((6, 90, 120), seed=seed) + 280

    shutil.copytree("archive", "originals")

    page = (ROOT / "docs" / "how-to-archive.md").read_text()
    for code in re.findall(r"^```sh\n(.*?)^```", page, re.M | re.S):
        run("bash", "-euo", "pipefail", "-c", code)

    assert "temperature=" in Path("options").read_text()
    run("h5press", "verify", "--error", "0.01", "originals", "archive")
    for name in names:
        assert filters(f"archive/{name}", "temperature")[PREDICT][:3:2] == (0, 2)
        assert Path("archive", name).stat().st_size < Path("originals", name).stat().st_size / 4
    run("h5press", "verify", "--exact", "trial/jan.nc", "archive/1990/jan.nc")
