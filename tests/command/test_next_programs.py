"""repack's outputs in the programs that users run next. Values and masks must come through."""

import pickle
import shutil
import sys
from pathlib import Path

import netCDF4
import numpy as np
import pytest

from support import GZIP, PREDICT, field, filters, import_pytables, run

SHAPE = (6, 48, 64)
CODECS = {"gzip": GZIP, "predict": PREDICT}
# The options, and the absolute and relative error that they allow.
ROUNDINGS = {
    "lossless": ([], 0, 0),
    "digits": (["--digits=2"], 0.005, 0),
    "bits": (["--bits=8"], 0, 2.0**-9),
}
# The type, and the attributes that mark missing values. Rounding would change each marker.
VARIABLES = {
    "unmarked": ("f4", {}),
    "awkward_fill": ("f4", {"_FillValue": -999.9}),
    "missing_value": ("f4", {"missing_value": -9999}),
    "both": ("f8", {"_FillValue": -99.99, "missing_value": -99.99}),
    "huge_fill": ("f4", {"_FillValue": 1e20}),
    "counts": ("i2", {"_FillValue": -32767}),
}


def values_of(name, seed=0):
    dtype, markers = VARIABLES[name]
    values = (field(SHAPE, "f8", seed) + 280.1).astype(dtype)
    is_missing = np.random.default_rng(seed).random(SHAPE) < (0.1 if markers else 0)
    return np.ma.array(values, mask=is_missing)


def write_input(path):
    axes = {
        "time": ("days since 2000-01-01", np.arange(SHAPE[0]) + 0.123456),
        "lat": ("degrees_north", np.linspace(-80.123, 80.123, SHAPE[1])),
        "lon": ("degrees_east", np.linspace(0.123, 350.123, SHAPE[2])),
    }
    with netCDF4.Dataset(path, "w") as file:
        for name, (units, values) in axes.items():
            file.createDimension(name, None if name == "time" else len(values))
            file.createVariable(name, "f8", name).units = units
            file[name][:] = values
        for name, (dtype, markers) in VARIABLES.items():
            fill = markers.get("_FillValue")
            variable = file.createVariable(name, dtype, tuple(axes), fill_value=fill)
            if "missing_value" in markers:
                variable.missing_value = np.array(markers["missing_value"], dtype)
            variable[:] = values_of(name)


def read(path):
    with netCDF4.Dataset(path) as file:
        return {name: np.ma.masked_invalid(file[name][:]) for name in [*VARIABLES, "lat", "lon"]}


def assert_close(name, actual, expected, absolute=0, relative=0):
    assert actual.shape == expected.shape, name
    masks_that_differ = np.sum(np.ma.getmaskarray(actual) != np.ma.getmaskarray(expected))
    assert masks_that_differ == 0, name
    actual, expected = (values.compressed().astype("f8") for values in (actual, expected))
    assert np.all(abs(actual - expected) <= absolute + relative * abs(expected)), name


def assert_same(actual, expected):
    for name, values in expected.items():
        assert_close(name, actual[name], values)


@pytest.fixture(scope="module", params=CODECS)
def codec(request):
    return request.param


@pytest.fixture(scope="module", params=ROUNDINGS)
def rounding(request):
    return ROUNDINGS[request.param]


@pytest.fixture(scope="module")
def repacked(codec, rounding, tmp_path_factory):
    folder = tmp_path_factory.mktemp("repacked")
    write_input(folder / "in.nc")
    run("h5press", "repack", f"--codec={codec}", *rounding[0], "in.nc", "out.nc", cwd=folder)
    return folder / "out.nc"


def test_netcdf_reads_what_was_asked_for(repacked, codec, rounding):
    options, *bounds = rounding
    before, after = read(repacked.with_name("in.nc")), read(repacked)
    for name, values in before.items():
        is_rounded = bool(options) and name in VARIABLES and values.dtype.kind == "f"
        assert_close(name, after[name], values, *(bounds if is_rounded else ()))
        assert np.ma.allequal(after[name], values) != is_rounded, name
    assert all(CODECS[codec] in filters(repacked, name) for name in VARIABLES)


