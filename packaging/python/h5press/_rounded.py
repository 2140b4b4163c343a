"""Rounding of xarray objects in memory, so that any engine and any codec can save them."""

from __future__ import annotations

import functools
import math
from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _packing, _rules, _trees
from ._filters import Predict
from ._native import integer
from ._rules import Aim, Rounding, Statement, Wish

if TYPE_CHECKING:
    import xarray

_Data = TypeVar("_Data")

_MOST_DIGITS = 19
_KINDS = {"digits", "bits", "significant", "error"}
# netCDF4-python would round again whatever is saved with these.
_OBEYED = ("least_significant_digit", "significant_digits", "quantize_mode")


def _share(text: str) -> float:
    try:
        if text.endswith("%") and 0 < (percent := float(text[:-1])) <= 100:
            return percent / 100
    except ValueError:
        pass
    raise ValueError(f"error must be a number, or a share such as '0.1%', not {text!r}")


def _wish(
    digits: int | None = None,
    bits: int | None = None,
    significant: int | None = None,
    error: float | str | None = None,
) -> Wish | None:
    if sum(value is not None for value in (digits, bits, significant, error)) > 1:
        raise ValueError("give only one of digits, bits, significant and error")
    if significant is not None:
        bits = math.ceil(integer("significant", significant, 1, _MOST_DIGITS) * math.log2(10))
    share = 0.0
    if isinstance(error, str):
        error = share = _share(error)
    rounding = Predict(digits, bits, error=error).rounding
    return Wish(rounding, share) if rounding.mode else None


def _own_wish(choice: Mapping[str, Any] | None) -> Wish | None:
    if choice is None:
        return None
    if not isinstance(choice, Mapping) or not choice.keys() <= _KINDS:
        raise TypeError(f"expected a rounding such as {{'bits': 8}}, or None, not {choice!r}")
    return _wish(**choice)


def _values_at_hand(variable: xarray.Variable) -> NDArray[Any]:
    """All of them, or a dask array's first and last chunk. They show which extremes were spared."""
    if variable.chunks is None or variable.size == 0:
        return variable.values
    blocks = _trees.Blocks(variable)
    return np.concatenate([blocks.read(index).ravel() for index in {0, blocks.count - 1}])


def _apply(
    variable: xarray.Variable, facts: _rules.Variable, rounding: Rounding
) -> xarray.Variable:
    if variable.chunks is not None:
        lazy: Any = variable.data
        round_block = functools.partial(facts.round, rounding=rounding)
        values = lazy.map_blocks(round_block, dtype=variable.dtype, meta=lazy._meta)
    else:
        values = facts.round(variable.values, rounding)
    result = variable.copy(deep=False, data=values)
    result.attrs = {}
    for name, value in variable.attrs.items():
        if facts.outdates(rounding, name, value):
            continue
        if _rules.statement(name) == Statement.EXTREMES:
            value = facts.restate(rounding, _values_at_hand(result), value)
        result.attrs[name] = value
    result.attrs[_rules.RECORD] = facts.record(rounding)
    result.encoding = {key: each for key, each in variable.encoding.items() if key not in _OBEYED}
    return result


def _unpacked(variable: xarray.Variable) -> xarray.Variable:
    """Without its packing, which would round it again, or what is stated in packed units."""
    result = variable.copy(deep=False)
    result.encoding = _packing.without_packing(variable)
    if _packing.is_scaled(variable.encoding):
        result.attrs = {
            name: value
            for name, value in variable.attrs.items()
            if _rules.statement(name) not in _rules.LIMITS
        }
    return result


def _round_member(member: _trees.Member, wish: Wish, aim: Aim) -> xarray.Variable | None:
    """The rounded variable, or None if it stays exact."""
    variable, reason, advice = member.variable, None, None
    if variable.dtype.kind not in "fc":
        reason = "it holds no floats"
    elif _packing.is_packed(variable) and aim == Aim.FOR_ALL:
        reason = "it is packed, or will be saved as integers"
        advice = "name it in `variables` to save it as rounded floats"
    else:
        variable = _unpacked(variable) if _packing.is_packed(variable) else variable
        metadata = (*variable.attrs.items(), *variable.encoding.items())
        facts, blocks = _rules.Variable.describe(variable.dtype, metadata), _trees.Blocks(variable)
        rounding, reason, suggestion = facts.decide(wish, aim, member.convention, blocks)
        if reason is None:
            return _apply(variable, facts, rounding)
        advice = suggestion and f"try variables={{{member.label!r}: dict({suggestion})}}"
    if aim == Aim.FOR_THIS:
        raise ValueError(f"cannot round {member.label!r}, because {reason}")
    _trees.tell_exact(member, reason, advice)
    return None


def _with_variables(dataset: xarray.Dataset, new: Mapping[Hashable, Any]) -> xarray.Dataset:
    coordinates = {name: new[name] for name in new if name in dataset.coords}
    return dataset.assign_coords(coordinates).assign(
        {name: new[name] for name in new if name not in coordinates}
    )


def rounded(
    data: _Data,
    *,
    digits: int | None = None,
    bits: int | None = None,
    significant: int | None = None,
    error: float | str | None = None,
    variables: Mapping[Hashable, Mapping[str, Any] | None] | None = None,
) -> _Data:
    """A copy of an xarray Dataset, DataArray or DataTree with its measurements rounded.

    Any engine and any codec can save it. Give one of `digits` (decimal places), `bits` (of the
    mantissa), `significant` (digits) and `error`, which is a bound or a share of each variable's
    range, such as "0.1%".

    As in `h5press repack`, that leaves out coordinates, counts, packed variables and whatever it
    would flatten. A warning names each that is packed, or that another rounding would suit. The
    logger "h5press" gives the other reasons, at level INFO.

    `variables` overrides those rules with a rounding for each name, as in `{"rain": {"bits": 8}}`,
    or None to stay exact. In a tree, "/a/t" is one variable and "t" all of that name. A packed
    variable that is named loses its packing, and the valid range in packed units. Raises ValueError
    if a named variable is absent or cannot be rounded.

    Each rounded variable records that in its attribute `h5press_rounding`. Dask arrays stay lazy,
    though a few chunks are computed as a sample, or all of them for a share of the range.
    """
    import xarray

    general = _wish(digits, bits, significant, error)
    if general is None and not variables:
        raise ValueError("give one of digits, bits, significant and error, or some variables")
    datasets = _trees.groups(data)
    members = _trees.members(datasets)
    own = _trees.match(members, {key: _own_wish(each) for key, each in (variables or {}).items()})
    new: dict[str, dict[Hashable, xarray.Variable]] = {path: {} for path in datasets}
    for member in members:
        wish = own.get(member.path, general)
        aim = Aim.FOR_THIS if member.path in own else Aim.FOR_ALL
        if wish and (variable := _round_member(member, wish, aim)) is not None:
            new[member.group][member.name] = variable

    results = {path: _with_variables(dataset, new[path]) for path, dataset in datasets.items()}
    result: Any = results["/"]
    if isinstance(data, xarray.DataArray):
        result = result[_trees.array_name(data)]
        result.name = data.name
    elif not isinstance(data, xarray.Dataset):
        result = xarray.DataTree.from_dict(results, name=getattr(data, "name", None))
    return result  # type: ignore[no-any-return]
