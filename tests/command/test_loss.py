"""What was lost: the figures, the picture, and what a rounded netCDF file says of itself."""

import importlib.util
import shutil
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from support import by_path, field, load, python, report, run, stored_size

FILL = np.float32(-999.9)
FIGURES = ("bytes_before", "bytes_after", "largest_error", "rms_error", "error_share_of_range")


def write_netcdf(model="NETCDF4", **attributes):
    data = field((3, 60, 80)) + 280
    data[:, :20] = FILL
    with netCDF4.Dataset("in.nc", "w", format=model) as file:
        file.setncatts(attributes)
        for name, length in zip(("time", "y", "x"), (None, 60, 80), strict=True):
            file.createDimension(name, length)
        for name in ("t", "u"):
            file.createVariable(name, "f4", ("time", "y", "x"), fill_value=FILL)[:] = data
    return data


@pytest.mark.parametrize("model", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_repack_and_verify_give_the_figures_that_numpy_finds(model):
    data = write_netcdf(model)
    repacked = by_path(report("repack", "--digits", "t=1", "in.nc", "out.nc")["datasets"])
    verified = by_path(report("verify", "in.nc", "out.nc")["compared"])
    valid = data[data != FILL].astype("f8")
    errors = load("out.nc", "t")[data != FILL] - valid
    largest = np.abs(errors).max()
    expected = (
        data.nbytes,
        stored_size("out.nc", "t"),
        largest,
        np.sqrt(np.mean(errors**2)),
        largest / np.ptp(valid),
    )
    for entries in (repacked, verified):
        assert [entries["/t"][key] for key in FIGURES] == pytest.approx(expected, rel=1e-9)
        assert [entries["/u"][key] for key in FIGURES[2:]] == [0, 0, 0]
    for command in ("repack --force --digits t=1", "verify"):
        lines = run("h5press", *command.split(), "in.nc", "out.nc").stdout.splitlines()
        assert lines[0].split()[:3] == ["dataset", "before", "after"]
        (row,) = [line for line in lines if line.startswith("/t ")]
        assert row.split()[-6:] == [
            "digits=1",
            f"{largest:.3g}",
            f"{expected[3]:.3g}",
            f"{100 * expected[4]:.3g}%",
            f"{errors.mean():.3g}",
            "0",
        ]


def test_without_verification_errors_are_not_claimed():
    write_netcdf()
    result = report("repack", "--no-verify", "--digits", "t=1", "in.nc", "out.nc")
    entry = by_path(result["datasets"])["/t"]
    assert [entry[key] for key in FIGURES[1:]] == [stored_size("out.nc", "t"), None, None, None]


def test_a_dataset_that_differs_is_not_called_unrounded():
    write_netcdf()
    run("h5press", "repack", "--digits", "t=1", "in.nc", "out.nc")
    with h5py.File("out.nc", "r+") as file:
        file["t"][1, 30, 30] += 1
    lines = run("h5press", "verify", "in.nc", "out.nc", code=1).stdout.splitlines()
    roundings = {line.split()[0]: line.split()[-6] for line in lines}
    assert (roundings["/t"], roundings["/u"]) == ("-", "none")


def test_huge_errors_have_a_finite_rms():
    with h5py.File("in.h5", "w") as file:
        file["d"] = field((60, 80), "f8") * 6e306
    (entry,) = report("repack", "--bits", "d=3", "in.h5", "out.h5")["datasets"]
    assert 0.1 < entry["rms_error"] / entry["largest_error"] < 1


@pytest.mark.parametrize("model", ["NETCDF4", "NETCDF4_CLASSIC", "NETCDF3_CLASSIC"])
@pytest.mark.parametrize("earlier", [None, "", "made\nby a model", "made\n"])
def test_rounding_adds_a_line_of_history_and_cf_metadata(model, earlier):
    write_netcdf(model, **({} if earlier is None else {"history": earlier}), title="last")
    paging = ["--cloud"] if earlier else []
    run("h5press", "repack", *paging, "--bits", "t=9", "--digits", "u=1", "in.nc", "out.nc")
    with netCDF4.Dataset("out.nc") as file:
        *kept, line = file.history.splitlines()
        assert kept == (earlier or "").splitlines()
        assert line.startswith("h5press ")
        assert line.endswith("rounded t (bits=9), u (digits=1)")
        assert file["t"].quantization_nsb == 9
        container = file[file["t"].getncattr("quantization")]
        assert container.algorithm == "bitround"
        assert container.implementation.startswith("h5press version ")
        assert "quantization" not in file["u"].ncattrs()
    run("nccopy", "out.nc", "copy.nc")
    run("h5press", "verify", "in.nc", "out.nc")
    run("h5press", "verify", "out.nc", "in.nc")


def test_rounding_again_reuses_the_container_and_a_taken_name_is_avoided():
    write_netcdf()
    with netCDF4.Dataset("in.nc", "a") as file:
        file.createVariable("quantization_info", "i4")
        file.setncattr_string("history", "made")
    run("h5press", "repack", "--bits", "12", "in.nc", "a.nc")
    run("h5press", "repack", "--bits", "t=9", "a.nc", "b.nc")
    with netCDF4.Dataset("b.nc") as file:
        assert list(file.variables) == ["t", "u", "quantization_info", "quantization_info_2"]
        assert [file[name].quantization_nsb for name in "tu"] == [9, 12]
        assert {file[name].getncattr("quantization") for name in "tu"} == {"quantization_info_2"}
        assert len(file.history.splitlines()) == 3
    run("h5press", "verify", "in.nc", "b.nc")


@pytest.mark.parametrize("copier", ["ncrcat out.nc out.nc", "cdo -s copy out.nc"])
def test_the_next_programs_take_the_container(copier):
    if not shutil.which(copier.split()[0]):
        pytest.skip("it is not installed")
    write_netcdf()
    run("h5press", "repack", "--bits", "9", "in.nc", "out.nc")
    run(*copier.split(), "copy.nc")
    np.testing.assert_array_equal(load("copy.nc", "t")[:3], load("out.nc", "t"))


def test_verify_accepts_no_other_change_of_history():
    write_netcdf(history="made")
    run("h5press", "repack", "--bits", "9", "in.nc", "out.nc")
    with netCDF4.Dataset("out.nc", "a") as file:
        file.history += "\nedited"
    assert "history" in run("h5press", "verify", "in.nc", "out.nc", code=1).stdout


def test_lossless_and_plain_hdf5_outputs_gain_nothing():
    write_netcdf(history="made")
    run("h5press", "repack", "--codec", "predict", "in.nc", "out.nc")
    headers = [run("ncdump", "-h", "-n", "x", name).stdout for name in ("in.nc", "out.nc")]
    assert headers[0] == headers[1]
    with h5py.File("in.h5", "w", track_order=True) as file:
        file["d"] = field((60, 80))
    run("h5press", "repack", "--bits", "9", "in.h5", "out.h5")
    with h5py.File("out.h5") as file:
        assert (list(file), list(file.attrs)) == (["d"], [])


@pytest.mark.skipif(not importlib.util.find_spec("matplotlib"), reason="no matplotlib")
@pytest.mark.parametrize("model", ["NETCDF4", "NETCDF3_CLASSIC"])
@pytest.mark.thorough
def test_plot_loss(model):
    write_netcdf(model)
    run("h5press", "repack", "--codec", "predict", "--digits", "0", "in.nc", "out.nc")
    python(
        """
        import h5press, numpy as np
        figure = h5press.plot_loss("in.nc", "out.nc", "t")
        before, after, difference = (axes.images[0].get_array() for axes in figure.axes[:3])
        assert before.mask[:20].all() and before.min() > 200 and not (after % 1).any()
        assert np.ma.allequal(difference, after - before) and 0.49 < difference.max() <= 0.5
        assert sum(bar.get_height() for bar in figure.axes[3].patches) == 40 * 80
        figure.savefig("loss.png")
        """,
        env={"MPLBACKEND": "agg"},
    )
    assert Path("loss.png").stat().st_size > 10000


@pytest.mark.skipif(not importlib.util.find_spec("matplotlib"), reason="no matplotlib")
@pytest.mark.parametrize("bound", [0.01, 0.0001])
@pytest.mark.thorough
def test_the_labels_of_the_histogram_stay_apart(bound):
    write_netcdf()
    run("h5press", "repack", "--codec", "predict", "--error", bound, "in.nc", "out.nc")
    python(
        """
        import h5press
        figure = h5press.plot_loss("in.nc", "out.nc", "t")
        figure.canvas.draw()
        boxes = [label.get_window_extent() for label in figure.axes[3].get_xticklabels()]
        assert len(boxes) >= 3 and all(a.x1 < b.x0 for a, b in zip(boxes, boxes[1:]))
        """,
        env={"MPLBACKEND": "agg"},
    )
