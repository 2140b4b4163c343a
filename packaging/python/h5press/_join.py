"""Joins the references of many files along a dimension.

A Zarr array has one type, one chain of codecs, one set of attributes and one regular grid of
chunks. So the files must agree in all of these, and only the last may end within a chunk.
"""

import itertools
import json
import math
import shlex
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ._arrays import Array, Storage, Tree, copied
from ._pipelines import Inexpressible, NeedsRepack
from ._settings import CODEC_NAME

# The attributes that say what a stored number stands for.
_MEANING = (
    *("units", "calendar", "month_lengths", "leap_year", "leap_month", "bounds", "climatology"),
    *("scale_factor", "add_offset", "_Unsigned", "_Encoding", "dtype", "positive"),
    *("missing_value", "valid_range", "valid_min", "valid_max"),
    *("flag_values", "flag_masks", "flag_meanings", "standard_name", "grid_mapping_name"),
)
_EXPECTED_TO_DIFFER = ("actual_range", "history")
_DEFAULT_CALENDAR = (None, "standard", "gregorian")
_REPACK_CODECS = {CODEC_NAME: "predict", "zstd": "zstd"}  # any other becomes gzip


@dataclass
class _Piece:
    """One file's part of a variable."""

    file: str
    array: Array


class _Misaligned(NeedsRepack):
    def __init__(self, reason: str, options: list[str]) -> None:
        super().__init__(reason)
        self.options = options


def _traits(array: Array, dimension: str) -> dict[str, Any]:
    """What all files must agree in, and repack cannot change."""
    axes = zip(array.dimensions, array.shape, strict=True)
    meaning = {name: array.attributes.get(name) for name in _MEANING}
    if meaning["calendar"] in _DEFAULT_CALENDAR:
        meaning["calendar"] = "standard"
    return {
        "dimensions": [name if name == dimension else f"{name}={length}" for name, length in axes],
        "type": array.dtype,
        "_FillValue": array.fill,
        **meaning,
    }


def _pieces(trees: Sequence[Tree], prefix: str, dimension: str) -> list[_Piece]:
    """Raises Inexpressible unless the variable means the same in every file."""
    pieces = [_Piece(tree.file, tree.arrays[prefix]) for tree in trees if prefix in tree.arrays]
    first, expected = pieces[0], _traits(pieces[0].array, dimension)
    for tree in trees:
        if prefix not in tree.arrays:
            raise Inexpressible(f"{first.file} has it, and {tree.file} does not")
    if first.array.dimensions.count(dimension) > 1:
        raise Inexpressible(f"it has {dimension!r} twice in {first.file}")
    for piece in pieces[1:]:
        for name, value in _traits(piece.array, dimension).items():
            if repr(value) != repr(expected[name]):  # as text, since NaN is not equal to itself
                raise Inexpressible(
                    f"it has {name} {value!r} in {piece.file}, and {expected[name]!r} in "
                    f"{first.file}"
                )
        if piece.array.digest != first.array.digest:
            raise Inexpressible(
                f"it lacks the dimension {dimension!r}, and has other values in {piece.file} than "
                f"in {first.file}"
            )
    return pieces


def _in_order(trees: Sequence[Tree], dimension: str) -> list[Tree]:
    """By the coordinate if that rises, or falls, within every file. Otherwise as they are given."""
    found = [p for p, array in trees[0].arrays.items() if array.is_coordinate(p, dimension)]
    if not found:
        return list(trees)
    prefix = min(found, key=len)
    try:
        pieces = _pieces(trees, prefix, dimension)
    except Inexpressible:  # which is told with the other variables' problems
        return list(trees)
    axes: list[Any] = [piece.array.values for piece in pieces]
    if axes[0].dtype.kind not in "iuf" or any(np.isnan(axis).any() for axis in axes):
        return list(trees)
    rises = all((axis[1:] >= axis[:-1]).all() for axis in axes)
    if not rises and not all((axis[1:] <= axis[:-1]).all() for axis in axes):
        return list(trees)
    spans = sorted((axis.min(), axis.max(), i) for i, axis in enumerate(axes) if axis.size)
    for (_, end, earlier), (start, _, later) in itertools.pairwise(spans):
        if start <= end:
            raise ValueError(
                f"{trees[later].file} overlaps {trees[earlier].file}: its {dimension!r} starts at "
                f"{start}, and the other's goes up to {end}. No repack option mends that."
            )
    ordered = [trees[i] for _, _, i in (spans if rises else reversed(spans))]
    return ordered + [tree for tree, axis in zip(trees, axes, strict=True) if not axis.size]


