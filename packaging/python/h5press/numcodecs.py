"""Codecs for numcodecs, and so for Zarr format 2 and kerchunk. They need no HDF5."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np
from numcodecs import Shuffle, register_codec
from numcodecs.abc import Codec
from numpy.typing import NDArray

from . import _codec
from ._codec import Bytes, Settings
from ._settings import CODEC_NAME, PredictSettings
from ._zarr_chains import watch_zarr

__all__ = ["HDF5Filter", "Predict"]

# A predict chunk is never empty, and none starts with this byte.
_EMPTY_ARRAY = b"\0"


def _in_memory_order(buffer: Any) -> NDArray[Any]:
    """An array whose C order is the order of the bytes that numcodecs takes a buffer to hold."""
    array = buffer if isinstance(buffer, np.ndarray) else np.asarray(memoryview(buffer))
    return array.T if array.flags.f_contiguous and not array.flags.c_contiguous else array


def _bytes_of(buffer: Any) -> Bytes:
    return np.ascontiguousarray(_in_memory_order(buffer)).reshape(-1).view(np.uint8)


def _deliver(decoded: Bytes, out: Any) -> Any:
    if out is None:
        return decoded
    target = _in_memory_order(out)
    if target.nbytes != decoded.nbytes:
        raise ValueError(f"the chunk holds {decoded.nbytes} bytes, and `out` has {target.nbytes}")
    target[...] = decoded.view(target.dtype).reshape(target.shape)
    return out


@dataclass(frozen=True)
class Predict(PredictSettings, Codec):  # type: ignore[misc]
    """predict, as the compressor of an array in Zarr format 2.

    It takes any type of a fixed size, and raises ValueError for a damaged chunk. It is lossless
    unless one of `digits` (decimal places), `bits` (of the mantissa) and `error` (an absolute
    bound) rounds floats. `level` 1 is the fastest, and 2 the smallest.

    Zarr does not show it the fill value, so give that as `fill`, which cannot be 0. Rounding leaves
    it alone, and rounds nothing onto it. Markers such as -999.9 and 1e20 are kept without it.

    Any filter may come before the lossless codec. Rounding floats after one that would change the
    error, such as Delta or FixedScaleOffset, raises ValueError when the array is made. An existing
    array is then written exactly. Casts, BitRound and Quantize are accepted.
    """

    codec_id: ClassVar[str] = CODEC_NAME

    def encode(self, buf: Any) -> bytes:
        values = _in_memory_order(buf)
        if values.nbytes == 0:
            return _EMPTY_ARRAY
        return _codec.encode(values, self.for_library(), self.fill)

    def decode(self, buf: Any, out: Any = None) -> Any:
        """Return the array's bytes, or fill `out`. Raises ValueError if the chunk is damaged."""
        chunk = _bytes_of(buf)
        if len(chunk) == len(_EMPTY_ARRAY) and chunk.tobytes() == _EMPTY_ARRAY:
            return _deliver(np.empty(0, np.uint8), out)
        return _deliver(_codec.decode_bytes(chunk, Settings()), out)

    def get_config(self) -> dict[str, Any]:
        return {"id": self.codec_id, **self.configuration()}


@dataclass(frozen=True)
class HDF5Filter(Codec):  # type: ignore[misc]
    """An HDF5 filter whose format no codec of numcodecs has, for `h5press.references`.

    `name` is "lz4", "lzf", "bitshuffle-lz4", "bitshuffle-zstd", or "shuffle" for bytes that are
    not whole elements. `size` is that of a decoded chunk, where it is known; bitshuffle needs it.
    """

    codec_id: ClassVar[str] = "h5press.filter"

    name: str
    element_size: int = 1
    size: int | None = None

    def _shuffle(self, function: Any, data: Bytes) -> Bytes:
        """HDF5 leaves the bytes after the last whole element where they are."""
        whole = len(data) - len(data) % self.element_size
        return np.concatenate([_bytes_of(function(data[:whole])), data[whole:]])

    def encode(self, buf: Any) -> Any:
        data = _bytes_of(buf)
        if self.name == "shuffle":
            return self._shuffle(Shuffle(self.element_size).encode, data)
        return _codec.encode(data.view(f"V{self.element_size}"), Settings(self.name.encode()))

    def decode(self, buf: Any, out: Any = None) -> Any:
        chunk, settings = _bytes_of(buf), Settings(self.name.encode())
        if self.name == "shuffle":
            return _deliver(self._shuffle(Shuffle(self.element_size).decode, chunk), out)
        if self.size is None:
            return _deliver(_codec.decode_bytes(chunk, settings), out)
        shape, dtype = (self.size // self.element_size,), np.dtype(f"V{self.element_size}")
        return _deliver(_bytes_of(_codec.decode_array(chunk, settings, shape, dtype)), out)

    def get_config(self) -> dict[str, Any]:
        return {"id": self.codec_id, **asdict(self)}


register_codec(Predict)
register_codec(HDF5Filter)
watch_zarr()
