"""Automatic chunks suit the next step."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from support import plans, repack, report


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


@pytest.mark.parametrize("mark", [{"units": "days since 2000-01-01"}, {"axis": "T"}])
def test_chunks_divide_a_fixed_time_axis_of_any_name(mark):
    with netCDF4.Dataset("in.nc", "w") as file:
        for name, length in {"day": 365, "y": 90, "x": 120}.items():
            file.createDimension(name, length)
        file.createVariable("day", "f8", ("day",)).setncatts(mark)
        file.createVariable("d", "f4", ("day", "y", "x"))[:] = np.ones((365, 90, 120))
    assert 365 % plans("--cloud", source="in.nc")["d"]["chunks"][0] == 0


def test_a_folder_and_the_json_say_when_chunks_change():
    Path("in").mkdir()
    for name, chunks in {"changes.h5": None, "stays.h5": (100, 100)}.items():
        with h5py.File(f"in/{name}", "w") as file:
            file.create_dataset("d", data=np.ones((200, 200)), chunks=chunks)
    assert "Chunks change in 1 file(s)" in repack(source="in", target="out").stdout
    files = report("repack", "in", "again")["files"]
    changes = {file["path"]: file["report"]["datasets"][0]["chunks_change"] for file in files}
    assert changes == {"changes.h5": True, "stays.h5": False}