def _remedy(prefix: str, pieces: Sequence[_Piece], axis: int) -> list[str]:
    """Names the codec too, which repack could otherwise choose anew for each file."""
    first = pieces[0].array
    chunks = [max(1, min(pair)) for pair in zip(first.storage.chunks, first.shape, strict=True)]
    chunks[axis] = math.gcd(chunks[axis], *(piece.array.shape[axis] for piece in pieces))
    names = (_REPACK_CODECS.get(codec["id"]) for codec in first.storage.codecs)
    path, codec = "/" + prefix[:-1], next(filter(None, names), "gzip")
    return ["--chunks", f"{path}={'x'.join(map(str, chunks))}", "--codec", f"{path}={codec}"]


def _misalignment(pieces: Sequence[_Piece], axis: int) -> str | None:
    first, expected = pieces[0], pieces[0].array.storage
    for piece in pieces:
        storage, length = piece.array.storage, piece.array.shape[axis]
        if tuple(storage.chunks) != tuple(expected.chunks):
            return (
                f"its chunks are {tuple(storage.chunks)} in {piece.file}, and "
                f"{tuple(expected.chunks)} in {first.file}"
            )
        if storage.codecs != expected.codecs:
            here, there = ([codec["id"] for codec in each.codecs] for each in (storage, expected))
            return f"its filters are {here} in {piece.file}, and {there} in {first.file}"
        if length % storage.chunks[axis] and piece is not pieces[-1]:
            return (
                f"its {length} steps in {piece.file} end within a chunk of {storage.chunks[axis]}"
            )
    return None


def _joined(prefix: str, pieces: Sequence[_Piece], dimension: str) -> Array:
    first = pieces[0].array
    if dimension not in first.dimensions:
        return first
    axis = first.dimensions.index(dimension)
    length = sum(piece.array.shape[axis] for piece in pieces)
    shape = (*first.shape[:axis], length, *first.shape[axis + 1 :])
    if math.prod(shape) == 0:
        return replace(first, shape=shape)
    pieces = [piece for piece in pieces if piece.array.shape[axis]]
    values = [piece.array.values for piece in pieces if piece.array.values is not None]
    if len(values) == len(pieces):
        # Without the dtype, numpy would change to the machine's byte order.
        whole = np.concatenate(values, axis, dtype=values[0].dtype)
        return replace(first, shape=shape, storage=copied(whole))
    if reason := _misalignment(pieces, axis):
        raise _Misaligned(reason, _remedy(prefix, pieces, axis))
    storage = Storage(pieces[0].array.storage.chunks, pieces[0].array.storage.codecs)
    before = 0
    for piece in pieces:
        for index, place in piece.array.storage.references.items():
            storage.references[(*index[:axis], before + index[axis], *index[axis + 1 :])] = place
        before += piece.array.shape[axis] // storage.chunks[axis]
    return replace(first, shape=shape, storage=storage)


def _shared(attributes: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """One file's value of any other attribute would be false of the whole."""
    return {
        name: value
        for name, value in attributes[0].items()
        if all(json.dumps(other.get(name)) == json.dumps(value) for other in attributes[1:])
    }


def join(trees: Sequence[Tree], dimension: str) -> Tree:
    """The trees must have been made for this dimension. Raises ValueError."""
    for tree in trees:
        if not any(dimension in array.dimensions for array in tree.arrays.values()):
            raise ValueError(f"no variable of {tree.file} has the dimension {dimension!r}")
    trees = _in_order(trees, dimension)
    result = Tree(trees[0].file)
    for prefix in dict.fromkeys(prefix for tree in trees for prefix in tree.groups):
        result.groups[prefix] = _shared([tree.groups.get(prefix, {}) for tree in trees])
    problems, options, dropped = [], [], []
    for prefix in dict.fromkeys(prefix for tree in trees for prefix in tree.arrays):
        path = "/" + prefix[:-1]
        try:
            pieces = _pieces(trees, prefix, dimension)
            attributes = [piece.array.attributes for piece in pieces]
            shared = _shared(attributes)
            result.arrays[prefix] = replace(_joined(prefix, pieces, dimension), attributes=shared)
        except _Misaligned as reason:
            problems.append(f"{path!r}: {reason}")
            options += reason.options
        except Inexpressible as reason:
            problems.append(f"{path!r}: {reason}; no repack option mends that")
        else:
            names = set().union(*attributes) - {*shared, *_EXPECTED_TO_DIFFER, "calendar"}
            dropped += [f"{name!r} of {path!r}" for name in sorted(names)]
    if problems:
        raise ValueError(
            f"these variables cannot be joined along {dimension!r}. Name them in `skip` to leave "
            "them out:"
            + "".join(f"\n  {problem}" for problem in problems)
            + (
                "\nTo line up the chunks and filters, repack all the files:"
                f"\n  h5press repack {shlex.join(options)} IN OUT"
                if options
                else ""
            )
        )
    if dropped:
        message = f"attributes that differ between the files are left out: {', '.join(dropped)}"
        warnings.warn(message, stacklevel=3)
    return result
