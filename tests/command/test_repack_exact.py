"""A rounding without a PATH is for measurements. All else stays exact, and repack says why."""

import shutil

import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    FLETCHER32,
    PREDICT,
    assert_bits,
    corpus,
    field,
    filters,
    load,
    plans,
    quantized,
    run,
)

VALUES = field((100, 100))


def assert_only_rounded(rounded, exact):
    """`exact` gives a word of the reason for each dataset."""
    planned = plans("--digits", "1")
    for name in exact:
        assert_bits(load("out.h5", name), load("in.h5", name))
    for name in rounded:
        assert_bits(load("out.h5", name), quantized(load("in.h5", name), 1))
        assert planned[name]["kept_exact"] is None
    for name, word in exact.items():
        assert word in planned[name]["kept_exact"]


def netcdf(**variables):
    """Each is a path, with "__" for "/", and its attributes."""
    with netCDF4.Dataset("in.h5", "w") as file:
        file.createDimension("y", 100)
        file.createDimension("x", 100)
        for path, attributes in variables.items():
            variable = file.createVariable(path.replace("__", "/"), "f4", ("y", "x"))
            variable[:] = VALUES
            variable.setncatts(attributes)


def test_cf_flags_measures_and_formula_terms():
    netcdf(
        t={"cell_measures": "area: a volume:v", "formula_terms": "area: b"},
        quality={"flag_values": np.float32([0.1, 0.2])},
        a={},
        v={},
        b={},
        area={},
    )
    assert_only_rounded(
        ["t", "area"], {"quality": "flags", "a": "cell measure", "v": "measure", "b": "formula"}
    )


def test_cf_names_are_found_by_path_and_by_scope():
    netcdf(
        g__h__t={"coordinates": "../a ../../k/b /c d ./e"},
        g__a={},
        k__b={},
        c={},
        g__d={},
        g__h__e={},
        d={},
        k__a={},
    )
    coordinates = dict.fromkeys(["g/a", "k/b", "c", "g/d", "g/h/e"], "coordinate")
    assert_only_rounded(["g/h/t", "d", "k/a"], coordinates)


def test_names_of_places_and_times_and_hdf_eos_geolocation():
    named = ["TIME_ET", "POINT_LAT", "XLONG", "latCell", "lon2d", "GPSTime", "delta_time"]
    others = ["latent_heat", "lifetime", "longwave", "SWATHS/s/Data Fields/O3"]
    located = ["SWATHS/s/Geolocation Fields/Pressure", "SWATHS/s/Geolocation Fields/a/b", "XDim"]
    with h5py.File("in.h5", "w") as file:
        for name in [*named, *others, *located, "a", "b"]:
            file[name] = VALUES
        file["links/lat"], file["links/lon"] = file["a"], h5py.SoftLink("/b")
    reasons = dict.fromkeys([*named, "a", "b"], "its name") | dict.fromkeys(located, "HDF-EOS")
    assert_only_rounded(others, reasons)


def test_nexus_axes_and_geometry():
    with h5py.File("in.h5", "w") as file:
        for name in ("data/counts", "data/q", "data/e", "data/old", "moves/phi", "omega"):
            file[name] = VALUES
        file["data"].attrs.update(NX_class="NXdata", axes=["q", "."], e_indices=1)
        file["data/old"].attrs["axis"] = 1
        file["moves"].attrs["NX_class"] = "NXtransformations"
        file["omega"].attrs["transformation_type"] = "rotation"
    axes = dict.fromkeys(["data/q", "data/e", "data/old"], "axis")
    assert_only_rounded(["data/counts"], axes | {"moves/phi": "geometry", "omega": "geometry"})


def test_the_sources_of_a_protected_virtual_dataset():
    with h5py.File("in.h5", "w") as file:
        for name in ("a", "b", "c"):
            file[name] = VALUES
        for name, source in {"m": "a", "z_lat": "m", "view": "b", "masked": "c"}.items():
            layout = h5py.VirtualLayout(VALUES.shape, "f4")
            layout[:] = h5py.VirtualSource(".", source, VALUES.shape)
            file.create_virtual_dataset(name, layout)
        file["masked"].attrs["missing_value"] = VALUES[0, 0]
    assert_only_rounded(["b"], {"a": "source", "z_lat": "virtual", "c": "missing"})


@pytest.mark.parametrize(
    "of_source, of_view, is_exact",
    [
        ({"missing_value": -9999.9}, {"missing_value": -999.9}, True),
        ({}, {"nodata": -999.9}, True),
        ({"valid_max": 20.1}, {"valid_max": 10.1}, True),
        ({"valid_max": 10.1}, {"valid_max": 20.1}, False),
        ({"missing_value": -999.9}, {"missing_value": -999.9}, False),
    ],
    ids=str,
)
def test_a_virtual_dataset_with_other_missing_values(of_source, of_view, is_exact):
    values = VALUES.copy()
    values[0, 0] = -999.9
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("a", data=values).attrs.update(of_source)
        layout = h5py.VirtualLayout(values.shape, "f4")
        layout[:] = h5py.VirtualSource(".", "a", values.shape)
        file.create_virtual_dataset("view", layout).attrs.update(of_view)
    plans("--digits", "1")
    assert np.array_equal(load("out.h5", "view"), values) == is_exact


