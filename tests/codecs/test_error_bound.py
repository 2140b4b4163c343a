"""An absolute error bound, through the filter, Python, C and the command."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    GZIP,
    PREDICT,
    SHUFFLE,
    assert_bits,
    by_path,
    claims,
    compile_c,
    field,
    filters,
    load,
    python,
    report,
    round_trip,
    run,
    store,
)

FILL = -999.9


def bits_of(bound):
    """Of the float32 that is not above the bound."""
    return int(np.float32(bound).view("u4")) - (float(np.float32(bound)) > bound)


def largest_error(a, b):
    return np.abs(a.astype("f8") - b.astype("f8")).max()


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", ">f8"])
@pytest.mark.parametrize("bound", [1e-5, 0.01, 0.1, 3])
@pytest.mark.parametrize("level", [1, 2])
def test_the_bound_holds_and_is_used_up(dtype, bound, level):
    data = (field((90, 100), "f8") * np.logspace(-2, 3, 100)).astype(dtype)
    data[4, 5:9] = FILL, np.nan, np.inf, -0.0
    stage = (PREDICT, 3, bits_of(bound), level)
    result = round_trip(data, SHUFFLE, stage, fillvalue=FILL)
    assert_bits(result[4, 5:9], data[4, 5:9])
    finite = np.isfinite(data)
    assert 0.98 * bound < largest_error(result[finite], data[finite]) <= bound
    assert_bits(round_trip(result, stage, fillvalue=FILL, chunks=(7, 11)), result)


@pytest.mark.parametrize("bound", [0, -0.0, -1, np.nan, np.inf])
def test_a_bad_bound_is_refused_at_creation(bound):
    with pytest.raises(ValueError, match="finite and above zero"):
        store(field(), (PREDICT, 3, bits_of(bound)))
    done = python(f"import h5press; h5press.Predict(error=float('{bound}'))", code=1)
    assert "ValueError: error must be finite and above zero" in done.stderr


def test_c_and_python_cut_the_bound_down_to_a_float32():
    Path("set.c").write_text("""
        #include <h5press.h>
        int main(void)
        {
            hsize_t shape[] = {100};
            hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
            H5Pset_chunk(dcpl, 1, shape);
            h5press_set_predict_error(dcpl, 0.1, H5PRESS_LEVEL_SMALL);
            hid_t file = H5Fcreate("t.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
            return H5Dcreate2(file, "d", H5T_NATIVE_FLOAT, H5Screate_simple(1, shape, NULL),
                              H5P_DEFAULT, dcpl, H5P_DEFAULT) < 0;
        }""")
    run(compile_c("set.c", "set"))
    expected = (3, 0x3DCCCCCC, 2)
    assert filters()[PREDICT][:3] == expected
    options = python("import h5press; print(h5press.Predict(error=0.1, level=2).filter_options)")
    assert options.stdout.strip() == str(expected)


@pytest.fixture
def weather():
    values = {"t": field((60, 80)) + 280, "rain": np.abs(field((60, 80), seed=1)) / 1e4}
    values["t"][3, 4:9] = FILL
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("y", 60)
        file.createDimension("x", 80)
        for name, data in values.items():
            file.createVariable(name, "f4", ("y", "x"), fill_value=FILL)[:] = data
    return values


@pytest.mark.command
@pytest.mark.parametrize(("codec", "applied"), [("predict:2", 0.1), ("gzip", 1 / 16)])
def test_repack_within_an_error(weather, codec, applied):
    planned = by_path(
        report("repack", "--codec", codec, "--error", "0.1", "in.nc", "out.nc")["datasets"]
    )
    assert planned["/t"]["error"] == applied
    assert 0.98 * applied < largest_error(load("out.nc", "t"), weather["t"]) <= applied
    with netCDF4.Dataset("out.nc") as file:
        assert file["t"].h5press_rounding == f"error={applied}"
        assert file["t"][:].mask.sum() == 5
    if codec == "gzip":
        assert list(filters("out.nc", "t")) == [SHUFFLE, GZIP]
        assert not (load("out.nc", "t")[4:] % (1 / 8)).any()
    assert "16 rounding steps" in planned["/rain"]["kept_exact"]
    assert 0 < float(planned["/rain"]["suggested_option"].removeprefix("--error ")) < 1e-5
    assert_bits(load("out.nc", "rain"), weather["rain"])

    assert claims(report("verify", "in.nc", "out.nc")) == {"/t": f"error={applied}"}
    run("h5press", "verify", "--exact", "in.nc", "out.nc", code=1)


@pytest.mark.command
def test_a_share_is_of_each_variables_own_range_without_its_fill(weather):
    run("h5press", "repack", "--codec", "predict", "--error", "0.1%", "in.nc", "out.nc")
    for name, data in weather.items():
        bound = np.ptp(data[data != np.float32(FILL)].astype("f8")) / 1000
        assert 0.97 * bound < largest_error(load("out.nc", name), data) <= bound
    run("h5press", "verify", "in.nc", "out.nc")


@pytest.mark.command
def test_verify_takes_a_value_within_the_bound_but_off_the_grid_for_a_difference(weather):
    run("h5press", "repack", "--error", "t=0.1", "in.nc", "out.nc")
    with h5py.File("out.nc", "r+") as file:
        file["t"][9, 9] = weather["t"][9, 9] + np.float32(0.001)
    run("h5press", "verify", "in.nc", "out.nc", code=1)


@pytest.mark.command
def test_compare_tries_both_levels_with_the_bound(weather):
    trials = report("compare", "--error", "t=0.1", "in.nc")["codecs"]
    errors = {trial["name"]: trial["largest_error"] for trial in trials if trial["rounded"]}
    assert errors["gzip"] <= 1 / 16 < errors["predict"] == errors["predict:2"] <= 0.1


@pytest.mark.command
@pytest.mark.parametrize(
    "text", ["0", "-1", "nan", "inf", "1e-60", "0%", "101%", "1,5", "%", "1%%"]
)
def test_a_bad_error_option_is_a_usage_error(weather, text):
    assert "--error" in run("h5press", "repack", f"--error={text}", "in.nc", "o", code=2).stderr


@pytest.mark.command
def test_one_rounding_for_each_dataset(weather):
    done = run("h5press", "repack", "--error", "t=1", "--digits", "t=1", "in.nc", "o", code=1)
    assert "give one" in done.stderr
