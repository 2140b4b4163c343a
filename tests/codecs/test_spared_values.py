"""A rounding filter spares markers that nobody declared, whole numbers, and a field's limits."""

import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    BITROUND,
    PREDICT,
    QUANTIZE,
    SHUFFLE,
    assert_bits,
    field,
    filters,
    load,
    round_trip,
    run,
    stored_size,
)

HUNDREDTH = (PREDICT, 3, int(np.float32(0.01).view("u4")))
# Each with its largest error on values below 512.
BOUNDS = {(*HUNDREDTH, 2): 0.01, (QUANTIZE, 1): 1 / 32, (BITROUND, 8): 0.5, (PREDICT, 2, 8): 0.5}
each_rounder = pytest.mark.parametrize("stage", BOUNDS, ids=str)
SHAPE = (90, 180)
LAND = field(SHAPE, seed=1) > 12


def with_land(marker, dtype="f4", mean=280):
    return np.where(LAND, marker, field(SHAPE, dtype) + mean).astype(dtype)


def assert_spared(result, data, spared, stage):
    assert_bits(result[spared], data[spared])
    assert not np.isin(result[~spared], data[spared]).any()
    assert np.abs(result - data).max() <= BOUNDS[stage]
    assert (result != data)[~spared].mean() > 0.9


@each_rounder
@pytest.mark.parametrize("chunks", ["y/90,x/180", "y/7,x/11"])
def test_nccopy_keeps_the_mask(stage, chunks):
    markers = {"a": -999.9, "b": 1e20, "c": -1e34}
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("y", SHAPE[0])
        file.createDimension("x", SHAPE[1])
        for name, marker in markers.items():
            file.createVariable(name, "f4", ("y", "x"), fill_value=marker)[:] = with_land(marker)
    run("nccopy", "-c", chunks, "-F", "*," + ",".join(map(str, stage)), "in.nc", "out.nc")
    for name in markers:
        assert_spared(load("out.nc", name), load("in.nc", name), LAND, stage)


@each_rounder
def test_h5repack_keeps_a_missing_value(stage):
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("d", data=with_land(-99.99, "f8"), chunks=(30, 50))
        file["d"].attrs["missing_value"] = -99.99
    values = ",".join(map(str, (stage[0], 0, len(stage) - 1, *stage[1:])))
    run("h5repack", "-f", f"d:UD={values}", "in.h5", "out.h5")
    assert_spared(load("out.h5"), load("in.h5"), LAND, stage)


@each_rounder
@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
@pytest.mark.parametrize(
    ("marker", "mean"), [(-999.9, 280), (-1.234e30, 280), (8888.8, 0), (-9.99, 16), (-9.99, 0)]
)
def test_h5py_keeps_a_marker_that_hdf5_is_not_told_of(stage, dtype, marker, mean):
    data = with_land(marker, dtype, mean)
    result = round_trip(data, SHUFFLE, stage)
    assert_spared(result, data, LAND, stage)
    assert_bits(round_trip(result.astype(dtype), SHUFFLE, stage), result)


@each_rounder
def test_several_markers_that_occur_once_beside_nan(stage):
    data = with_land(np.nan)
    places = tuple(axis[[5, 900, 3000]] for axis in np.nonzero(~LAND))
    data[places] = -999.9, -777.7, 12345.678
    assert_bits(round_trip(data, stage)[places], data[places])


@each_rounder
def test_a_chunk_of_one_value(stage):
    data = np.full(SHAPE, 273.15, "f4")
    assert_bits(round_trip(data, stage, chunks=(40, 50)), data)


COUNTS = np.random.default_rng(0).poisson(3, SHAPE)
WHOLE = {
    "counts": COUNTS,
    "mask": LAND,
    "counts and NaN": np.where(LAND, np.nan, COUNTS),
    "counts and a marker": np.where(LAND, -999.9, COUNTS),
    "years": COUNTS + 1990,
}


@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
@pytest.mark.parametrize("kind", WHOLE)
def test_whole_numbers_are_exact_at_their_lossless_size(kind, dtype):
    data = WHOLE[kind].astype(dtype)
    round_trip(data, PREDICT)
    lossless = stored_size()
    assert_bits(round_trip(data, HUNDREDTH), data)
    assert stored_size() <= 1.01 * lossless


@pytest.mark.parametrize("limits", [(0, 100), (0, 1), (-1.8, 30)])
def test_the_limits_at_which_a_field_saturates_stay(limits):
    low, high = limits
    data = np.clip(field(SHAPE) / 10 * (high - low) + low, low, high).astype("f4")
    result = round_trip(data, HUNDREDTH)
    at_limit = np.isin(data, np.float32(limits))
    assert_bits(result[at_limit], data[at_limit])
    assert (result.min(), result.max()) == (data.min(), data.max())
    assert (result != data)[~at_limit].mean() > 0.9
    assert filters()[PREDICT][0] == HUNDREDTH[1]
