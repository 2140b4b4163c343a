"""numpy arrays through libh5press's codec interface, which needs no HDF5.

The structures mirror those of h5press_codec.h. Each thread has one context, which holds its scratch
memory and is configured anew for every chunk. So the codecs built on this have no state but their
settings, and can be pickled and shared between threads.
"""

import ctypes
import math
import threading
import weakref
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import library

Bytes = NDArray[np.uint8]

_MAX_RANK, _MAX_MEMBER_RANK = 32, 3
_OK, _NO_MEMORY = 0, 2
_BYTES, _UNSIGNED, _SIGNED, _FLOAT, _COMPLEX, _COMPOUND = range(6)
# By numpy's letters. Booleans and times are integers, and long doubles are only bytes.
_TYPES = {
    **dict.fromkeys(("b1", "u1", "u2", "u4", "u8"), _UNSIGNED),
    **dict.fromkeys(("i1", "i2", "i4", "i8", "m8", "M8"), _SIGNED),
    **dict.fromkeys(("f2", "f4", "f8"), _FLOAT),
    **dict.fromkeys(("c8", "c16"), _COMPLEX),
}


class _Member(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("big_endian", ctypes.c_int),
        ("size", ctypes.c_size_t),
        ("offset", ctypes.c_size_t),
        ("rank", ctypes.c_int),
        ("shape", ctypes.c_uint64 * _MAX_MEMBER_RANK),
    )


class _Array(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("big_endian", ctypes.c_int),
        ("element_size", ctypes.c_size_t),
        ("rank", ctypes.c_int),
        ("shape", ctypes.c_uint64 * _MAX_RANK),
        ("fill", ctypes.c_char_p),
        ("members", ctypes.POINTER(_Member)),
        ("member_count", ctypes.c_size_t),
        ("reserved", ctypes.c_size_t * 8),
    )


class Settings(ctypes.Structure):
    _fields_ = (
        ("codec", ctypes.c_char_p),
        ("level", ctypes.c_int),
        ("shuffle", ctypes.c_int),
        ("mode", ctypes.c_int),
        ("precision", ctypes.c_int),
        ("error", ctypes.c_double),
        ("reserved", ctypes.c_size_t * 8),
    )


_POINTER, _SIZE = ctypes.c_void_p, ctypes.c_size_t
library.h5press_codec_create.restype = _POINTER
library.h5press_codec_destroy.argtypes = [_POINTER]
library.h5press_codec_message.argtypes = [_POINTER]
library.h5press_codec_message.restype = ctypes.c_char_p
library.h5press_codec_configure.argtypes = [_POINTER, _POINTER, _POINTER]
library.h5press_codec_bound.argtypes = [_POINTER]
library.h5press_codec_bound.restype = _SIZE
library.h5press_codec_peek.argtypes = [_POINTER, _POINTER, _SIZE, _POINTER, _POINTER]
library.h5press_codec_encode.argtypes = [_POINTER, _POINTER, _SIZE, _POINTER, _SIZE, _POINTER]
library.h5press_codec_decode.argtypes = library.h5press_codec_encode.argtypes


def _type_of(dtype: np.dtype[Any]) -> int:
    return _TYPES.get(f"{dtype.kind}{dtype.itemsize}", _BYTES)


def _is_big_endian(dtype: np.dtype[Any]) -> bool:
    return dtype.str.startswith(">")


def _members(dtype: np.dtype[Any], start: int = 0) -> Iterator[_Member]:
    """The numbers in a structured type, those of nested structures among them."""
    fields: Any = dtype.fields or {}
    for name in dtype.names or ():
        field, offset = fields[name][0], start + fields[name][1]
        if field.names:
            yield from _members(field, offset)
        elif field.itemsize > 0:
            shape = field.shape if field.ndim <= _MAX_MEMBER_RANK else (math.prod(field.shape),)
            value = field.base
            yield _Member(
                _type_of(value), _is_big_endian(value), value.itemsize, offset, len(shape), shape
            )


def check_dtype(dtype: np.dtype[Any]) -> None:
    if dtype.hasobject:
        raise TypeError(f"h5press needs elements of a fixed size, and {dtype} has none")


def _describe(values: NDArray[Any], fill: Any) -> _Array:
    dtype = values.dtype
    check_dtype(dtype)
    shape = values.shape if values.ndim <= _MAX_RANK else values.squeeze().shape
    array = _Array(_type_of(dtype), _is_big_endian(dtype), dtype.itemsize, len(shape), shape)
    if members := sorted(_members(dtype), key=lambda member: member.offset):
        array.type = _COMPOUND
        array.members = (_Member * len(members))(*members)
        array.member_count = len(members)
    if fill is not None and array.type in (_FLOAT, _COMPLEX):
        with np.errstate(over="ignore"):
            array.fill = np.array(fill, dtype).tobytes()
    return array


class _Context:
    def __init__(self) -> None:
        self.handle = library.h5press_codec_create()
        if not self.handle:
            raise MemoryError("h5press cannot make a codec context")
        # Not at exit, when a daemon thread may still be using it.
        finalizer: Any = weakref.finalize(self, library.h5press_codec_destroy, self.handle)
        finalizer.atexit = False

    def call(self, function: Any, *arguments: Any) -> None:
        status = function(self.handle, *arguments)
        if status != _OK:
            message = library.h5press_codec_message(self.handle).decode(errors="replace")
            raise (MemoryError if status == _NO_MEMORY else ValueError)(f"h5press: {message}")

    def transform(self, function: Any, source: NDArray[Any], target: NDArray[Any]) -> int:
        """Encode or decode, and return the length of the result."""
        length = _SIZE()
        buffers = (source.ctypes.data, source.nbytes, target.ctypes.data, target.nbytes)
        self.call(function, *buffers, ctypes.byref(length))
        return length.value


_threads = threading.local()


def _configured(array: _Array | None, settings: Settings) -> _Context:
    if not hasattr(_threads, "context"):
        _threads.context = _Context()
    context: _Context = _threads.context
    described = None if array is None else ctypes.byref(array)
    context.call(library.h5press_codec_configure, described, ctypes.byref(settings))
    return context


def encode(values: NDArray[Any], settings: Settings, fill: Any = None) -> bytes:
    """The chunk for an array that is not empty, taken in C order. Rounding leaves `fill` alone."""
    values = np.asarray(values, order="C")
    context = _configured(_describe(values, fill), settings)
    chunk = np.empty(library.h5press_codec_bound(context.handle), np.uint8)
    return chunk[: context.transform(library.h5press_codec_encode, values, chunk)].tobytes()


def decode_array(
    chunk: Bytes, settings: Settings, shape: tuple[int, ...], dtype: np.dtype[Any]
) -> NDArray[Any]:
    """Raises ValueError if the chunk is damaged, or holds another size or type."""
    values = np.empty(shape, dtype)
    context = _configured(_describe(values, None), settings)
    context.transform(library.h5press_codec_decode, chunk, values)
    return values


def decode_bytes(chunk: Bytes, settings: Settings) -> Bytes:
    """The bytes that a chunk holds, however many. Raises ValueError if it is damaged."""
    context = _configured(None, settings)
    size = _SIZE()
    context.call(
        library.h5press_codec_peek, chunk.ctypes.data, chunk.nbytes, None, ctypes.byref(size)
    )
    values = np.empty(size.value, np.uint8)
    context.transform(library.h5press_codec_decode, chunk, values)
    return values
