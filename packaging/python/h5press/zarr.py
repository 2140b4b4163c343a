"""The codec for Zarr format 3. It needs zarr-python 3.1, and no HDF5."""

import asyncio
from dataclasses import dataclass
from typing import Any

import numpy as np
import zarr

if zarr.__version__.startswith(("2.", "3.0.")):
    raise ImportError(
        f"Zarr format 3 needs zarr-python 3.1 or later, and this is {zarr.__version__}. "
        "h5press.numcodecs has the codec for format 2."
    )

from zarr.abc.codec import ArrayBytesCodec
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer
from zarr.registry import register_codec

from . import _codec
from ._settings import CODEC_NAME, PredictSettings
from ._zarr_chains import watch_zarr

__all__ = ["Predict"]


def _stored_dtype(spec: ArraySpec) -> np.dtype[Any]:
    """Format 3's metadata has no byte order, so chunks are always little-endian."""
    return spec.dtype.to_native_dtype().newbyteorder("<")


@dataclass(frozen=True)
class Predict(PredictSettings, ArrayBytesCodec):
    """predict, as an array's `serializer`, with or without shards. Give `compressors=None` with it.

    It takes any type of a fixed size, and raises ValueError for a damaged chunk. It is lossless
    unless one of `digits` (decimal places), `bits` (of the mantissa) and `error` (an absolute
    bound) rounds floats. `level` 1 is the fastest, and 2 the smallest.

    Rounding leaves the array's fill value alone, and rounds nothing onto it. `fill` is for an array
    whose missing values are marked by an attribute instead, as xarray marks them, and cannot be 0.
    Markers such as -999.9 and 1e20 are kept without it.

    Any filter may come before the lossless codec. Rounding floats after one that would change the
    error, such as Delta or ScaleOffset, raises ValueError when the array is made. An existing array
    is then written exactly. Transpose, casts, BitRound and Quantize are accepted.
    """

    is_fixed_size = False

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Predict":
        return cls.from_config(data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        return {"name": CODEC_NAME, "configuration": self.configuration()}

    def evolve_from_array_spec(self, array_spec: ArraySpec) -> "Predict":
        """Zarr calls this when an array is made or opened, so that is when a misfit is refused."""
        _codec.check_dtype(array_spec.dtype.to_native_dtype())
        self._fill_of(array_spec)
        return self

    def _fill_of(self, spec: ArraySpec) -> Any:
        """The one value that rounding is to leave alone."""
        dtype = _stored_dtype(spec)
        if not self.rounds or dtype.kind not in "fc":
            return None
        own = spec.fill_value
        if self.fill is None:
            return own
        if np.isfinite(own) and own not in (0, dtype.type(self.fill)):
            raise ValueError(
                f"{CODEC_NAME} can keep one value from being rounded, but fill is {self.fill} and "
                f"the array's fill value is {own}"
            )
        return self.fill

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError("the size depends on the values")

    def _encode_sync(self, chunk_array: NDBuffer, chunk_spec: ArraySpec) -> Buffer:
        # A filter may hand on its bytes under another type or shape than it declares, as BitRound
        # and Delta do. It will be given them back under the declared ones.
        given = chunk_array.as_numpy_array()
        flat = np.asarray(given, given.dtype.newbyteorder("<")).ravel()
        values = flat.view(_stored_dtype(chunk_spec)).reshape(chunk_spec.shape)
        chunk = _codec.encode(values, self.for_library(), self._fill_of(chunk_spec))
        return chunk_spec.prototype.buffer.from_bytes(chunk)

    def _decode_sync(self, chunk_bytes: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        chunk = np.ascontiguousarray(chunk_bytes.as_numpy_array())
        stored = _stored_dtype(chunk_spec)
        values = _codec.decode_array(chunk, _codec.Settings(), chunk_spec.shape, stored)
        values = values.astype(chunk_spec.dtype.to_native_dtype(), copy=False)
        return chunk_spec.prototype.nd_buffer.from_numpy_array(values)

    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer:
        return await asyncio.to_thread(self._encode_sync, chunk_data, chunk_spec)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        return await asyncio.to_thread(self._decode_sync, chunk_data, chunk_spec)


register_codec(CODEC_NAME, Predict)
watch_zarr()
