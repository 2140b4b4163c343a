"""Stored values outlive the program that wrote them: other tools copy, cut and reuse them."""

import shutil

import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    BITROUND,
    FLETCHER32,
    NO_PLUGINS,
    PREDICT,
    QUANTIZE,
    ROOT,
    SHUFFLE,
    assert_bits,
    field,
    filters,
    load,
    python,
    round_trip,
    run,
    store,
)

FILL = np.float32(-999.9)
ROUNDERS = [(QUANTIZE, 1), (BITROUND, 8), (PREDICT, 1, 1), (PREDICT, 2, 8)]
APPENDABLE = sorted((ROOT / "tests" / "golden" / "appendable").glob("*.h5"))


def write_netcdf(stage):
    """The first variable goes through the filter, and two plain ones follow it."""
    with netCDF4.Dataset("plain.nc", "w") as file:
        file.createDimension("time", None)
        file.createDimension("x", 64)
        for name, dtype in (("a", "f4"), ("b", "f4"), ("c", "f8")):
            values = field((4, 64), dtype) + 280.1
            values[1, 3:9] = FILL
            file.createVariable(name, dtype, ("time", "x"), fill_value=FILL)[:] = values
    run("nccopy", "-F", "a," + ",".join(map(str, stage)), "plain.nc", "in.nc")
    assert stage[0] in filters("in.nc", "a")


@pytest.mark.parametrize("stage", [*ROUNDERS, (PREDICT, 0)])
@pytest.mark.parametrize("ahead", [(), (SHUFFLE,)])
@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
def test_the_last_stored_value_alone_rounds_nothing(stage, ahead, dtype):
    data = field(dtype=dtype) * np.logspace(-44, 30, 64).astype(dtype)
    store(data.astype(dtype), *ahead, stage, fillvalue=FILL)
    last = filters()[stage[0]][-1]
    assert_bits(round_trip(data, (stage[0], last)), data)
    assert_bits(round_trip(data, FLETCHER32, (stage[0], last)), data)


@pytest.mark.debian
@pytest.mark.parametrize("stage", [*ROUNDERS, (PREDICT, 0)])
@pytest.mark.parametrize("copier", ["ncks -O", "ncrcat -O", "nccopy", "nccopy -c x/16"])
def test_copies_by_nco_and_nccopy_are_exact(stage, copier):
    if not shutil.which(copier.split()[0]):
        pytest.skip("NCO is not installed")
    write_netcdf(stage)
    run(*copier.split(), "in.nc", "out.nc")
    for name in "abc":
        assert_bits(load("out.nc", name), load("in.nc", name))


@pytest.mark.debian
@pytest.mark.parametrize("copier", ["ncks", "ncrcat"])
def test_nco_copies_exactly_what_other_bitround_plugins_store(copier):
    if not shutil.which(copier):
        pytest.skip("NCO is not installed")
    python(
        f"""
        import h5py, numpy
        values = numpy.random.default_rng(0).random((8, 50), "f4")
        with h5py.File("in.nc", "w") as file:
            for name, length, most in (("t", 8, None), ("x", 50, 50)):
                file.create_dataset(name, data=numpy.arange(length) + 0.3, maxshape=(most,)).make_scale()
            five = dict(compression={BITROUND}, compression_opts=(23, 4, 0, 0, 0), allow_unknown_filter=True)
            for name in "abc":
                file.create_dataset(name, data=values, maxshape=(None, 50), **(five if name == "a" else {{}}))
                for axis, scale in enumerate("tx"):
                    file[name].dims[axis].attach_scale(file[scale])
        """,
        env=NO_PLUGINS,
    )
    run(copier, "-O", "in.nc", "out.nc")
    for name in "abctx":
        assert_bits(load("out.nc", name), load("in.nc", name))


@pytest.mark.parametrize("stage", ROUNDERS)
def test_a_copy_with_filling_off_keeps_the_fill_of_its_source(stage):
    data = field()
    data[3, 4:9] = FILL
    expected = round_trip(data, stage, fillvalue=FILL)
    assert_bits(round_trip(expected, (stage[0], *filters()[stage[0]]), chunks=(7, 9)), expected)


@pytest.mark.parametrize(
    ("dtype", "ahead"), [(">f4", ()), ("<f4", (SHUFFLE,)), (">f8", (SHUFFLE,))]
)
def test_bitround_gives_other_plugins_no_size_for_floats_that_they_would_misread(dtype, ahead):
    store(field(dtype=dtype), *ahead, (BITROUND, 8))
    assert filters()[BITROUND][:2] == (8, 0)


def test_bitround_stores_the_registered_values_for_plain_floats():
    store(field(), (BITROUND, 8), fillvalue=FILL)
    assert filters()[BITROUND][:5] == (8, 4, 1, FILL.view("u4"), 0)


@pytest.mark.command
@pytest.mark.parametrize(
    ("name", "option", "grid"),
    [
        ("<f4 predict-bits-grid", "--bits d=7", 7),
        ("<f8 predict-shuffled-error-grid", "--error d=0.03", np.float32(0.03).view("u4")),
    ],
)
def test_a_lossless_dataset_is_told_its_grid_as_in_the_golden_file(name, option, grid):
    golden = ROOT / "tests" / "golden" / "appendable" / "1.1-grid.h5"
    store(load(golden, name))
    run("h5press", "repack", "--codec", "d=predict", *option.split(), "t.h5", "out.h5")
    assert filters("out.h5")[PREDICT][:3] == filters(golden, name)[PREDICT][:3] == (0, grid, 1)


@pytest.mark.parametrize("path", APPENDABLE, ids=lambda path: path.name)
def test_datasets_of_every_release_take_appends(path):
    shutil.copy(path, "old.h5")
    unrounded = load(path, "unrounded")
    with h5py.File("old.h5", "r+") as file:
        names = set(file) - {"unrounded"}
        for name in names:
            assert file[name][0].size  # reading loads the plugin
            file[name].resize(2, 0)
            file[name][1] = unrounded[1]
    for name in names:
        first, appended = load("old.h5", name)
        assert_bits(appended, first[::-1])
        is_rounded = (first != unrounded[0].astype(first.dtype)).any()
        assert is_rounded == name.endswith(("digits", "bits", "error"))
    assert len(names) >= 27
