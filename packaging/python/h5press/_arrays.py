"""Zarr format 2 groups and arrays whose chunks lie elsewhere, and their form as references."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from ._chunk_index import Index
from ._pipelines import Config, Inexpressible

ZLIB: Config = {"id": "zlib"}


def _numcodec(config: Config) -> Any:
    try:
        from numcodecs import get_codec

        from . import numcodecs as _registered  # noqa: F401

        return get_codec(dict(config))
    except (ImportError, ValueError):
        raise Inexpressible(
            f"copying its chunks needs the codec {config['id']!r}; install or upgrade numcodecs"
        ) from None


def inline(values: NDArray[Any], codecs: Sequence[Config]) -> str:
    chunk = values.reshape(-1)
    for config in codecs:
        chunk = _numcodec(config).encode(chunk)
    return "base64:" + base64.b64encode(bytes(chunk)).decode()


@dataclass
class Storage:
    chunks: Sequence[int]
    codecs: list[Config] = field(default_factory=list)
    references: dict[Index, Any] = field(default_factory=dict)


def copied(values: NDArray[Any]) -> Storage:
    """The values as one chunk, which is in the references themselves."""
    codecs = [{"id": "vlen-utf8"}, ZLIB] if values.dtype.hasobject else [ZLIB]
    return Storage(values.shape, codecs, {(0,) * values.ndim: inline(values, codecs)})


@dataclass
class Array:
    shape: Index
    dimensions: list[str]
    dtype: Any  # this and the fill value are as JSON holds them
    fill: Any
    attributes: dict[str, Any]
    storage: Storage
    # For joining files: the values if they are to be copied, or their hash if they are to be equal.
    values: NDArray[Any] | None = None
    digest: bytes | None = None

    def is_coordinate(self, prefix: str, dimension: str) -> bool:
        return self.dimensions == [dimension] == prefix.split("/")[-2:-1]


@dataclass
class Tree:
    """The keys are paths with a "/" after each name. A group is only its attributes."""

    file: str
    groups: dict[str, dict[str, Any]] = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)

    def references(self) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for prefix, attributes in self.groups.items():
            result[f"{prefix}.zgroup"] = json.dumps({"zarr_format": 2})
            result[f"{prefix}.zattrs"] = json.dumps(attributes)
        for prefix, array in self.arrays.items():
            metadata = {
                "zarr_format": 2,
                "shape": array.shape,
                "chunks": array.storage.chunks,
                "dtype": array.dtype,
                "fill_value": array.fill,
                "order": "C",
                "filters": array.storage.codecs or None,
                "compressor": None,
            }
            attributes = {**array.attributes, "_ARRAY_DIMENSIONS": array.dimensions}
            result[f"{prefix}.zarray"] = json.dumps(metadata)
            result[f"{prefix}.zattrs"] = json.dumps(attributes)
            for index, place in array.storage.references.items():
                result[prefix + (".".join(map(str, index)) or "0")] = place
        return {"version": 1, "refs": result}
