"""Refuses a Zarr array in which predict would round what a filter has made of the values.

The error bound would then hold for differences or scaled values, and not for what is read. Zarr
shows a codec nothing of those before it, so the check is added to the method that encodes an
array's metadata for its store. Arrays that exist are read as ever.
"""

import functools
import json
import re
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from ._imports import when_imported
from ._settings import CODEC_NAME, PredictSettings

# After these, an error in a value is still the same error when it is read.
_KEEP_MEANING = {"transpose", "cast_value", "astype", "bitround", "quantize"}
_OUTPUT_TYPE_SETTINGS = ("astype", "encode_dtype", "data_type")
_NEVER_ROUNDED = re.compile(r"[<>|=]?[biu]\d|u?int\d+|bool")

Codec = tuple[str, dict[str, Any]]  # its name and its settings


def _format_3_chain(codecs: list[Any]) -> Iterator[Codec]:
    for codec in codecs:
        settings = codec.get("configuration") or {}
        if codec["name"] == "sharding_indexed":
            yield from _format_3_chain(settings["codecs"])
        else:
            yield codec["name"].removeprefix("numcodecs."), settings


def _format_2_chain(metadata: dict[str, Any]) -> Iterator[Codec]:
    for codec in (*(metadata.get("filters") or ()), metadata.get("compressor")):
        if codec:
            yield codec["id"], {key: value for key, value in codec.items() if key != "id"}


def _check(document: bytes) -> None:
    if CODEC_NAME.encode() not in document:
        return
    metadata = json.loads(document)
    if metadata.get("zarr_format") == 3:
        dtype, chain = metadata["data_type"], _format_3_chain(metadata["codecs"])
    else:
        dtype, chain = metadata.get("dtype"), _format_2_chain(metadata)
    obstacle = None
    for name, settings in chain:
        rounds = name == CODEC_NAME and PredictSettings(**settings).rounds
        if rounds and obstacle and not _NEVER_ROUNDED.fullmatch(str(dtype)):
            raise ValueError(
                f"{CODEC_NAME} cannot keep its error bound if it rounds after the filter "
                f"{obstacle!r}. Leave out that filter, or the rounding."
            )
        if name not in _KEEP_MEANING:
            obstacle = name
        dtype = next(filter(None, map(settings.get, _OUTPUT_TYPE_SETTINGS)), dtype)


def _checked(encode: Callable[..., Any], document_of: Callable[[Any], bytes]) -> Callable[..., Any]:
    @functools.wraps(encode)
    def encode_and_check(*arguments: Any, **keywords: Any) -> Any:
        encoded = encode(*arguments, **keywords)
        _check(document_of(encoded))
        return encoded

    return encode_and_check


def _array_document(buffers: dict[str, Any]) -> bytes:
    return bytes(buffers[".zarray" if ".zarray" in buffers else "zarr.json"].to_bytes())


def _add_check(zarr: ModuleType) -> None:
    if zarr.__version__.startswith("2."):
        metadata = zarr.meta.Metadata2
        encode = metadata.encode_array_metadata.__func__
        metadata.encode_array_metadata = classmethod(_checked(encode, bytes))
    else:
        for metadata in (zarr.core.metadata.ArrayV2Metadata, zarr.core.metadata.ArrayV3Metadata):
            metadata.to_buffer_dict = _checked(metadata.to_buffer_dict, _array_document)


@functools.cache
def watch_zarr() -> None:
    when_imported("zarr", _add_check)
