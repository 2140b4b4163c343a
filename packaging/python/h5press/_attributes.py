"""HDF5 attributes, and the `_FillValue` among them, as Zarr format 2 holds them."""

import base64
import contextlib
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._pipelines import Inexpressible

_HIDDEN = {
    *("CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "DIMENSION_LABELS"),
    *("_Netcdf4Dimid", "_Netcdf4Coordinates", "_NCProperties", "_nc3_strict"),
}
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def _plain(value: Any) -> Any:
    """An attribute's value as one that JSON can hold."""
    import h5py

    if isinstance(value, np.ndarray | np.generic):
        plain = value.item() if value.size == 1 else value.tolist()
        return str(plain) if isinstance(plain, np.generic) else _plain(plain)  # a long double
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, str | int | float):
        return value
    return "" if isinstance(value, h5py.Empty) else str(value)


def json_attributes(item: Any) -> dict[str, Any]:
    result = {}
    for name in item.attrs:
        try:
            if name not in _HIDDEN:
                result[_plain(name)] = _plain(item.attrs[name])
        except (OSError, TypeError) as reason:
            message = f"h5py cannot read attribute {name!r} of {item.name!r}, so it is left out"
            warnings.warn(f"{message}: {reason}", stacklevel=1)
    return result


def declared_fill(dataset: Any) -> NDArray[Any] | None:
    """The `_FillValue`, if it has a value. Raises Inexpressible if the type cannot hold it."""
    import h5py

    value = dataset.attrs.get("_FillValue", ())
    if isinstance(value, h5py.Empty) or np.size(value) == 0:
        return None
    if dataset.dtype.hasobject:
        return np.array(_plain(value))
    given = np.asarray(value.encode(errors="surrogateescape") if isinstance(value, str) else value)
    with contextlib.suppress(TypeError, ValueError, FloatingPointError):
        with np.errstate(all="ignore", over="raise"):
            fill = given.astype(dataset.dtype).reshape(())
        if fill.dtype.kind in "fcV" or fill == given:
            return fill
    raise Inexpressible("its _FillValue is not one value of its type")


def json_fill(fill: NDArray[Any] | None) -> Any:
    if fill is None:
        return None
    if fill.dtype.kind == "c":
        return [json_fill(fill.real), json_fill(fill.imag)]
    if fill.dtype.kind in "SV":
        return base64.b64encode(fill.tobytes()).decode()
    if fill.dtype.kind == "f":
        return _NOT_FINITE.get(str(fill.item()), fill.item())
    return fill.item()
