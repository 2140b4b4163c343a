"""The rules for rounding, which libh5press holds for the command and this package alike.

The structures mirror those of lib/rules/binding.c. Nothing here knows xarray.
"""

from __future__ import annotations

import ctypes
import enum
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ._native import library

RECORD = "h5press_rounding"


class Aim(enum.IntEnum):
    """How a rounding came to be asked of a variable."""

    FOR_ALL = 0  # so the rules decide
    FOR_THIS = 2  # by its name, which overrides them


class Statement(enum.IntEnum):
    """What an attribute says, as in lib/rules/variable.h."""

    NOTHING, MISSING, CODE, VALID_MIN, VALID_MAX, VALID_RANGE, SCALE, OFFSET = range(8)
    RECORD, PRECISION, EXTREMES = range(8, 11)


LIMITS = {Statement.VALID_MIN, Statement.VALID_MAX, Statement.VALID_RANGE}
CHANGED_BY_ROUNDING = {Statement.RECORD, Statement.PRECISION, Statement.EXTREMES}


class Rounding(NamedTuple):
    """predict's mode and precision."""

    mode: int = 0
    precision: int = 0


class Wish(NamedTuple):
    """What the user asked for. A share of the range becomes a bound once the range is known."""

    rounding: Rounding
    share_of_range: float = 0.0


class Decision(NamedTuple):
    rounding: Rounding
    reason: str | None  # why the variable stays exact
    suggestion: str | None  # such as "bits=8"


class Node(NamedTuple):
    """A group or a variable. The first is the root, and `parent` is a place in their list."""

    parent: int
    is_group: bool
    name: str
    attributes: Mapping[Any, Any]


class Blocks(Protocol):
    """A variable's values, in blocks that are numbered in the order of the values."""

    shape: tuple[int, ...]
    count: int
    cost: int  # of reading one, in bytes

    def read(self, index: int) -> NDArray[Any]: ...


class _Node(ctypes.Structure):
    _fields_ = (
        ("parent", c_size_t),
        ("is_group", c_int),
        ("name", c_char_p),
        ("text_count", c_size_t),
        ("attributes", POINTER(c_char_p)),
        ("texts", POINTER(c_char_p)),
        ("reason", c_int),
    )


class _Error(ctypes.Structure):
    _fields_ = (("text", ctypes.c_char * 1024), ("cause", c_int))


_Rounding = c_int * 2
_Count = ctypes.CFUNCTYPE(c_bool, c_void_p, POINTER(c_uint64), POINTER(c_uint64))
_Survey = ctypes.CFUNCTYPE(c_bool, c_void_p, c_uint64, c_void_p)
_FindEnds = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p)


class _Request(ctypes.Structure):
    _fields_ = (
        ("rounding", _Rounding),
        ("share_of_range", c_double),
        ("aim", c_int),
        ("predict_level", c_int),
        ("convention", c_int),
        ("rank", c_int),
        ("shape", POINTER(c_uint64)),
        ("context", c_void_p),
        ("count", _Count),
        ("survey", _Survey),
        ("find_ends", _FindEnds),
    )


class _Decision(ctypes.Structure):
    _fields_ = (("rounding", _Rounding), ("reason", c_int), ("suggestion", _Rounding))


