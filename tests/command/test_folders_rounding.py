"""Rounding in a folder, whose files differ from each other and take data from each other."""

import os
import shutil
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from archive import repack, statuses, write
from support import ROOT, assert_bits, claims, field, load, report, run

SHAPE = (40, 64)
LINK = h5py.ExternalLink("data0.h5", "/inner/d")


def add_virtual(group, name, file="data0.h5", source="/inner/d"):
    layout = h5py.VirtualLayout(SHAPE, "f4")
    layout[:] = h5py.VirtualSource(file, source, SHAPE)
    return group.create_virtual_dataset(name, layout)


def linked_axis(group):
    group.attrs["axes"], group["omega"] = "omega", LINK


def linked_geometry(group):
    group.attrs["NX_class"], group["omega"] = "NXtransformations", LINK


def linked_distance(group):
    group.attrs["NX_class"], group["distance"] = "NXdetector", LINK


def virtual_axis(group):
    add_virtual(group, "omega").attrs["axis"] = 1


def missing_values(group):
    add_virtual(group, "v").attrs["missing_value"] = np.float32(3.3)  # no filter can tell


def missing_values_behind_a_link(group):
    group["part"] = LINK
    add_virtual(group, "v", ".", "/entry/part").attrs["valid_min"] = np.float32(0.1)


def write_scan(declare):
    write("in/data0.h5", name="inner/d")
    write("in/other.h5")
    with h5py.File("in/master.h5", "w") as file:
        declare(file.create_group("entry"))


def axis_behind_a_chain(group):
    with h5py.File("in/middle.h5", "w") as middle:
        middle["part"] = LINK
        add_virtual(middle, "v", ".", "/part")
    add_virtual(group, "lat", "middle.h5", "v").attrs["units"] = "degrees_north"


def axis_behind_a_soft_link(group):
    group["part"] = h5py.ExternalLink("data0.h5", "/inner")
    group.attrs["axes"], group["omega"] = "omega", h5py.SoftLink("part/d")


def axis_named_from_the_working_folder(group):
    add_virtual(group, "omega", "in/data0.h5").attrs["axis"] = 1


@pytest.mark.parametrize(
    ("declare", "rounding"),
    [
        (linked_axis, "1"),
        (linked_geometry, "1"),
        (linked_distance, "1"),
        (virtual_axis, "1"),
        (missing_values, "1"),
        (missing_values, "**=1"),
        (missing_values_behind_a_link, "1"),
        (axis_behind_a_chain, "**=1"),
        (axis_behind_a_soft_link, "1"),
        (axis_named_from_the_working_folder, "1"),
    ],
)
def test_what_a_master_needs_exact_stays_exact(declare, rounding):
    write_scan(declare)
    assert set(repack("--digits", rounding).values()) == {"repacked"}
    assert_bits(load("out/data0.h5", "inner/d"), field(SHAPE))
    assert not np.array_equal(load("out/other.h5"), field(SHAPE))
    assert set(repack("--digits", rounding).values()) == {"up_to_date"}


def test_a_shard_heeds_the_masters_of_other_shards():
    write_scan(virtual_axis)
    shards = [repack("--digits", 1, "--shard", f"{number}/5") for number in range(1, 6)]
    assert not any({"master.h5", "data0.h5"} <= set(shard) for shard in shards)
    assert_bits(load("out/master.h5", "entry/omega"), field(SHAPE))


@pytest.mark.parametrize("late", ["master.h5", "data0.h5"])
def test_a_master_or_its_data_may_arrive_later(late):
    write_scan(virtual_axis)
    Path("in", late).rename(late)
    repack("--digits", 1)
    Path(late).rename(Path("in", late))
    found = repack("--digits", 1)
    assert (found["data0.h5"], found["other.h5"]) == ("repacked", "up_to_date")
    assert_bits(load("out/master.h5", "entry/omega"), field(SHAPE))
    Path("in/master.h5").unlink()
    assert set(repack("--digits", 1).values()) == {"up_to_date"}


@pytest.mark.parametrize("paths", [("in/master.h5", "in/out.h5"), ("in", "out")])
@pytest.mark.thorough
def test_many_mappings_take_linear_time(paths):
    def seconds(count):
        shutil.rmtree("in", ignore_errors=True)
        write("in/other.h5", shape=(count, 8))
        layout = h5py.VirtualLayout((count, 8), "f4")
        for row in range(count):
            layout[row] = h5py.VirtualSource("." if row % 2 else "other.h5", "d", (count, 8))[row]
        with h5py.File("in/master.h5", "w") as file:
            file["d"] = field((count, 8))
            file.create_virtual_dataset("v", layout).attrs["units"] = "K"
        start = sum(os.times()[2:4])
        run("h5press", "repack", "--dry-run", "--digits", 1, *paths)
        return sum(os.times()[2:4]) - start

    assert seconds(2000) < 16 * seconds(250) + 0.3


