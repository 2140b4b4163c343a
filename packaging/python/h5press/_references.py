"""kerchunk references: Zarr format 2 metadata, and where each chunk lies in an HDF5 file.

kerchunk's own translator is not used. It ignores the order of filters and chunks that skipped one,
and reads unwritten chunks as zeros, each of which would give wrong values here.
"""

import base64
import contextlib
import ctypes
import itertools
import json
import math
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ._dimensions import Dimensions, is_only_a_dimension
from ._pipelines import Config, Inexpressible, codecs_of, stages_of

_NETCDF_CLASH_PREFIX = "_nc4_non_coord_"
_HIDDEN_ATTRIBUTES = {
    *("CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "DIMENSION_LABELS"),
    *("_Netcdf4Dimid", "_Netcdf4Coordinates", "_NCProperties", "_nc3_strict"),
}
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
_DONT_FILTER_PARTIAL_CHUNKS = 2
_MOST_INLINE_BYTES = 64 * 2**20  # for one variable
_ZLIB: Config = {"id": "zlib"}

Index = tuple[int, ...]


def _plain(value: Any) -> Any:
    """An attribute's value as one that JSON can hold."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.item() if value.size == 1 else value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, str | int | float):
        return value
    return "" if type(value).__name__ == "Empty" else str(value)


def _attributes(item: Any) -> dict[str, Any]:
    return {name: _plain(item.attrs[name]) for name in item.attrs if name not in _HIDDEN_ATTRIBUTES}


def _text_fill(dataset: Any) -> Any:
    return _plain(dataset.attrs["_FillValue"]) if "_FillValue" in dataset.attrs else None


def _declared_fill(dataset: Any) -> NDArray[Any] | None:
    if "_FillValue" not in dataset.attrs:
        return None
    given = np.asarray(dataset.attrs["_FillValue"])
    with contextlib.suppress(TypeError, ValueError), np.errstate(all="ignore"):
        fill = given.astype(dataset.dtype).reshape(())
        if fill.dtype.kind not in "iu" or fill == given:
            return fill
    raise Inexpressible("its _FillValue is not one value of its type")


def _json_fill(fill: NDArray[Any] | None) -> Any:
    if fill is None:
        return None
    if fill.dtype.kind == "c":
        return [_json_fill(fill.real), _json_fill(fill.imag)]
    if fill.dtype.kind in "SV":
        return base64.b64encode(fill.tobytes()).decode()
    if fill.dtype.kind == "f":
        return _NOT_FINITE.get(str(fill.item()), fill.item())
    return fill.item()


def _inline(values: NDArray[Any], codecs: Sequence[Config]) -> str:
    import numcodecs

    from . import numcodecs as _registered  # noqa: F401

    chunk = values.reshape(-1)
    for config in codecs:
        chunk = numcodecs.get_codec(dict(config)).encode(chunk)
    return "base64:" + base64.b64encode(bytes(chunk)).decode()


def _zarr_dtype(dataset: Any) -> Any:
    """Raises Inexpressible unless the stored bytes are exactly those of a numpy type."""
    import h5py

    dtype, stored = dataset.dtype, dataset.id.get_type()
    if h5py.check_string_dtype(dtype):
        if dtype.kind == "S" and stored.get_strpad() == h5py.h5t.STR_SPACEPAD:
            raise Inexpressible("Zarr has no strings that are padded with spaces")
        return dtype.str
    members = [dtype[name] for name in dtype.names] if dtype.names else [dtype]
    is_flat = all(member.kind in "biufcS" for member in members)
    if not is_flat or sum(member.itemsize for member in members) != dtype.itemsize:
        raise Inexpressible(f"Zarr has no type like {dtype}")
    if dtype.names:
        if list(dtype.names) != sorted(dtype.names, key=lambda name: dtype.fields[name][1]):
            raise Inexpressible("Zarr has no compound whose members are out of order")
        numbers = [stored.get_member_type(index) for index in range(len(members))]
    else:
        numbers = [stored]
    for number, member in zip(numbers, members, strict=True):
        if member.kind in "iuf" and number.get_class() != h5py.h5t.ENUM:
            bits = (number.get_size() * 8, number.get_precision())
            is_usual = member.kind != "f" or number == h5py.h5t.py_create(member)
            if bits != (member.itemsize * 8,) * 2 or not is_usual:
                raise Inexpressible(f"its numbers are not stored as {member}")
    return [[name, dtype[name].str] for name in dtype.names] if dtype.names else dtype.str


def _stored_chunks(dataset: Any) -> list[Any]:
    if not hasattr(dataset.id, "chunk_iter"):  # before HDF5 1.10.10 and 1.12.3
        return [dataset.id.get_chunk_info(i) for i in range(dataset.id.get_num_chunks())]
    chunks: list[Any] = []
    dataset.id.chunk_iter(chunks.append)
    return chunks


def _leaves_edges_unfiltered(dataset: Any) -> bool:
    import h5py
    from h5py._objects import phil

    dcpl, options = dataset.id.get_create_plist(), ctypes.c_uint()
    with phil:  # h5py does not wrap this call
        hdf5 = ctypes.CDLL(h5py.h5z.__file__)
        hdf5.H5Pget_chunk_opts(ctypes.c_int64(dcpl.id), ctypes.byref(options))
    has_edges = any(n % chunk for n, chunk in zip(dataset.shape, dataset.chunks, strict=True))
    return has_edges and bool(options.value & _DONT_FILTER_PARTIAL_CHUNKS)


@dataclass
class _Storage:
    chunks: Sequence[int]
    codecs: list[Config] = field(default_factory=list)
    references: dict[Index, Any] = field(default_factory=dict)


@dataclass
class _Translator:
    source: IO[bytes]
    url: str
    dimensions: Dimensions

    def _base(self, dataset: Any, chunk: Any) -> int:
        """Some releases of HDF5 count a chunk's address from the end of the user block."""
        user_block: int = dataset.file.userblock_size
        if user_block == 0:
            return 0
        _, expected = dataset.id.read_direct_chunk(chunk.chunk_offset)
        self.source.seek(chunk.byte_offset)
        return 0 if self.source.read(chunk.size) == expected else user_block

    def _chunked(self, dataset: Any) -> _Storage:
        stages = stages_of(dataset.id.get_create_plist())
        chunk_bytes = math.prod(dataset.chunks) * dataset.dtype.itemsize
        storage = _Storage(dataset.chunks, codecs_of(stages, chunk_bytes))
        if storage.codecs and _leaves_edges_unfiltered(dataset):
            raise Inexpressible("the chunks at its edges skip the filters")
        chunks = _stored_chunks(dataset)
        base = self._base(dataset, max(chunks, key=lambda chunk: chunk.size)) if chunks else 0
        for chunk in chunks:
            for place, stage in enumerate(stages):
                if chunk.filter_mask >> place & 1 and not stage.is_idle:
                    where = chunk.chunk_offset
                    raise Inexpressible(f"its chunk at {where} skipped filter {stage.id}")
            index = tuple(at // n for at, n in zip(chunk.chunk_offset, dataset.chunks, strict=True))
            storage.references[index] = [self.url, base + chunk.byte_offset, chunk.size]
        return storage

    def _storage(self, dataset: Any, shape: Index) -> _Storage:
        import h5py

        whole, origin = [max(length, 1) for length in shape], (0,) * len(shape)
        if math.prod(shape) == 0:
            return _Storage(dataset.chunks or whole)
        if dataset.dtype.hasobject:  # the strings are in a heap, not in the chunks
            texts = np.full(shape, _text_fill(dataset) or "", object)
            texts[tuple(map(slice, dataset.shape))] = dataset.asstr(errors="replace")[()]
            codecs = [{"id": "vlen-utf8"}, _ZLIB]
            return _Storage(whole, codecs, {origin: _inline(texts, codecs)})
        if dataset.chunks:
            return self._chunked(dataset)
        if dataset.id.get_create_plist().get_layout() == h5py.h5d.COMPACT:
            return _Storage(whole, [], {origin: _inline(dataset[...], [])})
        if dataset.id.get_storage_size() == 0:
            return _Storage(whole, [_ZLIB])
        return _Storage(whole, [], {origin: [self.url, dataset.id.get_offset(), dataset.nbytes]})

    def _fill(self, dataset: Any, shape: Index, storage: _Storage) -> NDArray[Any] | None:
        """Zarr's fill value, which xarray takes for the _FillValue. Where it is not what HDF5
        gives for unwritten chunks, this adds references that hold those chunks."""
        dtype = dataset.dtype
        if dtype.hasobject:
            text = _text_fill(dataset)
            return None if text is None else np.array(text)
        fill = _declared_fill(dataset)
        unwritten = np.array(dataset.fillvalue, dtype)
        if unwritten.tobytes() == (np.zeros((), dtype) if fill is None else fill).tobytes():
            return fill
        grid = [-(-length // chunk) for length, chunk in zip(shape, storage.chunks, strict=True)]
        if absent := math.prod(grid) - len(storage.references):
            chunk = _inline(np.full(storage.chunks, unwritten, dtype), storage.codecs)
            if absent * len(chunk) > _MOST_INLINE_BYTES:
                raise Inexpressible(
                    f"{absent} of its chunks are unwritten, and their value is not its _FillValue"
                )
            for index in itertools.product(*map(range, grid)):
                storage.references.setdefault(index, chunk)
        return fill

    def array(self, dataset: Any) -> dict[str, Any]:
        """The references of one dataset, by keys relative to it. Raises Inexpressible."""
        import h5py

        if dataset.shape is None:
            raise Inexpressible("it has no dataspace")
        if dataset.is_virtual or dataset.external:
            raise Inexpressible("its values are stored elsewhere")
        dtype, shape = _zarr_dtype(dataset), self.dimensions.shape(dataset)
        is_never_filled = dataset.id.get_create_plist().get_fill_time() == h5py.h5d.FILL_TIME_NEVER
        if shape != dataset.shape and (is_never_filled or not dataset.chunks):
            raise Inexpressible("it is shorter than its dimensions, and is not filled")
        storage = self._storage(dataset, shape)
        metadata = {
            "zarr_format": 2,
            "shape": shape,
            "chunks": storage.chunks,
            "dtype": dtype,
            "fill_value": _json_fill(self._fill(dataset, shape, storage)),
            "order": "C",
            "filters": storage.codecs or None,
            "compressor": None,
        }
        attributes = _attributes(dataset) | {"_ARRAY_DIMENSIONS": self.dimensions.names(dataset)}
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
    result, problems = {}, []
    for prefix, item in items:
        try:
            if prefix.startswith(skipped):
                continue
            if isinstance(item, h5py.Group):
                result[f"{prefix}.zgroup"] = json.dumps({"zarr_format": 2})
                result[f"{prefix}.zattrs"] = json.dumps(_attributes(item))
            elif isinstance(item, h5py.ExternalLink) or item.file != file:
                raise Inexpressible("it is a link to another file")
            elif not is_only_a_dimension(item):
                result.update({prefix + key: to for key, to in translator.array(item).items()})
        except Inexpressible as reason:
            problems.append(f"\n  {'/' + prefix[:-1]!r}: {reason}")
    if problems:
        raise ValueError(
            f"references cannot express these variables of {url}. Name them in `skip`, or rewrite "
            f"the file with `h5press repack`:{''.join(problems)}"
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
    with contextlib.ExitStack() as stack:
        if "://" in location:
            import fsspec

            source = stack.enter_context(fsspec.open(location, "rb", **(storage_options or {})))
            file = stack.enter_context(h5py.File(source, "r"))
        else:
            location = os.path.abspath(location)
            source = stack.enter_context(open(location, "rb"))
            file = stack.enter_context(h5py.File(location, "r"))
        names = [skip] if isinstance(skip, str) else skip
        return {"version": 1, "refs": _translate(file, source, url or location, names)}
