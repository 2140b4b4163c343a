"""Keeps predict from rounding what another of a Zarr array's filters has made of the values.

The error bound would then hold for differences or scaled values, and not for what is read. A new
array with such a chain is refused. One that exists still takes writes, which are stored exactly.
Zarr shows a codec nothing of those before it, so the check is added to Zarr's own methods.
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


def _flattened(codecs: Iterable[Any]) -> Iterator[Any]:
    for codec in codecs:
        if hasattr(codec, "codecs"):  # a shard's
            yield from _flattened(codec.codecs)
        elif hasattr(codec, "to_dict") or hasattr(codec, "get_config"):
            yield codec


def _name_and_settings(codec: Any) -> tuple[str, dict[str, Any]]:
    """Of a codec of either format."""
    if not hasattr(codec, "to_dict"):
        return codec.codec_id, codec.get_config()
    stored = codec.to_dict()
    return stored["name"].removeprefix("numcodecs."), stored.get("configuration", {})


def _rounds(codec: Any) -> bool:
    return isinstance(codec, PredictSettings) and codec.rounds


def _check(dtype: Any, codecs: Iterable[Any]) -> None:
    chain = list(_flattened(codecs))
    if not any(map(_rounds, chain)):  # every write to any array comes here
        return
    obstacle = None
    for codec in chain:
        name, settings = _name_and_settings(codec)
        if _rounds(codec) and obstacle and not _NEVER_ROUNDED.fullmatch(str(dtype)):
            if not codec.is_from_store:
                raise ValueError(
                    f"{CODEC_NAME} cannot keep its error bound if it rounds after the filter "
                    f"{obstacle!r}. Leave out that filter, or the rounding."
                )
            codec.stop_rounding()
        if name not in _KEEP_MEANING:
            obstacle = name
        dtype = next(filter(None, map(settings.get, _OUTPUT_TYPE_SETTINGS)), dtype)


def _format_2_codecs(owner: Any) -> list[Any]:
    return [*(owner.filters or ()), owner.compressor]


def _check_metadata(metadata: Any) -> None:
    codecs = _format_2_codecs(metadata) if metadata.zarr_format == 2 else metadata.codecs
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
    create = zarr.storage._init_array_metadata

    @functools.wraps(create)
    def check_and_create(store: Any, **settings: Any) -> Any:
        dtype, _ = zarr.util.normalize_dtype(settings["dtype"], settings["object_codec"])
        _check(dtype, [*(settings["filters"] or ()), settings["compressor"]])
        return create(store, **settings)

    zarr.storage._init_array_metadata = check_and_create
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
