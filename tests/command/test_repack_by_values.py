"""What the values and the layout of a file tell a rounding without a PATH to leave exact."""

import re
import shlex

import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    PREDICT,
    QUANTIZE,
    ROOT,
    assert_bits,
    corpus,
    field,
    load,
    plans,
    report,
    run,
    store,
)

SHAPE = (100, 120)
VALUES = field(SHAPE)
RANDOM = np.random.default_rng(0).random(SHAPE)
NODES = np.random.default_rng(0).normal(0, 9, (5000, 3))


def write(datasets):
    with h5py.File("in.h5", "w") as file:
        file.update(datasets)


def assert_exact(options, datasets, reason):
    write(datasets)
    planned = plans(*options.split())
    for name, values in datasets.items():
        assert_bits(load("out.h5", name), values)
        assert reason in planned[name]["kept_exact"]
    return planned


@pytest.mark.parametrize("codec", ["gzip", "predict"])
@pytest.mark.parametrize("markers", [[-9e33], [-999.9, 1e20], [-1.1], [32767, -32768, -32767]])
def test_an_undeclared_marker_keeps_its_bits_and_is_no_part_of_the_range(codec, markers):
    albedo = np.float32(0.41 + VALUES / 87)
    albedo[:30] = np.resize(markers, (30, SHAPE[1]))
    write({"d": albedo})
    plan = plans(*f"--codec {codec} --error 0.1%".split())["d"]
    assert_bits(load("out.h5")[:30], albedo[:30])
    share = np.abs(load("out.h5") - albedo).max() / np.ptp(albedo[30:])
    assert 0.0004 < share <= 0.001
    assert plan["error_share_of_range"] == pytest.approx(share, rel=0.01)


@pytest.mark.parametrize(
    ("option", "values"),
    [
        ("--digits 2", 10 ** (-4 * RANDOM)),
        ("--digits 2", -(10 ** (-4 * RANDOM)).astype(">f4")),
        ("--error 0.1%", 10 ** (6 * RANDOM)),
        ("--error 0.1%", 1e-30 * 10 ** (6 * RANDOM)),
        ("--error 0.01", np.where(VALUES > 15, 10 ** (4 * RANDOM - 3), 0)),
    ],
    ids=["weights", "negative", "densities", "thin gas", "mostly dry"],
)
def test_values_over_decades_stay_and_mantissa_bits_are_suggested(option, values):
    suggested = assert_exact(option, {"d": values}, "")["d"]["suggested_option"]
    assert suggested.startswith("--bits ")
    assert plans(*suggested.split())["d"]["kept_exact"] is None
    np.testing.assert_allclose(load("out.h5"), values, rtol=0.002)


def test_whole_numbers():
    ids = np.random.default_rng(0).permutation(12000).reshape(SHAPE)
    datasets = {
        "iteration": np.arange(5000.0),
        "ids": ids.astype(">f4"),
        "epoch": 1.7e9 + ids * 3600.0,
        "with_gaps": np.where(VALUES > 9, np.nan, ids),
        "with_marker": np.where(VALUES > 9, -999.9, ids),
    }
    assert_exact("--bits 10", datasets, "whole numbers")


@pytest.mark.parametrize("dtype", ["<f8", ">f4"])
def test_a_table_with_ids_beside_measurements(dtype):
    ids = np.arange(len(NODES)) + 2000
    tables = {"first": np.c_[ids, NODES], "last": np.c_[NODES, ids % 9]}
    assert_exact("--bits 10", {n: t.astype(dtype) for n, t in tables.items()}, "a column of whole")
    write({"flat": np.c_[NODES, 0 * ids].astype(dtype), "huge": np.float32(NODES * [1, 1, 1e15])})
    assert all(plan["largest_error"] > 0 for plan in plans("--bits", "10").values())


def test_monotonic_series():
    rising = np.cumsum(RANDOM + 0.01)
    datasets = {"up": rising, "down": -rising, "column": rising[:, None]}
    datasets["with_gaps"] = np.where(RANDOM.ravel() < 0.1, -999.9, rising)
    assert_exact("--bits 10", datasets | {"spans": rising.reshape(-1, 2)}, "monotonic")


