"""A property list of floats, reused for variable-length data, which old HDF5 hides from filters."""

import h5py
import numpy as np
import pytest

from support import (
    BITROUND,
    DEFLATE,
    PREDICT,
    QUANTIZE,
    SHUFFLE,
    ZSTD,
    field,
    load,
    properties,
    round_trip,
)

ROUNDERS = [
    (QUANTIZE, 1),
    (BITROUND, 3),
    (PREDICT, 1, 1),
    (PREDICT, 2, 3),
    (PREDICT, 3, 0x3C23D70A),
]
OTHERS = [(DEFLATE,), (ZSTD,), (PREDICT,), (32008, 0, 2), (32001,)]
COUNT = 240
TEXTS = np.array([b"x" * (i % 7) + b"%d" % i for i in range(COUNT)], object)


def reuse(stages, dtype, address_bytes, same_bytes):
    """Writes all but the first and last texts, and returns what the file gives for them."""
    fcpl = h5py.h5p.create(h5py.h5p.FILE_CREATE)
    fcpl.set_sizes(address_bytes, 8)
    with h5py.File(h5py.h5f.create(b"t.h5", fcpl=fcpl)) as file:
        floats = COUNT * (8 + address_bytes) // np.dtype(dtype).itemsize if same_bytes else COUNT
        dcpl = properties(*stages, optional=True)
        first = file.create_dataset("d", data=field((floats,), dtype), chunks=(floats,), dcpl=dcpl)
        dcpl = first.id.get_create_plist()
        dcpl.set_chunk((COUNT,))
        text = h5py.h5t.py_create(h5py.string_dtype(), logical=True)
        space = h5py.h5s.create_simple((COUNT,))
        texts = h5py.Dataset(h5py.h5d.create(file.id, b"texts", text, space, dcpl))
        texts[9:-9:3] = np.array([b"replaced" * 600] * len(TEXTS[9:-9:3]), object)
        file.flush()
        texts[10:-9:2], texts[9:-9:2] = TEXTS[10:-9:2], TEXTS[9:-9:2]
    return load(name="texts").tolist()


EXPECTED = [b""] * 9 + TEXTS[9:-9].tolist() + [b""] * 9


@pytest.mark.parametrize("stage", ROUNDERS + OTHERS, ids=str)
@pytest.mark.parametrize("ahead", [(), (SHUFFLE,)], ids=str)
def test_every_string_comes_back(stage, ahead):
    for dtype in ("<f4", ">f4", "<f8", ">f8", "c8", "c16"):
        for address_bytes, same_bytes in ((8, False), (8, True), (4, True)):
            assert reuse((*ahead, stage), dtype, address_bytes, same_bytes) == EXPECTED, dtype


@pytest.mark.parametrize("stage", ROUNDERS, ids=str)
def test_coarse_big_endian_floats_are_still_rounded(stage):
    """Their last two bytes are zero, as are those of each index in a chunk of strings."""
    for data in (
        2 + np.arange(COUNT) % 101 / 64,
        np.random.default_rng(0).integers(1, 256, COUNT) / 64,
    ):
        expected = round_trip(data.astype("<f4"), stage)
        assert (expected != data).any()
        assert (round_trip(data.astype(">f4"), stage) == expected).all()
