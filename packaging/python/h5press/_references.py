"""kerchunk references: Zarr format 2 metadata, and where each chunk lies in an HDF5 file.

kerchunk's own translator is not used. It ignores the order of filters and chunks that skipped one,
and reads unwritten chunks as zeros, each of which would give wrong values here.
"""

import contextlib
import hashlib
import itertools
import math
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ._advice import advise_chunks
from ._arrays import ZLIB, Array, Storage, Tree, copied, inline
from ._attributes import declared_fill, json_attributes, json_fill
from ._chunk_index import Index, leaves_edges_unfiltered, stored_chunks
from ._dimensions import Dimensions, is_only_a_dimension
from ._join import join
from ._pipelines import Inexpressible, NeedsRepack, codecs_of, stages_of
from ._stored_types import has_strings_to_trim, zarr_dtype

_NETCDF_CLASH_PREFIX = "_nc4_non_coord_"
_NETCDF_3_SIGNATURE = b"CDF"
_MOST_INLINE_BYTES = 64 * 2**20  # for one variable
_MOST_COPIED_BYTES, _MOST_COPIED_STEP_BYTES = 16 * 2**10, 32  # of a small variable, in one file
_BATCH_BYTES = 16 * 2**20
_REPACK = "`h5press repack --codec gzip`"
_H5PY_ERRORS = (KeyError, OSError, RuntimeError, TypeError, ValueError)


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


def _values(dataset: Any, shape: Index, fill: NDArray[Any] | None) -> NDArray[Any]:
    """h5py's values, filled up to the shape."""
    written = tuple(map(slice, dataset.shape))
    if not dataset.dtype.hasobject:
        values = np.full(shape, _unwritten_value(dataset))
        values[written] = dataset[()]
        return values
    values = np.full(shape, "" if fill is None else fill.item(), object)
    try:
        values[written] = dataset.asstr("utf-8")[()]
    except UnicodeDecodeError:
        raise Inexpressible("its strings are not UTF-8") from None
    return values


