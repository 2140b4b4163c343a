"""Whether an HDF5 dataset's stored bytes, which Zarr takes as they are, are h5py's values."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ._pipelines import Inexpressible

_WIDEST_BYTES = {"b": 1, "i": 8, "u": 8, "f": 8, "c": 16, "S": math.inf}  # by numpy's letters
_BATCH_BYTES = 16 * 2**20


def _members(stored: Any, dtype: np.dtype[Any]) -> Iterator[tuple[Any, np.dtype[Any]]]:
    """The HDF5 type and the numpy type of each member, or of the element if it has none."""
    for index, name in enumerate(dtype.names or ()):
        yield stored.get_member_type(index), dtype[name]
    if not dtype.names:
        yield stored, dtype


def _is_stored_as(stored: Any, dtype: np.dtype[Any]) -> bool:
    from h5py import h5t

    if stored.get_size() != dtype.itemsize:
        return False
    match stored.get_class():
        case h5t.ENUM:
            return _is_stored_as(stored.get_super(), dtype)
        case h5t.INTEGER:
            return bool(stored.get_precision() == 8 * dtype.itemsize)
        case h5t.BITFIELD:
            whole = (getattr(h5t, f"STD_B{8 * dtype.itemsize}{order}") for order in ("LE", "BE"))
            return stored in whole
        case h5t.FLOAT | h5t.COMPOUND:  # h5py takes a compound of "r" and "i" for a complex number
            return bool(stored == h5t.py_create(dtype))
    return True


def zarr_dtype(dataset: Any) -> Any:
    """Raises Inexpressible unless the stored bytes are laid out as those of a type of Zarr's."""
    import h5py

    dtype = dataset.dtype
    if h5py.check_string_dtype(dtype):
        return dtype.str
    members = list(_members(dataset.id.get_type(), dtype))
    is_flat = all(member.itemsize <= _WIDEST_BYTES.get(member.kind, 0) for _, member in members)
    if not is_flat or sum(member.itemsize for _, member in members) != dtype.itemsize:
        raise Inexpressible(f"Zarr has no type like {dtype}")
    for stored, member in members:
        if not _is_stored_as(stored, member):
            raise Inexpressible(f"its numbers are not stored as {member}")
    if not dtype.names:
        return dtype.str
    if list(dtype.names) != sorted(dtype.names, key=lambda name: dtype.fields[name][1]):
        raise Inexpressible("Zarr has no compound whose members are out of order")
    return [[name, dtype[name].str] for name in dtype.names]


def _may_be_trimmed(stored: Any, dtype: np.dtype[Any]) -> bool:
    from h5py import h5t

    if dtype.kind != "S" or stored.get_strpad() == h5t.STR_NULLPAD:
        return False
    return dtype.itemsize > 1 or stored.get_strpad() == h5t.STR_SPACEPAD


def has_strings_to_trim(dataset: Any) -> bool:
    """Whether h5py drops bytes of its fixed-size strings: padding spaces, or what follows a NUL."""
    import h5py

    stored, dtype, shape = dataset.id.get_type(), dataset.dtype, dataset.shape
    if dataset.size == 0 or not any(_may_be_trimmed(*each) for each in _members(stored, dtype)):
        return False
    if not shape:
        return True  # one element is quicker to copy than to check
    rows = max(1, _BATCH_BYTES * shape[0] // dataset.nbytes)
    for first in range(0, shape[0], rows):
        values = dataset[first : first + rows]
        raw, selection = np.zeros_like(values), dataset.id.get_space()
        selection.select_hyperslab((first,) + (0,) * (len(shape) - 1), values.shape)
        dataset.id.read(h5py.h5s.create_simple(values.shape), selection, raw, mtype=stored)
        if raw.tobytes() != values.tobytes():
            return True
    return False
