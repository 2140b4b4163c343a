"""predict's two levels against gzip and the strongest peers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from statistics import geometric_mean
from typing import Any

import h5py
import numpy as np

import contenders
import h5press
from contenders import LEVELS, gzip, hdf5plugin, predict
from harness import KIB, Array, Bench, Contender, Results, gain, ratios, use_stock_filters

MEASURES = {"smaller": "ratio", "read": "read", "write": "write"}
FAST, SMALL = LEVELS.values()

# Level 2's bits per pixel, for the frames that docs/benchmark.md names.
FRAME_TARGETS = {
    "pilatus_sparse": 0.45,
    "pilatus_counts": 2.75,
    "eiger_very_sparse": 0.035,
    "timepix_electrons": 3.68,
}
# How much smaller than SPERR level 2 is to be, by the bound's share of the range.
SPERR_TARGETS = {1e-2: 1.0, 1e-3: 1.2, 1e-4: 1.2}


def compare(
    bench: Bench, results: Results, ours: str, theirs: str, setting: str, **targets: float | None
) -> None:
    """A row for each measure named, with its target if it has one."""
    for label, target in targets.items():
        value = gain(results, ours, theirs, MEASURES[label])
        bench.report(f"{ours} / {theirs}, {setting}: {label}", value, target)


def _worst_sizes(bench: Bench, results: Results, setting: str) -> None:
    for ours, theirs, target in ((SMALL, FAST, 1.005), (FAST, "zstd 3", 1.02)):
        if theirs in results:
            worst = max(ratios(results, theirs, ours, "ratio"))
            case = f"{ours} / {theirs}, {setting}: size, worst array"
            bench.report(case, worst, target, at_most=True)


def rounded(bench: Bench) -> None:
    results = bench.race(
        "rounded",
        [
            *(predict(level, "inside") for level in LEVELS),
            *contenders.exact_peers("before"),
            *contenders.lossy_peers(),
            Contender("unfiltered", lambda _: {}, rounding="before"),
        ],
    )
    compare(bench, results, FAST, "gzip 4", "rounded", smaller=1.675, read=6.5, write=10)
    compare(bench, results, SMALL, "gzip 4", "rounded", smaller=1.83, read=3.5, write=3)
    compare(bench, results, "unfiltered", "gzip 4", "rounded", read=None)
    _worst_sizes(bench, results, "rounded")
    if not hdf5plugin:
        return
    compare(bench, results, FAST, "Blosc2-zstd", "rounded", read=1.3)
    for peer in ("Blosc2-bytedelta", "SZ3", "ZFP", "SPERR"):
        if not results[peer]:
            continue
        setting = f"rounded, {len(results[peer])} arrays"
        for ours in LEVELS.values():
            compare(bench, results, ours, peer, setting, smaller=None)
            worst = min(ratios(results, ours, peer, "ratio"))
            target = 1 if peer in ("SZ3", "ZFP") else None
            bench.report(f"{ours} / {peer}, rounded: smaller, worst array", worst, target)


def lossless(bench: Bench) -> None:
    results = bench.race("lossless", [*map(predict, LEVELS), *contenders.exact_peers("none")])
    for ours, target in ((FAST, 1.365), (SMALL, 1.43)):
        compare(bench, results, ours, "gzip 4", "lossless", smaller=target, read=None, write=None)
        if hdf5plugin:
            compare(bench, results, ours, "Blosc2-bytedelta", "lossless", smaller=None)
    _worst_sizes(bench, results, "lossless")


def bounds(bench: Bench) -> None:
    """Absolute bounds, on the arrays that SPERR takes."""
    floats = [array for array in bench.arrays if array.data.dtype.kind == "f"]
    for share, target in SPERR_TARGETS.items():
        arrays = [array.within(share) for array in floats if array.valid.any()]
        arrays = [array for array in arrays if contenders.as_planes_or_volumes(array)]
        if not hdf5plugin or not arrays:
            return
        ours = [predict(level, "bounded") for level in LEVELS]
        setting = f"{share:g} of the range"
        results = bench.race(setting, [*ours, contenders.sperr(), contenders.sz3()], arrays, 1)
        compare(bench, results, FAST, "SPERR", setting, smaller=None)
        compare(bench, results, SMALL, "SPERR", setting, smaller=target)
        compare(bench, results, SMALL, "SZ3", setting, smaller=None)
        _worst_sizes(bench, results, setting)


def small_chunks(bench: Bench) -> None:
    racers = [replace(gzip(4), rounding="before"), predict(1, "inside"), predict(2, "inside")]
    for size, target in ((64, None), (16, 4)):
        arrays = [array.with_chunks_of(size * KIB) for array in bench.arrays]
        setting = f"rounded, {size} KiB chunks"
        results = bench.race(setting, racers, arrays)
        compare(bench, results, FAST, "gzip 4", setting, smaller=None, read=None, write=target)
        compare(bench, results, SMALL, "gzip 4", setting, smaller=None, read=None, write=None)


def frames(bench: Bench) -> None:
    if not bench.frames:
        return
    peers = [contenders.bitshuffle_lz4()] if hdf5plugin else []
    results = bench.race("frames", [*map(predict, LEVELS), *peers], bench.frames)
    for frame in bench.frames:
        for name, by_frame in results.items():
            bits = 8 * frame.data.itemsize / by_frame[frame.name].ratio
            target = FRAME_TARGETS.get(frame.name) if name == SMALL else None
            bench.report(f"{name}, {frame.name}: bits per pixel", bits, target, at_most=True)
    for peer in peers:
        compare(bench, results, FAST, peer.name, "frames", smaller=None, read=1.5, write=1.1)
        compare(bench, results, SMALL, peer.name, "frames", smaller=None, read=None, write=None)
    _worst_sizes(bench, results, "frames")


def _halves(array: Array, values: np.ndarray) -> list[np.ndarray]:
    """Two like fields: the halves of the array's first chunk, along its slowest axis."""
    chunk = values[tuple(map(slice, array.chunks))].squeeze()
    half = len(chunk) // 2
    return [chunk[:half], chunk[half : 2 * half]]


