"""Adds a Zarr store in each format, and kerchunk references, as the current release writes them.

PYTHONPATH=build/python python3 tests/golden/zarr/make.py 1.1

Each array holds one chunk of `values`. Its `expected` twin has no codec of ours.
"""

import json
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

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
REFERENCED: dict[str, list[str]] = {"1.1.h5": [], "shared-ids/h5press-1.1.h5": ["bitshuffle"]}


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
        with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(Path(folder).rglob("*")):
                archive.write(path, path.relative_to(folder))


release = sys.argv[1]
for number in (2, 3):
    write_store(number, HERE / f"{release}-format-{number}.zip")
references = {
    path: h5press.references(HERE.parent / path, url=path, skip=skip)
    for path, skip in REFERENCED.items()
}
with (HERE / f"{release}-references.json").open("x") as out:
    json.dump(references, out)
