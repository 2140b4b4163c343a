"""kerchunk references: Zarr format 2 metadata, and where each chunk lies in an HDF5 file.

kerchunk's own translator is not used. It ignores the order of filters and chunks that skipped one,
and reads unwritten chunks as zeros, each of which would give wrong values here.
"""

import base64
import contextlib
import itertools
import json
import math
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ._advice import advise_chunks
from ._attributes import declared_fill, json_attributes, json_fill
from ._chunk_index import Index, leaves_edges_unfiltered, stored_chunks
from ._dimensions import Dimensions, is_only_a_dimension
from ._pipelines import Config, Inexpressible, NeedsRepack, codecs_of, stages_of
from ._stored_types import has_strings_to_trim, zarr_dtype

_NETCDF_CLASH_PREFIX = "_nc4_non_coord_"
_NETCDF_3_SIGNATURE = b"CDF"
_MOST_INLINE_BYTES = 64 * 2**20  # for one variable
_ZLIB: Config = {"id": "zlib"}
_REPACK = "`h5press repack --codec gzip`"
_H5PY_ERRORS = (KeyError, OSError, RuntimeError, TypeError, ValueError)


def _numcodec(config: Config) -> Any:
    try:
        from numcodecs import get_codec

        from . import numcodecs as _registered  # noqa: F401

        return get_codec(dict(config))
    except (ImportError, ValueError):
        raise Inexpressible(
            f"copying its chunks needs the codec {config['id']!r}; install or upgrade numcodecs"
        ) from None


def _inline(values: NDArray[Any], codecs: Sequence[Config]) -> str:
    chunk = values.reshape(-1)
    for config in codecs:
        chunk = _numcodec(config).encode(chunk)
    return "base64:" + base64.b64encode(bytes(chunk)).decode()


def _has_own_fill(dataset: Any) -> bool:
    """Whether what is unwritten reads as a value of the writer's choice. If not, h5py gives 0."""
    from h5py import h5d

    dcpl = dataset.id.get_create_plist()
    is_chosen = dcpl.fill_value_defined() == h5d.FILL_VALUE_USER_DEFINED
    return bool(is_chosen and dcpl.get_fill_time() != h5d.FILL_TIME_NEVER)


def _unwritten_value(dataset: Any) -> NDArray[Any]:
    if _has_own_fill(dataset):
        return np.array(dataset.fillvalue, dataset.dtype)
    return np.zeros((), dataset.dtype)


@dataclass
class _Storage:
    chunks: Sequence[int]
    codecs: list[Config] = field(default_factory=list)
    references: dict[Index, Any] = field(default_factory=dict)


def _copied(dataset: Any, shape: Index, fill: NDArray[Any] | None) -> _Storage:
    """h5py's values in one chunk, for strings that the file's chunks do not hold as Zarr would."""
    written = tuple(map(slice, dataset.shape))
    if dataset.dtype.hasobject:
        values = np.full(shape, "" if fill is None else fill.item(), object)
        try:
            values[written] = dataset.asstr("utf-8")[()]
        except UnicodeDecodeError:
            raise Inexpressible("its strings are not UTF-8") from None
        codecs = [{"id": "vlen-utf8"}, _ZLIB]
    elif dataset.nbytes > _MOST_INLINE_BYTES:
        raise Inexpressible("its strings are not padded with NULs, and are too many to copy")
    else:
        values, codecs = np.full(shape, _unwritten_value(dataset)), [_ZLIB]
        values[written] = dataset[()]
    return _Storage(shape, codecs, {(0,) * len(shape): _inline(values, codecs)})


