"""The parts of complex and float-array elements are rounded as floats are; no other member is."""

import h5py
import netCDF4
import numpy as np
import pytest

from support import FLETCHER32, PREDICT, SHUFFLE, filters, load, quantized, report, run, store
from test_members import TYPES, leaves, make, read, write

BOUND = np.float32(2**-7 * 1.3)
WITHIN_BOUND = (PREDICT, 3, int(BOUND.view("u4")))
ROUNDED = ["complex64", "complex128", "vector", "matrix", "complex-array"]
FILLS = [-999.9, -999.9 - 999.9j, -999.9 + 888.8j, 888.8j]


def as_floats_alone(data, fill=None):
    store(data.copy(), WITHIN_BOUND, path="alone.h5", fillvalue=fill)
    return load("alone.h5")


@pytest.mark.parametrize("ahead", [(), (SHUFFLE,)])
@pytest.mark.parametrize("name", ROUNDED)
def test_an_error_bound_rounds_parts(name, ahead):
    data = make(TYPES[name])
    size = write(data, *ahead, WITHIN_BOUND, dtype=TYPES[name])
    back = read(data)
    for original, rounded in zip(leaves(data), leaves(back), strict=True):
        assert 0 < np.abs(original - rounded).max() <= BOUND
        assert (rounded == as_floats_alone(original)).all()
    assert size <= 1.05 * sum(write(leaf.copy(), WITHIN_BOUND) for leaf in leaves(data))


@pytest.mark.parametrize(
    "dtype",
    [
        "f2",
        ("f2", 8),
        [("x", "f4"), ("y", "f4")],
        [("r", "f4"), ("i", "f8")],
        [("r", "f4", 2), ("i", "f4", 2)],
        [("z", "c8")],
        [("v", "f4", 9)],
        ([("x", "f4"), ("y", "f4")], 3),
    ],
    ids=str,
)
def test_other_types_stay_exact(dtype, capfd):
    data = make(dtype)
    write(data, WITHIN_BOUND, dtype=dtype)
    assert read(data).tobytes() == data.tobytes()
    assert not capfd.readouterr().err


def complex_with(fill, dtype="c8"):
    """With the fill, and values next to it."""
    data = make(dtype)
    data[3, 5:40] = fill
    data[4, 5:40] = fill + np.linspace(-0.02, 0.02, 35) * (1 + 1j)
    return data


@pytest.mark.parametrize("fill", FILLS)
@pytest.mark.parametrize("dtype", ["c8", ">c16"])
def test_each_part_keeps_its_fill(dtype, fill):
    data = complex_with(fill, dtype)
    write(data, WITHIN_BOUND, fill=fill)
    back, fill = read(data), np.array(fill, dtype)
    assert ((back == fill) == (data == fill)).all() or 0 in (fill.real, fill.imag)
    assert (back.real == as_floats_alone(data.real, fill.real)).all()
    assert (back.imag == as_floats_alone(data.imag, fill.imag)).all()
    # A copy that shows no fill takes it from the stored values.
    write(back, (PREDICT, *filters()[PREDICT]), chunks=(7, 9))
    assert read(data).tobytes() == back.tobytes()


def test_rounding_behind_a_checksum_is_refused():
    with pytest.raises((OSError, ValueError), match="cannot round floats after filter 3"):
        write(make("c8"), FLETCHER32, WITHIN_BOUND)


