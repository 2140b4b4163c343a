"""A folder of netCDF-3 files, made into netCDF-4 by repack and by nccopy."""

import math
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import netCDF4

from harness import BUILD, Array, Bench

FOLDER_BYTES = 100e6
CLASSIC_TYPES = ("int8", "int16", "int32", "float32", "float64")


def _write_records(path: Path, array: Array) -> None:
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        names = [f"axis{axis}" for axis in range(array.data.ndim)]
        for name, length in zip(names, (None, *array.data.shape[1:]), strict=True):
            file.createDimension(name, length)
        file.createVariable(names[0], "f8", names[:1])[:] = range(len(array.data))
        variable = file.createVariable(
            "data", array.data.dtype.name, names, fill_value=array.fill or None
        )
        variable[:] = array.data


def _convert(commands: Sequence[Sequence[object]], target: Path) -> tuple[float, int]:
    """The seconds that the commands take, and the bytes that they leave in the folder."""
    target.mkdir()
    start = time.perf_counter()
    for command in commands:
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    size = sum(path.stat().st_size for path in target.glob("*.nc"))
    shutil.rmtree(target)
    return seconds, size


def netcdf3(bench: Bench) -> None:
    arrays = [a for a in bench.arrays if a.data.ndim >= 3 and a.data.dtype.name in CLASSIC_TYPES]
    if not arrays or not shutil.which("nccopy"):
        print("netCDF-3 is left out: it needs nccopy and an array of three axes", file=sys.stderr)
        return
    source, target = bench.scratch / "classic", bench.scratch / "converted"
    source.mkdir()
    for copy in range(math.ceil(FOLDER_BYTES / sum(array.data.nbytes for array in arrays))):
        for number, array in enumerate(arrays):
            _write_records(source / f"{copy}-{number}.nc", array)
    by_nccopy = [
        ("nccopy", "-k", "nc4", "-d", 4, "-s", path, target / path.name)
        for path in sorted(source.iterdir())
    ]
    by_repack = [(BUILD / "bin" / "h5press", "repack", "--threads", 2, source, target)]
    laps = [
        (_convert(by_nccopy, target), _convert(by_repack, target))
        for _ in range(min(bench.rounds, 2))
    ]
    shutil.rmtree(source)
    theirs, ours = (min(results) for results in zip(*laps, strict=True))
    bench.report("netCDF-3 folder, two threads, verified / nccopy", theirs[0] / ours[0], 5)
    bench.report("netCDF-3 folder, size / nccopy", ours[1] / theirs[1], 1, at_most=True)
