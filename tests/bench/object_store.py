"""Counts the requests that reading a file from an object store would make."""

import io
from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numpy as np


class CountingFile(io.FileIO):
    """Stands in for an object store, where each read is a request."""

    reads = 0

    def readinto(self, buffer: Any) -> int:
        self.reads += 1
        return super().readinto(buffer)


def reads_to_list_attributes(path: Path, **settings: int) -> int:
    with CountingFile(path) as raw:
        with h5py.File(raw, "r", **settings) as file:
            for item in (file, *file.values()):
                dict(item.attrs)
        return raw.reads


def write_many_variables(path: Path) -> None:
    rng = np.random.default_rng(2)
    with netCDF4.Dataset(path, "w") as file:
        for name, length in (("time", 4), ("lat", 45), ("lon", 90)):
            file.createDimension(name, length)
            file.createVariable(name, "f4", name)[:] = np.arange(length)
        for i in range(300):
            variable = file.createVariable(f"v{i}", "f4", ("time", "lat", "lon"), zlib=True)
            variable.setncatts({"units": "K", "long_name": f"variable {i}", "valid_min": 0.0})
            variable[:] = rng.normal(280, 5, variable.shape)
