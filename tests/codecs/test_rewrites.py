"""What test_rewrites.c shows of the filters, through the programs that rewrite files."""

import os

import h5py
import netCDF4
import numpy as np
import pytest

from rewrites import FILL, SHAPE, awkward, overwrite, some_chunks, start
from support import BITROUND, PREDICT, QUANTIZE, SHUFFLE, filters, load, repack, run, store

MODES = {"digits": 1, "bits": 2, "error": 3}
MORE_SEEDS = [pytest.param(seed, marks=pytest.mark.thorough) for seed in range(6, 12)]


def some_filter(rng, rounding):
    if rounding.kind == "error":
        return PREDICT, MODES["error"], int(rounding.bound.view("u4")), int(rng.integers(1, 3))
    if level := int(rng.integers(3)):
        return PREDICT, MODES[rounding.kind], rounding.precision, level
    return QUANTIZE if rounding.kind == "digits" else BITROUND, rounding.precision


def overwrite_with_h5py(rng, original, path):
    with h5py.File(path, "r+") as file:
        assert file["d"][0].size  # reading loads the plugin
        overwrite(rng, original, file["d"])


def write_netcdf(original):
    order = "big" if original.dtype.byteorder == ">" else "native"
    with netCDF4.Dataset("t.nc", "w") as file:
        for name, length in zip("yx", SHAPE, strict=True):
            file.createDimension(name, length)
        variable = file.createVariable(
            "d", original.dtype, ("y", "x"), fill_value=FILL, endian=order
        )
        variable[:] = original


@pytest.mark.parametrize("seed", range(12))
def test_h5py_overwrites_parts_and_copies_into_other_chunks(seed):
    rng, rounding, original = start(seed)
    values = original
    for _ in range(3):
        stages = [SHUFFLE] * rng.integers(2) + [some_filter(rng, rounding)]
        store(values, *stages, chunks=some_chunks(rng), fillvalue=FILL)
        for _ in range(3):
            overwrite_with_h5py(rng, original, "t.h5")
            values = load()
            rounding.check(original, values)


@pytest.mark.parametrize("seed", [2, 5])
def test_h5py_overwrites_complex_numbers(seed):
    rng, rounding, real = start(seed, ("f4", "f8"))
    original = np.stack([real, awkward(rng, real.dtype)], -1).view(f"c{2 * real.itemsize}")[..., 0]
    values = original
    for _ in range(4):
        fill = complex(FILL, FILL)
        store(values, some_filter(rng, rounding), chunks=some_chunks(rng), fillvalue=fill)
        overwrite_with_h5py(rng, original, "t.h5")
        values = load()
        rounding.check(original.view(real.dtype), values.view(real.dtype))


@pytest.mark.parametrize("seed", range(3))
def test_h5repack_changes_the_chunks(seed):
    rng, rounding, original = start(seed)
    stage = some_filter(rng, rounding)
    store(original, stage, chunks=some_chunks(rng), fillvalue=FILL)
    for _ in range(3):
        rows, columns = some_chunks(rng)
        run("h5repack", "-l", f"d:CHUNK={rows}x{columns}", "t.h5", "next.h5")
        os.replace("next.h5", "t.h5")
        assert stage[0] in filters()
        overwrite_with_h5py(rng, original, "t.h5")
        rounding.check(original, load())


@pytest.mark.parametrize("seed", range(3))
def test_nccopy_changes_the_chunks_and_the_filter(seed):
    rng, rounding, original = start(seed, ("f4", "f8"))
    write_netcdf(original)
    for _ in range(3):
        (rows, columns), stage = some_chunks(rng), some_filter(rng, rounding)
        options = "-M", 0, "-c", f"d:{rows},{columns}", "-F", ",".join(map(str, ("d", *stage)))
        run("nccopy", *options, "t.nc", "next.nc")
        os.replace("next.nc", "t.nc")
        assert stage[0] in filters("t.nc")
        overwrite_with_h5py(rng, original, "t.nc")
        rounding.check(original, load("t.nc"))


CODECS = ("predict", "predict:2", "gzip", "zstd")


def repack_again(rng, option, codec):
    """Each run verifies its output against its input."""
    rows, columns = some_chunks(rng)
    chunks = f"--chunks d={rows}x{columns}" if rng.integers(3) else ""
    appends = "--round-appends" if rng.integers(2) else ""
    repack(f"{option} --codec d={codec} {chunks} {appends}", "t.nc", "next.nc")
    os.replace("next.nc", "t.nc")


@pytest.mark.command
@pytest.mark.parametrize("seed", [*range(6), *MORE_SEEDS])
def test_repack_runs_again_with_other_chunks_and_codecs(seed):
    rng, rounding, original = start(seed)
    write_netcdf(original)
    codecs = np.roll(CODECS, seed // 3 + 1)
    for codec in codecs:
        repack_again(rng, f"--{rounding.kind} d={rounding.precision}", codec)
        overwrite_with_h5py(rng, original, "t.nc")
        rounding.check(original, load("t.nc"), binary=not codecs[0].startswith("predict"))
    with h5py.File("t.nc") as file:
        assert len(file["d"].attrs["h5press_rounding"].split()) == 1


@pytest.mark.command
def test_repack_keeps_to_the_grid_of_a_filter_that_it_takes_away():
    rng, rounding, original = start(2)
    store(original, some_filter(rng, rounding), fillvalue=FILL)
    repack(f"--codec gzip --error d={rounding.precision}", "t.h5")
    rounding.check(original, load("out.h5"))


@pytest.mark.command
@pytest.mark.parametrize("seed", range(4))
def test_a_share_of_the_range_that_rounding_has_changed_is_the_same_rounding(seed):
    rng = np.random.default_rng(seed)
    original = rng.normal(0, 9, SHAPE).astype("f4")
    write_netcdf(original)
    for codec in np.roll(CODECS, seed):
        repack_again(rng, "--error d=1%", codec)
        assert 0 < np.abs(load("t.nc") - original).max() <= np.ptp(original) / 100
