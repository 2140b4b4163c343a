"""h5press.rounded, judged by what is saved from it and by the command."""

import os

import numpy as np
import pytest

from support import NO_PLUGINS, assert_bits, field, python, quantized, run

xr = pytest.importorskip("xarray")
pytestmark = pytest.mark.filterwarnings("ignore:h5press does not round", "ignore:Consolidated")
needs_trees = pytest.mark.skipif(not hasattr(xr, "DataTree"), reason="this xarray has no DataTree")

DIMS = ("time", "y", "x")
DATA = field((6, 30, 40))
HOLES = np.where(DATA > 15, np.float32("nan"), DATA)
RECORD = "h5press_rounding"


@pytest.fixture
def rounded(h5press):
    return h5press.rounded


def weather():
    plane = DATA[0].astype("f8") / 7
    extremes = np.array([np.nanmin(HOLES), np.nanmax(HOLES)])
    return xr.Dataset(
        {
            "t": (DIMS, HOLES, {"actual_range": extremes}, {"_FillValue": -999.9}),
            "wind": (DIMS, DATA.astype("f8") / 3, {"cell_measures": "area: area"}),
            "rain": (DIMS, np.abs(DATA) / 7000),
            "albedo": (DIMS, np.where(DATA > 15, np.float32(-9e33), 0.4 + DATA / 90)),
            "echo": (DIMS, np.nan_to_num(HOLES, nan=3.3), {"undetect": np.float32(3.3)}),
            "capped": (DIMS, DATA, {"valid_max": np.float32(10.01)}),
            "counts": (DIMS, np.rint(DATA * 99) + 3000),
            "integers": (DIMS, (DATA * 99).astype("i4")),
            "packed": (DIMS, DATA, {}, {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -999}),
            "distance": ("n", np.arange(5000) / 7),
            "area": (DIMS[1:], plane),
            "small": ("x", DATA[0, 0]),
            "scalar": 0.123,
            "label": ("y", [f"row {i}" for i in range(30)]),
        },
        {"height": (DIMS[1:], plane), "x": np.arange(40) / 7, "time": xr.date_range("2001", periods=6)},
        {"title": "weather"},
    )  # fmt: skip


@pytest.fixture
def original():
    weather().to_netcdf("first.nc")
    xr.load_dataset("first.nc").to_netcdf("in.nc")  # in which xarray has respelt the time units
    return xr.load_dataset("in.nc")


def records(ds):
    return {name: each.attrs[RECORD] for name, each in ds.variables.items() if RECORD in each.attrs}


@pytest.mark.parametrize(
    ("kind", "value"),
    [("digits", 2), ("digits", 0), ("bits", 7), ("significant", 3), ("error", 0.01), ("error", "0.1%")],
)  # fmt: skip
def test_it_does_what_repack_does_and_verify_accepts_it(rounded, original, kind, value):
    rounded(original, **{kind: value}).to_netcdf("ours.nc")
    run("h5press", "repack", f"--{kind}", value, "--codec", "gzip", "in.nc", "theirs.nc")
    ours, theirs = (xr.load_dataset(path, decode_cf=False) for path in ("ours.nc", "theirs.nc"))
    assert records(ours) == records(theirs) and "t" in records(ours)
    for name, variable in ours.variables.items():
        np.testing.assert_array_equal(variable, theirs[name], name)
    assert_bits(ours.t.actual_range, theirs.t.actual_range)
    run("h5press", "verify", "in.nc", "ours.nc")
    run("h5press", "verify", "--exact", "in.nc", "ours.nc", code=1)


def test_measurements_are_rounded_and_the_rest_is_exact(rounded, original):
    with pytest.warns(UserWarning, match=r"does not round 'rain', because .*; try var") as caught:
        result = rounded(original, digits=2)
    assert {each.filename for each in caught} == {__file__}
    assert records(result) == dict.fromkeys(["t", "wind", "albedo", "echo", "capped"], "digits=2")
    assert list(result.variables) == list(original.variables)
    xr.testing.assert_identical(*(ds.drop_vars(records(result)) for ds in (result, original)))
    np.testing.assert_array_equal(result.t, quantized(HOLES, 2))
    assert list(result.t.actual_range) == [result.t.min(), result.t.max()]
    assert ((result.echo == np.float32(3.3)) == np.isnan(HOLES)).all()
    assert ((result.capped > np.float32(10.01)) == (np.float32(10.01) < DATA)).all()