@pytest.mark.debian
@pytest.mark.parametrize("codec", ["predict", "gzip"])
@pytest.mark.parametrize("option", ["--digits d=1", "--bits d=6", "--error d=0.01", "--error d=1%"])
@pytest.mark.parametrize("name", ["complex128", "matrix"])
def test_repack_rounds_parts_that_a_path_names(name, option, codec):
    data = make(TYPES[name])
    write(data, dtype=TYPES[name])
    run("h5press", "repack", "--codec", codec, *option.split(), "t.h5", "out.h5")
    run("h5press", "verify", "t.h5", "out.h5")
    run("h5press", "verify", "--exact", "t.h5", "out.h5", code=1)
    with h5py.File("out.h5") as file:
        assert list(file["d"].attrs) == ["h5press_rounding"]
    whole_range = np.ptp(leaves(data))
    for original, rounded in zip(leaves(data), leaves(read(data, "out.h5")), strict=True):
        error = np.abs(original - rounded)
        assert error.max() > 0
        if "digits" in option:
            assert (rounded == quantized(original, 1)).all()
        elif "bits" in option:
            assert (error <= np.abs(original) / 2**7).all()
        else:
            assert error.max() <= (whole_range / 100 if "%" in option else 0.01)


@pytest.mark.debian
@pytest.mark.parametrize("option", ["--digits 1", "--error 0.01"])
def test_repack_without_a_path_leaves_parts_exact(option):
    data = make("c8")
    write(data)
    said = run("h5press", "repack", "--codec", "predict", *option.split(), "t.h5", "out.h5")
    assert "complex" in said.stdout + said.stderr
    assert read(data, "out.h5").tobytes() == data.tobytes()


@pytest.mark.debian
def test_repack_refuses_to_round_a_compound():
    write(make(TYPES["packed"]))
    said = run("h5press", "repack", "--error", "d=0.1", "t.h5", "out.h5", code=1).stderr
    assert "not float32 or float64" in said


@pytest.mark.debian
@pytest.mark.parametrize("codec", ["predict", "zstd"])
@pytest.mark.parametrize("in_attribute", [False, True])
def test_repack_and_compare_keep_fills(codec, in_attribute):
    fill = np.complex64(-999.9 + 888.8j)
    data = complex_with(fill)
    write(data, fill=None if in_attribute else fill)
    with h5py.File("t.h5", "r+") as file:
        file["d"].attrs["_FillValue"] = fill
    run("h5press", "repack", "--codec", codec, "--error", "d=0.5", "t.h5", "out.h5")
    run("h5press", "verify", "t.h5", "out.h5")
    assert ((read(data, "out.h5") == fill) == (data == fill)).all()
    trials = report("compare", "--error", "d=0.5", "t.h5")["codecs"]
    assert 0.4 < max(trial["largest_error"] for trial in trials) <= 0.5


@pytest.mark.debian
def test_verify_knows_what_the_filter_does_to_parts():
    data = make("c8")
    write(data)
    write(data, WITHIN_BOUND, path="rounded.h5")
    run("h5press", "verify", "t.h5", "rounded.h5")
    with h5py.File("rounded.h5", "r+") as file:
        file["d"][7, 9] += 1j
    assert "[7, 9]" in run("h5press", "verify", "t.h5", "rounded.h5", code=1).stdout
    # Decimal places in the filter's values excuse nothing, as it does not apply them.
    whole = (np.rint(data.real) + 1j * np.rint(data.imag)).astype("c8")
    write(whole, (PREDICT, 1, 0), path="whole.h5")
    run("h5press", "verify", "t.h5", "whole.h5", code=1)


@pytest.mark.debian
def test_netcdf_reads_and_copies_rounded_complex_numbers():
    pairs = make("c8").view([("r", "f4"), ("i", "f4")])
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("y", None)
        file.createDimension("x", pairs.shape[1])
        file.createVariable("z", file.createCompoundType(pairs.dtype, "pair"), ("y", "x"))[:] = (
            pairs
        )
    run("h5press", "repack", "--codec", "predict", "--error", "z=0.01", "in.nc", "out.nc")
    run("nccopy", "out.nc", "copy.nc")
    with netCDF4.Dataset("out.nc") as file, netCDF4.Dataset("copy.nc") as copy:
        assert 0 < np.abs(file["z"][:]["i"] - pairs["i"]).max() <= 0.01
        assert (copy["z"][:] == file["z"][:]).all()
