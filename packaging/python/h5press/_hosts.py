"""Reaches the libhdf5 of h5py and that of netCDF4-python, which in wheels are two libraries."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator
from types import ModuleType

from ._imports import when_imported
from ._native import check, library

try:
    from h5py._objects import phil as _lock
except ImportError:  # the Zarr codecs and the command need no h5py
    HAS_H5PY = False
    _lock = contextlib.nullcontext()
else:
    HAS_H5PY = True

_NETCDF = "netCDF4._netCDF4"
_accelerated = False


@contextlib.contextmanager
def hdf5_of(extension: ModuleType | None = None) -> Iterator[None]:
    """Point libh5press at the libhdf5 of an extension module, or of h5py, under h5py's lock."""
    if extension is None:
        import h5py

        extension = h5py.h5z
    with _lock:
        check(library.h5press_use_hdf5_of(os.fsencode(extension.__file__ or "")), RuntimeError)
        try:
            yield
        finally:
            library.h5press_use_hdf5_of(None)


def _equip_netcdf(extension: ModuleType) -> None:
    """Trouble with netCDF4's library must break neither its import nor h5py's use."""
    try:
        with hdf5_of(extension):
            check(library.h5press_register(), RuntimeError)
            if _accelerated:
                check(library.h5press_accelerate(), RuntimeError)
    except RuntimeError as error:
        warnings.warn(
            f"h5press cannot register its filters with netCDF4: {error}",
            RuntimeWarning,
            stacklevel=2,
        )


def attach() -> None:
    """Register the filters with h5py now, and with netCDF4 now or when it is imported."""
    if HAS_H5PY:
        with hdf5_of():
            check(library.h5press_register(), RuntimeError)
    when_imported(_NETCDF, _equip_netcdf)


def accelerate() -> None:
    """Speed up the built-in gzip, shuffle and fletcher32 in h5py and netCDF4-python.

    Files stay standard. Raises RuntimeError, with the reason, where this cannot take hold; the
    stock filters then go on working.
    """
    global _accelerated
    with hdf5_of():
        check(library.h5press_accelerate(), RuntimeError)
    _accelerated = True
    if _NETCDF in sys.modules:
        _equip_netcdf(sys.modules[_NETCDF])
