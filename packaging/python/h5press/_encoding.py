"""Encodings for xarray.

A filter sees only numbers and one fill value, so the rules for rounding are asked here which
variables it may round. An encoding that is given to xarray replaces the variable's own, so whatever
says how values are represented is carried over.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable, Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _packing, _rules, _trees
from ._advice import advise_chunks
from ._filters import LZ4, LZF, Bitshuffle, Blosc, BZip2, Deflate, Filter, Predict, Zstd
from ._imports import when_imported
from ._rules import Statement

if TYPE_CHECKING:
    import xarray

_WANT_SHUFFLE = (BZip2, Deflate, LZ4, LZF, Zstd)
_COMPRESSORS = (Predict, Bitshuffle, Blosc, *_WANT_SHUFFLE)
_GZIP = {"zlib": True, "complevel": 4, "shuffle": True}
_Codec = Filter | Literal["gzip"]
_SMALLEST_COMPRESSED = 2048  # bytes; a chunk index alone takes as much
_REPRESENTATION = (
    *("dtype", "_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned"),
    *("units", "calendar", "_Encoding"),
    # Attributes that name other variables, which xarray moves to the encoding.
    *("bounds", "climatology", "grid_mapping", "formula_terms", "cell_measures", "geometry"),
    *("node_coordinates", "node_count", "part_node_count", "interior_ring"),
)


def _check_filter(codec: _Codec, zarr_format: int | None) -> None:
    if zarr_format is not None and not isinstance(codec, Predict):
        raise TypeError(f"Zarr takes h5press.Predict, not {codec!r}")
    if codec != "gzip" and not isinstance(codec, _COMPRESSORS):
        raise TypeError(
            "xarray takes one filter that compresses, such as h5press.Predict() or 'gzip', "
            f"not {codec!r}"
        )


def _representation(member: _trees.Member, zarr_format: int | None) -> dict[str, Any]:
    """The part of the variable's own encoding that says what the stored numbers mean."""
    variable = member.variable
    own = variable.encoding
    if not _packing.holds_values(variable):
        _trees.warn(
            f"h5press stores {member.label!r} as it is in memory, because its encoding as "
            f"{_packing.stored_dtype(variable, own)} does not hold its values",
        )
        own = _packing.without_packing(variable)
    keys = _REPRESENTATION if zarr_format else (*_REPRESENTATION, "char_dim_name")
    entry = {key: own[key] for key in keys if key in own}
    stored = _packing.stored_dtype(variable, entry)
    if stored.kind == variable.dtype.kind == "f" and stored.itemsize > variable.dtype.itemsize:
        for key in _packing.FILLS:
            if entry.get(key) is not None and np.size(entry[key]) == 1:
                entry[key] = _packing.fill_as_written(variable, entry, key)
    return entry


def _why_no_filter(
    variable: xarray.Variable, metadata: Mapping[Any, Any], markers: list[float]
) -> str | None:
    """A filter can keep one marker, which must become the `_FillValue`, and mends no attribute."""
    for name in metadata:
        statement = _rules.statement(name)
        if statement in _rules.LIMITS:
            return f"values could cross the ends of its {name}"
        if statement == Statement.CODE:
            return f"a filter would not keep its {name} apart from missing data"
        if statement in _rules.CHANGED_BY_ROUNDING:
            return f"its attribute {name} would no longer be true"
    if len(markers) > 1:
        return "several values mark missing data, and a filter can keep only one"
    if markers == [0]:
        return "0 marks missing data, and small values would be rounded to it"
    is_refused = metadata.get("_FillValue", 0) is None
    if markers and (is_refused or np.isnan(variable.attrs.get("_FillValue", 0)).any()):
        return f"{markers[0]:g} marks missing data, and is not its _FillValue"
    return None


def _made_safe(
    member: _trees.Member, entry: Mapping[str, Any], codec: Filter, aim: _rules.Aim
) -> tuple[Filter, float | None]:
    """The filter, without its rounding if that would do harm, and the fill that it must keep."""
    if not isinstance(codec, Predict) or not codec.rounding.mode:
        return codec, None
    variable, exact = member.variable, Predict(level=codec.level)
    stored, metadata = _packing.stored_dtype(variable, entry), {**variable.attrs, **entry}
    if not stored.kind == variable.dtype.kind == "f" or _packing.is_scaled(metadata):
        return exact, None
    # A float32 attribute of a float64 variable stands for one number here, as it does for xarray.
    widened = {key: np.float64(each) for key, each in metadata.items() if type(each) is np.float32}
    facts = _rules.Variable.describe(stored, {**metadata, **widened}.items())
    wish, blocks = _rules.Wish(codec.rounding), _trees.Blocks(variable)
    _, reason, suggestion = facts.decide(wish, aim, member.convention, blocks, max(codec.level, 1))
    advice = suggestion and f"try variables={{{member.label!r}: h5press.Predict({suggestion})}}"
    if reason is None:
        reason = _why_no_filter(variable, metadata, facts.markers)
        advice = "h5press.rounded can round it"
    if reason is None:
        return codec, next(iter(facts.markers), None)
    _trees.tell_exact(member, reason, advice)
    return exact, None


