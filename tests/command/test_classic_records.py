"""netCDF-3 files whose records hold many short variables."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from support import repack, run


@pytest.mark.parametrize("form", ["CLASSIC", "64BIT_OFFSET", "64BIT_DATA"])
@pytest.mark.parametrize("options", ["", "--chunks time=7,y=2,x=2"])
def test_interleaved_values_are_those_that_libnetcdf_reads(form, options):
    types = ["f8", "i2", "f4", "i4", "i1"] + ["u8", "u2"] * (form == "64BIT_DATA")
    random = np.random.default_rng(0)
    expected = {}
    with netCDF4.Dataset("in.nc", "w", format=f"NETCDF3_{form}") as file:
        for name, length in {"time": None, "y": 3, "x": 5}.items():
            file.createDimension(name, length)
        for rank in (3, 2, 1):
            for dtype in types:
                name = f"{dtype}_{rank}"
                expected[name] = random.uniform(0, 30000, (40, 3, 5)[:rank]).astype(dtype)
                file.createVariable(name, dtype, ("time", "y", "x")[:rank])[:] = expected[name]
    repack(options, source="in.nc")
    with netCDF4.Dataset("out.nc") as file:
        file.set_auto_mask(False)
        for name, values in expected.items():
            np.testing.assert_array_equal(file[name][:], values)


@pytest.mark.thorough
def test_the_file_is_not_read_again_for_each_variable():
    # More values than one band holds, and more variables than HDF5 keeps the headers of.
    records, count = 1500, 2000
    with netCDF4.Dataset("in.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("time", None)
        for i in range(count):
            file.createVariable(f"v{i}", "i4", ("time",))
        file.set_fill_off()
        file["v0"][records - 1] = 0
    values = np.arange(records * count, dtype=">i4").reshape(records, count)
    Path("in.nc").write_bytes(Path("in.nc").read_bytes()[: -values.nbytes] + values.tobytes())
    # A shell's counts include those of the children that it has waited for.
    counts = run("sh", "-c", "h5press repack in.nc out.nc >&2 && cat /proc/$$/io").stdout.split()
    assert int(counts[counts.index("rchar:") + 1]) < 20 * values.nbytes
    with h5py.File("out.nc") as file:
        np.testing.assert_array_equal([file[f"v{i}"][:] for i in range(count)], values.T)
