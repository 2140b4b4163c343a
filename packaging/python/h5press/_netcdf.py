"""Filters for netCDF4-python, which has no call for one that it does not know."""

import ctypes
import sys
from typing import TYPE_CHECKING, Any

from ._filters import BitRound, Filter, Predict, Quantize

if TYPE_CHECKING:
    import netCDF4

_SHUFFLE = 2
_MAX_FILTERS = 32  # HDF5's limit
# netCDF's NC_EPERM, NC_ENOTINDEFINE, NC_EINDEFINE and NC_ELATEDEF.
_TOO_LATE = (-37, -38, -39, -123)


def _obstacle(variable: "netCDF4.Variable[Any]") -> str | None:
    """Why the variable can take no filter. netCDF ignores some such requests without a word."""
    import netCDF4

    file = variable.group()
    while file.parent is not None:
        file = file.parent
    if not file.isopen():  # by now its id may be another file's
        return "its file is closed"
    if file.data_model == "NETCDF4_CLASSIC":
        return 'netCDF4-python stores a NETCDF4_CLASSIC variable at once; use format="NETCDF4"'
    if file.disk_format != "HDF5":
        return f'the format {file.disk_format} has no HDF5 filters; use format="NETCDF4"'
    if isinstance(variable.datatype, netCDF4.VLType):
        return "strings and other types of variable length cannot be filtered"
    if not variable.dimensions:
        return "a scalar has no chunks"
    return None


def set_filter(variable: "netCDF4.Variable[Any]", codec: Filter) -> None:
    """Add a filter to a new variable of a NETCDF4 file, straight after `createVariable`.

    Call it again for a chain. It does not work on Windows. It raises ValueError, and changes
    nothing, for:

    - a call after `sync()`, or after any variable was read or written: netCDF has then stored all
      new variables;
    - NETCDF4_CLASSIC, whose variables are stored at once, and netCDF-3, which has no filters. Use
      `h5press repack` on the finished file;
    - scalars, strings and other types of variable length, which HDF5 cannot filter;
    - Predict, Quantize or BitRound after any filter but shuffle, as with `zlib`, `compression` or
      `fletcher32`: they must see the values first;
    - a filter that the variable has already.
    """
    import netCDF4

    if not isinstance(variable, netCDF4.Variable):
        raise TypeError(f"variable must be a netCDF4.Variable, not {type(variable).__name__}")
    if not isinstance(codec, Filter):
        raise TypeError(f"codec must be one filter, such as h5press.Predict(), not {codec!r}")
    refusal = f"cannot set {type(codec).__name__} on the variable {variable._name!r}"
    if obstacle := _obstacle(variable):
        raise ValueError(f"{refusal}: {obstacle}")

    # The extension's handle leads to the libnetcdf that it uses, which a wheel has renamed.
    netcdf = ctypes.CDLL(sys.modules[netCDF4.Variable.__module__].__file__)
    netcdf.nc_strerror.restype = ctypes.c_char_p

    def call(function: str, *arguments: object) -> None:
        status = netcdf[function](variable._grpid, variable._varid, *arguments)
        if status in _TOO_LATE:
            raise ValueError(
                f"{refusal}: it is too late, as the variable is already stored. Call set_filter "
                "straight after createVariable, before any variable is read or written"
            )
        if status:
            raise ValueError(f"{refusal}: {netcdf.nc_strerror(status).decode()}")

    def filter_ids() -> list[int]:
        count, ids = ctypes.c_size_t(), (ctypes.c_uint * _MAX_FILTERS)()
        call("nc_inq_var_filter_ids", ctypes.byref(count), ids)
        return ids[: count.value]

    present = filter_ids()
    if codec.filter_id in present:
        raise ValueError(f"{refusal}: it has that filter already, and keeps it when it is reopened")
    # HDF5 would object only when the variable is stored, and the file could then not be closed.
    if isinstance(codec, Predict | Quantize | BitRound) and set(present) - {_SHUFFLE}:
        raise ValueError(
            f"{refusal}: it must see the values before any other filter. "
            "Create the variable without compression, zlib and fletcher32"
        )
    count = len(codec.filter_options)
    values = (ctypes.c_uint * count)(*codec.filter_options)
    call("nc_def_var_filter", codec.filter_id, ctypes.c_size_t(count), values)
    if codec.filter_id not in filter_ids():
        raise ValueError(f"{refusal}: netCDF ignored the filter")
