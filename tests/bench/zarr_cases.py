"""predict through Zarr, against the codec that Zarr uses when none is named."""

import importlib.util
import time
from typing import Any

import numpy as np

from harness import Array, Bench, Result, Results
from predict_cases import MEASURES, compare

DEFAULT = "Zarr's default"


def _lap(bench: Bench, array: Array, data: np.ndarray, options: Any, result: Result) -> None:
    """Timed by the CPU time of all threads, since Zarr decodes on as many as it likes."""
    import zarr

    folder = bench.scratch / "data.zarr"
    layout = {"shape": data.shape, "dtype": data.dtype, "chunks": array.chunks}
    stored = zarr.create_array(folder, fill_value=array.fill, overwrite=True, **layout, **options)
    start = time.process_time()
    stored[...] = data
    written = time.process_time()
    out = stored[...]
    result.read = max(result.read, data.nbytes / 1e6 / (time.process_time() - written))
    result.write = max(result.write, data.nbytes / 1e6 / (written - start))
    chunks = [path for path in (folder / "c").rglob("*") if path.is_file()]
    result.ratio = data.nbytes / sum(path.stat().st_size for path in chunks)
    if not np.array_equal(out, array.rounded(), equal_nan=True):
        raise RuntimeError(f"Zarr read back wrong values of {array.name}")


def zarr(bench: Bench) -> None:
    if not importlib.util.find_spec("zarr"):
        return
    from h5press.zarr import Predict

    levels = {"predict": 1, "predict:2": 2}
    results: Results = {name: {} for name in (DEFAULT, *levels)}
    for array in bench.arrays:
        entries: dict[str, tuple[np.ndarray, dict[str, Any]]] = {DEFAULT: (array.rounded(), {})}
        for name, level in levels.items():
            codec = Predict(digits=array.digits, level=level)
            entries[name] = (array.data, {"serializer": codec, "compressors": None})
        for _ in range(bench.rounds):
            for name, (data, options) in entries.items():
                _lap(bench, array, data, options, results[name].setdefault(array.name, Result()))
    bench.details["zarr"] = results
    for name, targets in (("predict", {"smaller": 1.5, "read": 1.0}), ("predict:2", {})):
        compare(bench, results, name, DEFAULT, "rounded", **dict.fromkeys(MEASURES) | targets)
