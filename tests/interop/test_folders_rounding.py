"""Rounding in a folder, whose files differ from each other and take data from each other."""

from pathlib import Path

import h5py
import numpy as np
import pytest

from archive import repack, statuses, write
from support import assert_bits, field, load, report, run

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
    add_virtual(group, "v").attrs["missing_value"] = np.float32(-999.9)


def missing_values_behind_a_link(group):
    group["part"] = LINK
    add_virtual(group, "v", ".", "/entry/part").attrs["valid_min"] = np.float32(0.1)


def write_scan(declare):
    write("in/data0.h5", name="inner/d")
    write("in/other.h5")
    with h5py.File("in/master.h5", "w") as file:
        declare(file.create_group("entry"))


@pytest.mark.parametrize(
    "declare",
    [
        linked_axis,
        linked_geometry,
        linked_distance,
        virtual_axis,
        missing_values,
        missing_values_behind_a_link,
    ],
)
def test_a_master_fails_if_what_it_needs_exact_is_rounded(declare):
    write_scan(declare)
    said = run("h5press", "repack", "--digits", 1, "in", "out", code=1).stderr
    assert "failed: master.h5: /entry/" in said
    assert "--bits /inner/d=52" in said
    assert not Path("out/master.h5").exists()

    assert set(repack("--digits", 1, "--bits", "/inner/d=52").values()) == {"repacked"}
    assert_bits(load("out/data0.h5", "inner/d"), field(SHAPE))
    assert not np.array_equal(load("out/other.h5"), field(SHAPE))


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


def test_suggest_gives_the_error_of_subnormal_numbers():
    with h5py.File("t.h5", "w") as file:
        file["d"] = (field((200, 64), "f8") * 1e-42).astype("f4")
    [suggested] = report("suggest", "t.h5")["datasets"]
    [done] = report("repack", "--bits", f"d={suggested['bits']}", "t.h5", "out.h5")["datasets"]
    assert 0 < done["largest_error"] <= suggested["largest_error"]
