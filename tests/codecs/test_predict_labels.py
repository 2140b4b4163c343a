"""predict's method for labels, through HDF5."""

import h5py
import numpy as np
import pytest

import numpy_decoder
from label_maps import cells
from support import FLETCHER32, PREDICT, SHUFFLE, assert_bits, corpus, round_trip, stored_size

LABELS = 7  # the method, which is a chunk's second byte
LEVEL_2 = (PREDICT, 0, 0, 2)


def first_chunk():
    with h5py.File("t.h5") as file:
        return file["d"].id.read_direct_chunk((0,) * file["d"].ndim)[1]


@pytest.mark.parametrize(
    ("dtype", "shape", "count", "kinds"),
    [
        ("u1", (9, 40, 50), 40, 5),
        ("?", (120, 130), 60, 2),
        (">i2", (1, 90, 1, 101), 50, None),
        ("u4", (3, 6, 20, 30), 20, None),
        ("u8", (150, 160), 300, None),
        ("f4", (60, 70, 3), 30, 9),
        (">f8", (20000,), 300, 4),
    ],
)
def test_labels_decode_by_the_page_and_beat_level_1(dtype, shape, count, kinds):
    data = cells(shape, count, dtype, kinds)
    round_trip(data, PREDICT, chunks=shape)
    fast = stored_size()
    assert_bits(round_trip(data, LEVEL_2, chunks=shape), data)
    chunk = first_chunk()
    assert chunk[1] == LABELS
    assert numpy_decoder.decode(chunk) == data.tobytes()
    assert len(chunk) < 0.8 * fast


def test_labels_that_only_rounding_makes_equal_behind_other_filters():
    labels = cells((100, 110), 30, "f4", 9) + 1
    labels[labels == 3] = np.nan
    noisy = labels + np.random.default_rng(1).uniform(-0.3, 0.3, labels.shape).astype("f4")
    assert_bits(round_trip(noisy, SHUFFLE, (PREDICT, 1, 0, 2), chunks=labels.shape), labels)
    assert first_chunk()[1] == LABELS
    assert_bits(round_trip(labels, FLETCHER32, SHUFFLE, LEVEL_2, chunks=labels.shape), labels)
    assert first_chunk()[1] == LABELS


def test_a_tiled_map_is_no_larger_than_at_level_1():
    data = np.tile(cells((40, 64), 20, "u1"), (50, 1))
    round_trip(data, PREDICT, chunks=data.shape)
    fast = stored_size()
    assert_bits(round_trip(data, LEVEL_2, chunks=data.shape), data)
    assert stored_size() <= fast


@pytest.mark.parametrize("path", corpus("kinds/labels_frog.h5"))
def test_a_real_segmentation(path):
    with h5py.File(path) as file:
        data, chunks = file["data"][...], file["data"].chunks
    assert_bits(round_trip(data, LEVEL_2, chunks=chunks), data)
    assert stored_size() < 67_000


def test_speckled_land_cover():
    rng = np.random.default_rng(1)
    data = cells((200, 210), 150, "u1", 12) * 10
    specks = rng.random(data.shape) < 0.15
    data[specks] = rng.integers(0, 12, specks.sum()) * 10
    assert_bits(round_trip(data, LEVEL_2, chunks=data.shape), data)
    assert first_chunk()[1] == LABELS
