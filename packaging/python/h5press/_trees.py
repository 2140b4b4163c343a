"""xarray's DataArray, Dataset and DataTree, as the rules for rounding see them."""

from __future__ import annotations

import logging
import math
import posixpath
import sys
import warnings
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _rules

if TYPE_CHECKING:
    import xarray

_Choice = TypeVar("_Choice")

_BLOCK_BYTES = 2**20
# A dask chunk may take any amount of work, so it counts as this large, and a sample has only a few.
_COST_OF_COMPUTING = 2**22
# What xarray stores a DataArray as, if it has no name of its own.
_UNNAMED = "__xarray_dataarray_variable__"


class Member(NamedTuple):
    group: str
    name: Hashable
    variable: xarray.Variable
    convention: int  # why a convention keeps it exact, or 0

    @property
    def path(self) -> str:
        return posixpath.join(self.group, str(self.name))

    @property
    def label(self) -> Hashable:
        """How messages and `variables` name it."""
        return self.name if self.group == "/" else self.path


def array_name(array: xarray.DataArray) -> Hashable:
    is_free = array.name is not None and array.name not in {*array.coords, *array.dims}
    return array.name if is_free else _UNNAMED


def groups(data: Any) -> dict[str, xarray.Dataset]:
    """By path, each after its parent."""
    import xarray

    if isinstance(data, xarray.DataArray):
        return {"/": data.to_dataset(name=array_name(data))}
    if isinstance(data, xarray.Dataset):
        return {"/": data}
    if isinstance(data, getattr(xarray, "DataTree", ())):  # which older ones lack
        tree: Any = data
        return {
            posixpath.normpath(f"/{node.relative_to(data)}"): node.to_dataset(inherit=node is data)
            for node in tree.subtree
        }
    raise TypeError(f"expected an xarray Dataset, DataArray or DataTree, not {type(data).__name__}")


def members(datasets: Mapping[str, xarray.Dataset]) -> list[Member]:
    """Every variable of every group, with what the conventions say of it."""
    nodes: list[_rules.Node] = []
    places: dict[str, int] = {}
    found = []
    for path, dataset in datasets.items():
        above, name = posixpath.split(path)
        places[path] = len(nodes)
        listed = [*map(str, dataset.coords), dataset.attrs.get("coordinates", "")]
        nodes.append(
            _rules.Node(places[above], True, name, {**dataset.attrs, "coordinates": listed})
        )
        for key, variable in dataset.variables.items():
            found.append((len(nodes), path, key, variable))
            # xarray moves the attributes that it decodes to the encoding.
            attributes = {**variable.attrs, **variable.encoding}
            if variable.dtype.kind in "mMO":  # decoded times, which have lost their units
                attributes["standard_name"] = "time"
            nodes.append(_rules.Node(places[path], False, str(key), attributes))
    reasons = _rules.find_conventions(nodes)
    return [Member(path, key, variable, reasons[place]) for place, path, key, variable in found]


def match(all_members: Iterable[Member], choices: Mapping[Any, _Choice]) -> dict[str, _Choice]:
    """The choices by path. A bare name stands for the variables of that name in every group."""
    matched: dict[str, _Choice] = {}
    unused = dict(choices)
    for member in all_members:
        for key in (member.name, member.path.lstrip("/"), member.path):
            if key in choices:
                matched[member.path] = choices[key]
                unused.pop(key, None)
    if unused:
        raise ValueError(f"the dataset has no variable {next(iter(unused))!r}")
    return matched


class Blocks:
    """A variable's dask chunks, or else slabs of it."""

    def __init__(self, variable: xarray.Variable) -> None:
        self._variable, self.shape = variable, tuple(variable.shape)
        if variable.chunks is None:
            lengths: list[Any] = []
            room = _BLOCK_BYTES // variable.dtype.itemsize
            for length in reversed(self.shape):
                step = max(1, min(length, room))
                lengths.insert(0, [step] * math.ceil(length / step))
                room //= step
        else:
            lengths = [[step for step in steps if step] for steps in variable.chunks]
        self._edges = [np.cumsum([0, *steps]).tolist() for steps in lengths]
        self.count = math.prod(map(len, lengths))
        self.cost = _BLOCK_BYTES if variable.chunks is None else _COST_OF_COMPUTING

    def read(self, index: int) -> NDArray[Any]:
        place = np.unravel_index(index, [len(edges) - 1 for edges in self._edges])
        box = (slice(*edges[i : i + 2]) for edges, i in zip(self._edges, place, strict=True))
        return np.asarray(self._variable[tuple(box)].values)


def warn(message: str) -> None:
    """As from the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def tell_exact(member: Member, reason: str, advice: str | None = None) -> None:
    """Warn if the user can do better, and otherwise only log why a variable is not rounded."""
    message = f"h5press does not round {member.label!r}, because {reason}"
    if advice:
        warn(f"{message}; {advice}")
    else:
        logging.getLogger("h5press").info("%s", message)