def _bind(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(library, f"h5press_rules_{name}")
    function.restype, function.argtypes = result, arguments
    return function


_apply_conventions = _bind("apply_conventions", c_bool, c_void_p, c_size_t)
_reason_text = _bind("reason_text", c_char_p, c_int)
describes_others = _bind("describe_others", c_bool, c_int)
_variable_bytes = _bind("variable_bytes", c_size_t)
_start = _bind("start", None, c_void_p, c_size_t, c_size_t)
_note = _bind("note", None, c_void_p, c_char_p, c_char_p, c_size_t, c_double, c_bool)
_statement = _bind("statement", c_int, c_char_p)
_marker = _bind("marker", c_double, c_void_p, c_size_t)
_survey = _bind("survey", None, c_void_p, c_void_p, c_int, c_void_p)
_add_to_ends = _bind("add_to_ends", None, c_void_p, c_void_p, c_size_t, c_void_p)
_decide = _bind("decide", c_bool, c_void_p, c_void_p, c_void_p, c_void_p)
_round = _bind("round", None, c_void_p, c_void_p, c_void_p, c_size_t)
_outdates = _bind("outdates", c_bool, c_void_p, c_void_p, c_char_p, c_bool)
_restate = _bind("restate", c_double, c_void_p, c_void_p, c_void_p, c_size_t, c_double)
_record = _bind("record", c_bool, c_void_p, c_void_p, c_void_p)


def _as_bytes(text: object) -> bytes:
    return text if isinstance(text, bytes) else str(text).encode(errors="replace")


def _texts(value: Any) -> list[bytes]:
    items = value.ravel() if isinstance(value, np.ndarray) else value
    items = items if isinstance(items, list | tuple | np.ndarray) else [items]
    return [_as_bytes(item) for item in items if isinstance(item, str | bytes)]


def statement(name: object) -> Statement:
    return Statement(_statement(_as_bytes(name)))


def find_conventions(nodes: Sequence[Node]) -> list[int]:
    """For each node, the reason that a convention gives to keep it exact, or 0."""
    entries = (_Node * len(nodes))()
    for index, node in enumerate(nodes):
        pairs = [
            (_as_bytes(name), text)
            for name, value in node.attributes.items()
            for text in _texts(value) or [b""]
        ]
        names, texts = ((c_char_p * len(pairs))(*(pair[i] for pair in pairs)) for i in range(2))
        name = _as_bytes(node.name)
        entries[index] = _Node(node.parent, node.is_group, name, len(pairs), names, texts)
    if not _apply_conventions(entries, len(nodes)):
        raise MemoryError("h5press cannot hold the outline of the data")
    return [entry.reason for entry in entries]


def _record_text(state: bytes | None, rounding: Iterable[int]) -> str:
    result = _Error()
    if not _record(state, _Rounding(*rounding), byref(result)):
        raise ValueError(result.text.decode())
    return str(result.text.decode())


def _notes(name: object, value: Any) -> Iterator[tuple[bytes | None, int, float, bool]]:
    """Each text of an attribute, then each number with its index and whether it is a float32."""
    if statement(name) == Statement.NOTHING:
        return
    for text in _texts(value):
        yield text, 0, 0.0, False
    numbers = np.ravel(value)
    if numbers.dtype.kind == "c":
        numbers = numbers.view(numbers.real.dtype)
    if numbers.dtype.kind in "iuf":
        for index, number in enumerate(numbers.tolist()):
            yield None, index, number, numbers.dtype == np.float32


@dataclass(frozen=True)
class Variable:
    """What a variable's type and attributes say of its values. It can be pickled."""

    dtype: np.dtype[Any]
    state: bytes

    @classmethod
    def describe(cls, dtype: np.dtype[Any], attributes: Iterable[tuple[Any, Any]]) -> Variable:
        parts = {"f4": 1, "f8": 1, "c8": 2, "c16": 2}.get(f"{dtype.kind}{dtype.itemsize}", 0)
        size = dtype.itemsize // parts if parts else np.dtype(float).itemsize
        state = ctypes.create_string_buffer(_variable_bytes())
        _start(state, parts, size)
        for name, value in attributes:
            for note in _notes(name, value):
                _note(state, _as_bytes(name), *note)
        return cls(dtype.newbyteorder("="), state.raw)

    @property
    def markers(self) -> list[float]:
        """The finite values that are declared to be no data."""
        numbers = (_marker(self.state, index) for index in itertools.count())
        return list(itertools.takewhile(math.isfinite, numbers))

    def decide(
        self, wish: Wish, aim: Aim, convention: int, blocks: Blocks, predict_level: int = 0
    ) -> Decision:
        """With no level, the rounding is one that suits any codec."""
        failures: list[BaseException] = []

        def each(indexes: Iterable[int]) -> Iterator[NDArray[Any]]:
            try:
                for index in indexes:
                    yield np.ascontiguousarray(blocks.read(index), self.dtype)
            except BaseException as failure:  # ctypes would only print it
                failures.append(failure)

        def count(_: int, number: Any, cost: Any) -> bool:
            number[0], cost[0] = blocks.count, blocks.cost
            return True

        def survey(_: int, index: int, into: int) -> bool:
            for block in each([index]):
                _survey(into, block.ctypes.data, block.ndim, (c_uint64 * block.ndim)(*block.shape))
            return not failures

        def find_ends(_: int, ends: int) -> bool:
            for block in each(range(blocks.count)):
                _add_to_ends(self.state, block.ctypes.data, block.nbytes, ends)
            return not failures

        rank = len(blocks.shape)
        request = _Request(
            rounding=_Rounding(*wish.rounding),
            share_of_range=wish.share_of_range,
            aim=aim,
            predict_level=predict_level,
            convention=convention,
            rank=rank,
            shape=(c_uint64 * rank)(*blocks.shape),
            count=_Count(count),
            survey=_Survey(survey),
            find_ends=_FindEnds(find_ends),
        )
        decision, error = _Decision(), _Error()
        if not _decide(self.state, byref(request), byref(decision), byref(error)):
            raise failures[0] if failures else RuntimeError(error.text.decode())
        return Decision(
            Rounding(*decision.rounding),
            _reason_text(decision.reason).decode() if decision.reason else None,
            _record_text(None, decision.suggestion) if decision.suggestion[0] else None,
        )

    def round(self, values: NDArray[Any], rounding: Rounding) -> NDArray[Any]:
        """A rounded copy, of the same type."""
        copy = np.array(values, self.dtype, order="C")
        _round(self.state, _Rounding(*rounding), copy.ctypes.data, copy.nbytes)
        return copy.astype(values.dtype, copy=False)

    def record(self, rounding: Rounding) -> str:
        """The text of the record, once the variable has had this rounding too."""
        return _record_text(self.state, rounding)

    def outdates(self, rounding: Rounding, name: object, value: Any) -> bool:
        """Whether the rounding makes an attribute false beyond repair."""
        if statement(name) not in CHANGED_BY_ROUNDING:
            return False
        is_text = np.asarray(value).dtype.kind not in "iuf"
        return bool(_outdates(self.state, _Rounding(*rounding), _as_bytes(name), is_text))

    def restate(self, rounding: Rounding, rounded: NDArray[Any], extremes: Any) -> Any:
        """What an attribute such as actual_range must say of the rounded values."""
        values, stated = np.ascontiguousarray(rounded, self.dtype), np.asarray(extremes)
        arguments = (self.state, _Rounding(*rounding), values.ctypes.data, values.nbytes)
        restated = [_restate(*arguments, extreme) for extreme in stated.ravel().tolist()]
        return np.array(restated).astype(stated.dtype).reshape(stated.shape)[()]
