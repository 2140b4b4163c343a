"""The type in which xarray will store a variable, and whether that holds its values.

An encoding describes the file that a variable came from. After a join with other files, or after
values are assigned, it is still there and may no longer fit.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import xarray

PACKING = {"dtype", "scale_factor", "add_offset", "_Unsigned"}
FILLS = ("_FillValue", "missing_value")


def stored_dtype(variable: xarray.Variable, encoding: Mapping[str, Any]) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(encoding.get("dtype", variable.dtype))
    return dtype


def is_packed(variable: xarray.Variable) -> bool:
    """Whether floats will be stored scaled, or as integers."""
    is_scaled = "scale_factor" in variable.encoding or "add_offset" in variable.encoding
    is_cast = stored_dtype(variable, variable.encoding).kind in "iu"
    return variable.dtype.kind == "f" and (is_scaled or is_cast)


def without_packing(variable: xarray.Variable) -> dict[Any, Any]:
    """The encoding that stores the values as they are in memory."""
    dropped = {*PACKING, *FILLS, *(("units",) if variable.dtype.kind in "mM" else ())}
    return {key: value for key, value in variable.encoding.items() if key not in dropped}


def _stored(variable: xarray.Variable) -> xarray.Variable:
    from xarray.conventions import encode_cf_variable

    return encode_cf_variable(variable)


def _survives(part: xarray.Variable, steps_of_error: float) -> bool:
    from xarray.conventions import decode_cf_variable

    before = part.values
    after = decode_cf_variable("", _stored(part), decode_timedelta=before.dtype.kind == "m").values
    if before.dtype.kind != "f" or "scale_factor" not in part.encoding:
        return bool(np.array_equal(before, after, equal_nan=True))
    # Unpacking itself rounds, at the size of the offset if that is the larger.
    noise = 4 * float(np.finfo(before.dtype).eps)
    step, offset = (abs(part.encoding.get(key, 0)) for key in ("scale_factor", "add_offset"))
    allowed = steps_of_error * step + noise * offset
    return bool(np.allclose(after, before, noise, allowed, equal_nan=True))


def holds_values(variable: xarray.Variable, blocks: Any) -> bool:
    """Whether the stored type is fit for the values. They are all read if it may not be.

    A packing that was read from a file must give them back. One that the user has set is meant to
    round them, and needs only to have the range.
    """
    import xarray

    stored, is_from_file = stored_dtype(variable, variable.encoding), "source" in variable.encoding
    is_time = variable.dtype.kind in "mM"
    is_narrower = stored.kind in "iuf" and not (is_time or np.can_cast(variable.dtype, stored))
    if is_from_file and is_time:
        is_narrower = stored.kind in "iu"
    if not is_narrower or variable.dtype.kind not in "iufmM":
        return True
    if not is_from_file and stored.kind == "f":
        return True
    steps_of_error = 0.01 if is_from_file else 0.51
    encoding = dict(variable.encoding)
    if not is_from_file:
        encoding = {key: encoding[key] for key in encoding.keys() - FILLS}
    if variable.dtype.kind == "f" and stored.kind != "f":
        encoding.setdefault("scale_factor", 1)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        for index in range(blocks.count):
            values = blocks.read(index).ravel()
            values = values if is_from_file else values[~np.isnan(values)]
            part = xarray.Variable("values", values, variable.attrs, encoding)
            try:
                if not _survives(part, steps_of_error):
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
