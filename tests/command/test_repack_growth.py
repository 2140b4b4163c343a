"""repack adds no chunks that cost more than they save, and never grows a file without a word."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from support import GZIP, assert_bits, field, filters, load, report, run, store

RANDOM = np.random.default_rng(0)


def growth():
    return Path("out.h5").stat().st_size / Path("in.h5").stat().st_size


@pytest.mark.parametrize("options", ["", "--codec zstd", "--codec predict", "--chunks auto"])
@pytest.mark.parametrize("shape", [(1,), (600,), (25, 40)], ids=str)
@pytest.mark.thorough
def test_many_small_arrays_do_not_grow(shape, options):
    with h5py.File("in.h5", "w") as file:
        for i in range(100):
            file[f"d{i}"] = field(shape, seed=i)
    planned = report("repack", "--force", *options.split(), "in.h5", "out.h5")["datasets"]
    assert growth() < 1.02
    assert all(dataset["chunks"] is None and dataset["note"] for dataset in planned)


@pytest.mark.parametrize("length", [1000, 12000])
def test_a_small_array_is_compressed_only_if_it_gains(length):
    with h5py.File("in.h5", "w") as file:
        file["d"] = np.arange(length, dtype="i4")
        file["noise"] = RANDOM.integers(0, 2**32, length, "u4")
    report("repack", "--force", "in.h5", "out.h5")
    assert GZIP in filters("out.h5")
    assert not filters("out.h5", "noise")


@pytest.mark.parametrize(
    ("options", "chunks", "codec"),
    [
        ("--codec d=zstd", [600], "zstd"),
        ("--chunks d=auto", [600], "gzip"),
        ("--chunks 300", [300], "gzip"),
        ("--chunks 1", [1], "none"),
    ],
)
def test_a_path_or_explicit_lengths_are_applied_all_the_same(options, chunks, codec):
    with h5py.File("in.h5", "w") as file:
        file["d"] = field((600,))
    (planned,) = report("repack", "--force", *options.split(), "in.h5", "out.h5")["datasets"]
    assert (planned["chunks"], planned["codec"]) == (chunks, codec)


@pytest.mark.parametrize("options", ["", "--codec predict"])
def test_tiny_chunks_stay_and_get_no_codec_that_enlarges_them(options):
    values = field((2000, 2))
    store(values, path="in.h5", chunks=(1, 2), maxshape=(None, 2))
    (planned,) = report("repack", "--force", *options.split(), "in.h5", "out.h5")["datasets"]
    assert growth() < 1.02
    assert (planned["chunks"], planned["codec"]) == ([1, 2], "none")
    assert_bits(load("out.h5"), values)


DECIMAL = RANDOM.choice(np.round(RANDOM.normal(0, 5, 40), 1), (300, 300))
NOISE = RANDOM.integers(0, 256, (300, 300), "u1")


@pytest.mark.parametrize(
    ("values", "stages", "options", "cause", "advice"),
    [
        (DECIMAL, [(GZIP, 9)], "--digits 9", "rounded values", "no rounding"),
        (DECIMAL, [(GZIP, 9)], "--codec gzip", "compressed better", "--codec keep"),
        (DECIMAL, [(GZIP, 9)], "--codec none", "now are not", "--codec gzip"),
        (NOISE, [], "--chunks 3x3", "chunk indexes, most of all in /d", "--chunks auto"),
        (NOISE, [], "--chunks 299x299 --codec none", "beyond the values", "--chunks keep"),
        (NOISE, [], "--page-size 1m", "pages", "--page-size"),
    ],
    ids=["rounding", "codec", "no codec", "index", "edges", "pages"],
)
@pytest.mark.thorough
def test_growth_is_explained(values, stages, options, cause, advice):
    store(values, *stages, path="in.h5")
    (warning,) = report("repack", "--force", *options.split(), "in.h5", "out.h5")["warnings"]
    assert growth() > 1
    assert "larger than the input" in warning
    assert cause in warning
    assert advice in warning
    assert warning in run("h5press", "repack", *options.split(), "in.h5", "again.h5").stderr


def test_larger_chunks_are_not_advised_where_there_is_only_one():
    with netCDF4.Dataset("in.h5", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("time", None)
        for name in "abcdefghij":
            file.createVariable(name, "f4", ("time",))[:] = np.ones(5)
    (warning,) = report("repack", "--force", "in.h5", "out.h5")["warnings"]
    assert "too little here to compress" in warning


def test_a_smaller_output_gets_no_warning():
    store(field((300, 300)), path="in.h5")
    assert report("repack", "--force", "in.h5", "out.h5")["warnings"] == []