def test_the_input_is_not_changed(rounded, original):
    original.t.encoding["least_significant_digit"] = 4
    before = original.copy(deep=True)
    result = rounded(original, digits=1, variables={"packed": {"bits": 3}, "x": {"bits": 9}})
    result.attrs["title"] = result.rain.attrs["units"] = result.rain.encoding["dtype"] = "other"
    xr.testing.assert_identical(original, before)
    for name in original.variables:
        np.testing.assert_equal(original[name].encoding, before[name].encoding)


@pytest.mark.parametrize("engine", ["netcdf4", "h5netcdf"])
def test_plain_zlib_gains_and_needs_no_plugin(rounded, engine):
    pytest.importorskip("h5netcdf")
    ds = xr.Dataset({"t": (DIMS, HOLES.astype("f8") / 3, {}, {"_FillValue": -999.9})})
    encoding = {"t": {"zlib": True, "shuffle": True, "_FillValue": -999.9}}
    ds.to_netcdf("in.nc", engine=engine, encoding=encoding)
    result = rounded(ds, digits=1)
    result.to_netcdf("out.nc", engine=engine, encoding=encoding)
    assert os.path.getsize("out.nc") < os.path.getsize("in.nc") / 2
    xr.testing.assert_identical(xr.load_dataset("out.nc"), result)
    python("import h5py; h5py.File('out.nc')['t'][...]", env=NO_PLUGINS)
    run("h5press", "verify", "in.nc", "out.nc")


def test_zarr_keeps_the_values_and_the_record(rounded, original):
    pytest.importorskip("zarr")
    result = rounded(original[["t", "wind", "rain"]], bits=8)
    result.to_zarr("t.zarr")
    back = xr.load_dataset("t.zarr", engine="zarr")
    xr.testing.assert_equal(back, result)
    assert records(back) == dict.fromkeys(["t", "wind", "rain"], "bits=8")


def test_what_is_computed_from_it_is_saved_exactly(rounded):
    ds = xr.Dataset({"t": (DIMS, DATA, {}, {"least_significant_digit": 3})})
    result = rounded(ds, digits=2)
    assert result.t.attrs[RECORD] == "digits=3 digits=2"
    result.t.data *= 0.001
    result.to_netcdf("t.nc", engine="netcdf4")
    assert_bits(xr.load_dataset("t.nc").t.values, result.t.values)


def test_a_share_is_of_the_range_without_markers(rounded, original):
    albedo = original.albedo.values
    is_data = albedo > 0
    result = rounded(original, error="0.1%").albedo.values
    assert_bits(result[~is_data], albedo[~is_data])
    bound = np.ptp(albedo[is_data]) / 1000
    assert bound / 4 < np.abs(result - albedo).max() <= bound


def test_variables_override_the_rules(rounded, original):
    own = {"rain": {"bits": 8}, "t": None, "height": {"digits": 1}, "x": {"digits": 2}}
    result = rounded(original, digits=2, variables=own)
    assert_bits(result.t.values, original.t.values)
    assert 0 < abs(result.rain / original.rain - 1).max() <= 2**-9
    assert_bits(result.height.values, quantized(original.height.values, 1))
    assert_bits(result.indexes["x"].values, quantized(original.x.values, 2))
    assert set(result.coords) == set(original.coords)
    only = rounded(original, variables=own)
    assert records(only) == {"rain": "bits=8", "height": "digits=1", "x": "digits=2"}


def test_a_packed_variable_that_is_named_is_saved_as_floats(rounded):
    packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 9000.0, "_FillValue": -32767}
    limits = {"valid_range": np.array([-5000, 5000], "i2")}
    xr.Dataset({"p": (DIMS, HOLES + 9000, limits, packing)}).to_netcdf("in.nc")
    ds = xr.load_dataset("in.nc")
    rounded(ds, variables={"p": {"digits": 1}}).to_netcdf("out.nc")
    with pytest.importorskip("netCDF4").Dataset("out.nc") as file:
        np.testing.assert_array_equal(file["p"][...].filled(np.nan), quantized(ds.p.values, 1))


