"""libh5press through ctypes, which releases the GIL for the length of each call."""

import ctypes
import operator
import os
from typing import SupportsIndex

from ._layout import LIBRARY, PLUGINS

PLUGIN_PATH: str = str(PLUGINS)
"""The folder to put in HDF5_PLUGIN_PATH for other programs."""

library = ctypes.CDLL(str(LIBRARY))
library.h5press_version.restype = ctypes.c_char_p
library.h5press_last_error.restype = ctypes.c_char_p
library.h5press_use_hdf5_of.argtypes = [ctypes.c_char_p]
library.h5press_read.argtypes = library.h5press_write.argtypes = [
    ctypes.c_int64,
    ctypes.c_int64,
    ctypes.POINTER(ctypes.c_uint64),
    ctypes.POINTER(ctypes.c_uint64),
    ctypes.c_void_p,
    ctypes.c_uint,
]


def check(status: int, error: type[Exception]) -> None:
    """Raise `error` with the library's message if a call failed."""
    if status < 0:
        raise error(os.fsdecode(library.h5press_last_error()))


def integer(name: str, value: SupportsIndex, low: int, high: int) -> int:
    """Check an argument before ctypes or h5py can truncate it."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    number = operator.index(value)
    if not low <= number <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {number}")
    return number
