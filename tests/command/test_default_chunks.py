"""Automatic chunks suit the next step."""

import h5py
import netCDF4
import numpy as np
import pytest

from support import plans, repack


def test_a_contiguous_stack_keeps_whole_images():
    with h5py.File("in.h5", "w") as file:
        file["d"] = np.ones((418, 64, 64, 3), "u1")
    assert plans()["d"]["chunks"][1:] == [64, 64, 3]
    assert "chunks of 1 dataset(s) change" in repack(target="new.h5").stdout
    assert "chunks of" not in repack(source="new.h5", target="same.h5").stdout


@pytest.mark.parametrize(("records", "options"), [(31, []), (365, ["--cloud"])])
def test_chunks_divide_the_records(records, options):
    with netCDF4.Dataset("in.nc", "w", format="NETCDF3_CLASSIC") as file:
        for name, length in {"time": None, "y": 90, "x": 120}.items():
            file.createDimension(name, length)
        file.createVariable("d", "f4", ("time", "y", "x"))[:] = np.ones((records, 90, 120))
    assert records % plans(*options, source="in.nc")["d"]["chunks"][0] == 0