def test_gzip_keeps_the_packing_and_needs_no_plugin(h5press, original):
    with pytest.warns(UserWarning, match="'packed', because it is packed.*name it in `variables`"):
        small = h5press.rounded(original, digits=2)
    small.to_netcdf("out.nc", encoding=h5press.encoding(small, "gzip"))
    header = run("ncdump", "-sh", "out.nc", env=NO_PLUGINS).stdout
    assert "short packed(" in header and "t:_DeflateLevel = 4" in header
    assert "_Filter" not in header
    xr.testing.assert_equal(xr.load_dataset("out.nc"), small)


def test_rounding_again_leaves_no_attribute_false(rounded):
    xr.Dataset({"t": (DIMS, DATA)}).to_netcdf("in.nc")
    run("h5press", "repack", "--bits", "16", "in.nc", "fine.nc")
    result = rounded(xr.load_dataset("fine.nc"), bits=5)
    assert result.t.attrs == {RECORD: "bits=16 bits=5"}
    xr.testing.assert_identical(rounded(result, bits=5), result)
    result[["t"]].drop_vars(list(result.coords)).to_netcdf("coarse.nc")
    run("h5press", "verify", "in.nc", "coarse.nc")


@pytest.mark.parametrize("name", ["t", None, "x"])
def test_a_data_array(rounded, name):
    array = xr.DataArray(DATA, {"x": np.arange(40) / 7}, DIMS, name, {"units": "K"})
    expected = array.copy(data=quantized(DATA, 1)).assign_attrs({RECORD: "digits=1"})
    xr.testing.assert_identical(rounded(array, digits=1), expected)


@needs_trees
def test_a_tree(rounded):
    ds = xr.Dataset({"t": (DIMS, DATA), "u": (DIMS, DATA)}, {"x": np.arange(40) / 7}, {"a": 1})
    child = ds.assign(t=ds.t.assign_attrs(cell_measures="area: /u"))
    tree = xr.DataTree.from_dict({"/": ds, "/a/b": child, "/start_time": ds}, name="top")
    tree.to_netcdf("in.nc")
    result = rounded(tree, digits=1, variables={"/a/b/u": {"bits": 4}})
    assert result.name == "top" and result.isomorphic(tree) and RECORD not in tree["t"].attrs
    assert {node.path: records(node) for node in result.subtree} == {
        "/": {"t": "digits=1"},
        "/a": {},
        "/a/b": {"t": "digits=1", "u": "bits=4"},
        "/start_time": {},
    }
    result.to_netcdf("out.nc")
    run("h5press", "verify", "in.nc", "out.nc")
    assert_bits(rounded(tree["a"], digits=1)["b/t"].values, quantized(DATA, 1))


def test_odd_variables_and_attributes(rounded):
    odd = {"ragged": [[1], [2, 3]], "nested": {"a": 1}, "none": None, 5: "five"}
    ds = xr.Dataset(
        {
            "swapped": (DIMS, DATA.astype(">f4"), odd),
            "transposed": (DIMS[::-1], DATA.T),
            "half": (DIMS, DATA.astype("f2")),
            "complex": (DIMS, DATA + 1j),
            "empty": (("none", "x"), DATA[0, :0]),
            "missing": (DIMS, DATA * np.nan),
            "category": ("x", pytest.importorskip("pandas").Categorical(["a", "b"] * 20)),
        },
        attrs=odd,
    )
    result = rounded(ds, digits=1)
    assert list(records(result)) == ["swapped", "transposed"]
    assert_bits(result.swapped.values, quantized(DATA, 1))
    assert_bits(result.transposed.values, quantized(DATA, 1).T)
    named = rounded(ds, variables={"complex": {"digits": 1}, "empty": {"digits": 1}})
    np.testing.assert_array_equal(named["complex"], quantized(DATA, 1) + 1j)


