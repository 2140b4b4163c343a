"""Unmodified h5py under `h5press run`, on one thread and two. As a script, it is that program."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import TYPE_CHECKING

import h5py
import numpy as np

if TYPE_CHECKING:
    from harness import Bench

LARGE_BYTES = 32 * 2**20  # four times the largest default chunk cache
SLICES = 5000
MEASURES = {
    "read": ("large reads", 1.7),
    "write": ("large writes", 1.7),
    "slice_read": ("one small slice at a time, read", 0.95),
    "slice_write": ("one small slice at a time, write", 0.95),
}


def _timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _one_lap(source: Path, target: Path) -> dict[str, float]:
    """Seconds for each measure. The small slices lie in one chunk, so no codec hides a cost."""
    with h5py.File(source) as file:
        data, chunks = file["data"][...], tuple(file.attrs["chunks"])
    seconds = {}
    with h5py.File(target, "w") as file:
        dataset = file.create_dataset(
            "data", data.shape, data.dtype, chunks=chunks, shuffle=True, compression=4
        )
        seconds["write"] = _timed(lambda: dataset.write_direct(data)) + _timed(dataset.id.close)
    with h5py.File(target) as file:
        dataset, results = file["data"], []
        seconds["read"] = _timed(lambda: results.append(dataset[...]))
    if not np.array_equal(results[0], data, equal_nan=True):
        raise RuntimeError("read back wrong values")
    rows = np.resize(data, (64, 256))
    with h5py.File(target, "w") as file:
        small = file.create_dataset("rows", data=rows, chunks=rows.shape, compression=4)
        seconds["slice_write"] = _timed(
            lambda: [small.__setitem__(i % 64, rows[0]) for i in range(SLICES // 10)]
        )
    with h5py.File(target) as file:
        small = file["rows"]
        # The first pass also pays for fresh memory, by how much the large read happened to leave.
        seconds["slice_read"] = min(
            _timed(lambda: [small[i % 64] for i in range(SLICES)]) for _ in range(2)
        )
    return seconds


def run_threads(bench: "Bench") -> None:
    from harness import BUILD  # not at the top: the program under test must not load h5press

    source, target = bench.scratch / "source.h5", bench.scratch / "target.h5"
    gains: dict[str, list[float]] = {measure: [] for measure in MEASURES}
    for array in bench.arrays:
        large = array.repeated_to(16).data
        with h5py.File(source, "w") as file:
            file["data"] = np.concatenate([large] * math.ceil(LARGE_BYTES / large.nbytes))
            file.attrs["chunks"] = array.chunks
        laps: dict[int, list[dict[str, float]]] = {1: [], 2: []}
        for _ in range(min(bench.rounds, 3)):
            for threads, results in laps.items():
                command = [BUILD / "bin" / "h5press", "run", "--threads", str(threads), "--"]
                words = [str(word) for word in (*command, sys.executable, __file__, source, target)]
                results.append(json.loads(subprocess.check_output(words)))
        for measure, found in gains.items():
            one, two = (min(lap[measure] for lap in results) for results in laps.values())
            found.append(one / two)
    for measure, (label, goal) in MEASURES.items():
        bench.report(f"h5py, --threads 2 / 1: {label}", geometric_mean(gains[measure]), goal)


if __name__ == "__main__":
    print(json.dumps(_one_lap(Path(sys.argv[1]), Path(sys.argv[2]))))