def test_a_master_lets_measurements_and_named_datasets_be_rounded():
    def signal(group):
        group["part"] = LINK
        add_virtual(group, "v")

    write_scan(signal)
    assert set(repack("--digits", 1).values()) == {"repacked"}
    assert not np.array_equal(load("out/master.h5", "entry/v"), field(SHAPE))
    write_scan(linked_axis)
    assert set(repack("--digits", 1, "--digits", "inner/d=3").values()) == {"repacked"}


def write_dry_month():
    write("in/wet.h5")
    with h5py.File("in/dry.h5", "w") as file:
        file["d"], file["other"] = np.zeros(SHAPE, "f4"), field(SHAPE)


def test_a_share_of_no_range_does_not_fail_a_file():
    write_dry_month()
    assert set(repack("--error", "d=0.1%").values()) == {"repacked"}
    assert_bits(load("out/dry.h5"), np.zeros(SHAPE, "f4"))
    run("h5press", "repack", "--error", "d=0.1%", "in/dry.h5", "alone.h5", code=1)


def test_the_original_may_come_second_where_a_dataset_was_round_already():
    write_dry_month()
    repack("--bits", "d=7", "--bits", "other=7")
    assert set(statuses("verify", "out", "in").values()) == {"same"}
    repack("--bits", "d=7")
    assert "give that first" in run("h5press", "verify", "out/dry.h5", "in/dry.h5", code=1).stdout


def round_behind_the_master(declare, first_value):
    """An option that names the dataset rounds it, whatever a master says."""
    write_scan(declare)
    with h5py.File("in/data0.h5", "r+") as file:
        file["inner/d"][0, 0] = first_value
    repack("--digits", "inner/d=1")


@pytest.mark.parametrize(
    ("declare", "value"),
    [(missing_values, 3.3), (missing_values_behind_a_link, 0.099)],
)
@pytest.mark.parametrize("folders", [("in", "out"), ("out", "in")])
def test_verify_sees_that_a_masters_missing_values_have_become_data(declare, value, folders):
    round_behind_the_master(declare, value)
    found = statuses("verify", *folders, code=1)
    assert found == {"master.h5": "different", "data0.h5": "same", "other.h5": "same"}
    said = run("h5press", "verify", *folders, code=1).stderr
    assert "/entry/v: rounding has changed which of its values are missing" in said


def test_verify_accepts_rounding_that_meets_no_missing_value():
    round_behind_the_master(missing_values, 1)
    assert run("h5press", "verify", "in", "out").stderr == ""


@pytest.mark.parametrize("declare", [linked_axis, virtual_axis])
def test_verify_warns_of_a_masters_axis_that_is_rounded(declare):
    round_behind_the_master(declare, 1)
    said = run("h5press", "verify", "in", "out").stderr
    assert "warning: master.h5: /entry/omega: " in said
    assert "/inner/d in data0.h5, which are rounded" in said
    repack("--digits", 1)
    assert run("h5press", "verify", "in", "out").stderr == ""


@pytest.mark.parametrize(
    "golden", sorted(ROOT.glob("tests/golden/folder/*.tar.gz")), ids=lambda path: path.name
)
def test_a_golden_output_is_verified_appended_to_and_known_as_ours(golden):
    run("tar", "--no-same-owner", "-xf", golden)
    [file] = report("verify", "in", "out")["files"]
    assert set(claims(file["report"]).values()) == {"digits=1", "bits=9", "error=0.03"}

    run("cp", "out/1990/jan.nc", "grown.nc")
    with netCDF4.Dataset("in/1990/jan.nc") as original, netCDF4.Dataset("grown.nc", "a") as grown:
        for name, variable in original.variables.items():
            grown[name][10:20] = variable[:]
    for name in ("digits", "bits", "error"):
        assert_bits(load("grown.nc", name), np.concatenate([load("out/1990/jan.nc", name)] * 2))

    # Without a record that it understands, repack would ask for --force.
    assert repack() == {"1990/jan.nc": "repacked"}
