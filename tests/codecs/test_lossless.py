"""The lossless filters in real pipelines, through the plugin binaries."""

import itertools
import zlib

import h5py
import numpy as np
import pytest

from support import (
    BITROUND,
    DEFLATE,
    FLETCHER32,
    NBIT,
    PASSTHROUGH,
    PREDICT,
    QUANTIZE,
    SCALEOFFSET,
    SHUFFLE,
    ZSTD,
    assert_bits,
    corpus,
    field,
    filters,
    load,
    properties,
    round_trip,
    store,
    stored_size,
)

COMPRESSORS = [DEFLATE, ZSTD, PREDICT]
LOSSLESS = [*COMPRESSORS, PASSTHROUGH]
TYPES = [
    "i1",
    "u1",
    "<i2",
    ">u2",
    "<i4",
    ">i4",
    "<u8",
    ">i8",
    "f2",
    "<f4",
    ">f4",
    "<f8",
    ">f8",
    "c8",
    "S7",
    "i2,f8",
]


@pytest.mark.parametrize("id_", LOSSLESS)
@pytest.mark.parametrize("dtype", TYPES)
def test_every_type_in_tiny_random_and_cut_chunks(id_, dtype):
    rng = np.random.default_rng(1)
    noise = np.frombuffer(rng.bytes(999 * np.dtype(dtype).itemsize), dtype)
    for data, chunks in (
        (noise[:3], (1,)),
        (noise, (999,)),
        (field((9, 30, 17), dtype), (4, 30, 10)),
    ):
        assert round_trip(data, id_, chunks=chunks).tobytes() == data.tobytes()


@pytest.mark.parametrize("id_", LOSSLESS)
@pytest.mark.parametrize("other", [FLETCHER32, SHUFFLE, NBIT])
@pytest.mark.parametrize("dtype", ["i4", "f8"])
def test_beside_a_built_in_filter(id_, other, dtype):
    noise = np.frombuffer(np.random.default_rng(2).bytes(4000), dtype)
    for data, stages in itertools.product(
        (field(dtype=dtype), noise), ((other, id_), (id_, other))
    ):
        assert_bits(round_trip(data, *stages), data)


@pytest.mark.parametrize("id_", LOSSLESS)
def test_behind_filters_that_change_the_size(id_):
    data = field(dtype="i4")
    assert_bits(round_trip(data, (SCALEOFFSET, 2, 0), id_), data)
    twenty_bits = h5py.h5t.STD_I32LE.copy()
    twenty_bits.set_precision(20)
    dcpl = properties(NBIT, id_)
    dcpl.set_chunk(data.shape)
    with h5py.File("t.h5", "w") as file:
        dataset = h5py.h5d.create(
            file.id, b"d", twenty_bits, h5py.h5s.create_simple(data.shape), dcpl
        )
        dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, data)
    assert stored_size() < data.nbytes * 0.7
    assert_bits(load(), data)


def test_random_pipelines():
    rng = np.random.default_rng(3)
    for _ in range(150):
        stages = rng.permutation([*LOSSLESS, SHUFFLE, FLETCHER32])[: rng.integers(1, 5)].tolist()
        shape = tuple(rng.integers(1, 12, rng.integers(1, 5)))
        data = field(shape, rng.choice(TYPES[:13]))
        assert_bits(
            round_trip(data, *stages, chunks=tuple(rng.integers(1, np.add(shape, 1)))), data
        )


@pytest.mark.parametrize("stage", [*LOSSLESS, (QUANTIZE, 1), (BITROUND, 3), (PREDICT, 1, 1)])
def test_optional_on_variable_length_strings(stage):
    texts = np.array([f"text {i} " * i for i in range(50)], h5py.string_dtype())
    store(texts, stage, optional=True, chunks=(20,))
    assert [text.decode() for text in load()] == texts.tolist()


def test_rank_32():
    data = field((1024, 5)).reshape((2,) * 10 + (1,) * 21 + (5,))
    assert_bits(round_trip(data, PREDICT), data)
    assert len(filters()[PREDICT]) <= 16


