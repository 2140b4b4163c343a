"""Adds a folder of netCDF-3 with its rounded repack, records included, by the current release.

PATH=build/bin:$PATH python3 tests/golden/folder/make.py 1.1

It is a tar file, as the records hold each output's date to the nanosecond.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import netCDF4
import numpy as np

FILL = -999.9
ROUNDINGS = {"digits": "1", "bits": "9", "error": "0.03"}

values = 280 + 9 * np.sin(np.arange(1000).reshape(10, 100) / 7)
values[2, 5] = FILL
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "in", "1990").mkdir(parents=True)
    with netCDF4.Dataset(f"{folder}/in/1990/jan.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("time", None)
        file.createDimension("x", values.shape[1])
        for name in ROUNDINGS:  # each variable is named for its rounding
            file.createVariable(name, "f4", ("time", "x"), fill_value=FILL)[:] = values
    options = [f"--{name}={name}={precision}" for name, precision in ROUNDINGS.items()]
    repack = ["h5press", "repack", "--codec=predict:2", "--round-appends", *options, "in", "out"]
    subprocess.run(repack, cwd=folder, check=True)
    with Path(__file__).with_name(f"{sys.argv[1]}.tar.gz").open("xb") as archive:
        pack = ["tar", "--format=posix", "--numeric-owner", "-cz", "in", "out"]
        subprocess.run(pack, cwd=folder, stdout=archive, check=True)
