"""Folders of small files, for the tests of repack and verify on folders."""

import os
from pathlib import Path

import h5py

from support import field, report

RECORDS = ".h5press"


def write(path, seed=0, shape=(40, 64), name="d"):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # With no time stamps in it, two repacks of a file give the same bytes.
    fcpl, fapl = h5py.h5p.create(h5py.h5p.FILE_CREATE), h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    fcpl.set_obj_track_times(False)
    fapl.set_libver_bounds(h5py.h5f.LIBVER_V110, h5py.h5f.LIBVER_V110)
    with h5py.File(h5py.h5f.create(os.fsencode(path), h5py.h5f.ACC_TRUNC, fcpl, fapl)) as file:
        file[name] = field(shape, seed=seed)


def write_many(count, **more):
    paths = [f"{number % 3}/{number}.h5" for number in range(count)]
    for number, path in enumerate(paths):
        write(f"in/{path}", number, **more)
    return paths


def statuses(*arguments, **more):
    """Each file's status, from a report whose totals agree with them."""
    said = report(*arguments, **more)
    found = {file["path"]: file["status"] for file in said["files"]}
    assert len(found) == len(said["files"]) == said["totals"]["files"]
    for status in set(found.values()):
        assert said["totals"][status] == list(found.values()).count(status)
    return found


def repack(*options, **more):
    return statuses("repack", *options, "in", "out", **more)


def contents(folder):
    """The bytes of every file but the records, by its path below the folder."""
    paths = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return {str(path): (folder / path).read_bytes() for path in paths if path.parts[0] != RECORDS}


def partials(folder="out"):
    return [
        Path(place, name)
        for place, _, names in os.walk(folder)
        for name in names
        if name.startswith(".h5press-")
    ]
