"""Reaches the libhdf5 of h5py and that of netCDF4-python, which in wheels are two libraries."""

import contextlib
import importlib.abc
import importlib.machinery
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from types import ModuleType

import h5py
from h5py._objects import phil

from ._native import check, library

_NETCDF = "netCDF4._netCDF4"
_accelerated = False


@contextlib.contextmanager
def hdf5_of(extension: ModuleType = h5py.h5z) -> Iterator[None]:
    """Point libh5press at the libhdf5 of an extension module, under h5py's lock."""
    with phil:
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
        warnings.warn(f"h5press cannot serve netCDF4: {error}", RuntimeWarning, stacklevel=2)


class _NetcdfLoader(importlib.machinery.ExtensionFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _equip_netcdf(module)


class _NetcdfFinder(importlib.abc.MetaPathFinder):
    """Waits for netCDF4: importing it here would load its libraries for users who need none."""

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if fullname != _NETCDF:
            return None
        spec = importlib.machinery.PathFinder.find_spec(fullname, path, target)
        if spec and isinstance(spec.loader, importlib.machinery.ExtensionFileLoader):
            spec.loader = _NetcdfLoader(fullname, spec.loader.path)
        return spec


def attach() -> None:
    """Register the filters with h5py now, and with netCDF4 now or when it is imported."""
    with hdf5_of():
        check(library.h5press_register(), RuntimeError)
    if _NETCDF in sys.modules:
        _equip_netcdf(sys.modules[_NETCDF])
    else:
        sys.meta_path.insert(0, _NetcdfFinder())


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
