"""Encodings for xarray.

A filter sees only numbers and one fill value. What the variables mean is known here, so this is
where it is decided which of them may be rounded. An encoding that is given to xarray replaces the
variable's own, so whatever says how values are represented is carried over.
"""

from __future__ import annotations

import functools
import math
import warnings
from collections.abc import Hashable, Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _conventions
from ._advice import advise_chunks
from ._filters import LZ4, LZF, Bitshuffle, Blosc, BZip2, Deflate, Filter, Predict, Zstd
from ._imports import when_imported

if TYPE_CHECKING:
    import xarray

_WANT_SHUFFLE = (BZip2, Deflate, LZ4, LZF, Zstd)
_COMPRESSORS = (Predict, Bitshuffle, Blosc, *_WANT_SHUFFLE)
_GZIP = {"zlib": True, "complevel": 4, "shuffle": True}
_SMALLEST_COMPRESSED = 2048  # bytes; a chunk index alone takes as much
_REPRESENTATION = (
    *("dtype", "_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned"),
    *("units", "calendar", "char_dim_name", "_Encoding"),
    *_conventions.LINKS,
)


def _check_filter(codec: Filter, zarr_format: int | None) -> None:
    if zarr_format is not None and not isinstance(codec, Predict):
        raise TypeError(f"Zarr takes h5press.Predict, not {codec!r}")
    if not isinstance(codec, _COMPRESSORS):
        raise TypeError(
            f"xarray takes one filter that compresses, such as h5press.Predict(), not {codec!r}"
        )


def _rounds(codec: Filter) -> bool:
    return isinstance(codec, Predict) and any(
        setting is not None for setting in (codec.digits, codec.bits, codec.error)
    )


def _stored_dtype(variable: xarray.Variable) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(variable.encoding.get("dtype", variable.dtype))
    return dtype


def _made_safe(
    name: Hashable, variable: xarray.Variable, codec: Filter
) -> tuple[Filter, float | None]:
    """The filter, without its rounding if that would do harm, and the fill that it must keep."""
    if not isinstance(codec, Predict) or not _rounds(codec):
        return codec, None
    exact, stored = Predict(level=codec.level), _stored_dtype(variable)
    if stored.kind != "f" or variable.dtype.kind != "f" or _conventions.is_packed(variable):
        return exact, None
    try:
        return codec, _conventions.only_marker(variable, stored)
    except _conventions.UnsafeToRound as reason:
        warnings.warn(f"h5press does not round {name!r}, because {reason}", stacklevel=3)
        return exact, None


def _for_netcdf(codec: Filter, chunks: tuple[int, ...]) -> dict[str, Any]:
    return {**codec, "shuffle": isinstance(codec, _WANT_SHUFFLE), "chunksizes": chunks}


def _for_zarr(codec: Any, fill: float | None, zarr_format: int) -> dict[str, Any]:
    settings = (codec.digits, codec.bits, codec.error, codec.level, fill)
    if zarr_format == 3:
        from .zarr import Predict as Serializer

        return {"serializer": Serializer(*settings), "compressors": None}

    import zarr

    from .numcodecs import Predict as Compressor

    if zarr.__version__.startswith("2."):
        return {"compressor": Compressor(*settings), "filters": None}
    return {"compressors": (Compressor(*settings),), "filters": None}


def encoding(
    dataset: xarray.Dataset,
    codec: Filter | None = None,
    variables: Mapping[Hashable, Filter] | None = None,
    *,
    access: Literal["balanced", "series", "slices"] = "balanced",
    cloud: bool = False,
    zarr_format: Literal[2, 3] | None = None,
) -> dict[Hashable, dict[str, Any]]:
    """The `encoding` for `dataset.to_netcdf(engine="h5netcdf")`, or for `to_zarr` in that format.

    Data variables get `codec`, by default lossless predict, and advised chunks. `variables` gives
    some of them another filter. Coordinates, bounds, times, flags and small variables stay exact
    and need no plugin. Packed variables are not rounded. Nor, with a warning, is one whose missing
    values rounding could harm. No data is read.
    """
    import xarray

    if not isinstance(dataset, xarray.Dataset):
        raise TypeError(f"expected an xarray.Dataset, not {type(dataset).__name__}")
    if zarr_format not in (None, 2, 3):
        raise ValueError(f"zarr_format must be 2 or 3, not {zarr_format!r}")
    default, chosen = Predict() if codec is None else codec, dict(variables or {})
    for each in (default, *chosen.values()):
        _check_filter(each, zarr_format)
    if unknown := [name for name in chosen if name not in dataset.variables]:
        raise ValueError(f"the dataset has no variable {unknown[0]!r}")

    descriptive = _conventions.descriptive_names(dataset)
    result = {}
    for name, variable in dataset.variables.items():
        own = variable.encoding
        entry = result[name] = {key: own[key] for key in _REPRESENTATION if key in own}
        stored = _stored_dtype(variable)
        if stored.kind not in "biufcmM" or variable.ndim == 0 or variable.size == 0:
            if name in chosen:
                raise ValueError(f"{name!r} is a scalar, empty or not numeric, so takes no filter")
            continue
        is_small = math.prod(variable.shape) * stored.itemsize < _SMALLEST_COMPRESSED
        if is_small and name not in chosen:
            continue
        advice = advise_chunks(variable.shape, stored, compressed=True, cloud=cloud, access=access)
        if name in descriptive and name not in chosen:
            if zarr_format is None:
                entry.update(_GZIP, chunksizes=advice.chunks)
            continue

        safe, fill = _made_safe(name, variable, chosen.get(name, default))
        if fill is not None and "_FillValue" not in variable.attrs:
            entry["_FillValue"] = stored.type(fill)  # which becomes the fill that the filter sees
        if zarr_format is None:
            entry.update(_for_netcdf(safe, advice.chunks))
        else:
            entry.update(_for_zarr(safe, fill, zarr_format))
            if variable.chunks is None:  # dask's own chunks are the ones it can write in parallel
                entry["chunks"] = advice.chunks
    return result


def _forget_unknown_compression(backend: ModuleType) -> None:
    """h5py calls a plugin's filter "unknown". xarray's h5netcdf engine puts that word in the
    variable's encoding, where it makes every later `to_netcdf` fail. The netcdf4 engine leaves
    such a filter out, and this makes the two agree."""
    store = getattr(backend, "H5NetCDFStore", None)
    if store is None or not hasattr(store, "open_store_variable"):
        return
    original = store.open_store_variable

    @functools.wraps(original)
    def open_store_variable(*arguments: Any, **keywords: Any) -> Any:
        variable = original(*arguments, **keywords)
        if variable.encoding.get("compression") == "unknown":
            for key in ("compression", "compression_opts", "complevel", "blosc", "bzip2", "zstd"):
                variable.encoding.pop(key, None)
        return variable

    store.open_store_variable = open_store_variable


def watch_xarray() -> None:
    """Let what xarray reads through a plugin be saved again."""
    when_imported("xarray.backends.h5netcdf_", _forget_unknown_compression)