def _within_blocks(
    variable: xarray.Variable, stored: np.dtype[Any], layout: Mapping[str, Any]
) -> tuple[int, ...] | None:
    """Chunks that no two of dask's blocks share, unless those would be tiny."""
    if variable.chunks is None:
        return None
    grid = [math.gcd(*blocks[:-1]) or blocks[-1] for blocks in variable.chunks]
    advised = advise_chunks(grid, stored, compressed=True, **layout).chunks
    chunks = tuple(map(_nearest_divisor, grid, advised))
    return chunks if math.prod(chunks) * stored.itemsize >= _SMALLEST_COMPRESSED else None


def _nearest_divisor(length: int, wanted: int) -> int:
    small = [n for n in range(1, math.isqrt(length) + 1) if length % n == 0]
    return min(small + [length // n for n in small], key=lambda n: abs(math.log(n / wanted)))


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


def _entry(
    member: _trees.Member,
    codec: _Codec,
    aim: _rules.Aim,
    layout: Mapping[str, Any],
    zarr_format: int | None,
) -> dict[str, Any]:
    variable, is_named = member.variable, aim == _rules.Aim.FOR_THIS
    entry = _representation(member, zarr_format)
    stored = _packing.stored_dtype(variable, entry)
    if stored.kind not in "biufcmM" or variable.ndim == 0 or variable.size == 0:
        if is_named:
            raise ValueError(
                f"{member.label!r} is a scalar, empty or not numeric, so takes no filter"
            )
        return entry
    if variable.size * stored.itemsize < _SMALLEST_COMPRESSED and not is_named:
        return entry
    chunks = advise_chunks(variable.shape, stored, compressed=True, **layout).chunks
    chunks = _within_blocks(variable, stored, layout) or chunks
    if isinstance(codec, str) or (_rules.describes_others(member.convention) and not is_named):
        return entry if zarr_format else {**entry, **_GZIP, "chunksizes": chunks}

    safe, fill = _made_safe(member, entry, codec, aim)
    if fill is not None and "_FillValue" not in variable.attrs:
        entry["_FillValue"] = stored.type(fill)  # which becomes the fill that the filter sees
    if zarr_format is None:
        return {**entry, **_for_netcdf(safe, chunks)}
    if variable.chunks is None:  # dask's own chunks are the ones it can write in parallel
        entry["chunks"] = chunks
    return {**entry, **_for_zarr(safe, fill, zarr_format)}


def encoding(
    dataset: xarray.Dataset | xarray.DataArray | xarray.DataTree,
    codec: _Codec | None = None,
    variables: Mapping[Hashable, _Codec] | None = None,
    *,
    access: Literal["balanced", "series", "slices"] = "balanced",
    cloud: bool = False,
    zarr_format: Literal[2, 3] | None = None,
) -> dict[Any, Any]:
    """The `encoding` for `dataset.to_netcdf(engine="h5netcdf")`, or for `to_zarr` in that format.

    Data variables get `codec`, by default lossless predict, in the chunks that `h5press advise`
    gives for `access` and `cloud`. `variables` gives some their own filter, by names as in
    `rounded`. A filter must be one that compresses, or "gzip", which any netCDF-4 engine writes and
    any reader reads. For Zarr it must be Predict; there, dask arrays keep their chunks.

    Unless they are named, these stay exact and need no plugin:

    - coordinates, bounds, cell measures, times, flags, and names such as "lat", which get gzip or
      Zarr's default codec;
    - arrays below 2 KiB, which get no filter. Scalars and strings cannot have one.

    Each variable keeps its dtype, fill value, packing and time units. Packed variables are read
    whole. If the packing does not hold their values, as after a join of files that are packed
    differently, they are stored unpacked, with a warning.

    A codec that rounds also rounds what is appended later. It follows the rules of `rounded`, on a
    sample of the values. But a filter knows one missing value and changes no attribute, so these
    stay exact too, with a warning, and are for `rounded`:

    - variables with several missing values, a missing value of 0, a code such as `undetect`, or a
      valid range;
    - those whose attributes state their extremes or an earlier rounding.
    """
    import xarray

    if zarr_format not in (None, 2, 3):
        raise ValueError(f"zarr_format must be 2 or 3, not {zarr_format!r}")
    default = Predict() if codec is None else codec
    for each in (default, *(variables or {}).values()):
        _check_filter(each, zarr_format)
    datasets = _trees.groups(dataset)
    members = _trees.members(datasets)
    own = _trees.match(members, variables or {})
    result: dict[str, dict[Hashable, Any]] = {path: {} for path in datasets}
    for member in members:
        aim = _rules.Aim.FOR_THIS if member.path in own else _rules.Aim.FOR_ALL
        result[member.group][member.name] = _entry(
            member,
            own.get(member.path, default),
            aim,
            {"access": access, "cloud": cloud},
            zarr_format,
        )
    return result["/"] if isinstance(dataset, xarray.Dataset | xarray.DataArray) else result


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
