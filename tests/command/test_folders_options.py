"""In a folder, an option that names something fails only if it fits no file."""

from pathlib import Path

import h5py
import netCDF4
import pytest

from archive import repack, statuses
from support import assert_bits, field, load, quantized, report, run


@pytest.fixture(autouse=True)
def _archive(_in_a_folder_of_its_own):
    Path("in").mkdir()
    for name, axis, form in (("air", "lat", "NETCDF4"), ("sea", "buoy", "NETCDF3_CLASSIC")):
        with netCDF4.Dataset(f"in/{name}.nc", "w", format=form) as file:
            file.createDimension("time", 400)
            file.createDimension(axis, 64)
            file.createVariable(name, "f4", ("time", axis))[:] = field((400, 64))


@pytest.mark.parametrize("path", ["sea", "s*"])
def test_a_path_applies_where_it_fits(path):
    assert set(repack("--digits", f"{path}=1").values()) == {"repacked"}
    assert_bits(load("out/sea.nc", "sea"), quantized(field((400, 64)), 1))
    assert_bits(load("out/air.nc", "air"), field((400, 64)))
    assert set(repack("--digits", f"{path}=1").values()) == {"up_to_date"}
    assert set(statuses("verify", "in", "out").values()) == {"same"}


def test_a_shard_accepts_what_fits_only_another():
    for number in range(1, 5):
        repack("--digits", "sea=1", "--chunks", "lat=8", "--shard", f"{number}/4")
    assert set(repack("--digits", "sea=1", "--chunks", "lat=8").values()) == {"up_to_date"}


def test_each_file_takes_the_dimensions_that_it_has():
    repack("--chunks", "time=100,lat=32,buoy=16")
    for name, chunks in (("air", (100, 32)), ("sea", (100, 16))):
        with h5py.File(f"out/{name}.nc") as file:
            assert file[name].chunks == chunks


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        ("--digits land=1", "it fits no file in in"),
        ("--codec x*=zstd", "it fits no file in in"),
        ("--chunks 1x2x3", "it fits no file in in"),
        ("--chunks depth=3", "it fits no file in in"),
        ("--chunks time=9,latt=3", "no file in in has a dimension 'latt'"),
    ],
)
@pytest.mark.parametrize("shard", ["1/1", "2/3"])
def test_what_fits_no_file_fails_before_anything_is_written(option, reason, shard):
    Path("in/README").touch()
    done = run("h5press", "repack", *option.split(), "--shard", shard, "in", "out", code=1)
    assert done.stderr == f"h5press: {option}: {reason}\n"
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("--error 0.01", "--error 0.1"),
        ("--digits sea=1", "--bits sea=9"),
        ("--digits sea=1", "--digits /sea=2"),
        ("--codec a/./b=gzip", "--codec //a/b/=none"),
        ("--chunks sea=1", "--chunks /sea=auto"),
    ],
)
def test_options_that_contradict_each_other_fail_once(first, second):
    done = run("h5press", "repack", *first.split(), *second.split(), "in", "out", code=1)
    assert done.stderr == f"h5press: {first} and {second} are for the same data; give one\n"
    assert not Path("out").exists()


def test_a_file_that_refuses_the_option_fails_alone():
    with h5py.File("in/counts.h5", "w") as file:
        file["sea"] = range(999)
    said = report("repack", "--digits", "sea=1", "in", "out", code=1)
    [failure] = [file for file in said["files"] if file["status"] == "failed"]
    assert failure["path"] == "counts.h5"
    assert "cannot apply --digits sea=1" in failure["reason"]
