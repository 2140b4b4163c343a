"""Lets child processes, such as dask's workers, find the filters without importing the package.

They inherit HDF5_PLUGIN_PATH. That variable replaces the folders that HDF5 and netCDF search when
it is not set, so those are written into it as well.
"""

import importlib.util
import os
import sys

from ._hosts import HAS_H5PY
from ._native import PLUGIN_PATH

_VARIABLE = "HDF5_PLUGIN_PATH"
_ORIGINAL = os.environ.get(_VARIABLE)
# Where libnetcdf looks: conda's folder, and the one that HDF5 has unless it is built otherwise.
_NETCDF_FOLDERS = (
    os.path.join(sys.prefix, "lib", "hdf5", "plugin"),
    os.path.expandvars(r"%ALLUSERSPROFILE%\hdf5\lib\plugin")
    if sys.platform == "win32"
    else "/usr/local/hdf5/lib/plugin",
)


def _h5py_folders() -> list[str]:
    if not HAS_H5PY:
        return []
    from h5py import h5pl

    return [os.fsdecode(h5pl.get(index)) for index in range(h5pl.size())]


def _netcdf4_folders() -> list[str]:
    """The wheel of netCDF4 brings plugins, and uses them only if the variable is not set."""
    if "netCDF4" in sys.modules:
        packages = getattr(sys.modules["netCDF4"], "__path__", [])
    else:
        spec = importlib.util.find_spec("netCDF4")
        packages = (spec.submodule_search_locations or []) if spec else []
    return [os.path.join(package, "plugins") for package in packages]


def export_plugin_path() -> None:
    """Add the package's plugins to the variable, after the folders that are searched already."""
    netcdf4 = _netcdf4_folders()
    if os.pathsep in PLUGIN_PATH or not (HAS_H5PY or netcdf4):
        return
    if _ORIGINAL:
        given = [folder for folder in _ORIGINAL.split(os.pathsep) if folder]
        if os.path.realpath(PLUGIN_PATH) in map(os.path.realpath, given):
            return
        # HDF5 1.10 gives up at a folder that does not exist, so those go last.
        folders = sorted([*given, PLUGIN_PATH], key=lambda folder: not os.path.isdir(folder))
    else:
        # Those of netCDF4 are tied to its own libhdf5, so h5py should meet ours first.
        standard = (*_h5py_folders(), *_NETCDF_FOLDERS, PLUGIN_PATH, *netcdf4)
        folders = [folder for folder in standard if os.path.isdir(folder)]
    os.environ[_VARIABLE] = os.pathsep.join(dict.fromkeys(folders))


def command_environment() -> dict[str, str]:
    """The command has its own libhdf5, which the plugins of h5py's may not suit. So it gets the
    variable as it was before the package was imported, and hdf5plugin's folder to search last."""
    environment = {name: value for name, value in os.environ.items() if name != _VARIABLE}
    if _ORIGINAL is not None:
        environment[_VARIABLE] = _ORIGINAL
    spec = importlib.util.find_spec("hdf5plugin")  # an import would register its filters here
    if spec and spec.origin:
        folder = os.path.join(os.path.dirname(spec.origin), "plugins")
        environment.setdefault("H5PRESS_EXTRA_PLUGINS", folder)
    return environment
