"""Chunk and cache advice. The structures mirror those of h5press.h."""

import ctypes
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from ._native import check, integer, library

_MAX_RANK = 32
_LARGEST = 2**63 - 1
_ACCESS = ("balanced", "series", "slices")
_SIZES = (
    "chunk_bytes",
    "block_size",
    "cache_bytes",
    "cache_slots",
    "page_size",
    "page_buffer_bytes",
)


class _Workload(ctypes.Structure):
    _fields_ = (
        ("rank", ctypes.c_int),
        ("append_axis", ctypes.c_int),
        ("access", ctypes.c_int),
        ("flags", ctypes.c_uint),
        ("shape", ctypes.c_uint64 * _MAX_RANK),
        ("element_size", ctypes.c_size_t),
        ("sync_every", ctypes.c_uint64),
        ("block_size", ctypes.c_size_t),
        ("path", ctypes.c_char_p),
        ("reserved", ctypes.c_size_t * 8),
    )


class _Reason(ctypes.Structure):
    _fields_ = (("setting", ctypes.c_char * 24), ("text", ctypes.c_char * 232))


class _Advice(ctypes.Structure):
    _fields_ = (
        ("chunks", ctypes.c_uint64 * _MAX_RANK),
        *((name, ctypes.c_size_t) for name in _SIZES),
        ("persist_free_space", ctypes.c_int),
        ("collective", ctypes.c_int),
        ("reserved", ctypes.c_size_t * 8),
        ("reason_count", ctypes.c_int),
        ("reasons", _Reason * 12),
    )


@dataclass(frozen=True)
class Advice:
    """Settings for h5py: `chunks`, and rdcc_nbytes, rdcc_nslots, fs_page_size, page_buf_size."""

    chunks: tuple[int, ...]
    chunk_bytes: int
    block_size: int
    cache_bytes: int
    cache_slots: int
    page_size: int
    page_buffer_bytes: int
    persist_free_space: bool
    collective: bool
    reasons: dict[str, str]


def advise_chunks(
    shape: Sequence[int],
    dtype: DTypeLike,
    *,
    append_axis: int | None = None,
    sync_every: int | None = None,
    compressed: bool = False,
    cloud: bool = False,
    parallel: bool = False,
    access: Literal["balanced", "series", "slices"] = "balanced",
    block_size: int | None = None,
    path: str | os.PathLike[str] = ".",
) -> Advice:
    """Advise on data that is yet to be written, as `h5press advise` does.

    Along the append axis, `shape` holds the expected length, or 0. Without `block_size`, the file
    system that holds `path` is asked.
    """
    if access not in _ACCESS:
        raise ValueError(f"access must be one of {_ACCESS}, not {access!r}")
    rank = integer("the rank", len(shape), 1, _MAX_RANK)
    switches = (append_axis is not None, compressed, cloud, parallel)
    workload = _Workload(
        rank=rank,
        append_axis=integer("append_axis", append_axis or 0, -rank, rank - 1) % rank,
        access=_ACCESS.index(access),
        flags=sum(bool(switch) << bit for bit, switch in enumerate(switches)),
        shape=tuple(integer("a length", length, 0, _LARGEST) for length in shape),
        element_size=np.dtype(dtype).itemsize,
        sync_every=0 if sync_every is None else integer("sync_every", sync_every, 1, _LARGEST),
        block_size=0 if block_size is None else integer("block_size", block_size, 1, _LARGEST),
        path=os.fsencode(path),
    )
    result = _Advice()
    check(library.h5press_advise(ctypes.byref(workload), ctypes.byref(result)), ValueError)
    return Advice(
        chunks=tuple(result.chunks[:rank]),
        persist_free_space=bool(result.persist_free_space),
        collective=bool(result.collective),
        reasons={
            r.setting.decode(): r.text.decode() for r in result.reasons[: result.reason_count]
        },
        **{name: getattr(result, name) for name in _SIZES},
    )
