"""Random reads, writes and resizes. Prints a checksum of every result, to compare two runs by.

Usage: threads_random.py FIRST_SEED COUNT
"""

import math
import sys
import zlib

import h5py
import numpy as np
from h5py import h5d, h5p, h5s

STEPS = 25
SHAPES = {  # of a dataset and of its chunks
    1: ((400_000,), (9000,)),
    2: ((700, 600), (90, 110)),
    3: ((40, 100, 110), (6, 30, 50)),
}


def create(file, rng):
    shape, chunks = SHAPES[rng.integers(1, 4)]
    dtype = np.dtype(rng.choice(["<u2", "<f4", ">i4", "<f8"]))
    dcpl = h5p.create(h5p.DATASET_CREATE)
    dcpl.set_chunk(chunks)
    if rng.random() < 0.7:
        dcpl.set_shuffle()
    if rng.random() < 0.3:
        dcpl.set_deflate(1)
    dcpl.set_fletcher32()
    if rng.random() < 0.7:
        dcpl.set_fill_value(np.array(77, dtype))
    dcpl.set_fill_time(rng.choice([h5d.FILL_TIME_IFSET, h5d.FILL_TIME_ALLOC, h5d.FILL_TIME_NEVER]))
    # Chunks that are allocated and never filled hold whatever was in memory.
    if dcpl.get_fill_time() == h5d.FILL_TIME_ALLOC:
        dcpl.set_alloc_time(
            rng.choice([h5d.ALLOC_TIME_INCR, h5d.ALLOC_TIME_EARLY, h5d.ALLOC_TIME_LATE])
        )
    # The number of unlimited axes picks the kind of chunk index.
    limits = tuple(h5s.UNLIMITED if rng.random() < 0.4 else 2 * length for length in shape)
    space = h5s.create_simple(shape, limits)
    h5d.create(file.id, b"d", h5py.h5t.py_create(dtype), space, dcpl).close()
    return shape, chunks


def pick_box(rng, shape, chunks):
    kind = rng.choice(["all", "aligned", "large", "small"])
    start, count = [], []
    for length, chunk in zip(shape, chunks, strict=True):
        first, end = rng.integers(length // 8 + 1), length - rng.integers(length // 8 + 1)
        if kind == "all":
            first, end = 0, length
        elif kind == "aligned":
            first, end = first // chunk * chunk, min(length, -(-end // chunk) * chunk)
        elif kind == "small":
            first = rng.integers(length)
            end = min(length, first + 1 + rng.integers(2 * chunk))
        start.append(int(first))
        count.append(int(end - first))
    return tuple(start), tuple(count)


def select(rng, space, start, count):
    if rng.random() < 0.08:
        space.select_hyperslab((0,) * len(count), count)
        space.offset_simple(start)
    else:
        space.select_hyperslab(start, count)
    return space


def pick_memory(rng, shape, count):
    """The array's shape and its dataspace."""
    size = math.prod(count)
    margins = tuple(int(n) for n in rng.integers(0, 4, len(count)))
    wider = tuple(n + 2 * margin for n, margin in zip(count, margins, strict=True))
    extents, start, selected = [
        (count, (0,) * len(count), count),
        ((size + 9,), (4,), (size,)),
        ((3, *count[::-1]), (1,) + (0,) * len(count), (1, *count[::-1])),
        (wider, margins, count),
        ((2, *wider), (1, *margins), (1, *count)),
        (shape, None, None),
    ][rng.integers(6)]
    if start is None:
        return extents, h5s.ALL
    return extents, select(rng, h5s.create_simple(extents), start, selected)


def transfer(rng, dataset, chunks, writing):
    start, count = pick_box(rng, dataset.shape, chunks)
    space = select(rng, dataset.get_space(), start, count)
    extents, memory = pick_memory(rng, dataset.shape, count)
    values = rng.integers(0, 9, extents, "u1").astype(dataset.dtype)
    (dataset.write if writing else dataset.read)(memory, space, values)
    return zlib.crc32(values)


def read_all(dataset):
    values = np.ones(dataset.shape, dataset.dtype)
    dataset.read(h5s.ALL, h5s.ALL, values)
    return zlib.crc32(values)


def play(seed):
    rng = np.random.default_rng(seed)
    cache = int(rng.choice([0, 100_000, 400_000, 2**20]))
    libver = rng.choice(["earliest", "latest"])
    with h5py.File("random.h5", "w", libver=str(libver), rdcc_nbytes=cache) as file:
        shape, chunks = create(file, rng)
        handles = [h5d.open(file.id, b"d") for _ in range(2)]
        for step in range(STEPS):
            dataset = handles[rng.integers(2)]
            action = rng.choice(
                ["write", "read", "resize", "flush", "reopen"], p=[0.4, 0.35, 0.15, 0.05, 0.05]
            )
            if action == "resize":
                dataset.set_extent(tuple(int(n * rng.uniform(0.8, 1.2)) for n in shape))
            elif action == "flush":
                file.flush()
            elif action == "reopen":
                for handle in handles:
                    handle.close()
                handles = [h5d.open(file.id, b"d") for _ in range(2)]
            else:
                print(seed, step, action, transfer(rng, dataset, chunks, action == "write"))
        # Growth shows what the edge chunks hold beyond the dataset.
        handles[0].set_extent(tuple(int(n * 1.25) for n in shape))
    with h5py.File("random.h5") as file:
        dataset = file["d"].id
        print(seed, "end", read_all(dataset), dataset.get_num_chunks())


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        play(seed)