def _joined(members: list[np.ndarray], dtype: np.dtype) -> np.ndarray:
    record = [(f"member {i}", member.dtype) for i, member in enumerate(members)]
    return np.asarray(np.rec.fromarrays(members, dtype=record)).view(dtype)


def _stored_bytes(bench: Bench, data: np.ndarray, options: Mapping[str, Any], exact: bool) -> int:
    with h5py.File(bench.scratch / "members.h5", "w", rdcc_nbytes=0) as file:
        dataset = file.create_dataset("data", data=data, chunks=data.shape, **options)
        if exact and dataset[...].tobytes() != data.tobytes():
            raise RuntimeError(f"predict read back wrong values of type {data.dtype}")
        return int(dataset.id.get_storage_size())


def _member_cases(array: Array) -> Iterator[tuple[str, list[np.ndarray], np.dtype, float | None]]:
    """The kind of element, its members, its type, and the error that is allowed."""
    first, second = _halves(array, array.rounded())
    wide = second.astype(f"{second.dtype.kind}8")
    yield "compound", [first, wide], np.dtype([("a", first.dtype), ("b", wide.dtype)]), None
    if first.dtype in ("f4", "f8"):
        pair = np.dtype(f"c{2 * first.itemsize}")
        yield "complex", [first, second], pair, None
        if array.bound:
            yield "complex with a bound", _halves(array, array.data), pair, array.bound


def members(bench: Bench) -> None:
    """Complex and compound elements, against each member in a dataset of its own."""
    use_stock_filters()
    sizes: dict[str, list[float]] = {}
    for level, name in LEVELS.items():
        for array in bench.arrays:
            for kind, parts, dtype, error in _member_cases(array):
                options = h5press.Predict(error=error, level=level)
                whole, *apart = (
                    _stored_bytes(bench, data, options, exact=error is None)
                    for data in (_joined(parts, dtype), *parts)
                )
                case = f"{name}, {kind} / its members apart: size"
                sizes.setdefault(case, []).append(whole / sum(apart))
    for case, shares in sizes.items():
        bench.report(case, geometric_mean(shares), 1.05, at_most=True)
        bench.report(f"{case}, worst array", max(shares))
