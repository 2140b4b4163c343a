"""predict's level 2, through HDF5."""

import h5py
import numpy as np
import pytest

import numpy_decoder
from support import PREDICT, assert_bits, corpus, round_trip, stored_size

FITTED = 2  # the method, which is a chunk's second byte


@pytest.mark.parametrize(
    ("dtype", "shape", "mode"),
    [
        ("u1", (1, 90, 101), (0, 0)),
        (">i2", (7, 30, 33), (0, 0)),
        ("u8", (1, 3, 2500), (0, 0)),
        ("f4", (70, 9, 11), (1, 1)),
        (">f8", (2, 40, 130), (2, 8)),
    ],
)
def test_what_is_written_today_decodes_by_the_page(dtype, shape, mode):
    z, y, x = np.indices(shape)
    noise = np.random.default_rng(1).normal(0, 0.7, shape)
    data = (170 + 40 * np.sin(x / 3 + y / 5 + z / 7) + noise).astype(dtype)
    data[0, 1:20, 3:9] = 7
    values = round_trip(data, (PREDICT, *mode, 2), chunks=shape, fillvalue=7)
    with h5py.File("t.h5") as file:
        chunk = file["d"].id.read_direct_chunk((0, 0, 0))[1]
    assert chunk[1] == FITTED
    assert numpy_decoder.decode(chunk) == values.tobytes()


@pytest.mark.parametrize("path", [*corpus("*.h5"), *corpus("frames/*.h5")])
@pytest.mark.thorough
def test_real_arrays_read_as_at_level_1_and_are_no_larger(path):
    with h5py.File(path) as file:
        source = file["data"]
        data, digits = source[: source.chunks[0]], source.attrs.get("digits")
        layout = {"chunks": source.chunks, "fillvalue": source.fillvalue}
    for mode in [(0, 0)] if digits is None else [(0, 0), (1, int(digits))]:
        expected = round_trip(data, (PREDICT, *mode, 1), **layout)
        fast = stored_size()
        assert_bits(round_trip(data, (PREDICT, *mode, 2), **layout), expected)
        assert stored_size() <= fast
