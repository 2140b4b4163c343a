"""h5press doctor, held against what h5dump can really read."""

import os
import shutil
from pathlib import Path

import h5py
import pytest

from conftest import BUILD
from support import NO_PLUGINS, PREDICT, field, report, run, store

PLUGIN = BUILD / "plugins" / "libh5press_predict.so"


def dumps(path, env):
    return run("h5dump", "-d", "d", path, env=env, code=None).returncode == 0


def assert_agrees_with_hdf5(folders):
    store(field(), PREDICT)
    env = {"HDF5_PLUGIN_PATH": folders}
    diagnosis = report("doctor", "t.h5", env=env, code=1)
    assert (diagnosis["needs"][0]["provider"] is not None) == dumps("t.h5", env)
    return diagnosis


def test_a_missing_folder():
    diagnosis = assert_agrees_with_hdf5(f"absent:{PLUGIN.parent}")
    assert "1.12" in diagnosis["folders"][0]["problem"]


def test_a_dangling_library_in_an_earlier_folder():
    os.mkdir("first")
    os.symlink("absent.so", "first/libgone.so")
    diagnosis = assert_agrees_with_hdf5(f"first:{PLUGIN.parent}")
    assert "link that leads to no file" in diagnosis["plugins"][0]["problem"]


def test_a_dangling_library_hides_what_follows_it_in_its_folder():
    os.mkdir("mine")
    for name in ("liba.so", "libb.so"):
        shutil.copy(PLUGIN, Path("mine", name))
    first = Path("mine", os.listdir("mine")[0])
    first.unlink()
    first.symlink_to("absent.so")
    assert_agrees_with_hdf5("mine")


@pytest.mark.parametrize("kind", ["link", "virtual"])
def test_a_plugin_that_only_another_file_needs(kind):
    store(field(), PREDICT, path="far.h5")
    with h5py.File("middle.h5", "w") as file:
        file["d"] = h5py.ExternalLink("far.h5", "d")
    with h5py.File("t.h5", "w") as file:
        if kind == "link":
            file["d"] = h5py.ExternalLink("middle.h5", "d")
        else:
            layout = h5py.VirtualLayout(field().shape, "f4")
            layout[...] = h5py.VirtualSource("middle.h5", "d", field().shape)
            file.create_virtual_dataset("d", layout)
    assert dumps("t.h5", {})
    assert not dumps("t.h5", NO_PLUGINS)
    assert "first d in ./far.h5: MISSING" in (
        run("h5press", "doctor", "t.h5", env=NO_PLUGINS, code=1).stdout
    )
    (need,) = report("doctor", "t.h5")["needs"]
    assert (need["provider"], need["first_file"]) == (str(PLUGIN), "./far.h5")

    os.remove("far.h5")
    assert report("doctor", "t.h5")["unchecked"] == [
        "/d takes data from 'far.h5', which is not found"
    ]
