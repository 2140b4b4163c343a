"""A netCDF-3 header that counts records, though no variable has any."""

from pathlib import Path

import pytest

from support import run

CDL = "netcdf in { dimensions: %s x = 2 ; variables: int v(x) ; data: v = 1, 2 ; }"
COUNT_OFFSET = 4
STREAMED = -1


@pytest.mark.parametrize("unlimited", ["t = UNLIMITED ;", ""])
@pytest.mark.parametrize(("kind", "count_bytes"), [("nc3", 4), ("nc6", 4), ("nc5", 8)])
@pytest.mark.parametrize("count", [5, STREAMED])
def test_the_output_is_nccopys(count, kind, count_bytes, unlimited):
    Path("in.cdl").write_text(CDL % unlimited)
    run("ncgen", "-k", kind, "-o", "in.nc", "in.cdl")
    with open("in.nc", "r+b") as file:
        file.seek(COUNT_OFFSET)
        file.write(count.to_bytes(count_bytes, "big", signed=True))
    run("nccopy", "-4", "in.nc", "copy.nc")
    run("h5press", "repack", "in.nc", "out.nc")
    run("h5press", "verify", "in.nc", "out.nc")
    assert run("ncdump", "-n", "n", "out.nc").stdout == run("ncdump", "-n", "n", "copy.nc").stdout
