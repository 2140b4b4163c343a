import h5py
import netCDF4
import numpy as np
import pytest

from support import (
    GZIP,
    NO_PLUGINS,
    PREDICT,
    SHUFFLE,
    ZSTD,
    field,
    filters,
    python,
    report,
    run,
    store,
    stored_size,
)


def test_coordinates_need_no_plugin_unless_a_path_says_so():
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("time", None)
        file.createDimension("ends", 2)
        file.createVariable("time", "f8", "time")[:] = np.arange(9000)
        file["time"].bounds = "edges"
        file.createVariable("edges", "f8", ("time", "ends"), chunksizes=(999, 2))[:] = np.ones(
            (9000, 2)
        )
        for name in ("t", "height"):
            file.createVariable(name, "f4", "time")[:] = field((9000,))
        file["t"].coordinates = "height"
    run("h5press", "repack", "--codec", "predict", "--codec", "height=zstd", "in.nc", "out.nc")
    assert {name: list(filters("out.nc", name)) for name in ("time", "edges", "t", "height")} == {
        "time": [SHUFFLE, GZIP],
        "edges": [SHUFFLE, GZIP],
        "t": [PREDICT],
        "height": [SHUFFLE, ZSTD],
    }
    python("import netCDF4; assert netCDF4.Dataset('out.nc')['time'][-1] == 8999", env=NO_PLUGINS)


def test_inspect_prints_one_table_and_each_warning_once():
    with h5py.File("t.h5", "w") as file:
        for number in range(29):
            file.create_dataset(f"v{number}", data=field(), chunks=(2, 8), compression="gzip")
    lines = run("h5press", "inspect", "--block-size", "4k", "t.h5").stdout.splitlines()
    assert lines[0].split() == ["dataset", "type", "shape", "chunks", "filters", "stored", "ratio"]
    assert {line.index("float32") for line in lines[1:30]} == {lines[0].index("type")}
    assert sum(line.startswith("warning, for 29 dataset(s)") for line in lines) == 2
    assert len(lines) < 40


def test_compare_includes_the_present_codec():
    data = field((8, 100, 200))
    store(data, SHUFFLE, (ZSTD, 9), chunks=(1, 100, 200))
    ratios = {trial["name"]: trial["ratio"] for trial in report("compare", "t.h5")["codecs"]}
    assert ratios["present: shuffle+zstd"] == pytest.approx(data.nbytes / stored_size())


@pytest.mark.parametrize("mark", ["cf_role", "flag_meanings"])
def test_a_coordinate_that_is_also_something_else_needs_no_plugin(mark):
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("station", 9000)
        file.createVariable("number", "i4", "station")[:] = np.arange(9000)
        file["number"].setncattr(mark, "timeseries_id")
        file.createVariable("t", "f4", "station")[:] = field((9000,))
        file["t"].coordinates = "number"
    run("h5press", "repack", "--codec", "predict", "in.nc", "out.nc")
    assert list(filters("out.nc", "number")) == [SHUFFLE, GZIP]
