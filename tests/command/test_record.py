"""What rounding leaves in a dataset's attributes, and what the next program does with it."""

import h5py
import netCDF4
import numpy as np
import pytest

from support import assert_bits, claims, field, load, quantized, repack, report, run

RECORD = "h5press_rounding"
DIGITS, BITS = "least_significant_digit", "_QuantizeBitRoundNumberOfSignificantBits"
SHAPE = (64, 200)


def write(data=None, dtype="f4", fill=None, **attributes):
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("t", None)
        file.createDimension("x", SHAPE[1])
        variable = file.createVariable("d", dtype, ("t", "x"), fill_value=fill, chunksizes=SHAPE)
        variable.set_auto_maskandscale(False)
        variable[:] = field(SHAPE, dtype) if data is None else data
        variable.setncatts(attributes)


def with_markers(*markers, dtype="f4"):
    data = field(SHAPE, dtype)
    data[0, : len(markers)] = markers
    return data


def attributes(path="out.nc"):
    with h5py.File(path) as file:
        return dict(file["d"].attrs)


@pytest.mark.parametrize("codec", ["gzip", "predict"])
@pytest.mark.parametrize("marker", ["_FillValue", "missing_value"])
def test_missing_stays_missing_when_xarray_saves_it(codec, marker):
    xarray = pytest.importorskip("xarray")
    given = {"fill" if marker == "_FillValue" else marker: np.float32(-999.9)}
    write(with_markers(-999.9, -999.9), **given)
    repack(f"--codec {codec} --digits d=2", "in.nc")
    with xarray.open_dataset("out.nc") as opened:
        opened.to_netcdf("saved.nc")
    with xarray.open_dataset("saved.nc") as saved:
        assert int(saved["d"].isnull().sum()) == 2
        assert saved["d"].attrs[RECORD] == "digits=2"


@pytest.mark.parametrize(
    ("option", "marker", "given"),
    [
        ("--digits d=2", -999.9, {"fill": -999.9}),
        ("--digits d=2", -999.9, {"missing_value": np.float32(-999.9)}),
        ("--digits d=2", netCDF4.default_fillvals["f4"], {}),
        ("--digits d=0", 50.2, {"valid_max": np.float32(50.1)}),
        ("--bits d=8", -9999, {"missing_value": np.float32(-9999)}),
        ("--bits d=8", -9999, {"fill": -999.9, "missing_value": np.float32(-9999)}),
        ("--bits d=4", 50.2, {"valid_range": np.float32([-50.1, 50.1])}),
        ("--bits d=0", np.nan, {"fill": -999.9}),
    ],
    ids=str,
)
def test_missing_stays_missing_when_netcdf_appends(option, marker, given):
    write(**given)
    repack(option, "in.nc")
    row = np.full(SHAPE[1], marker, "f4")
    with netCDF4.Dataset("out.nc", "a") as file:
        file["d"].set_auto_mask(False)
        file["d"][SHAPE[0]] = row
    assert_bits(load("out.nc")[-1], row)


@pytest.mark.parametrize("codec", ["gzip", "predict"])
@pytest.mark.parametrize("option", ["--digits d=1", "--bits d=8", "--error d=0.3"])
@pytest.mark.parametrize("fill", [None, np.nan, -999.9, 1e20])
def test_missing_stays_missing_when_netcdf_appends_to_a_copy(fill, option, codec):
    write(fill=fill)
    repack(f"--codec {codec} {option}", "in.nc")
    run("nccopy", "out.nc", "copied.nc")
    with netCDF4.Dataset("copied.nc", "a") as file:
        file["d"].set_auto_mask(False)
        file["d"][SHAPE[0] - 1] = netCDF4.default_fillvals["f4"] if fill is None else fill
    with netCDF4.Dataset("copied.nc") as file:
        assert file["d"][-1].mask.all()


@pytest.mark.parametrize("option", ["--digits d=2", "--bits d=8"])
def test_appended_data_does_not_become_the_fill(option):
    write(fill=-32)
    repack(option, "in.nc")
    with netCDF4.Dataset("out.nc", "a") as file:
        file["d"][SHAPE[0]] = -32.001
        assert not np.ma.is_masked(file["d"][-1])


@pytest.mark.parametrize(
    ("option", "given"),
    [
        ("--digits d=1", {}),
        ("--digits d=3", {"fill": np.nan}),
        ("--digits d=2", {"fill": 1e20}),
        ("--bits d=8", {}),
        ("--bits d=8", {"fill": np.nan}),
    ],
    ids=str,
)
def test_no_attribute_is_written_that_a_library_obeys(option, given):
    write(**given)
    repack(option, "in.nc")
    assert not {DIGITS, BITS} & set(attributes())
    assert attributes()[RECORD].decode() == option[2:].replace(" d", "")


