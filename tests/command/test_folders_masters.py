"""Master files and their data files, as a folder."""

import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from archive import repack, statuses, write
from support import PREDICT, assert_bits, field, load, report, run

FRAMES = np.stack([field(seed=number) for number in range(4)])
PARTS = [f"frames/{number}.h5" for number in range(4)]


def write_scan():
    for number, part in enumerate(PARTS):
        write(f"in/{part}", number)
    Path("in/scans").mkdir()
    layout = h5py.VirtualLayout(FRAMES.shape, "f4")
    with h5py.File("in/scans/master.nxs", "w") as file:
        data = file.create_group("entry/data")
        data.attrs.update(NX_class="NXdata", signal="data")
        for number, part in enumerate(PARTS):
            data[f"data_{number}"] = h5py.ExternalLink(f"../{part}", "/d")
            layout[number] = h5py.VirtualSource(".", f"/entry/data/data_{number}", (40, 64))
        data.create_virtual_dataset("data", layout, fillvalue=-1)
        for number, part in enumerate(PARTS):
            layout[number] = h5py.VirtualSource(f"../{part}", "d", (40, 64))
        file.create_virtual_dataset("direct", layout, fillvalue=-1)


def test_a_master_reads_as_one_whichever_shard_comes_first():
    write_scan()
    shards = [f"{i}/5" for i in range(1, 6)]
    shards.sort(key=lambda shard: "scans/master.nxs" not in repack("--dry-run", "--shard", shard))
    for shard in shards:
        done = run("h5press", "repack", "--codec", "predict", "--shard", shard, "in", "out")
        assert "takes data" not in done.stderr
        if shard == shards[0]:
            assert statuses("verify", "in", "out", code=1)["scans/master.nxs"] == "different"
    assert set(statuses("verify", "in", "out").values()) == {"same"}
    shutil.rmtree("in")
    for name in ("entry/data/data", "direct"):
        assert_bits(load("out/scans/master.nxs", name), FRAMES)
    assert [need["id"] for need in report("doctor", "out/scans/master.nxs")["needs"]] == [PREDICT]


def test_verify_of_a_master_sees_a_change_in_a_data_file():
    write_scan()
    repack()
    with h5py.File(f"out/{PARTS[2]}", "r+") as file:
        file["d"][0, 0] = 99
    said = run("h5press", "verify", "in/scans/master.nxs", "out/scans/master.nxs", code=1)
    assert PARTS[2] in said.stdout


def test_inspect_follows_the_links():
    write_scan()
    Path("in", PARTS[3]).unlink()
    said = report("inspect", "in/scans/master.nxs")
    assert {d["path"] for d in said["datasets"]} == {"/direct", "/entry/data/data"}
    linked = {(os.path.normpath(d["file"]), d["path"]) for d in said["linked_datasets"]}
    assert linked == {(f"in/{part}", "/d") for part in PARTS[:3]}
    [warning] = [w for w in said["warnings"] if w["code"] == "missing-source"]
    assert f"{PARTS[3]}', which is not found" in warning["text"]
    text = run("h5press", "inspect", "in/scans/master.nxs").stdout
    assert f"{PARTS[0]}:/d" in text
    assert "30 KiB more is stored" in text


@pytest.mark.parametrize(
    ("name", "output", "warning"),
    [
        ("{here}/in/data.h5", "out", "reads it from the input folder"),
        ("../in/data.h5", "out", "reads it from the input folder"),
        ("/gone/data.h5", "out", None),
        ("{here}/outside.h5", "deep/out", None),
        ("../outside.h5", "out", None),
        ("../outside.h5", "deep/out", "the output will not find"),
        ("alias.h5", "out", None),
    ],
)
def test_data_that_the_mirror_does_not_take_along(name, output, warning):
    write("in/data.h5")
    write("outside.h5")
    Path("in/alias.h5").symlink_to("data.h5")
    Path("deep").mkdir()
    with h5py.File("in/master.h5", "w") as file:
        file["d"] = h5py.ExternalLink(name.format(here=os.getcwd()), "/d")
    is_lost = warning == "the output will not find"
    said = run("h5press", "repack", "in", output, code=int(is_lost)).stderr
    assert Path(output, "master.h5").exists() != is_lost
    assert warning in said if warning else "takes data" not in said
    if not warning:
        shutil.rmtree("in")
        assert_bits(load(f"{output}/master.h5"), field())


@pytest.mark.parametrize("is_there_already", [False, True])
def test_raw_storage_is_copied(is_there_already, monkeypatch):
    Path("in/raw").mkdir(parents=True)
    Path("in/raw/values").write_bytes(bytes(range(8)))
    Path("in/notes").write_text("no data")
    if is_there_already:
        shutil.copytree("in/raw", "out/raw")
    with h5py.File("in/a.h5", "w") as file:
        file.create_dataset("d", (8,), "u1", external=[("raw/values", 0, 8)])
    found = {"a.h5": "repacked", "raw/values": "copied", "notes": "skipped"}
    assert repack("--dry-run") == repack() == found
    Path("in/raw/values").write_bytes(bytes(range(1, 9)))
    assert repack() == {**found, "a.h5": "up_to_date"}
    assert statuses("verify", "in", "out")["a.h5"] == "same"
    shutil.rmtree("in")
    monkeypatch.chdir("out")
    assert load("a.h5").tolist() == list(range(1, 9))