@pytest.mark.parametrize(
    "name",
    [
        "Base/Zone/GridCoordinates/CoordinateX/ data",
        "VTKHDF/Points",
        "meshes/1/nodes/coords/1",
        "Mesh/mesh/geometry",
        "data0",
    ],
)
def test_the_nodes_of_a_mesh(name):
    assert_exact("--error 0.1%", {name: NODES}, "mesh")


@pytest.mark.parametrize("name", ["time/flattened_data", "units/obs_intervals", "a/timestamps/0"])
def test_times_by_name(name):
    assert_exact("--digits 1", {name: NODES}, "a time")


def test_a_path_overrides():
    write({"ids": np.arange(5000.0), "VTKHDF/Points": NODES})
    planned = plans("--bits", "ids=10", "--digits", "VTKHDF/Points=1")
    assert [plan["largest_error"] > 0 for plan in planned.values()] == [True, True]


@pytest.mark.parametrize("name", ["coordinates", "particles/all/position/value", "xyz", "coords"])
def test_trajectories_are_rounded(name):
    write({name: np.stack([NODES, NODES + 0.1, NODES + 0.3])})
    assert plans("--error", "0.1%")[name]["largest_error"] > 0


@pytest.mark.parametrize("path", corpus("[afo]*_*.h5") + corpus("md_*") + corpus("kinds/grid_e*"))
def test_real_fields_and_trajectories_are_rounded(path):
    [plan] = plans("--dry-run", "--codec", "predict", "--error", "0.1%", source=path).values()
    if path.stem == "ocean_foam_v":  # a quarter of its currents are below the bound
        assert "would become zero" in plan["kept_exact"]
    else:
        assert (plan["kept_exact"], plan["error"] > 0) == (None, True)


@pytest.mark.parametrize("path", corpus("files/frame0.h5"))
def test_a_real_trajectory_is_rounded_and_its_times_are_not(path):
    assert plans("--error", "0.01", source=path)["coordinates"]["largest_error"] > 0
    assert_bits(load("out.h5", "time"), load(path, "time"))


@pytest.mark.parametrize("codec", ["gzip", "predict"])
@pytest.mark.parametrize(
    ("stage", "record"),
    [
        ((QUANTIZE, 1), b"digits=1"),
        ((PREDICT, 2, 9), b"bits=9"),
        ((PREDICT, 3, int(np.float32(0.25).view("u4"))), b"error=0.25"),
    ],
)
def test_what_a_filter_rounded_goes_into_the_record(stage, record, codec):
    store(VALUES, stage)
    plans(*f"--codec {codec}".split(), source="t.h5")
    assert_bits(load("out.h5"), load())
    with h5py.File("out.h5") as file:
        assert file["d"].attrs["h5press_rounding"] == record
    run("h5press", "verify", "t.h5", "out.h5")


def test_the_loss_report_gives_the_mean_error_and_the_new_zeros():
    data = np.where(VALUES > 0, 10 ** (-4 * RANDOM), 0)
    write({"d": data, "exact": data})
    repacked = plans("--digits", "d=2")
    verified = report("verify", "in.h5", "out.h5")["compared"]
    result = load("out.h5")
    for entries in (repacked.values(), verified):
        assert [(entry["mean_error"], entry["became_zero"]) for entry in entries] == [
            (pytest.approx(np.mean(result - data)), np.sum((result == 0) & (data != 0))),
            (0, 0),
        ]


@pytest.mark.parametrize("path", corpus("classic/coads*") + corpus("files/esku*"))
def test_a_real_file_keeps_its_masks_and_counts_through_the_readme(path):
    [command] = re.findall(r"^h5press repack .*--error.*", (ROOT / "README.md").read_text(), re.M)[
        :1
    ]
    run("nccopy", path, "in.nc")
    with netCDF4.Dataset("in.nc", "a") as file:
        model = max(file.variables.values(), key=lambda variable: variable.size)
        counts = np.random.default_rng(0).poisson(2, model.shape)
        file.createVariable("n", "f4", model.dimensions)[:] = counts
    run(*shlex.split(command, comments=True))
    run("h5press", "verify", "in.nc", "out.nc")
    with netCDF4.Dataset("in.nc") as before, netCDF4.Dataset("out.nc") as after:
        assert np.array_equal(after["n"][:], counts)
        for name, variable in before.variables.items():
            masks = [np.ma.getmaskarray(item[:]) for item in (variable, after[name])]
            assert np.array_equal(*masks)
        assert any((after[name][:] != item[:]).any() for name, item in before.variables.items())
