"""What CF and common names say of an xarray variable. lib/files/conventions does so for files."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import xarray

# Attributes that name other variables. xarray moves them to the encoding when it decodes them.
LINKS = (
    *("bounds", "climatology", "grid_mapping", "formula_terms", "cell_measures", "geometry"),
    *("node_coordinates", "node_count", "part_node_count", "interior_ring"),
)
_COORDINATE_LISTS = ("coordinates", "edge_coordinates", "face_coordinates", "volume_coordinates")
_MARKS = ("flag_values", "flag_masks", "flag_meanings", "cf_role", "axis", "_CoordinateAxisType")
_PLACE_OR_TIME = {
    "units": re.compile(r"degrees?[_ ]?(north|east|N|E)|.* since .*", re.IGNORECASE),
    "standard_name": re.compile(
        r"(grid_)?(latitude|longitude)|projection_[xy]_coordinate"
        r"|time|forecast_period|forecast_reference_time"
    ),
}
# A word is "lat", "Lat" or "LAT"; "GPSTime" has two.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PLACE_OR_TIME_WORD = re.compile(
    r"(lat|latitude|lon|longitude|time|timestamp)s?|datetime|utc|mjd|xtime"
    r"|([xtucr]|geo)lat|([tucr]|geo)lon|[xtu]long",
    re.IGNORECASE,
)
# These are matched in lower case and without underscores.
_MISSING = {
    *("fillvalue", "fillval", "fill", "missingvalue", "missingvalues", "missing", "missingdata"),
    *("fmissingvalue", "codemissingvalue", "nodata", "nodatavalue", "undetect", "badvalue"),
    *("badvaluescaled", "flagvalues"),
}
_VALID_RANGE = {"validrange", "validmin", "validmax", "validminimum", "validmaximum"}


class UnsafeToRound(Exception):
    """Its text is the reason, to follow "because"."""


def _metadata(variable: xarray.Variable) -> dict[Any, Any]:
    return {**variable.attrs, **variable.encoding}


def _is_descriptive(name: Hashable, variable: xarray.Variable) -> bool:
    metadata = _metadata(variable)
    if variable.dtype.kind in "mMO" or any(mark in metadata for mark in _MARKS):
        return True
    if any(sign.fullmatch(str(metadata.get(key))) for key, sign in _PLACE_OR_TIME.items()):
        return True
    return any(_PLACE_OR_TIME_WORD.fullmatch(word) for word in _WORD.findall(str(name)))


def descriptive_names(dataset: xarray.Dataset) -> set[Hashable]:
    """The variables that say where, when or what the data is: coordinates, bounds and flags."""
    names: set[Hashable] = set(dataset.coords)
    for name, variable in dataset.variables.items():
        if _is_descriptive(name, variable):
            names.add(name)
        metadata = _metadata(variable)
        for key in (*LINKS, *_COORDINATE_LISTS):
            # In "area: cell_area", only the word after the colon is a variable.
            text = re.sub(r"\w+\s*:", " ", str(metadata.get(key, "")))
            names.update(path.rpartition("/")[2] for path in text.replace(",", " ").split())
    return names


def is_packed(variable: xarray.Variable) -> bool:
    """Whether the stored digits are other than the ones that readers see."""
    return not {"scale_factor", "add_offset"}.isdisjoint(_metadata(variable))


def _numbers(value: Any) -> list[float]:
    """Those in an attribute, which may give them as text."""
    numbers = []
    for item in np.ravel(value).tolist():
        text = item.decode(errors="replace") if isinstance(item, bytes) else str(item)
        for word in text.replace(",", " ").split():
            try:
                numbers.append(float(word))
            except ValueError:
                continue
    return numbers


def only_marker(variable: xarray.Variable, stored: np.dtype[Any]) -> float | None:
    """The finite value that marks missing data, if any. It has to become the `_FillValue`.

    Raises UnsafeToRound if keeping that one value exact would not keep missing data apart.
    """
    markers: set[float] = set()
    for key, value in (*variable.attrs.items(), *variable.encoding.items()):
        plain = str(key).replace("_", "").lower()
        if plain in _VALID_RANGE:
            raise UnsafeToRound(f"values could cross the ends of its {key}")
        if plain in _MISSING:
            with np.errstate(over="ignore"):
                numbers = np.array(_numbers(value), stored)
            markers.update(numbers[np.isfinite(numbers)].tolist())
    if not markers:
        return None
    if len(markers) > 1:
        raise UnsafeToRound("several values mark missing data, and a filter can keep only one")
    marker = markers.pop()
    if marker == 0:
        raise UnsafeToRound("0 marks missing data, and small values would be rounded to it")
    is_refused = variable.encoding.get("_FillValue", marker) is None
    if is_refused or not np.isfinite(_numbers(variable.attrs.get("_FillValue", marker))).all():
        raise UnsafeToRound(f"{marker:g} marks missing data, and is not its _FillValue")
    return marker