def _digest(dataset: Any, shape: Index) -> bytes:
    digest = hashlib.sha256()
    if dataset.shape != shape:
        digest.update(repr((dataset.shape, _unwritten_value(dataset))).encode())
    if dataset.dtype.hasobject or not dataset.shape or not dataset.size:
        digest.update(repr(np.asarray(dataset[()]).tolist()).encode())
        return digest.digest()
    rows = max(1, _BATCH_BYTES * len(dataset) // dataset.nbytes)
    for first in range(0, len(dataset), rows):
        digest.update(dataset[first : first + rows].tobytes())
    return digest.digest()


def _prepare_to_join(tree: Tree, datasets: Mapping[str, Any], dimension: str) -> None:
    """Reads what a join compares or copies. It copies the coordinate and its bounds, which every
    reader wants whole, and what repack could not line up: strings, and a few numbers a step."""
    coordinates = [a for prefix, a in tree.arrays.items() if a.is_coordinate(prefix, dimension)]
    named = (a.attributes.get(name) for a in coordinates for name in ("bounds", "climatology"))
    always = {dimension, *(str(path).rpartition("/")[2] for path in named if path)}
    for prefix, array in tree.arrays.items():
        dataset = datasets[prefix]
        if dimension not in array.dimensions:
            array.digest = _digest(dataset, array.shape)
            continue
        steps = array.shape[array.dimensions.index(dimension)]
        size = math.prod(array.shape) * dataset.dtype.itemsize
        is_small = size <= min(_MOST_COPIED_BYTES, steps * _MOST_COPIED_STEP_BYTES)
        is_text = dataset.dtype.kind in "OS" and dataset.dtype.itemsize > 1
        if is_small or is_text or prefix.split("/")[-2] in always:
            array.values = _values(dataset, array.shape, declared_fill(dataset))


def _add_unwritten(storage: Storage, dataset: Any, shape: Index, fill: NDArray[Any] | None) -> None:
    """Zarr reads an absent chunk as the fill value, and leaves it undefined if there is none. But
    xarray takes that for the _FillValue, so any other value has to be in the references."""
    grid = [-(-length // chunk) for length, chunk in zip(shape, storage.chunks, strict=True)]
    absent = math.prod(grid) - len(storage.references)
    if not absent:
        return
    unwritten = _unwritten_value(dataset)
    if fill is not None and fill.tobytes() == unwritten.tobytes():
        return
    chunk = inline(np.full(storage.chunks, unwritten), storage.codecs)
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

    def _chunked(self, dataset: Any) -> Storage:
        stages = stages_of(dataset.id.get_create_plist())
        chunk_bytes = math.prod(dataset.chunks) * dataset.dtype.itemsize
        storage = Storage(dataset.chunks, codecs_of(stages, chunk_bytes))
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

    def _storage(self, dataset: Any, shape: Index, fill: NDArray[Any] | None) -> Storage:
        import h5py

        whole, origin = [max(length, 1) for length in shape], (0,) * len(shape)
        if math.prod(shape) == 0:
            return Storage(dataset.chunks or whole)
        if dataset.dtype.hasobject or has_strings_to_trim(dataset):
            # The file's chunks do not hold these strings as Zarr would.
            if not dataset.dtype.hasobject and dataset.nbytes > _MOST_INLINE_BYTES:
                raise Inexpressible(
                    "its strings are not padded with NULs, and are too many to copy"
                )
            return copied(_values(dataset, shape, fill))
        if dataset.chunks:
            return self._chunked(dataset)
        if dataset.id.get_create_plist().get_layout() == h5py.h5d.COMPACT:
            return Storage(whole, [], {origin: inline(dataset[...], [])})
        if dataset.id.get_storage_size() == 0:
            chunks = advise_chunks(shape, dataset.dtype, compressed=True).chunks if shape else ()
            return Storage(chunks, [ZLIB])
        place = [self.url, dataset.id.get_offset(), int(dataset.nbytes)]
        return Storage(whole, [], {origin: place})

    def array(self, dataset: Any) -> Array:
        """Raises Inexpressible."""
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
        attributes = json_attributes(dataset)
        attributes.pop("_FillValue", None)
        names = self.dimensions.names(dataset)
        return Array(shape, names, dtype, json_fill(fill), attributes, storage)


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


def _translate(
    file: Any, source: IO[bytes], location: str, url: str, skip: Collection[str], concat: str | None
) -> Tree:
    import h5py

    items = list(_walk(file))
    datasets = [item for _, item in items if isinstance(item, h5py.Dataset)]
    translator = _Translator(source, url, Dimensions(datasets))
    skipped = tuple(f"{name.strip('/')}/" for name in skip)
    tree, problems = Tree(location), {}
    for prefix, item in items:
        try:
            if prefix.startswith(skipped):
                continue
            if isinstance(item, h5py.Group):
                tree.groups[prefix] = json_attributes(item)
            elif isinstance(item, h5py.ExternalLink) or item.file != file:
                raise Inexpressible("it is a link to another file")
            elif not is_only_a_dimension(item):
                tree.arrays[prefix] = translator.array(item)
        except NeedsRepack as reason:
            problems[prefix] = f"{reason}; {_REPACK} mends that"
        except Inexpressible as reason:
            problems[prefix] = str(reason)
        except _H5PY_ERRORS as reason:
            problems[prefix] = f"it cannot be read ({reason})"
    if problems:
        lines = "".join(f"\n  {'/' + prefix[:-1]!r}: {why}" for prefix, why in problems.items())
        raise ValueError(
            f"references cannot express these variables of {location}. Name them in `skip` to "
            f"leave them out:{lines}"
        )
    if concat is not None:
        _prepare_to_join(tree, dict(items), concat)
    return tree


def _read(
    location: str,
    url: str,
    skip: Collection[str],
    concat: str | None,
    storage_options: Mapping[str, Any],
) -> Tree:
    import h5py

    is_url = "://" in location
    with contextlib.ExitStack() as stack:
        if is_url:
            import fsspec

            source = stack.enter_context(fsspec.open(location, "rb", **storage_options))
        else:
            source = stack.enter_context(open(location, "rb"))
        if source.read(len(_NETCDF_3_SIGNATURE)) == _NETCDF_3_SIGNATURE:
            raise ValueError(
                f"{location} is netCDF-3, and references need HDF5. {_REPACK} converts it."
            )
        try:
            file = stack.enter_context(h5py.File(source if is_url else location, "r"))
            return _translate(file, source, location, url, skip, concat)
        except OSError as reason:  # h5py's message does not say which file
            raise type(reason)(f"{location}: {reason}") from None


def references(
    path: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    concat: str | None = None,
    url: str | Iterable[str] | None = None,
    skip: Collection[str] = (),
    storage_options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """kerchunk references to the chunks of HDF5 or netCDF-4 files, ready for `json.dump`.

    `path` may be any URL that fsspec opens with `storage_options`. `url` is where readers will find
    the file, if that is elsewhere. The references are out of date once the file changes. They
    cannot be made on Windows.

    Readers need the h5press package for predict, LZ4, LZF, bitshuffle, and a shuffle of bytes that
    are not whole elements. They need only numcodecs for gzip, deflate, zstd, Blosc, bzip2, shuffle
    and fletcher32, and nothing for quantize, bitround, passthrough and nbit at full precision.

    The values are those that h5py reads, except that a netCDF variable is as long as its unlimited
    dimension. Strings of variable length, fixed ones that h5py trims, and unwritten chunks that do
    not hold the `_FillValue` are copied into the references. Attributes become JSON, so xarray
    unpacks a variable with a float32 `scale_factor` to float64.

    A ValueError names each variable that cannot be expressed, and `skip` names variables or groups
    to leave out. `h5press repack --codec gzip` converts a netCDF-3 file, and mends:

    - other filters, such as szip and scaleoffset, and bitshuffle after a compressor or without one;
    - a chunk that skipped a filter, as h5py's LZF does with incompressible data;
    - more than 64 MiB of unwritten chunks to copy, in a variable without compression.

    It does not mend:

    - values in another file: virtual and external datasets, and external links;
    - types that Zarr lacks: references, ragged arrays, array and opaque types, padded or nested
      compounds, unusual precisions, and strings of variable length that are not UTF-8;
    - fewer records than the netCDF dimension has, with no fill value for the rest;
    - a `_FillValue` that is not one value of the variable's type;
    - more than 64 MiB of fixed strings, or of compressed unwritten chunks, to copy.

    With `concat`, `path` and `url` may be lists, and the files are joined along that dimension.
    They are put in the order of its coordinate, and must not overlap. Without a coordinate that
    rises or falls, they stay as given. The coordinate, its bounds, strings and small series are
    copied, and attributes that differ are left out. A ValueError names the variable and the file:

    - if chunks or filters differ, or a file other than the last ends within a chunk. The message
      has the repack command that mends this;
    - if type, other dimensions, units, calendar, packing, missing values or flags differ;
    - if a file lacks the variable, or one without the dimension, such as `lat`, has other values.
    """
    paths = map(os.fsdecode, [path] if isinstance(path, str | bytes | os.PathLike) else path)
    locations = [each if "://" in each else os.path.abspath(each) for each in paths]
    urls = locations if not url else [url] if isinstance(url, str) else list(url)
    if not locations:
        raise ValueError("the list of files is empty")
    if len(locations) > 1 and concat is None:
        raise ValueError('several files need the dimension to join them along, as concat="time"')
    if len(urls) != len(locations):
        raise ValueError(f"there are {len(locations)} files, and `url` names {len(urls)}")
    for name, count in (*Counter(locations).items(), *Counter(urls).items()):
        if count > 1:
            raise ValueError(f"{name} is given {count} times")
    names = [skip] if isinstance(skip, str) else skip
    trees = [
        _read(location, address, names, concat, storage_options or {})
        for location, address in zip(locations, urls, strict=True)
    ]
    return (trees[0] if concat is None else join(trees, concat)).references()