def need(program):
    if not shutil.which(program):
        pytest.skip(f"no {program}")


@pytest.mark.parametrize(
    "command",
    [["nccopy"], ["nccopy", "-c", "time/2,lat/16"], ["ncks"], ["cdo", "-s", "copy"]],
    ids=" ".join,
)
def test_a_copy_is_exact(repacked, command):
    need(command[0])
    run(*command, repacked, "copy.nc")
    assert_same(read("copy.nc"), read(repacked))


@pytest.mark.parametrize("name", VARIABLES)
def test_ncks_extracts_one_variable(repacked, name):
    """NCO treats the first variable that it copies unlike the rest, so each gets a turn."""
    need("ncks")
    run("ncks", "--no_coords", "-v", name, repacked, "one.nc")
    with netCDF4.Dataset("one.nc") as file:
        assert_close(name, file[name][:], read(repacked)[name])


def test_ncrcat_joins_files(repacked):
    need("ncrcat")
    run("ncrcat", repacked, repacked, "joined.nc")
    once = read(repacked)
    twice = {name: np.ma.concatenate([once[name]] * 2) for name in VARIABLES}
    assert_same(read("joined.nc"), twice)


def test_xarray_opens_and_saves(repacked):
    xarray = pytest.importorskip("xarray")
    expected = read(repacked)
    with xarray.open_dataset(repacked) as opened:
        assert_same({name: opened[name].to_masked_array() for name in expected}, expected)
        opened.to_netcdf("saved.nc")
    assert_same(read("saved.nc"), expected)


APPEND = """
import netCDF4, pickle
with netCDF4.Dataset("grown.nc", "a") as file, open("more.pickle", "rb") as more:
    end = len(file["time"])
    for name, values in pickle.load(more).items():
        file[name][end : end + len(values)] = values
"""


@pytest.mark.parametrize("launcher", [[], ["h5press", "run", "--"]], ids=["plugins", "run"])
def test_netcdf_appends(repacked, rounding, launcher):
    shutil.copy(repacked, "grown.nc")
    more = {name: values_of(name, seed=1) for name in VARIABLES}
    Path("more.pickle").write_bytes(pickle.dumps(more))
    run(*launcher, sys.executable, "-c", APPEND)
    before, after = read(repacked), read("grown.nc")
    for name, values in more.items():
        assert_close(name, after[name][: SHAPE[0]], before[name])
        bounds = rounding[1:] if values.dtype.kind == "f" else ()
        assert_close(name, after[name][SHAPE[0] :], values, *bounds)


@pytest.mark.parametrize("layout", [[], ["--cloud"]], ids=["default", "cloud"])
def test_pandas_queries_give_the_same_rows(codec, rounding, layout):
    pandas = pytest.importorskip("pandas")
    import_pytables()
    options, absolute, relative = rounding
    rng = np.random.default_rng(0)
    columns = {"depth": rng.random(20000), "salt": rng.normal(35, 1, 20000)}
    frame = pandas.DataFrame(columns, index=np.arange(20000) / 7)
    frame.loc[frame.index[::13], "salt"] = np.nan
    frame.to_hdf("in.h5", key="table", format="table", data_columns=["depth"])
    frame.to_hdf("in.h5", key="fixed")
    run("h5press", "repack", f"--codec={codec}", *options, *layout, "in.h5", "out.h5")

    query = "depth > 0.51 & depth < 0.52"
    found = pandas.read_hdf("out.h5", "table", where=query)
    assert len(found) > 100
    pandas.testing.assert_frame_equal(found, frame.query(query), check_exact=True)
    fixed = pandas.read_hdf("out.h5", "fixed")
    assert fixed.index.equals(frame.index)
    masked = np.ma.masked_invalid
    assert_close("fixed", masked(fixed.to_numpy()), masked(frame.to_numpy()), absolute, relative)