def _add_unwritten(
    storage: _Storage, dataset: Any, shape: Index, fill: NDArray[Any] | None
) -> None:
    """Zarr reads an absent chunk as the fill value, and leaves it undefined if there is none. But
    xarray takes that for the _FillValue, so any other value has to be in the references."""
    grid = [-(-length // chunk) for length, chunk in zip(shape, storage.chunks, strict=True)]
    absent = math.prod(grid) - len(storage.references)
    if not absent:
        return
    unwritten = _unwritten_value(dataset)
    if fill is not None and fill.tobytes() == unwritten.tobytes():
        return
    chunk = _inline(np.full(storage.chunks, unwritten), storage.codecs)
    if absent * len(chunk) > _MOST_INLINE_BYTES:
        # Without a codec, it is the lack of compression that makes them too large.
        raise (Inexpressible if storage.codecs else NeedsRepack)(
            f"{absent} of its chunks are unwritten, and their value is not its _FillValue"
        )
    for index in itertools.product(*map(range, grid)):
        storage.references.setdefault(index, chunk)


@dataclass
class _Translator:
    source: IO[bytes]
    url: str
    dimensions: Dimensions

    def _chunked(self, dataset: Any) -> _Storage:
        stages = stages_of(dataset.id.get_create_plist())
        chunk_bytes = math.prod(dataset.chunks) * dataset.dtype.itemsize
        storage = _Storage(dataset.chunks, codecs_of(stages, chunk_bytes))
        if storage.codecs and leaves_edges_unfiltered(dataset):
            raise NeedsRepack("the chunks at its edges skip the filters")
        for chunk in stored_chunks(dataset, self.source):
            for place, stage in enumerate(stages):
                if chunk.filter_mask >> place & 1 and not stage.is_idle:
                    where = chunk.chunk_offset
                    raise NeedsRepack(f"its chunk at {where} skipped filter {stage.id}")
            index = tuple(at // n for at, n in zip(chunk.chunk_offset, dataset.chunks, strict=True))
            storage.references[index] = [self.url, chunk.byte_offset, chunk.size]
        return storage

    def _storage(self, dataset: Any, shape: Index, fill: NDArray[Any] | None) -> _Storage:
        import h5py

        whole, origin = [max(length, 1) for length in shape], (0,) * len(shape)
        if math.prod(shape) == 0:
            return _Storage(dataset.chunks or whole)
        if dataset.dtype.hasobject or has_strings_to_trim(dataset):
            return _copied(dataset, shape, fill)
        if dataset.chunks:
            return self._chunked(dataset)
        if dataset.id.get_create_plist().get_layout() == h5py.h5d.COMPACT:
            return _Storage(whole, [], {origin: _inline(dataset[...], [])})
        if dataset.id.get_storage_size() == 0:
            chunks = advise_chunks(shape, dataset.dtype, compressed=True).chunks if shape else ()
            return _Storage(chunks, [_ZLIB])
        place = [self.url, dataset.id.get_offset(), int(dataset.nbytes)]
        return _Storage(whole, [], {origin: place})

    def array(self, dataset: Any) -> dict[str, Any]:
        """The references of one dataset, by keys relative to it. Raises Inexpressible."""
        if dataset.shape is None:
            raise Inexpressible("it has no dataspace")
        if dataset.is_virtual or dataset.external:
            raise Inexpressible("its values are stored elsewhere")
        dtype, shape = zarr_dtype(dataset), self.dimensions.shape(dataset)
        is_filled = dataset.dtype.hasobject or (dataset.chunks and _has_own_fill(dataset))
        if shape != dataset.shape and not is_filled:
            raise Inexpressible("it is shorter than its dimensions, and is not filled")
        fill = declared_fill(dataset)
        storage = self._storage(dataset, shape, fill)
        _add_unwritten(storage, dataset, shape, fill)
        metadata = {
            "zarr_format": 2,
            "shape": shape,
            "chunks": storage.chunks,
            "dtype": dtype,
            "fill_value": json_fill(fill),
            "order": "C",
            "filters": storage.codecs or None,
            "compressor": None,
        }
        attributes = json_attributes(dataset)
        attributes["_ARRAY_DIMENSIONS"] = self.dimensions.names(dataset)
        attributes.pop("_FillValue", None)
        return {
            ".zarray": json.dumps(metadata),
            ".zattrs": json.dumps(attributes),
            **{".".join(map(str, index)) or "0": to for index, to in storage.references.items()},
        }


def _walk(group: Any, prefix: str = "", above: tuple[Any, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Every group, dataset and external link, by each of its names, with a "/" after the name."""
    import h5py

    yield prefix, group
    for name in group:
        link = group.get(name, getlink=True)
        item = link if isinstance(link, h5py.ExternalLink) else group.get(name)
        if isinstance(item, h5py.Group) and item not in (*above, group):
            yield from _walk(item, f"{prefix}{name}/", (*above, group))
        elif isinstance(item, h5py.Dataset | h5py.ExternalLink):
            yield f"{prefix}{name.removeprefix(_NETCDF_CLASH_PREFIX)}/", item


def _translate(file: Any, source: IO[bytes], url: str, skip: Collection[str]) -> dict[str, Any]:
    import h5py

    items = list(_walk(file))
    datasets = [item for _, item in items if isinstance(item, h5py.Dataset)]
    translator = _Translator(source, url, Dimensions(datasets))
    skipped = tuple(f"{name.strip('/')}/" for name in skip)
    result, problems = {}, {}
    for prefix, item in items:
        try:
            if prefix.startswith(skipped):
                continue
            if isinstance(item, h5py.Group):
                result[f"{prefix}.zgroup"] = json.dumps({"zarr_format": 2})
                result[f"{prefix}.zattrs"] = json.dumps(json_attributes(item))
            elif isinstance(item, h5py.ExternalLink) or item.file != file:
                raise Inexpressible("it is a link to another file")
            elif not is_only_a_dimension(item):
                result.update({prefix + key: to for key, to in translator.array(item).items()})
        except NeedsRepack as reason:
            problems[prefix] = f"{reason}; {_REPACK} mends that"
        except Inexpressible as reason:
            problems[prefix] = str(reason)
        except _H5PY_ERRORS as reason:
            problems[prefix] = f"it cannot be read ({reason})"
    if problems:
        lines = "".join(f"\n  {'/' + prefix[:-1]!r}: {why}" for prefix, why in problems.items())
        raise ValueError(
            f"references cannot express these variables of {url}. Name them in `skip` to leave "
            f"them out:{lines}"
        )
    return result


def references(
    path: str | os.PathLike[str],
    *,
    url: str | None = None,
    skip: Collection[str] = (),
    storage_options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """kerchunk references to the chunks of an HDF5 or netCDF-4 file, ready for `json.dump`.

    `path` may be any URL that fsspec opens with `storage_options`. `url` is where readers will find
    the file, if that is elsewhere. Raises ValueError, with their names, if there are variables that
    references cannot express and that are not among the variables or groups in `skip`.
    """
    import h5py

    location = os.fspath(path)
    is_url = "://" in location
    with contextlib.ExitStack() as stack:
        if is_url:
            import fsspec

            source = stack.enter_context(fsspec.open(location, "rb", **(storage_options or {})))
        else:
            location = os.path.abspath(location)
            source = stack.enter_context(open(location, "rb"))
        if source.read(len(_NETCDF_3_SIGNATURE)) == _NETCDF_3_SIGNATURE:
            raise ValueError(
                f"{location} is netCDF-3, and references need HDF5. {_REPACK} converts it."
            )
        file = stack.enter_context(h5py.File(source if is_url else location, "r"))
        names = [skip] if isinstance(skip, str) else skip
        return {"version": 1, "refs": _translate(file, source, url or location, names)}
