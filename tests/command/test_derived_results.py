"""repack rounds once. What is computed from its output, or appended to it, is not rounded."""

import shutil

import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    PREDICT,
    assert_bits,
    field,
    filters,
    load,
    repack,
    report,
    round_trip,
    run,
    stored_size,
)

SHAPE = (4, 50, 80)
VALUES = field(SHAPE) + 280
ROUNDINGS = ["--error 0.01", "--digits 2", "--bits 12"]


def write(path="in.nc", start=0, fletcher32=False, **attributes):
    with netCDF4.Dataset(path, "w") as file:
        for name, length in zip(("time", "y", "x"), (None, *SHAPE[1:]), strict=True):
            file.createDimension(name, length)
        variable = file.createVariable(
            "d", "f4", ("time", "y", "x"), fill_value=np.nan, fletcher32=fletcher32
        )
        variable[:] = VALUES
        variable.setncatts(attributes)
        # Last, as NCO gives every variable the filters of the first that it copies.
        file.createVariable("time", "f8", "time")[:] = start + np.arange(SHAPE[0])


def appended():
    with netCDF4.Dataset("out.nc", "a") as file:
        file["d"][SHAPE[0]] = VALUES[0]
    return load("out.nc")[-1]


@pytest.mark.debian
@pytest.mark.skipif(not shutil.which("ncflint"), reason="no NCO")
@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("program", ["ncflint -w 0.001,0 {0} {0}", "ncra {0}", "ncwa -a x {0}"])
def test_nco_computes_what_it_would_from_gzip(program, rounding):
    write()
    repack(f"--codec predict {rounding}", "in.nc")
    repack("--codec gzip", "out.nc", "gzip.nc")
    for name in ("out.nc", "gzip.nc"):
        run(*program.format(name).split(), f"from-{name}")
    assert PREDICT in filters("from-out.nc")
    assert_bits(load("from-out.nc"), load("from-gzip.nc"))


@pytest.mark.parametrize("codec", ["gzip", "predict"])
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_xarray_saves_what_it_computed(rounding, codec):
    xarray = pytest.importorskip("xarray")
    write()
    repack(f"--codec {codec} {rounding}", "in.nc")
    dataset = xarray.load_dataset("out.nc")
    dataset["d"].values *= 0.001
    dataset.to_netcdf("saved.nc")
    assert_bits(load("saved.nc"), dataset["d"].values)


def test_xarray_takes_the_container_for_no_data():
    xarray = pytest.importorskip("xarray")
    pytest.importorskip("dask")
    for start in (0, SHAPE[0]):
        write(start=start)
        repack("--bits 12", "in.nc", f"{start}.nc")
    assert xarray.load_dataarray("0.nc").name == "d"
    with xarray.open_mfdataset("?.nc") as joined:
        assert (list(joined.data_vars), joined["quantization_info"].dims) == (["d"], ())


def test_cf_quantization_is_not_claimed_for_coordinates_and_cell_measures():
    write(cell_measures="area: a", coordinates="c", formula_terms="p: f")
    with netCDF4.Dataset("in.nc", "a") as file:
        for name in "acf":
            file.createVariable(name, "f4", ("y", "x"))[:] = VALUES[0]
    repack("--bits d=12 --bits a=20 --bits c=20 --bits f=20 --bits time=20", "in.nc")
    with netCDF4.Dataset("out.nc") as file:
        assert file["d"].quantization_nsb == 12
        for name in ("a", "c", "f", "time"):
            assert not {"quantization", "quantization_nsb"} & set(file[name].ncattrs())
            assert file[name].h5press_rounding == "bits=20"


@pytest.mark.parametrize("group", ["g", "g/inner"])
def test_the_container_is_not_hidden_by_one_in_a_group(group):
    write()
    with netCDF4.Dataset("in.nc", "a") as file:
        file.createVariable("g/quantization_info", "i4").algorithm = "bitgroom"
        file.createVariable(f"{group}/d", "f4", ("y", "x"))[:] = VALUES[0]
    repack("--bits 12", "in.nc")
    with netCDF4.Dataset("out.nc") as file:
        scope, name = file[group], file[f"{group}/d"].getncattr("quantization")
        while name.lstrip("/") not in scope.variables or (name[0] == "/" and scope.parent):
            scope = scope.parent
        assert scope[name.lstrip("/")].algorithm == "bitround"


@pytest.mark.parametrize("codec", ["gzip", "predict"])
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_appends_are_exact(rounding, codec):
    write()
    repack(f"--codec {codec} {rounding}", "in.nc")
    assert (load("out.nc") != VALUES).mean() > 0.9
    assert_bits(appended(), VALUES[0])


@pytest.mark.parametrize(
    "options",
    [f"--codec predict {rounding}" for rounding in ROUNDINGS] + ["--digits 2", "--bits 12"],
)
def test_round_appends(options):
    write()
    assert not repack(f"--round-appends {options}", "in.nc").stderr
    repack(options, "in.nc", "plain.nc")
    assert_bits(load("out.nc"), load("plain.nc"))
    assert_bits(appended(), load("plain.nc")[0])


@pytest.mark.parametrize(
    ("options", "given", "why"),
    [
        ("--error 0.01", {}, "only --codec predict"),
        ("--digits 2", {"missing_value": np.float32(1.1)}, "its missing values"),
        ("--digits 2", {"fletcher32": True}, "checksum"),
    ],
)
def test_round_appends_warns_where_no_filter_can(options, given, why):
    write(**given)
    [warning] = report("repack", "--round-appends", *options.split(), "in.nc", "out.nc")["warnings"]
    assert why in warning
    assert_bits(appended(), VALUES[0])


LARGE = field((20, 100, 120))
FIELDS = {
    "plain": LARGE + 280,
    "double": field(LARGE.shape, "f8"),
    "limits": np.clip(LARGE * 9 + 50, 0, 100),
    "marker": np.where(LARGE > 9, np.float32(-999.9), LARGE),
}


@pytest.mark.parametrize("level", [1, 2])
@pytest.mark.parametrize("kind", FIELDS)
@pytest.mark.parametrize(
    ("rounding", "values"),
    list(zip(ROUNDINGS, [(3, int(np.float32(0.01).view("u4"))), (1, 2), (2, 12)], strict=True)),
    ids=ROUNDINGS,
)
def test_it_is_as_small_as_with_a_rounding_filter(rounding, values, kind, level):
    with h5py.File("in.h5", "w") as file:
        file["d"] = FIELDS[kind]
    repack(f"--codec predict:{level} --chunks 10x100x120 {rounding}")
    assert filters("out.h5")[PREDICT][0] == 0
    round_trip(FIELDS[kind], (PREDICT, *values, level), chunks=(10, 100, 120))
    assert stored_size("out.h5") <= 1.01 * stored_size()
