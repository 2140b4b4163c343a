"""A picture of what rounding has changed. matplotlib is imported only when one is drawn."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NETCDF_DEFAULT_FILL = 9.969209968386869e36
_HISTOGRAM_BINS = 61

Path = str | os.PathLike[str]


@contextmanager
def _open(path: Path, name: str) -> Iterator[tuple[Any, Mapping[str, Any]]]:
    """A variable that gives its values as they are stored, and its attributes."""
    import h5py

    os.stat(path)
    if h5py.is_hdf5(path):
        with h5py.File(path, "r") as file:
            group, _, last = name.rpartition("/")
            dataset = file.get(f"{group}/_nc4_non_coord_{last}", file.get(name))
            if not isinstance(dataset, h5py.Dataset):
                raise KeyError(f"{path} has no dataset {name!r}")
            is_chosen = dataset.id.get_create_plist().fill_value_defined()
            fill = dataset.fillvalue if is_chosen == h5py.h5d.FILL_VALUE_USER_DEFINED else []
            yield dataset, {"_FillValue": fill, **dataset.attrs}
        return

    import netCDF4

    with netCDF4.Dataset(path) as classic:
        classic.set_auto_maskandscale(False)
        variable = classic.variables.get(name.lstrip("/"))
        if variable is None:
            raise KeyError(f"{path} has no variable {name!r}")
        yield variable, variable.__dict__


def _without_missing(stored: Any, attributes: Mapping[str, Any]) -> Any:
    """As float64, or the magnitudes of complex numbers, with NaN for what is missing."""
    if stored.dtype.kind not in "iufc":
        raise TypeError(f"values of type {stored.dtype} cannot be drawn")
    values = (np.abs(stored) if stored.dtype.kind == "c" else stored).astype("f8")
    missing = ~np.isfinite(values) | (values == _NETCDF_DEFAULT_FILL)
    for key in ("_FillValue", "missing_value"):
        markers = np.ravel(attributes.get(key, []))
        if markers.dtype.kind in "iufc":
            missing |= np.isin(stored, markers.astype(stored.dtype))
    return np.where(missing, np.nan, values)


def _choose_slice(shape: Sequence[int], index: Sequence[int] | int | None) -> tuple[int, ...]:
    leading = shape[:-2]
    if not shape or 0 in shape:
        raise ValueError(f"a dataset of shape {tuple(shape)} has no slice to draw")
    if index is None:
        return tuple(length // 2 for length in leading)
    chosen = tuple(int(i) for i in np.atleast_1d(index))
    if len(chosen) != len(leading):
        raise ValueError(f"index needs {len(leading)} number(s) for the shape {tuple(shape)}")
    return chosen


def _draw(axes: "Axes", title: str, values: Any, **colours: Any) -> None:
    axes.set_title(title)
    if values.ndim == 1:
        axes.plot(values, linewidth=0.7)
    else:
        image = axes.imshow(values, origin="lower", aspect="auto", **colours)
        axes.figure.colorbar(image, ax=axes)


def plot_loss(
    original: Path, repacked: Path, name: str, index: Sequence[int] | int | None = None
) -> "Figure":
    """Draw a slice of a dataset before and after, their difference, and its histogram.

    The slice spans the last two axes. `index` gives its place on the others; the default is the
    middle. Missing values are left blank. An original in netCDF-3 needs netCDF4-python.
    """
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("plot_loss needs matplotlib: pip install matplotlib") from error

    with _open(original, name) as (first, attributes), _open(repacked, name) as (second, _):
        if first.shape != second.shape:
            raise ValueError(f"the shapes differ: {first.shape} and {second.shape}")
        place = _choose_slice(first.shape or (), index)
        before = _without_missing(first[(*place, ...)], attributes)
        after = _without_missing(second[(*place, ...)], attributes)
    difference = after - before
    errors = difference[np.isfinite(difference)]
    if errors.size == 0:
        raise ValueError(f"the slice of {name!r} at {place} has only missing values")
    largest = float(np.abs(errors).max())
    rms = float(np.sqrt(np.mean(errors**2)))
    reach = largest or 1

    figure, panels = pyplot.subplots(2, 2, figsize=(11, 7.5), layout="constrained")
    where = f" at {list(place)}" if place else ""
    title = f"{name}{where}: largest error {largest:.3g}, RMS error {rms:.3g}"
    figure.suptitle(title, parse_math=False)
    scale = {"vmin": np.nanmin(before), "vmax": np.nanmax(before)}
    _draw(panels[0, 0], "before", before, **scale)
    _draw(panels[0, 1], "after", after, **scale)
    _draw(panels[1, 0], "difference", difference, cmap="RdBu_r", vmin=-reach, vmax=reach)
    panels[1, 1].hist(errors, bins=_HISTOGRAM_BINS, range=(-reach, reach))
    panels[1, 1].set(title="histogram of the difference", ylabel="values")
    panels[1, 1].locator_params(axis="x", nbins=4)  # small errors have long labels
    return figure
