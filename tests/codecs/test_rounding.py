"""quantize, bitround, and predict's two modes, which must give the same bits as those."""

import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    BITROUND,
    FLETCHER32,
    PASSTHROUGH,
    PREDICT,
    QUANTIZE,
    SHUFFLE,
    ZSTD,
    assert_bits,
    field,
    load,
    properties,
    round_trip,
)

ROUNDERS = [(QUANTIZE, 1), (BITROUND, 8), (PREDICT, 1, 1), (PREDICT, 2, 8)]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("digits", [-2, -1, 0, 1, 2, 3, 4, 7])
def test_quantize_is_netcdf4_pythons_least_significant_digit(dtype, digits):
    data = np.concatenate([field(dtype=dtype).ravel() * 10, np.arange(-64, 64, dtype=dtype) / 32])
    with netCDF4.Dataset("t.nc", "w") as file:
        file.createDimension("x", data.size)
        file.createVariable("d", dtype, "x", least_significant_digit=digits)[:] = data
    assert_bits(round_trip(data, (QUANTIZE, digits)), load("t.nc"))
    assert_bits(round_trip(data, (PREDICT, 1, digits)), load("t.nc"))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("bits", [0, 1, 7, 22, 23, 52])
def test_bitround_rounds_to_nearest_with_ties_to_even(dtype, bits):
    data = np.concatenate(
        [field(dtype=dtype).ravel(), np.arange(1, 2, 1 / 512, dtype)][: 1 + (bits > 0)]
    )
    mantissa, exponent = np.frexp(data.astype("f8"))
    expected = np.ldexp(np.rint(np.ldexp(mantissa, bits + 1)), exponent - bits - 1).astype(dtype)
    assert_bits(round_trip(data, (BITROUND, bits)), expected)
    assert_bits(round_trip(data, (PREDICT, 2, bits)), expected)


@pytest.mark.parametrize("stage", ROUNDERS)
@pytest.mark.parametrize("size", "48")
def test_byte_order_shuffle_and_passthrough_change_no_value(stage, size):
    data = field((41, 63), f"<f{size}")
    data[3, 4:9] = -99.9
    expected = round_trip(data, stage, fillvalue=-99.9)
    assert (expected != data).mean() > 0.9
    for order in "<>":
        for ahead in ((), (SHUFFLE,), (PASSTHROUGH, SHUFFLE)):
            assert_bits(
                round_trip(data.astype(f"{order}f{size}"), *ahead, stage, fillvalue=-99.9), expected
            )


@pytest.mark.parametrize("stage", ROUNDERS)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_special_values_keep_their_bits(stage, dtype):
    largest = np.finfo(dtype).max
    specials = np.array(
        [np.nan, np.inf, -np.inf, 0.0, -0.0, largest, -largest, -99.9, np.nan], dtype
    )
    specials.view(f"u{specials.itemsize}")[-1] += 12345  # a payload
    data = field((4000,), dtype)
    data[np.random.default_rng(1).random(data.size) < 0.7] = np.nan
    data[100:109] = data[201:210] = specials
    result = round_trip(data, stage, fillvalue=-99.9)
    assert_bits(result[100:109], specials)
    assert_bits(result[201:210], specials)
    assert_bits(np.isnan(result), np.isnan(data))


@pytest.mark.parametrize("stage", [(QUANTIZE, 1), (PREDICT, 1, 1)])
def test_fill_values(stage):
    assert round_trip(np.float32([-999.01, -999, -998.01]), stage, fillvalue=-999).tolist() == [
        np.float32(-999.01),
        -999,
        -998,
    ]
    data = field()
    data[::2, 10:40] = 1e34
    assert np.abs(round_trip(data, stage, fillvalue=1e34) - data).max() <= 1 / 32
    with h5py.File("t.h5", "w") as file:
        file.create_dataset("d", (20,), "f4", chunks=(8,), fillvalue=-99.9, dcpl=properties(stage))
        file["d"][2:4] = 1.01, 2.01
    assert_bits(load(), np.float32([-99.9] * 2 + [1, 2] + [-99.9] * 16))


@pytest.mark.parametrize("stage", [(QUANTIZE, 300), (BITROUND, 60), (PREDICT, 1, 60)])
def test_precision_beyond_the_types(stage):
    assert_bits(round_trip(field(), stage), field())


@pytest.mark.parametrize("stage", ROUNDERS)
@pytest.mark.parametrize("dtype", ["i4", "f2", "c8", "S4"])
def test_other_types_pass_through_in_any_order(stage, dtype):
    assert_bits(round_trip(field(dtype=dtype), FLETCHER32, stage), field(dtype=dtype))


@pytest.mark.parametrize("stage", ROUNDERS)
def test_reopening_and_appending_equals_rounding_once(stage):
    data = field((24, 50))
    with h5py.File("grown.h5", "w") as file:
        file.create_dataset(
            "d",
            (0, 50),
            "f4",
            chunks=(10, 50),
            maxshape=(None, 50),
            dcpl=properties(SHUFFLE, stage, ZSTD),
        )
    for step, row in enumerate(data):
        with h5py.File("grown.h5", "r+") as file:
            file["d"].resize(step + 1, 0)
            file["d"][step] = row
    assert_bits(load("grown.h5"), round_trip(data, stage))