def test_scalars_and_small_arrays_are_exact_unless_named():
    with h5py.File("in.h5", "w") as file:
        file["planck"], file["constants"] = 6.626e-34, [9.80665, 8.314463, 1.380649]
        file["noise"], file["d"] = np.random.default_rng(0).random(520, "f4") * 1e4, VALUES
    assert_only_rounded(["d"], {"planck": "scalar", "constants": "small", "noise": "no smaller"})
    plans("--digits", "constants=1")
    assert load("out.h5", "constants").tolist() == [9.8125, 8.3125, 1.375]


@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
@pytest.mark.parametrize(
    ("option", "precision", "values"),
    [("--digits", 2, abs(VALUES) / 7000), ("--bits", 5, 101325 + VALUES)],
    ids=["rain", "pressure"],
)
def test_a_variable_that_would_be_flattened(option, precision, values, dtype):
    values = values.astype(dtype)
    values[0, :5] = -999, 1e20, np.nan, np.inf, 9.9692099683868690e36
    with h5py.File("in.h5", "w") as file:
        dataset = file.create_dataset("d", (300, 100), dtype, chunks=(10, 100), fillvalue=-999)
        dataset[:100] = values
        dataset.attrs["missing_value"] = values[0, 1]
    said = run("h5press", "repack", option, precision, "in.h5", "out.h5").stdout
    assert_bits(load("out.h5")[:100], values)
    suggested = plans(option, precision)["d"]["suggested_option"].removeprefix(f"{option} ")
    assert f"fewer than 16 rounding steps:\n  /d (try {option} /d={suggested})" in said
    assert plans(option, suggested)["d"]["kept_exact"] is None
    assert len(np.unique(load("out.h5"))) > 100
    plans(option, f"d={precision}")
    assert len(np.unique(load("out.h5")[1:100])) < 16


@pytest.mark.parametrize(("width", "digits"), [(15.5, None), (16.5, 0)])
def test_the_bulk_must_span_sixteen_steps_whatever_the_outliers(width, digits):
    values = 100 + width * np.random.default_rng(0).random((200, 1000))
    values[0, :20] = np.linspace(200, 900, 20)
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("d", data=values, chunks=(10, 1000))
    assert plans("--digits", "0")["d"]["digits"] == digits


def test_a_fill_of_zero_is_no_part_of_the_range():
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("d", (200, 100), "f4", fillvalue=0)[:100] = 35 + VALUES / 100
    assert_only_rounded([], {"d": "16 rounding steps"})


@pytest.mark.parametrize("path", corpus("files/lfric*"))
def test_real_rain(path):
    suggested = plans("--digits", "2", source=path)["conv_rain"]["suggested_option"]
    assert int(suggested.removeprefix("--digits ")) > 3
    assert_bits(load("out.h5", "conv_rain"), load(path, "conv_rain"))


def test_the_summary_groups_datasets_by_reason():
    with h5py.File("in.h5", "w") as file:
        file.update(dict.fromkeys(["d", "lat", "lon", "time"], VALUES))
        file["time"].attrs["units"] = "days since 2000-01-01"
        file.update({f"n{i}": i for i in range(10)})
    said = run("h5press", "repack", "--digits", "1", "in.h5", "out.h5").stdout
    assert "because its name suggests a position or a time:\n  /lat\n  /lon\n" in said
    assert "because it is a coordinate:\n  /time\n" in said
    assert said.count("not float32 or float64") == 1
    assert "/n7\n  and 2 more" in said
    assert "Kept exact" not in run("h5press", "repack", "in.h5", "lossless.h5").stdout


def test_a_variable_named_as_a_dimension_gets_its_options():
    with netCDF4.Dataset("in.h5", "w") as file:
        group = file.createGroup("g")
        group.createDimension("row", 100)
        group.createDimension("x", 100)
        group.createDimension("level", 3)
        group.createVariable("level", "f4", ("row", "x"))[:] = VALUES
    plans("--digits", "g/level=0", "--codec", "g/level=gzip:7", "--chunks", "g/level=50x50")
    with netCDF4.Dataset("out.h5") as file:
        assert_bits(file["g/level"][:].data, quantized(VALUES, 0))
        assert (file["g/level"].filters()["complevel"], file["g/level"].chunking()) == (7, [50, 50])
    refused = run("h5press", "repack", "--digits", "g/row=0", "in.h5", "other.h5", code=1)
    assert "a netCDF dimension with no variable" in refused.stderr


@pytest.mark.skipif(not shutil.which("nccopy"), reason="no nccopy")
def test_nccopy_copies_a_rounded_variable_with_a_checksum():
    with netCDF4.Dataset("in.h5", "w") as file:
        file.createDimension("y", 100)
        file.createDimension("x", 100)
        file.createVariable("d", "f4", ("y", "x"), fletcher32=True)[:] = VALUES
    plans("--codec", "predict", "--digits", "2")
    run("nccopy", "out.h5", "copy.nc")
    assert_bits(load("copy.nc"), quantized(VALUES, 2))
    assert set(filters("copy.nc")) == {PREDICT, FLETCHER32}
