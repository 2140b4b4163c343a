"""The rounding kernel, and many short visits to a file."""

import ctypes
import resource
import time
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean, median

import h5py
import numpy as np

import h5press
from harness import Bench, use_stock_filters

_SIZE = ctypes.c_size_t
_FILTER = ctypes.CFUNCTYPE(
    _SIZE, ctypes.c_uint, _SIZE, ctypes.c_void_p, _SIZE, ctypes.c_void_p, ctypes.c_void_p
)


class _FilterClass(ctypes.Structure):
    _fields_ = (("numbers", ctypes.c_int * 4), ("others", ctypes.c_void_p * 3), ("run", _FILTER))


def quantize(bench: Bench) -> None:
    """The plugin's filter callback on one chunk, against memcpy of the same chunk."""
    plugin = ctypes.CDLL(str(Path(h5press.PLUGIN_PATH) / "libh5press_quantize.so"))
    plugin.H5PLget_plugin_info.restype = ctypes.POINTER(_FilterClass)
    run = plugin.H5PLget_plugin_info().contents.run
    shares = []
    for array in (a for a in bench.arrays if a.data.dtype == "f4" and a.digits is not None):
        chunk = np.ascontiguousarray(array.data[tuple(map(slice, array.chunks))])
        with h5py.File(bench.scratch / "quantize.h5", "w") as file:
            dataset = file.create_dataset(
                "data",
                chunk.shape,
                "f4",
                chunks=chunk.shape,
                fillvalue=array.fill,
                **h5press.Quantize(array.digits),
            )
            stored = dataset.id.get_create_plist().get_filter(0)[2]
        values = (ctypes.c_uint * len(stored))(*stored)
        work = chunk.copy()
        source, target, size = chunk.ctypes.data, work.ctypes.data, chunk.nbytes
        buffer = (ctypes.pointer(_SIZE(size)), ctypes.pointer(ctypes.c_void_p(target)))
        copying = rounding = float("inf")
        for _ in range(20 * bench.rounds):
            start = time.perf_counter()
            ctypes.memmove(target, source, size)
            middle = time.perf_counter()
            run(0, len(stored), values, size, *buffer)
            rounding = min(rounding, time.perf_counter() - middle)
            copying = min(copying, middle - start)
        part = replace(array, data=chunk)
        if not part.is_rounded_in(work, part.rounded()):
            raise RuntimeError(f"quantize gave wrong values for {array.name}")
        shares.append(copying / rounding)
    if shares:
        bench.report("quantize kernel / memcpy, float32", geometric_mean(shares), 0.5)


def _resident_mib() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20


def _visit(path: Path, outputs: dict[str, np.ndarray], selection: tuple[slice, ...]) -> float:
    start = time.perf_counter()
    with h5py.File(path) as file:
        for name, out in outputs.items():
            file[name].read_direct(out, selection)
    return time.perf_counter() - start


def reopen(bench: Bench) -> None:
    """Open, read two differently chunked near-constant datasets, close; 1,000 times."""
    use_stock_filters()
    data = np.full((512, 512), 7, "f4")
    data.flat[np.random.default_rng(1).choice(data.size, 200)] = 8
    layouts = {"wide": (128, 512), "square": (64, 64)}
    codecs = {"gzip": {"compression": "gzip"}, "deflate": h5press.Deflate(4)}
    for codec, options in codecs.items():
        with h5py.File(bench.scratch / f"{codec}.h5", "w") as file:
            for name, chunks in layouts.items():
                file.create_dataset(name, data=data, chunks=chunks, shuffle=True, **options)

    for label, step, dtype, target in (("", 1, "f4", 1.3), (", strided to float64", 2, "f8", None)):
        selection = np.s_[::step, ::step]
        outputs = {name: np.empty(data[selection].shape, dtype) for name in layouts}
        times: dict[str, list[float]] = {codec: [] for codec in codecs}
        resident = []
        for _ in range(1000 if target else 200):
            for codec in codecs:
                times[codec].append(_visit(bench.scratch / f"{codec}.h5", outputs, selection))
            resident.append(_resident_mib())
        if not all(np.array_equal(out, data[selection]) for out in outputs.values()):
            raise RuntimeError("reopening read wrong values")
        gains = np.divide(times["gzip"], times["deflate"])
        bench.report(
            f"reopen {len(resident):,} times{label}, deflate / gzip",
            sum(times["gzip"]) / sum(times["deflate"]),
            target,
        )
        if target:
            # Against gzip's visit beside it, so that the machine's own drift cancels.
            bench.report(
                "reopen: time, last 200 / first 200",
                median(gains[:200]) / median(gains[-200:]),
                1.1,
                at_most=True,
            )
            bench.report(
                "reopen: MiB gained after the first 100",
                resident[-1] - resident[100],
                1,
                at_most=True,
            )
