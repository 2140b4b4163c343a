"""The dimensions of an HDF5 file's datasets, as netCDF sees them."""

from collections.abc import Iterable
from typing import Any

_NOT_A_VARIABLE = "This is a netCDF dimension but not a netCDF variable"


def _is_scale(dataset: Any) -> bool:
    import h5py

    return bool(h5py.h5ds.is_scale(dataset.id))


def is_only_a_dimension(dataset: Any) -> bool:
    return _is_scale(dataset) and _NOT_A_VARIABLE in str(dataset.attrs.get("NAME"))


def _is_unlimited_in_netcdf(scale: Any) -> bool:
    """Only netCDF takes the datasets along such a dimension to be as long as the longest."""
    return scale.maxshape[0] is None and (
        "_Netcdf4Dimid" in scale.attrs
        or "_NCProperties" in scale.file.attrs
        or is_only_a_dimension(scale)
    )


def _first_scale(axis: Any) -> Any:
    try:
        scale = axis[0] if len(axis) else None
    except (KeyError, OSError, RuntimeError):  # the scale is deleted, or was left in another file
        return None
    return scale if scale is not None and scale.shape and scale.name else None


class Dimensions:
    """Names the axes of datasets, and knows how long each unlimited dimension has grown."""

    def __init__(self, datasets: Iterable[Any]) -> None:
        datasets = [dataset for dataset in datasets if dataset.shape]
        self._by_id = {
            int(dataset.attrs["_Netcdf4Dimid"]): dataset
            for dataset in datasets
            if _is_scale(dataset) and "_Netcdf4Dimid" in dataset.attrs
        }
        self._scales = {dataset: self._scales_of(dataset) for dataset in datasets}
        self._phony: dict[tuple[int, int], str] = {}
        self._grown: dict[Any, int] = {}
        for dataset, scales in self._scales.items():
            for scale, length in zip(scales, dataset.shape, strict=True):
                if scale is not None and _is_unlimited_in_netcdf(scale):
                    self._grown[scale] = max(length, self._grown.get(scale, 0))

    def _scales_of(self, dataset: Any) -> list[Any]:
        """For each axis its dimension scale, or None."""
        if not _is_scale(dataset):
            return [_first_scale(axis) for axis in dataset.dims]
        # A scale cannot have scales, so netCDF lists the ids of its other dimensions.
        ids = dataset.attrs.get("_Netcdf4Coordinates", [-1] * dataset.ndim)
        return [dataset, *(self._by_id.get(int(id_)) for id_ in ids[1:])]

    def names(self, dataset: Any) -> list[str]:
        """Axes without a scale that fits share a name if they have the same length."""
        names = []
        for axis, scale in enumerate(self._scales.get(dataset, [])):
            length = dataset.shape[axis]
            if scale is None or (scale not in self._grown and scale.shape[0] != length):
                key = (length, dataset.shape[:axis].count(length))
                names.append(self._phony.setdefault(key, f"phony_dim_{len(self._phony)}"))
            else:
                names.append(scale.name.rpartition("/")[2])
        return names

    def shape(self, dataset: Any) -> tuple[int, ...]:
        """A variable is as long as its unlimited dimensions, even if less of it was written."""
        axes = zip(self._scales.get(dataset, []), dataset.shape, strict=True)
        return tuple(self._grown.get(scale, length) for scale, length in axes)
