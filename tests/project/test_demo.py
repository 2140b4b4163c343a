"""The quickstart's demo, on a file of the user's."""

import re
import sys

import netCDF4
import pytest

from support import BUILD, PREDICT, ROOT, field, filters, run

pytestmark = [pytest.mark.command, pytest.mark.debian]

SCREEN_LINES = 22  # leaves room for the quickstart's own line, and the prompt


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
    assert len(text.splitlines()) <= SCREEN_LINES

    advice = "\n".join(re.findall(r"^  (\w.*)", text, re.M))
    run("bash", "-euc", advice.replace("IN OUT", "in.nc out.nc"), env={"PATH": "/usr/bin"})
    assert PREDICT in filters("out.nc", "t")