def test_the_record_lists_the_steps_and_survives_paging_and_nccopy():
    write(fill=np.nan)
    repack("--digits d=3", "in.nc")
    repack("--cloud --bits d=8", "out.nc", "second.nc")
    repack("--bits d=8", "second.nc", "third.nc")
    run("nccopy", "third.nc", "copied.nc")
    with netCDF4.Dataset("copied.nc") as file:
        assert file["d"].getncattr(RECORD) == "digits=3 bits=8"
    assert not {DIGITS, BITS} & set(attributes("third.nc"))
    for earlier in ("in.nc", "out.nc"):
        assert claims(report("verify", earlier, "third.nc")) == {"/d": "digits=3 bits=8"}


def test_a_step_is_listed_again_if_a_later_one_took_the_values_off_its_grid():
    write()
    repack("--codec predict --error d=0.05", "in.nc")
    repack("--bits d=3", "out.nc", "second.nc")
    said = repack("--codec predict --error d=0.05", "second.nc", "third.nc").stderr
    assert "the errors of the two roundings add up" in said
    repack("--codec predict --error d=0.05", "third.nc", "fourth.nc")
    for earlier in ("in.nc", "out.nc", "second.nc"):
        found = claims(report("verify", earlier, "fourth.nc"))
        assert found == {"/d": "error=0.05 bits=3 error=0.05"}


def test_a_harmful_attribute_from_before_moves_into_the_record():
    write(quantized(field(SHAPE), 3), fill=-999.9, least_significant_digit=3)
    repack("--digits d=1", "in.nc")
    assert attributes()[RECORD] == b"digits=3 digits=1"
    assert DIGITS not in attributes()


def test_a_record_from_a_later_version_is_kept_and_not_added_to():
    write(h5press_rounding="future=1")
    repack("", "in.nc")
    assert attributes()[RECORD] == b"future=1"
    assert "does not understand" in repack("--digits d=1", "in.nc", "other.nc", code=1).stderr


@pytest.mark.parametrize("codec", ["gzip", "predict"])
@pytest.mark.parametrize("name", ["_FillValue", "missing_value"])
def test_a_float32_marker_on_float64_keeps_both_readings(codec, name):
    markers = np.array([-999.9, np.float32(-999.9)], "f8")
    with h5py.File("in.nc", "w") as file:
        file["d"] = with_markers(*markers, dtype="f8")
        file["d"].attrs[name] = np.float32(-999.9)
    repack(f"--codec {codec} --digits d=2", "in.nc")
    assert_bits(load("out.nc")[0, :2], markers)
    assert_bits(load("out.nc")[1:], quantized(field(SHAPE, "f8"), 2)[1:])


@pytest.mark.parametrize(
    "given",
    [
        {"MissingValue": np.float32(-999.9)},
        {"FILLVAL": -999.9},
        {"CodeMissingValue": "-999.9"},
        {"nodata": -999.9},
        {"ValidRange": np.float32([-999.89, 99])},
        {"missing_value": np.float32([*range(100, 200), -999.9])},
    ],
    ids=lambda given: next(iter(given)),
)
def test_other_conventions_markers(given):
    write(with_markers(-999.9), **given)
    repack("--digits d=1", "in.nc")
    assert load("out.nc")[0, 0] == np.float32(-999.9)


@pytest.mark.parametrize("option", ["--digits d=0", "--bits d=3"])
def test_the_stated_extremes_stay_true(option):
    low, high = field(SHAPE).min(), field(SHAPE).max()
    write(actual_range=np.float32([low, high]), data_min=float(low), data_max=str(high))
    repack(option, "in.nc")
    with netCDF4.Dataset("out.nc") as file:
        variable = file["d"]
        assert list(variable.actual_range) == [variable[:].min(), variable[:].max()]
        assert variable.data_min == variable[:].min() != low
        assert "data_max" not in variable.ncattrs()
    assert report("verify", "in.nc", "out.nc")["same"]
    with h5py.File("out.nc", "r+") as file:
        file["d"].attrs.modify("data_min", -1.0)
    assert "'data_min' has other" in run("h5press", "verify", "in.nc", "out.nc", code=1).stdout


def test_the_extremes_of_a_packed_variable_are_in_the_readers_units():
    extremes = np.float64([field(SHAPE).min(), field(SHAPE).max()]) * 3 + 100
    write(scale_factor=3.0, add_offset=100.0, actual_range=extremes)
    repack("--bits d=3", "in.nc")
    with netCDF4.Dataset("out.nc") as file:
        assert list(file["d"].actual_range) == [file["d"][:].min(), file["d"][:].max()]


@pytest.mark.parametrize("option", ["--digits d=0", "--bits d=5"])
def test_an_older_precision_is_not_left_standing(option):
    older = {
        "quantization": "info",
        "quantization_nsb": 20,
        "quantization_nsd": 6,
        "QuantizeBitGroomNumberOfSignificantDigits": 6,
    }
    write(**older)
    repack(option, "in.nc")
    left = {name: value for name, value in attributes().items() if name in older}
    assert left == (
        {"quantization": b"quantization_info", "quantization_nsb": 5} if "bits" in option else {}
    )
    assert attributes()[RECORD].startswith(b"bits=20 ")
    assert report("verify", "in.nc", "out.nc")["same"]