def test_dask_stays_lazy_but_for_a_sample(rounded):
    array = pytest.importorskip("dask.array")
    data, computed = field((60, 30, 40)), []

    def watched(block):
        computed.append(block.shape)
        return block

    lazy = array.from_array(data, ((1, 0, *[1] * 59), 30, 40)).map_blocks(watched, meta=data[:0])
    ds = xr.Dataset({"t": (DIMS, lazy)})
    rounded(ds, variables={"t": {"digits": 1}})
    assert not computed
    fine, coarse = (rounded(ds, digits=digits).t for digits in (2, 1))
    assert 0 < len(computed) <= 20 and fine.chunks == lazy.chunks
    assert_bits((fine - coarse).values, quantized(data, 2) - quantized(data, 1))


@pytest.mark.parametrize("option", [{"digits": 2}, {"error": "0.1%"}], ids=str)
def test_dask_gives_what_numpy_gives(rounded, original, option):
    pytest.importorskip("dask")
    with xr.open_dataset("in.nc", chunks={"time": 2}) as ds:
        lazy, eager = rounded(ds, **option), rounded(original, **option)
        assert records(lazy) == records(eager)
        xr.testing.assert_identical(lazy, eager)
        lazy.to_netcdf("out.nc")
    run("h5press", "verify", "in.nc", "out.nc")


def test_dask_keeps_the_stated_extreme_of_a_field_that_saturates(rounded):
    pytest.importorskip("dask")
    values = np.maximum(DATA, np.float32(-1.8))
    array = xr.DataArray(values, dims=DIMS, attrs={"actual_range": [values.min(), values.max()]})
    result = rounded(array.chunk({"time": 2}), digits=1)
    assert result.chunks and list(result.actual_range) == [result.min(), result.max()]


def test_a_failure_in_a_sample_reaches_the_caller(rounded):
    array = pytest.importorskip("dask.array")
    lazy = array.from_array(DATA).map_blocks(lambda block: {}["lost"], meta=DATA[:0])
    for option in ({"digits": 1}, {"error": "1%"}):
        with pytest.raises(KeyError, match="lost"):
            rounded(xr.DataArray(lazy), **option)


@pytest.mark.thorough
def test_dask_rounds_in_other_processes(original):
    pytest.importorskip("dask")
    python("""
        import h5press, numpy, xarray
        lazy = h5press.rounded(xarray.open_dataset("in.nc", chunks={"time": 3}).t, digits=1)
        numpy.save("t.npy", lazy.compute(scheduler="processes", num_workers=1))
        """)
    np.testing.assert_array_equal(np.load("t.npy"), quantized(HOLES, 1))


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({}, ValueError, "give one of"),
        ({"digits": 1, "bits": 2}, ValueError, "only one of"),
        ({"error": "0.1"}, ValueError, "a share such as"),
        ({"error": "some%"}, ValueError, "a share such as"),
        ({"error": -1}, ValueError, "error"),
        ({"significant": 0}, ValueError, "significant"),
        ({"digits": 1.5}, TypeError, "digits"),
        ({"variables": {"tt": {"bits": 8}}}, ValueError, "no variable 'tt'"),
        ({"variables": {"t": 8}}, TypeError, "expected a rounding"),
        ({"variables": {"t": {"bit": 8}}}, TypeError, "expected a rounding"),
        ({"variables": {"integers": {"bits": 8}}}, ValueError, "cannot round 'integers'"),
    ],
)
def test_what_it_refuses(rounded, arguments, error, words):
    with pytest.raises(error, match=words):
        rounded(weather(), **arguments)


@pytest.mark.thorough
def test_attributes_keep_their_decimal_point_in_a_locale_with_a_comma():
    if not os.path.exists("/usr/share/i18n/locales/de_DE"):
        pytest.skip("there are no sources of locales")
    run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./comma")
    source = """
        import locale, h5press, numpy as np, xarray as xr
        locale.setlocale(locale.LC_NUMERIC, "comma")
        assert locale.localeconv()["decimal_point"] == ","
        values = np.random.default_rng(0).normal(size=(50, 50)) * 9
        values[0, 0] = 3.3
        given = {"nodata": "3.3, 4.4", "h5press_rounding": "error=0.001"}
        result = h5press.rounded(xr.Dataset({"d": (("y", "x"), values, given)}), error=0.25)["d"]
        print(result.attrs["h5press_rounding"], result.values[0, 0])
    """
    assert python(source, env={"LOCPATH": os.getcwd()}).stdout == "error=0.001 error=0.25 3.3\n"
