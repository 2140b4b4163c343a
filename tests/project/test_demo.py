"""The quickstart's demo, on a file of the user's."""

import sys

import netCDF4
import pytest

from support import BUILD, ROOT, field, run

pytestmark = [pytest.mark.command, pytest.mark.debian]


@pytest.mark.parametrize("model", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_the_demo_takes_netcdf(model):
    with netCDF4.Dataset("in.nc", "w", format=model) as file:
        for name, length in (("time", None), ("y", 60), ("x", 80)):
            file.createDimension(name, length)
        file.createVariable("t", "f4", ("time", "y", "x"))[:] = field((3, 60, 80))
    text = run(sys.executable, "-B", ROOT / "packaging/demo.py", BUILD, "in.nc").stdout
    (row,) = [line for line in text.splitlines() if line.startswith("predict, 2 digits")]
    assert 0 < float(row.split()[-1]) <= 0.005
    assert "Stock h5dump read 't' back" in text
