"""xarray's netCDF engines, and child processes such as dask's."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from support import BUILD, NO_PLUGINS, PREDICT, ROOT, field, filters, python, quantized, run, store

ENGINES = ("netcdf4", "h5netcdf")
DIMS = ("time", "y", "x")
DATA = field((6, 30, 40))
HOLES = np.where(DATA > 15, np.float32("nan"), DATA)
EXAMPLE = ROOT / "docs/examples/mean_of_files.py"
UNSET = "import os; del os.environ['HDF5_PLUGIN_PATH']"


@pytest.fixture
def xr():
    pytest.importorskip("h5netcdf")
    return pytest.importorskip("xarray")


@pytest.fixture
def save(h5press):
    def save(ds, *arguments, path="t.nc"):
        encoding = h5press.encoding(ds, *(arguments or [h5press.Predict(digits=1)]))
        ds.to_netcdf(path, engine="h5netcdf", encoding=encoding)

    return save


def test_data_is_rounded_and_what_describes_it_is_exact_and_needs_no_plugin(h5press, xr, save):
    plane = (DIMS[1:], DATA[0].astype("f8") / 7)
    when = np.datetime64("2001-01-01", "ns") + np.arange(1200).reshape(30, 40) * 10**9
    links = {"cell_measures": "area: cells", "grid_mapping": "crs"}
    ds = xr.Dataset(
        {
            "t": (DIMS, HOLES, links),
            "latent_heat": plane,
            "edges": (("y", "x", "corner"), field((30, 40, 4))),
            "cells": plane,
            "XLONG": plane,
            "northing": (*plane, {"units": "degrees_north"}),
            "seen": (DIMS[1:], when),
            "quality": (*plane, {"flag_meanings": "good bad"}),
            "small": ("x", DATA[0, 0]),
            "crs": 0.123,
            "label": ("y", [f"row {i}" for i in range(30)]),
        },
        {"place": (*plane, {"bounds": "edges"}), "time": xr.date_range("2001", periods=6)},
    )
    save(ds)
    rounded = ["t", "latent_heat"]
    expected = ds.assign(
        {name: ds[name].copy(data=quantized(ds[name].data, 1)) for name in rounded}
    )
    for engine in ENGINES:
        xr.testing.assert_identical(xr.load_dataset("t.nc", engine=engine), expected)
        decoded = xr.load_dataset("t.nc", engine=engine, decode_coords="all")
        save(decoded, path="again.nc")
        xr.testing.assert_identical(xr.load_dataset("again.nc", decode_coords="all"), decoded)
    assert [name for name in ds.variables if PREDICT in filters("t.nc", name)] == rounded
    advice = h5press.advise_chunks(DATA.shape, DATA.dtype, compressed=True)
    assert decoded.t.encoding["chunksizes"] == advice.chunks
    exact = [name for name in ds.variables if name not in rounded]
    python(f"import h5py; f = h5py.File('t.nc'); [f[n][()] for n in {exact}]", env=NO_PLUGINS)


@pytest.mark.parametrize(
    "marks",
    [
        {"_FillValue": -999.9},
        {"missing_value": -999.9},
        {"_FillValue": -999.9, "missing_value": -999.9},
        {"_FillValue": np.nan, "missing_value": -999.9},
        {"_FillValue": 1e20, "dtype": "f8"},
        {"_FillValue": None},
    ],
    ids=str,
)
def test_missing_values_stay_missing(xr, save, marks):
    ds = xr.Dataset({"t": (DIMS, HOLES, {}, marks)})
    save(ds)
    for engine in ENGINES:
        np.testing.assert_array_equal(xr.load_dataset("t.nc", engine=engine).t, quantized(HOLES, 1))


@pytest.mark.parametrize("attribute", ["_FillValue", "missing_value", "nodata"])
def test_a_marker_that_was_not_decoded_is_kept(xr, save, attribute):
    marker = np.float32(-999.9)
    save(xr.Dataset({"t": (DIMS, np.nan_to_num(HOLES, nan=marker), {attribute: marker})}))
    stored = xr.load_dataset("t.nc", decode_cf=False).t
    np.testing.assert_array_equal(stored, np.nan_to_num(quantized(HOLES, 1), nan=marker))


@pytest.mark.parametrize(
    ("attributes", "marks", "reason"),
    [
        ({}, {"_FillValue": 0}, "0 marks missing"),
        ({"valid_max": 30.01}, {}, "valid_max"),
        ({"missing_value": [-9.9, -8.8]}, {}, "several values"),
        ({"nodata": "-9.9"}, {"_FillValue": -8.8}, "several values"),
        ({"missing_value": -9.9, "_FillValue": np.nan}, {}, "not its _FillValue"),
        ({}, {"missing_value": -9.9, "_FillValue": None}, "not its _FillValue"),
    ],
)
def test_what_rounding_could_harm_stays_exact(xr, save, attributes, marks, reason):
    with pytest.warns(UserWarning, match=f"does not round 't', because .*{reason}"):
        save(xr.Dataset({"t": (DIMS, DATA, attributes, marks)}))
    assert (xr.load_dataset("t.nc", decode_cf=False).t == DATA).all()
    assert PREDICT in filters("t.nc", "t")


def test_packing_and_time_units_are_carried_over(xr, save):
    ds = xr.Dataset(
        {
            "packed": (DIMS, HOLES, {}, {"dtype": "i2", "scale_factor": 0.01, "_FillValue": -32767}),
            "scaled": (DIMS, HOLES, {}, {"scale_factor": 1000.0, "add_offset": 3.0}),
            "counts": (DIMS, np.rint(HOLES), {}, {"dtype": "i4", "_FillValue": 0}),
            "wait": (DIMS, np.abs(DATA * 1e3).astype("m8[s]"), {}, {"dtype": "f8", "units": "hours"}),
        },
        {"time": xr.date_range("2001", periods=6, calendar="noleap", use_cftime=True)},
    )  # fmt: skip
    ds.time.encoding.update(units="hours since 1990-01-01", dtype="f8")
    ds.to_netcdf("plain.nc", engine="h5netcdf")
    save(ds)
    stored = [xr.load_dataset(path, decode_cf=False) for path in ("t.nc", "plain.nc")]
    xr.testing.assert_identical(*stored)
    assert stored[0].packed.dtype == "i2" and PREDICT in filters("t.nc", "packed")


@pytest.mark.parametrize("reader", ENGINES)
@pytest.mark.parametrize("writer", ENGINES)
def test_open_change_and_save(h5press, xr, save, reader, writer):
    ds = xr.Dataset({"t": (DIMS, HOLES, {}, {"_FillValue": -999.9}), "u": (DIMS, DATA)})
    ds.encoding["unlimited_dims"] = {"time"}
    save(ds, h5press.Predict(digits=1), {"u": h5press.Deflate()})
    opened = xr.load_dataset("t.nc", engine=reader)
    opened.t.data[0] += 0.001
    for changed in (opened, opened.isel(x=slice(5))):
        changed.to_netcdf("changed.nc", engine=writer)
        xr.testing.assert_identical(xr.load_dataset("changed.nc", engine=reader), changed)
    save(opened, path="again.nc")
    np.testing.assert_array_equal(xr.load_dataset("again.nc").t, quantized(HOLES, 1))

    (opened[["t"]] * 2).to_netcdf("t.nc", mode="a", engine=writer)
    doubled = xr.load_dataset("t.nc").t
    np.testing.assert_array_equal(doubled, quantized(HOLES, 1) * 2)


@pytest.mark.parametrize("order", ["h5press, xarray", "xarray, h5press"])
@pytest.mark.thorough
def test_saving_again_works_in_either_order_of_imports(xr, save, order):
    save(xr.Dataset({"t": (DIMS, DATA)}))
    python(f"import {order}; xarray.load_dataset('t.nc', engine='h5netcdf').to_netcdf('b.nc')")


def test_a_chunk_of_the_file_is_written_by_one_of_dasks_blocks(h5press, xr):
    pytest.importorskip("dask")
    ds = xr.Dataset({"d": (DIMS, np.ones((24, 90, 180), "f4"))})
    assert h5press.encoding(ds.chunk(time=1))["d"]["chunksizes"] == (1, 90, 180)


def test_what_encoding_refuses(h5press, xr):
    ds = xr.Dataset({"t": (DIMS, DATA), "scalar": 1.0})
    for arguments, error, words in (
        ((DATA,), TypeError, "expected an xarray Dataset"),
        ((ds, h5press.Quantize(2)), TypeError, "one filter that compresses"),
        ((ds, h5press.pipeline("shuffle", h5press.Zstd())), TypeError, "one filter"),
        ((ds, None, {"tt": h5press.Predict()}), ValueError, "no variable 'tt'"),
        ((ds, None, {"scalar": h5press.Predict()}), ValueError, "takes no filter"),
    ):
        with pytest.raises(error, match=words):
            h5press.encoding(*arguments)


def stored(xr, name="t"):
    return xr.load_dataset("t.nc", decode_cf=False)[name]


@pytest.mark.parametrize("settings", [{"digits": 2}, {"error": 0.005}], ids=str)
@pytest.mark.parametrize(
    "values",
    [np.abs(DATA) / 7000, 10 ** (-np.abs(DATA) / 5), 1000 + DATA / 1000],
    ids=["rain", "weights", "pressure"],
)
def test_what_rounding_would_flatten_stays_exact(h5press, xr, save, values, settings):
    with pytest.warns(UserWarning, match="does not round 't'.*try variables="):
        save(xr.Dataset({"t": (DIMS, values), "u": (DIMS, DATA)}), h5press.Predict(**settings))
    assert (stored(xr) == values).all() and (stored(xr, "u") != DATA).any()


def test_counts_and_series_stay_exact(h5press, xr, save):
    steps = np.arange(DATA.size, dtype="f4")
    ds = xr.Dataset({"t": (DIMS, np.rint(DATA * 99) + 3000), "u": ("n", steps / 7)})
    save(ds, h5press.Predict(bits=6))
    xr.testing.assert_identical(xr.load_dataset("t.nc"), ds)


@pytest.mark.parametrize("name", ["Missing Value", "missing-value", "BAD_VALUE", "NoDataValue"])
def test_every_spelling_of_a_missing_value_is_kept(xr, save, name):
    marker = np.float32(3.3)  # which nothing but the attribute gives away
    save(xr.Dataset({"t": (DIMS, np.nan_to_num(HOLES, nan=marker), {name: marker})}))
    np.testing.assert_array_equal(stored(xr), np.nan_to_num(quantized(HOLES, 1), nan=marker))


@pytest.mark.parametrize("attribute", ["bounds_tie_points", "coordinate_interpolation"])
def test_what_an_attribute_names_as_a_coordinate_stays_exact(xr, save, attribute):
    save(xr.Dataset({"t": (DIMS, DATA, {attribute: "u"}), "u": (DIMS, DATA)}))
    assert (stored(xr, "u") == DATA).all() and (stored(xr) == quantized(DATA, 1)).all()


@pytest.mark.parametrize("marks", [{}, {"_FillValue": -999.9}], ids=str)
@pytest.mark.parametrize("undetect", [-32.1, 3.3])
def test_no_echo_stays_apart_from_no_data(xr, save, marks, undetect):
    undetect = np.float32(undetect)
    values = np.where(DATA < -10, undetect, HOLES)
    with pytest.warns(UserWarning, match="undetect apart"):
        save(xr.Dataset({"t": (DIMS, values, {"undetect": undetect}, marks)}))
    np.testing.assert_array_equal(xr.load_dataset("t.nc").t, values)


@pytest.mark.parametrize(
    "attributes",
    [
        {"h5press_rounding": "bits=16"},
        {"quantization_nsb": 16},
        {"_QuantizeBitGroomNumberOfSignificantDigits": 5},
        {"actual_range": [DATA.min(), DATA.max()]},
    ],
    ids=lambda attributes: next(iter(attributes)),
)
def test_no_attribute_is_left_false(xr, save, attributes):
    with pytest.warns(UserWarning, match="would no longer be true; h5press.rounded can"):
        save(xr.Dataset({"t": (DIMS, DATA, attributes)}))
    assert (stored(xr) == DATA).all()


def packed(scale, offset):
    return {"dtype": "i2", "scale_factor": scale, "add_offset": offset, "_FillValue": -32767}


@pytest.mark.parametrize(
    ("first", "second", "values"),
    [
        (packed(0.001, 270.0), packed(0.002, 320.0), HOLES + 320),
        (packed(np.float32(0.001), np.float32(270)), packed(np.float32(0.002), np.float32(320)), HOLES + 320),
        (packed(0.1, 270.0), packed(0.001, 270.0), HOLES + 270),
        ({"dtype": "i2", "_FillValue": -1}, {"dtype": "f4"}, np.rint(HOLES) + 270.004),
        ({"dtype": "i2", "_FillValue": -1}, {"dtype": "i2", "_FillValue": -99}, np.rint(HOLES)),
    ],
    ids=["wraps", "wraps in float32", "is finer", "is not packed", "holds the first's fill"],
)  # fmt: skip
def test_joined_files_keep_their_values(xr, save, first, second, values):
    pytest.importorskip("dask")
    for step, (data, marks) in enumerate(((HOLES + 270, first), (values, second))):
        ds = xr.Dataset({"t": (DIMS, data, {}, marks)}, {"time": np.arange(6) + 6 * step})
        ds.to_netcdf(f"{step}.nc")
    with xr.open_mfdataset(["0.nc", "1.nc"]) as joined:
        with pytest.warns(UserWarning, match="as int16 does not hold its values"):
            save(joined, None)
        xr.testing.assert_identical(xr.load_dataset("t.nc"), joined)
    with xr.open_mfdataset(["0.nc"] * 2, combine="nested", concat_dim="time") as alike:
        save(alike, None)
        assert stored(xr).dtype == "i2"
        xr.testing.assert_identical(xr.load_dataset("t.nc"), alike)


@pytest.mark.parametrize(
    ("values", "marks"),
    [(DATA, packed(1e-4, 0.0)), (HOLES, {"dtype": "i2"}), ((DATA * 99).astype("i4"), {"dtype": "i1"})],
    ids=["range", "no fill", "integers"],
)  # fmt: skip
def test_a_chosen_packing_that_cannot_hold_the_values_is_dropped(xr, save, values, marks):
    with pytest.warns(UserWarning, match="does not hold its values"):
        save(xr.Dataset({"t": (DIMS, values, {}, marks)}), None)
    np.testing.assert_array_equal(xr.load_dataset("t.nc").t, values)


def test_joined_times_keep_their_values(xr, save):
    for name, step in (("0.nc", "24h"), ("1.nc", "7min")):
        times = xr.date_range(f"200{name[0]}", periods=6, freq=step)
        xr.Dataset({"t": (DIMS, DATA)}, {"time": times, "start": times[0]}).to_netcdf(name)
    parts = [xr.load_dataset(name) for name in ("0.nc", "1.nc")]
    for ds in (parts[0], xr.concat(parts, "time", coords="all")):
        save(ds, None)
        xr.testing.assert_identical(xr.load_dataset("t.nc"), ds)


@pytest.mark.filterwarnings("ignore:Consolidated metadata", "ignore:.*Zarr V3 specification")
@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.parametrize("names", [[b"ab", b"cde"], ["ab", "çde"]], ids=["bytes", "text"])
def test_characters_go_to_zarr(h5press, xr, zarr_format, names):
    zarr = pytest.importorskip("zarr", minversion="3.1" if zarr_format == 3 else None)
    xr.Dataset({"t": (DIMS, DATA), "name": ("n", names, {}, {"dtype": "S1"})}).to_netcdf("a.nc")
    ds = xr.load_dataset("a.nc")
    assert "char_dim_name" in ds["name"].encoding
    which = {} if zarr.__version__.startswith("2.") else {"zarr_format": zarr_format}
    ds.to_zarr("t.zarr", encoding=h5press.encoding(ds, zarr_format=zarr_format), **which)
    xr.testing.assert_identical(xr.load_dataset("t.zarr", engine="zarr"), ds)


@pytest.mark.parametrize("name", ["t", None, "x"])
def test_encoding_takes_a_data_array(xr, save, name):
    array = xr.DataArray(DATA, {"x": np.arange(40) / 7}, DIMS, name)
    save(array)
    xr.testing.assert_identical(xr.load_dataarray("t.nc"), array.copy(data=quantized(DATA, 1)))


def test_encoding_takes_a_tree(h5press, xr, save):
    if not hasattr(xr, "DataTree"):
        pytest.skip("this xarray has no DataTree")
    ds = xr.Dataset({"t": (DIMS, DATA)}, {"x": np.arange(40) / 7})
    tree = xr.DataTree.from_dict({"/": ds, "/a/b": ds, "/c": ds})
    save(tree, h5press.Predict(digits=1), {"/c/t": h5press.Predict()})
    with xr.open_datatree("t.nc") as back:
        assert (back["t"] == quantized(DATA, 1)).all() and (back["a/b/t"] == back["t"]).all()
        assert (back["c/t"] == DATA).all() and (back["c/x"].values == ds.x.values).all()


@pytest.mark.thorough
def test_dask_reads_in_other_processes(xr, save):
    pytest.importorskip("distributed")
    save(xr.Dataset({"t": (DIMS, DATA)}))
    python(f"""
        {UNSET}
        import dask, distributed, h5press, xarray
        sums = [
            xarray.open_dataset("t.nc", engine=engine, chunks={{}}).t.astype("f8").sum()
            for engine in {ENGINES}
        ]
        expected = [{quantized(DATA, 1).sum(dtype="f8")}] * 2
        for method in ("spawn", "forkserver"):
            with dask.config.set({{"multiprocessing.context": method}}):
                results = dask.compute(*sums, scheduler="processes", num_workers=1)
                assert [float(each) for each in results] == expected
        cluster = distributed.LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None)
        with cluster, distributed.Client(cluster):
            assert [float(each) for each in dask.compute(*sums)] == expected
        """)


def plugin_path_after_import(**more):
    source = f"{'' if more else UNSET}\nimport h5press, os; print(os.environ['HDF5_PLUGIN_PATH'])"
    return python(source, env=more).stdout.strip().split(":")


def test_children_keep_the_folders_that_hdf5_searches_by_default():
    source = f"{UNSET}; from h5py import h5pl; print(*(h5pl.get(i).decode() for i in range(h5pl.size())))"
    defaults = [folder for folder in python(source).stdout.split() if os.path.isdir(folder)]
    folders = plugin_path_after_import()
    assert folders[: len(defaults)] == defaults
    assert (BUILD / "plugins") in [Path(folder).resolve() for folder in folders]


def test_children_keep_the_plugins_that_a_netcdf4_wheel_brings():
    Path("netCDF4/plugins").mkdir(parents=True)
    Path("netCDF4/__init__.py").touch()
    assert Path(plugin_path_after_import()[-1]).samefile("netCDF4/plugins")


def test_children_keep_the_users_folders_even_one_that_is_absent():
    Path("mine").mkdir()
    folders = plugin_path_after_import(HDF5_PLUGIN_PATH="absent:mine")
    assert [folders[0], folders[2]] == ["mine", "absent"]
    assert plugin_path_after_import(HDF5_PLUGIN_PATH=":".join(folders)) == folders
    store(DATA, PREDICT)
    python("import h5py; h5py.File('t.h5')['d'][:]", env={"HDF5_PLUGIN_PATH": ":".join(folders)})


def test_children_can_still_use_hdf5plugin():
    if not importlib.util.find_spec("hdf5plugin"):
        pytest.skip("needs hdf5plugin")
    child = (
        "import h5py, hdf5plugin; h5py.File('t.h5')['d'][:];"
        "h5py.File('z.h5', 'w').create_dataset('d', data=range(99), **hdf5plugin.Blosc2())"
    )
    store(DATA, PREDICT)
    python(f"""
        {UNSET}
        import h5press, hdf5plugin, subprocess, sys
        subprocess.run([sys.executable, "-c", {child!r}], check=True)
        """)
    assert list(filters("z.h5")) == [32026]


@pytest.mark.thorough
def test_the_example_on_a_worker_that_preloads_the_package(xr, save):
    distributed = pytest.importorskip("distributed")
    paths = [Path(f"{step}.nc").absolute() for step in range(len(DATA))]
    for step, path in enumerate(paths):
        save(xr.Dataset({"t": (DIMS, DATA[step : step + 1])}, {"time": [step]}), path=path)
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=0, **options) as cluster:
        address = cluster.scheduler_address
        command = [sys.executable, "-m", "dask", "worker", address, "--preload", "h5press"]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--no-nanny", "--nthreads", "1"]
        with subprocess.Popen(command, env=os.environ | NO_PLUGINS) as worker:
            try:
                with distributed.Client(cluster) as client:
                    client.wait_for_workers(1, timeout=120)
                run(sys.executable, EXAMPLE, address, "t", "mean.nc", *paths, env=NO_PLUGINS)
            finally:
                worker.kill()
    np.testing.assert_allclose(xr.load_dataset("mean.nc").t, quantized(DATA, 1).mean(0), 1e-6)