def test_stored_values():
    for stage, expected in (
        (DEFLATE, (4, 1, 10240, 1)),
        ((DEFLATE, 9, 7, 7, 7, 7, 7), (9, 1, 10240, 1)),
        (ZSTD, (3,)),
        ((ZSTD, -3, 0), (2**32 - 3,)),
        ((PASSTHROUGH, 5), ()),
        ((QUANTIZE, -2), (2**32 - 2, 2, 0x413, 0xC2C7CCCD, 0, 10240, 0x6B656570)),
        ((BITROUND, 9), (9, 4, 1, 0xC2C7CCCD, 0, 56)),
        (PREDICT, (0, 0, 1, 0x413, 0xC2C7CCCD, 0, 0x212, 40, 64, 0)),
    ):
        store(field(), stage, fillvalue=-99.9)
        assert list(filters().values()) == [expected]


@pytest.mark.parametrize("id_", COMPRESSORS)
@pytest.mark.parametrize(
    "damage", [lambda b: b[:-5], lambda b: b[:50] + b"garbage" + b[57:], lambda b: bytes(60)]
)
def test_a_damaged_chunk_is_a_read_error(id_, damage):
    store(field(), id_)
    with h5py.File("t.h5", "r+") as file:
        dataset = file["d"].id
        dataset.write_direct_chunk((0, 0), damage(dataset.read_direct_chunk((0, 0))[1]))
    # HDF5 1.14 discards what a filter function says.
    says = None if h5py.version.hdf5_version_tuple[:2] == (1, 14) else "h5press .*(damaged|version)"
    with pytest.raises(OSError, match=says):
        load()


def test_a_valid_but_short_stream_is_a_read_error():
    store(field(), DEFLATE)
    with h5py.File("t.h5", "r+") as file:
        file["d"].id.write_direct_chunk((0, 0), zlib.compress(bytes(100)))
    with pytest.raises(OSError):
        load()


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ([(DEFLATE, 13)], "h5press deflate: level 13 is out of range; use 0 to 12"),
        ([(DEFLATE, -1)], "level -1 is out of range"),
        ([(ZSTD, 23)], "h5press zstd: level 23 is out of range; use -131072 to 22"),
        ([QUANTIZE], "h5press quantize: the digits are missing"),
        ([(QUANTIZE, 301)], "301 digits is out of range; use -300 to 300"),
        ([BITROUND], "h5press bitround: the bits are missing"),
        ([(BITROUND, -1)], "-1 mantissa bits is out of range"),
        ([(PREDICT, 4, 1)], "h5press predict: mode 4 is unknown"),
        ([(PREDICT, 0, 0, 3)], "level 3 is unknown"),
        ([(PREDICT, 1)], "the precision is missing"),
        (
            [FLETCHER32, (QUANTIZE, 1)],
            r"after filter 3 \(fletcher32\); put the rounding filter first",
        ),
        ([ZSTD, (BITROUND, 5)], r"after filter 32015 \(zstd\)"),
        ([NBIT, (PREDICT, 2, 5)], r"after filter 5 \(nbit\)"),
        ([SHUFFLE, SHUFFLE, (QUANTIZE, 1)], r"after filter 2 \(shuffle\)"),
        ([(QUANTIZE, 1), (QUANTIZE, 0)], "in the pipeline 2 times"),
    ],
)
@pytest.mark.parametrize("optional", [False, True])
def test_bad_settings_fail_at_creation(stages, message, optional):
    with h5py.File("t.h5", "w") as file, pytest.raises(ValueError, match=message):
        file.create_dataset(
            "d", (10,), "f4", chunks=(10,), dcpl=properties(*stages, optional=optional)
        )


@pytest.mark.parametrize("level", range(1, 10))
@pytest.mark.parametrize("path", corpus("[ao]*[dp].h5"))
@pytest.mark.thorough
def test_a_deflate_level_promises_zlibs_size(path, level):
    with h5py.File(path) as file:
        data = file["data"][tuple(map(slice, file["data"].chunks))]
    store(data, SHUFFLE, (DEFLATE, level))
    theirs = len(zlib.compress(data.view("u1").reshape(-1, data.itemsize).T.tobytes(), level))
    assert stored_size() <= theirs * (1.05 if level == 1 else 1.01)
