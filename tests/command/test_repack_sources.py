"""The files behind virtual datasets, external links and external storage. In each layout, HDF5
itself shows that the input reads from the source, and whether the output does."""

import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from h5py import h5d, h5p, h5s, h5t

from support import python, run

VALUES = [1, 2, 3, 4]
ALLOW = "--allow-lost-sources"


def source(path, name="d", values=VALUES):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "a") as file:
        file[name] = np.array(values, "i4")


def link(path, target, name="d", to="/d"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "a") as file:
        file[name] = h5py.ExternalLink(target, to)


def virtual(path, target, dataset="d", name="d"):
    """With %b in either name, a series of blocks of two values."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    is_series = "%b" in target + dataset
    space = h5s.create_simple((4,), (h5s.UNLIMITED if is_series else 4,))
    if is_series:
        space.select_hyperslab((0,), (h5s.UNLIMITED,), (2,), (2,))
    dcpl = h5p.create(h5p.DATASET_CREATE)
    part = h5s.create_simple((2 if is_series else 4,))
    dcpl.set_virtual(space, target.encode(), dataset.encode(), part)
    with h5py.File(path, "a") as file:
        h5d.create(file.id, name.encode(), h5t.NATIVE_INT32, space, dcpl)


def storage(path, target, raw):
    Path(raw).parent.mkdir(parents=True, exist_ok=True)
    np.array(VALUES, "i4").tofile(raw)
    with h5py.File(path, "a") as file:
        file.create_dataset("d", (4,), "i4", external=[(target, 0, 16)])


def reads_whole(path, env=None):
    script = f"import h5py; print(h5py.File({path!r})['d'][...].tolist())"
    return python(script, env=env, code=None).stdout.strip() == str(VALUES)


def stale_absolute_path():
    virtual("a/in.h5", "/no/such/folder/s.h5")
    source("a/s.h5")
    return "a/s.h5", {}


def stale_absolute_link():
    link("a/in.h5", "/no/such/folder/s.h5")
    source("a/s.h5")
    return "a/s.h5", {}


def series_of_files():
    virtual("a/in.h5", "s-%b.h5")
    source("a/s-0.h5", values=VALUES[:2])
    source("a/s-1.h5", values=VALUES[2:])
    return "a/s-1.h5", {}


def series_of_links():
    virtual("a/in.h5", "links.h5", "d%b")
    source("a/links.h5", "d0", VALUES[:2])
    link("a/links.h5", "s.h5", "d1")
    source("a/s.h5", values=VALUES[2:])
    return "a/s.h5", {}


def series_that_shares_a_file():
    virtual("a/in.h5", "s-%b.h5")
    for block in range(2):
        link(f"a/s-{block}.h5", "all.h5", to=f"d{block}")
        source("a/all.h5", f"d{block}", VALUES[2 * block : 2 * block + 2])
    return "a/all.h5", {}


def percent_sign():
    virtual("a/in.h5", "100%%.h5")
    source("a/100%.h5")
    return "a/100%.h5", {}


def virtual_behind_a_link():
    link("a/in.h5", "sub/middle.h5")
    virtual("a/sub/middle.h5", "s.h5")
    source("a/sub/s.h5")
    return "a/sub/s.h5", {}


def nested_through_soft_and_external_links():
    virtual("a/in.h5", "middle.h5", "g/soft/d")
    link("a/middle.h5", "last.h5", "g/far", "/")
    with h5py.File("a/middle.h5", "a") as file:
        file["g/soft"] = h5py.SoftLink("far")
    virtual("a/last.h5", ".", "inner")
    virtual("a/last.h5", "s.h5", name="inner")
    source("a/s.h5")
    return "a/s.h5", {}


def prefix_with_origin():
    virtual("a/in.h5", "s.h5")
    source("a/raw/s.h5")
    return "a/raw/s.h5", {"HDF5_VDS_PREFIX": "${ORIGIN}/raw"}


def storage_with_origin():
    storage("a/in.h5", "s.bin", "a/raw/s.bin")
    return "a/raw/s.bin", {"HDF5_EXTFILE_PREFIX": "${ORIGIN}/raw"}


def input_is_a_symbolic_link():
    virtual("real/in.h5", "s.h5")
    source("real/s.h5")
    os.symlink("../real/in.h5", "a/in.h5")
    return "real/s.h5", {}


def prefix_list():
    virtual("a/in.h5", "s.h5")
    source("raw/s.h5")
    return "raw/s.h5", {"HDF5_VDS_PREFIX": f"/no/such/folder::{Path.cwd()}/raw"}


def link_prefix():
    link("a/in.h5", "s.h5")
    source("raw/s.h5")
    return "raw/s.h5", {"HDF5_EXT_PREFIX": f"{Path.cwd()}/raw"}


@pytest.fixture(autouse=True)
def _two_folders(_in_a_folder_of_its_own):
    os.mkdir("a")
    os.mkdir("b")


@pytest.mark.parametrize(
    ("layout", "is_lost"),
    [
        (stale_absolute_path, True),
        (stale_absolute_link, True),
        (series_of_files, True),
        (series_of_links, True),
        (series_that_shares_a_file, True),
        (percent_sign, True),
        (virtual_behind_a_link, True),
        (nested_through_soft_and_external_links, True),
        (prefix_with_origin, True),
        (storage_with_origin, True),
        (input_is_a_symbolic_link, True),
        (prefix_list, False),
        (link_prefix, False),
    ],
)
@pytest.mark.thorough
def test_a_source_is_never_replaced_and_never_lost_in_silence(layout, is_lost):
    path, env = layout()
    assert reads_whole("a/in.h5", env)
    before = Path(path).read_bytes()
    said = run("h5press", "repack", "--force", "a/in.h5", path, env=env, code=1).stderr
    assert "must not be replaced" in said
    assert Path(path).read_bytes() == before

    run("h5press", "repack", "a/in.h5", "b/out.h5", env=env, code=int(is_lost))
    assert Path("b/out.h5").exists() != is_lost
    said = run("h5press", "repack", ALLOW, "--force", "a/in.h5", "b/out.h5", env=env).stderr
    assert reads_whole("b/out.h5", env) != is_lost
    assert ("/d takes data from" in said) == is_lost
    os.replace("b/out.h5", Path("a/in.h5").resolve())
    assert reads_whole("a/in.h5", env)


def test_beside_the_input_nothing_is_lost():
    series_of_files()
    assert "takes data" not in run("h5press", "repack", "a/in.h5", "a/out.h5").stderr
    assert reads_whole("a/out.h5")


def test_a_series_that_is_partly_beside_the_output():
    series_of_files()
    os.link("a/s-0.h5", "b/s-0.h5")
    said = run("h5press", "repack", "a/in.h5", "b/out.h5", code=1).stderr
    assert "takes data from 's-1.h5'" in said
    assert ALLOW in said


def test_another_file_of_the_same_name_is_named():
    stale_absolute_path()
    source("b/s.h5", values=[9, 9, 9, 9])
    said = run("h5press", "repack", "a/in.h5", "b/out.h5", code=1).stderr
    assert "a/s.h5 for the input but" in said
    assert "b/s.h5 for the output" in said


def test_a_repacked_copy_of_the_source_will_do():
    stale_absolute_path()
    run("h5press", "repack", "a/s.h5", "b/s.h5")
    assert "takes data" not in run("h5press", "repack", "a/in.h5", "b/out.h5").stderr
    assert reads_whole("b/out.h5")


def test_the_output_may_not_hide_a_source():
    virtual("a/in.h5", "s.h5")
    source("s.h5")
    assert "instead" in run("h5press", "repack", "a/in.h5", "a/s.h5", code=1).stderr
    assert reads_whole("a/in.h5")


def test_a_file_that_names_itself():
    source("a/in.h5", "own")
    link("a/in.h5", "in.h5", to="/own")
    assert "which is the input" in run("h5press", "repack", "a/in.h5", "a/out.h5").stderr
    assert "takes data" not in run("h5press", "repack", "a/in.h5", "b/in.h5").stderr
    shutil.rmtree("a")
    assert reads_whole("b/in.h5")


def test_loops_end_and_what_no_reader_reaches_is_free():
    link("a/in.h5", "one.h5", to="/g")
    link("a/one.h5", "two.h5", "g/next", "/")
    link("a/one.h5", "unreached.h5", "outside")
    link("a/two.h5", "one.h5", "back", "/g")
    link("a/two.h5", "two.h5", "longer", "/longer/x")
    link("a/two.h5", "s.h5")
    source("a/s.h5")
    source("a/unreached.h5")
    run("h5press", "repack", "--force", "a/in.h5", "a/s.h5", code=1)
    run("h5press", "repack", "--force", "a/in.h5", "a/unreached.h5")
