"""Threaded reads and writes of h5py datasets."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._hosts import hdf5_of
from ._native import check, integer, library

if TYPE_CHECKING:
    import h5py


@dataclass
class _Box:
    start: list[int]
    count: list[int]
    shape: list[int]  # the count without the axes that an integer selects


def _box(dataset: h5py.Dataset, selection: Any) -> _Box | None:
    """The box that a selection names, or None if the request is one for h5py to serve or refuse."""
    import h5py

    if not isinstance(dataset, h5py.Dataset):
        raise TypeError(f"expected an h5py.Dataset, not {type(dataset).__name__}")
    if not dataset.shape or dataset.dtype.hasobject or dataset.dtype.subdtype:
        return None
    parts = list(selection) if isinstance(selection, tuple) else [selection]
    ellipses = [i for i, part in enumerate(parts) if part is Ellipsis] or [len(parts)]
    given = sum(part is not Ellipsis for part in parts)
    if len(ellipses) > 1 or given > dataset.ndim:
        return None
    parts[ellipses[0] : ellipses[0] + 1] = [slice(None)] * (dataset.ndim - given)

    box = _Box([], [], [])
    for part, length in zip(parts, dataset.shape, strict=True):
        if isinstance(part, slice) and part.step in (None, 1):
            span = range(length)[part]
            box.shape.append(len(span))
        elif (type(part) is int or isinstance(part, np.integer)) and -length <= part < length:
            span = range(length)[int(part) :][:1]
        else:
            return None
        box.start.append(span.start)
        box.count.append(len(span))
    return box


def _thread_count(threads: int | None) -> int:
    return 0 if threads is None else integer("threads", threads, 1, 1024)


def _transfer(
    call: Callable[..., int], dataset: h5py.Dataset, box: _Box, array: NDArray[Any], threads: int
) -> None:
    import h5py

    extents = ctypes.c_uint64 * len(box.start)
    memory_type = h5py.h5t.py_create(array.dtype)
    with hdf5_of():
        start, count = extents(*box.start), extents(*box.count)
        check(
            call(dataset.id.id, memory_type.id, start, count, array.ctypes.data, threads), OSError
        )


def read(dataset: h5py.Dataset, selection: Any = ..., threads: int | None = None) -> Any:
    """Return `dataset[selection]`, decoding chunks on several threads with the GIL released.

    `threads` is by default the CPUs that the process may use, or OMP_NUM_THREADS if that is less.
    They serve integers and plain slices, of datasets with shuffle, gzip, fletcher32 and h5press's
    filters. Anything else is read on one thread. Raises OSError, which names a damaged chunk.

    With a rounding filter, values that are still in HDF5's cache come rounded, and from h5py not.
    """
    count = _thread_count(threads)
    box = _box(dataset, selection)
    if box is None:
        return dataset[selection]
    # Zeros, as in h5py: HDF5 leaves unwritten chunks untouched if there is no fill.
    array = np.zeros(box.shape, dataset.dtype)
    _transfer(library.h5press_read, dataset, box, array, count)
    return array if box.shape else array[()]


def write(
    dataset: h5py.Dataset, selection: Any, data: ArrayLike, threads: int | None = None
) -> None:
    """Do `dataset[selection] = data`, encoding chunks on several threads with the GIL released.

    The threads are as for `read`, and also need an array with the dataset's dtype and the
    selection's shape. Anything else is written on one thread.
    """
    count = _thread_count(threads)
    box = _box(dataset, selection)
    if (
        box is not None
        and isinstance(data, np.ndarray)
        and (data.dtype, list(data.shape)) == (dataset.dtype, box.shape)
    ):
        _transfer(library.h5press_write, dataset, box, np.ascontiguousarray(data), count)
    else:
        dataset[selection] = data
