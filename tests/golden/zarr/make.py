"""Adds a Zarr store in each format, and kerchunk references, as the current release writes them.

PYTHONPATH=build/python python3 tests/golden/zarr/make.py 1.2

Each array holds one chunk of `values`. Its `expected` twin has no codec of ours.
Those of METHODS hold values of their own, without loss.
"""

import json
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numpy as np
import zarr

import h5press
import h5press.numcodecs
import h5press.zarr

HERE = Path(__file__).parent
FILL = -999.9
SETTINGS: dict[str, dict[str, Any]] = {
    "lossless": {},
    "digits": {"digits": 1, "fill": FILL},
    "bits": {"bits": 7, "fill": FILL},
    "error": {"error": 0.03, "level": 2, "fill": FILL},
}
# The files that the references lead to, from tests/golden, and what references cannot express.
REFERENCED: dict[str, list[str]] = {"1.2.h5": []}
# Groups of 1.2.h5, each named for its method and level.
METHODS = ("predict-scaled-1", "predict-ranks-2", "predict-unshuffled-1", "predict-labels-2")


def codecs(zarr_format: int, settings: dict[str, Any]) -> dict[str, Any]:
    if zarr_format == 2:
        return {"compressors": h5press.numcodecs.Predict(**settings)}
    return {"serializer": h5press.zarr.Predict(**settings), "compressors": None}


def write_store(zarr_format: Any, target: Path) -> None:
    values = (280 + 9 * np.sin(np.arange(200).reshape(10, 20) / 7)).astype("f4")
    values[2, 5] = FILL
    with tempfile.TemporaryDirectory() as folder:
        root = zarr.create_group(folder, zarr_format=zarr_format)
        root.create_array("values", data=values, compressors=None)
        for name, settings in SETTINGS.items():
            group = root.create_group(name)
            stored = group.create_array("stored", data=values, **codecs(zarr_format, settings))
            group.create_array("expected", data=np.asarray(stored[...]), compressors=None)
        for name in METHODS:
            with h5py.File(HERE.parent / "1.2.h5") as file:
                own = file[name]["expected"][...]
            group, level = root.create_group(name), int(name[-1])
            ours = codecs(zarr_format, {"level": level})
            group.create_array("stored", data=own, chunks=own.shape, **ours)
            group.create_array("expected", data=own, chunks=own.shape, compressors=None)
        with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path(folder).rglob("*")):
                archive.write(path, path.relative_to(folder))


def write_month(path: Path, number: int) -> None:
    steps = 2 * number + np.arange(2)
    with netCDF4.Dataset(path, "w", clobber=False) as file:
        file.createDimension("time", None)
        file.createDimension("x", 50)
        file.createVariable("time", "f8", "time", chunksizes=[2])[:] = steps
        file.createVariable("x", "f4", "x")[:] = np.arange(50)
        tas = file.createVariable("tas", "f4", ("time", "x"), fill_value=FILL, chunksizes=(1, 50))
        h5press.set_filter(tas, h5press.Predict(digits=1))
        tas[:] = 280 + 9 * np.sin(steps[:, None] + np.arange(50) / 7)


release = sys.argv[1]
for number in (2, 3):
    write_store(number, HERE / f"{release}-format-{number}.zip")
references = {
    path: h5press.references(HERE.parent / path, url=path, skip=skip)
    for path, skip in REFERENCED.items()
}
with (HERE / f"{release}-references.json").open("x") as out:
    json.dump(references, out)
months = [HERE / f"{release}-month-{number}.nc" for number in range(2)]
for number, path in enumerate(months):
    write_month(path, number)
with (HERE / f"{release}-joined.json").open("x") as out:
    json.dump(h5press.references(months, concat="time", url=[path.name for path in months]), out)
