"""The type in which xarray will store a variable, and whether that holds its values.

An encoding describes the file that a variable came from. After a join with other files, or after
values are assigned, it is still there and may no longer fit.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ._trees import Blocks

if TYPE_CHECKING:
    import xarray

_PACKING = {"dtype", "scale_factor", "add_offset", "_Unsigned"}
FILLS = ("_FillValue", "missing_value")
_SET_BY_READING = ("source", "preferred_chunks")
# How far packing may move a value, in steps of its scale_factor.
_STEPS_OFF_IF_FROM_FILE = 0.01
_STEPS_OFF_IF_CHOSEN = 0.51


def stored_dtype(variable: xarray.Variable, encoding: Mapping[str, Any]) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(encoding.get("dtype", variable.dtype))
    return dtype


def is_scaled(metadata: Mapping[Any, Any]) -> bool:
    return "scale_factor" in metadata or "add_offset" in metadata


def is_packed(variable: xarray.Variable) -> bool:
    """Whether floats will be stored scaled, or as integers."""
    return variable.dtype.kind == "f" and (
        is_scaled(variable.encoding) or stored_dtype(variable, variable.encoding).kind in "iu"
    )


def without_packing(variable: xarray.Variable) -> dict[Any, Any]:
    """The encoding that stores the values as they are in memory."""
    dropped = {*_PACKING, *FILLS, *(("units",) if variable.dtype.kind in "mM" else ())}
    return {key: value for key, value in variable.encoding.items() if key not in dropped}


def _stored(variable: xarray.Variable) -> xarray.Variable:
    from xarray.conventions import encode_cf_variable

    return encode_cf_variable(variable)


def _may_not_hold(variable: xarray.Variable, is_from_file: bool) -> bool:
    stored = stored_dtype(variable, variable.encoding)
    if variable.dtype.kind in "mM":
        return is_from_file and stored.kind in "iu"
    if variable.dtype.kind not in "iuf" or np.can_cast(variable.dtype, stored):
        return False
    return stored.kind in ("iuf" if is_from_file else "iu")


def _survives(part: xarray.Variable, is_from_file: bool) -> bool:
    """Whether xarray would read back what it was given to save."""
    from xarray.conventions import decode_cf_variable

    before = part.values
    after = decode_cf_variable("", _stored(part), decode_timedelta=before.dtype.kind == "m").values
    if before.dtype.kind != "f" or (is_from_file and not is_scaled(part.encoding)):
        return bool(np.array_equal(before, after, equal_nan=True))
    step, offset = part.encoding.get("scale_factor", 1), part.encoding.get("add_offset", 0)
    steps = _STEPS_OFF_IF_FROM_FILE if is_from_file else _STEPS_OFF_IF_CHOSEN
    # Unpacking itself rounds, at the size of the offset if that is the larger.
    noise = 4 * float(np.finfo(before.dtype).eps)
    allowed = steps * abs(step) + noise * abs(offset)
    return bool(np.allclose(after, before, rtol=noise, atol=allowed, equal_nan=True))


def holds_values(variable: xarray.Variable) -> bool:
    """Whether the stored type is fit for the values. They are all read if it may not be.

    A packing that was read from a file must give them back. One that the user has chosen is meant
    to round them, and needs only to have the range.
    """
    import xarray

    encoding = variable.encoding
    is_from_file = any(key in encoding for key in _SET_BY_READING)
    if not _may_not_hold(variable, is_from_file):
        return True
    is_fill_meant = not is_from_file and not is_scaled(encoding)
    fills = [np.ravel(encoding[key]) for key in FILLS if encoding.get(key) is not None]
    blocks = Blocks(variable)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        for index in range(blocks.count):
            values = blocks.read(index).ravel()
            if is_fill_meant and fills:
                values = values[~np.isin(values, np.concatenate(fills))]
            part = xarray.Variable("values", values, variable.attrs, encoding)
            try:
                if not _survives(part, is_from_file):
                    return False
            except (OverflowError, ValueError):  # as newer xarrays say of times
                return False
    return True


def fill_as_written(variable: xarray.Variable, encoding: Mapping[str, Any], key: str) -> Any:
    """What xarray stores for NaN. Older ones pass the fill through the type in memory first."""
    import xarray

    probe = xarray.Variable("values", np.full(1, np.nan, variable.dtype))
    probe.encoding = {"dtype": stored_dtype(variable, encoding), key: encoding[key]}
    return _stored(probe).values[0]
