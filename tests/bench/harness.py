"""Loads the arrays, and times contenders side by side through H5Dwrite and H5Dread."""

import ctypes
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import h5py
import numpy as np

import h5press

HDF5 = ctypes.CDLL(h5py.h5z.__file__)  # a handle that reaches h5py's own libhdf5
KIB = 1024
BUILD = Path(h5press.PLUGIN_PATH).resolve().parent


@dataclass(frozen=True)
class Array:
    name: str
    data: np.ndarray
    chunks: tuple[int, ...]
    fill: Any
    digits: int | None
    tolerance: float = 0  # an absolute bound, in place of the digits

    @property
    def bound(self) -> float:
        """The largest error that rounding makes."""
        if self.digits is None:
            return self.tolerance
        return float(0.5 / 2.0 ** math.ceil(self.digits * math.log2(10)))

    @property
    def valid(self) -> np.ndarray:
        """Where the array has data: not the fill, and finite."""
        finite = np.isfinite(self.data)
        return np.asarray(finite & (self.data != self.fill) if self.fill else finite)

    def within(self, share: float) -> "Array":
        """With a bound of that share of the range."""
        return replace(self, digits=None, tolerance=share * float(np.ptp(self.data[self.valid])))

    def reshaped(self, shape: Sequence[int], chunks: Sequence[int]) -> "Array":
        return replace(self, data=self.data.reshape(shape), chunks=tuple(chunks))

    def rounded(self) -> np.ndarray:
        if self.digits is None:
            return self.data
        step = 2 * self.bound
        result = (np.rint(self.data.astype("f8") / step) * step).astype(self.data.dtype)
        if self.fill:
            result = np.where((self.data == self.fill) | (result == self.fill), self.data, result)
        return result

    def is_rounded_in(self, values: np.ndarray, rounded: np.ndarray) -> bool:
        """Whether each value is rounded or, as a filter leaves markers and limits, exact."""
        spared = (values == self.data) | (np.isnan(values) & np.isnan(self.data))
        return bool((spared | (values == rounded)).all())

    def with_chunks_of(self, size: int) -> "Array":
        """Chunks of at most `size` bytes, cut from the slowest axis as appending cuts them."""
        chunks = list(self.data.shape)
        for axis, length in enumerate(chunks):
            step = math.prod(chunks[axis + 1 :]) * self.data.itemsize
            chunks[axis] = math.ceil(length / math.ceil(length / max(1, size // step)))
        return replace(self, chunks=tuple(chunks))

    def repeated_to(self, chunks: int) -> "Array":
        """The array repeated along its first axis until it has that many chunks."""
        now = math.prod(n / c for n, c in zip(self.data.shape, self.chunks, strict=True))
        return replace(self, data=np.concatenate([self.data] * math.ceil(chunks / now)))


def load(folder: Path) -> list[Array]:
    """Every numeric dataset of 64 KiB to 1 GiB in the folder's HDF5 files, if it exists."""
    arrays = []
    for path in sorted(p for p in folder.glob("*") if p.is_file() and h5py.is_hdf5(p)):
        with h5py.File(path) as file:
            names: list[str] = []
            file.visit(names.append)
            for name in names:
                item = file[name]
                if (
                    isinstance(item, h5py.Dataset)
                    and item.shape
                    and 2**16 <= item.nbytes <= 2**30
                    and item.dtype.kind in "iuf"
                ):
                    digits = item.attrs.get("digits") if item.dtype.kind == "f" else None
                    label = path.stem if len(names) == 1 else f"{path.stem}/{name}"
                    array = Array(
                        label,
                        item[...],
                        item.chunks,
                        item.fillvalue,
                        None if digits is None else int(digits),
                    )
                    arrays.append(array if item.chunks else array.with_chunks_of(2**20))
    return arrays


def register_plugin(path: Path) -> None:
    """Make that plugin the one that serves its id."""
    plugin = ctypes.CDLL(str(path))
    plugin.H5PLget_plugin_info.restype = ctypes.c_void_p
    if HDF5.H5Zregister(ctypes.c_void_p(plugin.H5PLget_plugin_info())) < 0:
        raise RuntimeError(f"cannot register {path}")


def use_stock_filters() -> None:
    """Undo acceleration, and serve the h5press ids from the plugin binaries."""
    for name in ("DEFLATE", "SHUFFLE", "FLETCHER32", "NBIT", "SCALEOFFSET"):
        HDF5.H5Z_register(ctypes.byref(ctypes.c_char.in_dll(HDF5, f"H5Z_{name}")))
    for path in Path(h5press.PLUGIN_PATH).iterdir():
        register_plugin(path)


@dataclass(frozen=True)
class Contender:
    name: str
    options: Callable[[Array], Mapping[str, Any]]
    # The array in the shape that suits it best, or None if it cannot take the array.
    view: Callable[[Array], Array | None] = lambda array: array
    prepare: Callable[[], None] = lambda: None
    # "none"; to the digits, "before" (untimed) or "inside" the filter; or the filter's "own",
    # whose error is noted, or "bounded", whose error must be within the bound
    rounding: str = "none"
    threads: int = 0  # through h5press_read and h5press_write if not 0
    reads: str = ""  # another contender, whose file this one reads in place of its own
    once: tuple[str, ...] = ()  # "write" and "read", where they are too slow to repeat


@dataclass
class Result:
    ratio: float = 0
    write: float = 0  # MB/s, the best of the rounds
    read: float = 0
    error: float = 0  # the largest, as a share of the bound, for a contender's own rounding


Results = dict[str, dict[str, Result]]  # by contender, then by array


@dataclass
class Bench:
    arrays: list[Array]
    frames: list[Array]
    kinds: list[Array]
    scratch: Path
    rounds: int
    older: Path | None  # the folder of another build
    rows: list[dict[str, Any]] = field(default_factory=list)
    details: dict[str, Results] = field(default_factory=dict)

    def report(
        self, case: str, value: float, target: float | None = None, at_most: bool = False
    ) -> None:
        met = None if target is None else bool(value <= target if at_most else value >= target)
        self.rows.append(
            {"case": case, "value": float(value), "target": target, "at_most": at_most, "met": met}
        )

    def skip(self, case: str, reason: str, target: float) -> None:
        """A row that cannot be measured here."""
        case = f"{case} ({reason})"
        self.rows.append(
            {"case": case, "value": None, "target": target, "at_most": False, "met": None}
        )

    def race(
        self,
        name: str,
        contenders: Sequence[Contender],
        arrays: Iterable[Array] | None = None,
        rounds: int = 0,
    ) -> Results:
        results: Results = {contender.name: {} for contender in contenders}
        for array in self.arrays if arrays is None else arrays:
            rounded = array.rounded()
            out = np.zeros_like(array.data)
            entries = [(each, view) for each in contenders if (view := each.view(array))]
            for lap in range(rounds or self.rounds):
                for contender, view in entries:
                    result = results[contender.name].setdefault(array.name, Result())
                    use_stock_filters()
                    contender.prepare()
                    if lap == 0 or "write" not in contender.once:
                        data = rounded if contender.rounding == "before" else array.data
                        self._write(contender, view, data.reshape(view.data.shape), result)
                    if lap == 0 or "read" not in contender.once:
                        self._read(contender, out.reshape(view.data.shape), result)
                        _check(contender, array, rounded, out, result)
        use_stock_filters()
        self.details[name] = results
        return results

    def _write(self, contender: Contender, view: Array, data: np.ndarray, result: Result) -> None:
        with h5py.File(self.scratch / f"{contender.name}.h5", "w") as file:
            options = contender.options(view)
            dataset = file.create_dataset(
                "data", data.shape, data.dtype, chunks=view.chunks, fillvalue=view.fill, **options
            ).id
            start = time.perf_counter()
            transfer(dataset, data, contender.threads, writing=True)
            dataset.close()  # compresses what is still in the chunk cache
            result.write = max(result.write, data.nbytes / 1e6 / (time.perf_counter() - start))
            result.ratio = data.nbytes / file["data"].id.get_storage_size()

    def _read(self, contender: Contender, out: np.ndarray, result: Result) -> None:
        with h5py.File(self.scratch / f"{contender.reads or contender.name}.h5") as file:
            dataset = file["data"].id
            out.fill(0)
            start = time.perf_counter()
            transfer(dataset, out, contender.threads, writing=False)
            result.read = max(result.read, out.nbytes / 1e6 / (time.perf_counter() - start))


def _check(
    contender: Contender, array: Array, rounded: np.ndarray, out: np.ndarray, result: Result
) -> None:
    if contender.rounding in ("own", "bounded"):
        valid = array.valid
        error = np.abs(out[valid].astype("f8") - array.data[valid]).max()
        result.error = float(error / (array.bound or 0.5))
        right = contender.rounding == "own" or result.error <= 1
    elif contender.rounding == "inside":
        right = array.is_rounded_in(out, rounded)
    else:
        expected = array.data if contender.rounding == "none" else rounded
        right = np.array_equal(out, expected) or np.array_equal(out, expected, equal_nan=True)
    if not right:
        raise RuntimeError(f"{contender.name} read back wrong values of {array.name}")


def transfer(dataset: h5py.h5d.DatasetID, data: np.ndarray, threads: int, writing: bool) -> None:
    if not threads:
        (dataset.write if writing else dataset.read)(h5py.h5s.ALL, h5py.h5s.ALL, data)
        return
    library = h5press.library
    memory_type = dataset.get_type()
    call = library.h5press_write if writing else library.h5press_read
    if call(dataset.id, memory_type.id, None, None, data.ctypes.data, threads) < 0:
        raise RuntimeError(library.h5press_last_error())


def ratios(results: Results, ours: str, theirs: str, measure: str) -> list[float]:
    """Ours over theirs, for each array that both took."""
    return [
        getattr(results[ours][name], measure) / getattr(result, measure)
        for name, result in results[theirs].items()
        if name in results[ours]
    ]


def gain(results: Results, ours: str, theirs: str, measure: str) -> float:
    return geometric_mean(ratios(results, ours, theirs, measure))
