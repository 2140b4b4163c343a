"""Where the chunks of an HDF5 dataset lie in its file.

Some releases of HDF5 list chunks at wrong places in the dataset. So a list counts only once a
lookup of each place has confirmed it, as in the command's chunk_index.c.
"""

import ctypes
import functools
from typing import IO, Any

from ._pipelines import NeedsRepack

Index = tuple[int, ...]

_DONT_FILTER_PARTIAL_CHUNKS = 2


@functools.cache
def _hdf5() -> ctypes.CDLL:
    """h5py's own libhdf5, for the calls that h5py does not wrap."""
    import h5py

    return ctypes.CDLL(h5py.h5z.__file__)


def _call(function: str, item: Any, *arguments: Any) -> None:
    from h5py._objects import phil

    with phil:
        getattr(_hdf5(), function)(ctypes.c_int64(item.id), *arguments)


def leaves_edges_unfiltered(dataset: Any) -> bool:
    options = ctypes.c_uint()
    _call("H5Pget_chunk_opts", dataset.id.get_create_plist(), ctypes.byref(options))
    has_edges = any(n % chunk for n, chunk in zip(dataset.shape, dataset.chunks, strict=True))
    return has_edges and bool(options.value & _DONT_FILTER_PARTIAL_CHUNKS)


def _listed(dataset: Any) -> list[Any]:
    if not hasattr(dataset.id, "chunk_iter"):  # before HDF5 1.10.10 and 1.12.3
        return [dataset.id.get_chunk_info(i) for i in range(dataset.id.get_num_chunks())]
    chunks: list[Any] = []
    dataset.id.chunk_iter(chunks.append)
    return chunks


def _are_confirmed(dataset: Any, chunks: list[Any]) -> bool:
    shape = dataset.shape
    for chunk in chunks:
        if any(at >= length for at, length in zip(chunk.chunk_offset, shape, strict=True)):
            return False
        start, size = (ctypes.c_uint64 * len(shape))(*chunk.chunk_offset), ctypes.c_uint64()
        _call("H5Dget_chunk_storage_size", dataset.id, start, ctypes.byref(size))
        if size.value != chunk.size:
            return False
    return len({chunk.chunk_offset for chunk in chunks}) == len(chunks)


def _unswizzled(start: Index, chunk_shape: Index, max_shape: tuple[Any, ...]) -> Index:
    """The index of a dataset with one unlimited axis is ordered with that axis first. Many releases
    report a chunk's position in it as if the axes were in the dataset's order."""
    unlimited = max_shape.index(None)
    counts = {axis: -(-n // chunk_shape[axis]) for axis, n in enumerate(max_shape) if n is not None}
    position = start[unlimited] // chunk_shape[unlimited]
    for axis in range(unlimited + 1, len(start)):
        position = position * counts[axis] + start[axis] // chunk_shape[axis]
    index = [0] * len(start)
    for axis in reversed(counts):
        position, index[axis] = divmod(position, counts[axis])
    index[unlimited] = position
    return tuple(at * length for at, length in zip(index, chunk_shape, strict=True))


def _base(dataset: Any, chunk: Any, source: IO[bytes]) -> int:
    """Some releases count a chunk's address from the end of the user block."""
    user_block: int = dataset.file.userblock_size
    if user_block == 0:
        return 0
    _, expected = dataset.id.read_direct_chunk(chunk.chunk_offset)
    source.seek(chunk.byte_offset)
    return 0 if source.read(chunk.size) == expected else user_block


def stored_chunks(dataset: Any, source: IO[bytes]) -> list[Any]:
    """h5py's StoreInfo for each chunk. `source` is the dataset's file. Raises Inexpressible."""
    chunks = _listed(dataset)
    if not chunks:
        return []
    is_right = _are_confirmed(dataset, chunks)
    if not is_right and dataset.maxshape.count(None) == 1:
        shapes = dataset.chunks, dataset.maxshape
        chunks = [c._replace(chunk_offset=_unswizzled(c.chunk_offset, *shapes)) for c in chunks]
        is_right = _are_confirmed(dataset, chunks)
    if not is_right:
        raise NeedsRepack("HDF5 lists its chunks at places where there are none")
    base = _base(dataset, max(chunks, key=lambda chunk: chunk.size), source)
    return [chunk._replace(byte_offset=base + chunk.byte_offset) for chunk in chunks]
