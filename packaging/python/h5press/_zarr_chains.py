"""Refuses to make or write a Zarr array in which predict would round what a filter has made.

The error bound would then hold for differences or scaled values, and not for what is read. Zarr
shows a codec nothing of those before it, so the check is added to the methods that store an array's
metadata and its values. Reading is not checked.
"""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any

from ._imports import when_imported
from ._settings import CODEC_NAME, PredictSettings

# After these, an error in a value is still the same error when it is read.
_KEEP_MEANING = {"transpose", "cast_value", "astype", "bitround", "quantize"}
_OUTPUT_TYPE_SETTINGS = ("astype", "encode_dtype", "data_type")
_NEVER_ROUNDED = re.compile(r"[<>|=]?[biu]\d|u?int\d+|bool")
_SELECTIONS = ("basic", "orthogonal", "coordinate", "mask", "block")


def _chain(codecs: Iterable[Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """The name and the settings of each codec, from the metadata of either format."""
    for codec in codecs:
        if "id" in codec:
            yield codec["id"], {key: value for key, value in codec.items() if key != "id"}
        elif codec["name"] == "sharding_indexed":
            yield from _chain(codec["configuration"]["codecs"])
        else:
            yield codec["name"].removeprefix("numcodecs."), codec.get("configuration") or {}


def _check(dtype: Any, codecs: list[Any]) -> None:
    if CODEC_NAME not in str(codecs):
        return
    obstacle = None
    for name, settings in _chain(codecs):
        rounds = name == CODEC_NAME and PredictSettings(**settings).rounds
        if rounds and obstacle and not _NEVER_ROUNDED.fullmatch(str(dtype)):
            raise ValueError(
                f"{CODEC_NAME} cannot keep its error bound if it rounds after the filter "
                f"{obstacle!r}. Leave out that filter, or the rounding."
            )
        if name not in _KEEP_MEANING:
            obstacle = name
        dtype = next(filter(None, map(settings.get, _OUTPUT_TYPE_SETTINGS)), dtype)


def _format_2_codecs(owner: Any) -> list[Any]:
    return [codec.get_config() for codec in (*(owner.filters or ()), owner.compressor) if codec]


def _check_metadata(metadata: Any) -> None:
    is_format_2 = metadata.zarr_format == 2
    codecs = _format_2_codecs(metadata) if is_format_2 else [c.to_dict() for c in metadata.codecs]
    _check(metadata.dtype.to_native_dtype(), codecs)


def _check_first(owner: type, name: str, check: Callable[[Any], None]) -> None:
    """Makes a method check its object."""
    method = getattr(owner, name)

    @functools.wraps(method)
    def checked(self: Any, *arguments: Any, **keywords: Any) -> Any:
        check(self)
        return method(self, *arguments, **keywords)

    setattr(owner, name, checked)


def _check_writes(zarr: ModuleType, check: Callable[[Any], None]) -> None:
    """Every assignment to an array calls one of these methods."""
    for name in (f"set_{selection}_selection" for selection in _SELECTIONS):
        if hasattr(zarr.Array, name):  # zarr-python 2.13 has no blocks
            _check_first(zarr.Array, name, check)


def _watch_zarr_2(zarr: ModuleType) -> None:
    encode = zarr.meta.Metadata2.encode_array_metadata.__func__

    def check_and_encode(cls: type, meta: dict[str, Any]) -> Any:
        codecs = (*(meta["filters"] or ()), meta["compressor"])
        _check(meta["dtype"], list(filter(None, codecs)))
        return encode(cls, meta)

    zarr.meta.Metadata2.encode_array_metadata = classmethod(check_and_encode)
    _check_writes(zarr, lambda array: _check(array.dtype, _format_2_codecs(array)))


def _watch_zarr_3(zarr: ModuleType) -> None:
    def check_array(array: Any) -> None:
        _check_metadata(array.metadata)

    for metadata in (zarr.core.metadata.ArrayV2Metadata, zarr.core.metadata.ArrayV3Metadata):
        _check_first(metadata, "to_buffer_dict", _check_metadata)
    _check_first(zarr.AsyncArray, "setitem", check_array)
    _check_writes(zarr, check_array)


def _add_checks(zarr: ModuleType) -> None:
    (_watch_zarr_2 if zarr.__version__.startswith("2.") else _watch_zarr_3)(zarr)


@functools.cache
def watch_zarr() -> None:
    when_imported("zarr", _add_checks)
