"""Adds a folder with its repack, and a copy that was repacked in place, by the current release.

PATH=build/bin:$PATH python3 tests/golden/ledgers/make.py 1.2

Between them, the files give each field of a ledger a value. `options` has those of both runs.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import netCDF4
import numpy as np

values = (280 + 9 * np.sin(np.arange(8000).reshape(40, 200) % 150 / 7)).astype("f4")
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    (folder / "in" / "1990").mkdir(parents=True)
    with netCDF4.Dataset(folder / "in/1990/jan.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("y", values.shape[0])
        file.createDimension("x", values.shape[1])
        file.createVariable("t", "f4", ("y", "x"))[:] = values
    with h5py.File(folder / "in/data.h5", "w") as file:
        file["counts"] = file["angles"] = values
    with h5py.File(folder / "in/master.h5", "w") as file:
        entry = file.create_group("entry")
        entry.attrs["axes"], entry["omega"] = "omega", h5py.ExternalLink("data.h5", "/angles")
    (folder / "in/latest.nc").symlink_to("1990/jan.nc")
    shutil.copytree(folder / "in", folder / "in-place", symlinks=True)
    (folder / "options").write_text("--codec=predict\n--bits=12\n")

    repack = ["h5press", "repack", *(folder / "options").read_text().split()]
    subprocess.run([*repack, "in", "out"], cwd=folder, check=True)
    subprocess.run([*repack, "--in-place", "--force", "in-place"], cwd=folder, check=True)
    with Path(__file__).with_name(f"{sys.argv[1]}.tar.gz").open("xb") as archive:
        pack = [
            "tar",
            "--format=posix",
            "--numeric-owner",
            "-cz",
            "in",
            "out",
            "in-place",
            "options",
        ]
        subprocess.run(pack, cwd=folder, stdout=archive, check=True)
