"""repack --cmip7, and metadata first. The rules are checked through h5py and the file's bytes."""

import ctypes
import math
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import FLETCHER32, GZIP, SHUFFLE, assert_bits, filters, repack, report, run

netCDF4 = pytest.importorskip("netCDF4")

# TREE is followed by 1 for chunks, and the blocks of a version 2 B-tree by its type, 10 or 11.
INDEX = re.compile(rb"TREE\x01|(FAHD|FADB|EAHD|EAIB|EASB|EADB)[\0\1][\0\1]|BT(HD|IN|LF)\0[\n\v]")


def is_metadata_first(path):
    offsets = []

    def add(_, dataset):
        if getattr(dataset, "chunks", None):
            chunks = map(dataset.id.get_chunk_info, range(dataset.id.get_num_chunks()))
            offsets.extend(chunk.byte_offset for chunk in chunks)

    with h5py.File(path) as file:
        file.visititems(add)
    first = INDEX.search(Path(path).read_bytes(), min(offsets)) is None
    assert report("inspect", path)["metadata_first"] is first
    return first


def write_model_output(path="in.nc", shape=(70, 6, 8), chunks=None, **more):
    with netCDF4.Dataset(path, "w", **more) as file:
        file.variable_id = "tas"
        for name, length in zip(("time", "lat", "lon", "bnds"), (None, *shape[1:], 2), strict=True):
            file.createDimension(name, length)
        file.createVariable("lat", "f8", "lat")[:] = np.arange(shape[1])
        time = file.createVariable("time", "f8", "time", chunksizes=(1,))
        time.bounds = "edges"
        time[:] = np.arange(shape[0])
        file.createVariable("edges", "f8", ("time", "bnds"))[:] = time[:][:, None] + [0, 1]
        file.createVariable("height", "f8")[...] = 2
        tas = file.createVariable("tas", "f4", ("time", "lat", "lon"), chunksizes=chunks)
        tas[:] = (np.arange(math.prod(shape)) % 1009).reshape(shape)


def assert_meets_rules(path="out.nc", source="in.nc"):
    assert is_metadata_first(path)
    with h5py.File(path) as file:
        assert file["time"].id.get_num_chunks() == file["edges"].id.get_num_chunks() == 1
        chunks = file["tas"].chunks
        step = 4 * math.prod(chunks[1:])
        assert file["tas"].id.get_num_chunks() == 1 or chunks[0] * step >= 2**22 - step
    with netCDF4.Dataset(source) as before, netCDF4.Dataset(path) as after:
        for name, variable in before.variables.items():
            assert_bits(np.asarray(after[name][...]), np.asarray(variable[...]))
    for name in ("time", "edges", "tas"):
        assert list(filters(path, name)) == [SHUFFLE, GZIP, FLETCHER32]
        assert filters(path, name)[GZIP] == (4,)
    return chunks


@pytest.mark.parametrize("format_", ["NETCDF4", "NETCDF4_CLASSIC", "NETCDF3_64BIT_OFFSET"])
@pytest.mark.parametrize("options", ["", "--cloud", "--page-size 8k", "--persist-free-space"])
def test_a_small_file_meets_the_rules(format_, options):
    write_model_output(format=format_)
    assert "verified" in repack(f"--cmip7 {options}", "in.nc").stdout
    assert_meets_rules()


@pytest.mark.parametrize(
    ("shape", "chunks", "options", "expected"),
    [
        ((41, 180, 360), None, "", (16, 180, 360)),
        ((40, 180, 360), None, "", (20, 180, 360)),
        ((3, 800, 1000), (1, 100, 500), "", (3, 800, 500)),
        ((3, 800, 1000), (1, 800, 1000), "", (1, 800, 1000)),
        ((40, 180, 360), None, "--chunks time=17", (17, 180, 360)),
        ((40, 180, 360), None, "--access series", None),
    ],
)
def test_the_data_gets_chunks_of_4_mib(shape, chunks, options, expected):
    write_model_output(shape=shape, chunks=chunks)
    repack(f"--cmip7 {options}", "in.nc")
    assert expected in (assert_meets_rules(), None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--codec predict", "--codec predict contradicts"),
        ("--codec tas=none", "--codec tas=none contradicts"),
        ("--codec keep", "--codec keep contradicts"),
        ("--bits 9 --round-appends", "--round-appends contradicts"),
        ("--chunks keep", "one chunk each"),
        ("--chunks edges=5x2", "one chunk each"),
        ("--chunks 5x6x8", "chunks of 4"),
        ("--page-size 1k", "larger --page-size"),
    ],
)
def test_an_option_that_contradicts_it_is_refused(options, cause):
    write_model_output()
    refusal = repack(f"--cmip7 {options}", "in.nc", code=None)
    assert refusal.returncode > 0
    assert "--cmip7" in refusal.stderr
    assert cause in refusal.stderr
    assert not Path("out.nc").exists()


def test_variable_id_must_name_a_variable():
    write_model_output()
    with netCDF4.Dataset("in.nc", "a") as file:
        file.variable_id = "pr"
    assert "variable_id is 'pr'" in repack("--cmip7", "in.nc", code=1).stderr
    with netCDF4.Dataset("in.nc", "a") as file:
        del file.variable_id
    assert "no global attribute variable_id" in repack("--cmip7", "in.nc", code=1).stderr


@pytest.mark.parametrize("operands", [["--in-place", "a"], ["--force", "a", "b"]])
def test_a_finished_folder_is_done_again_for_it(operands):
    write_model_output(shape=(2, 6, 8), chunks=(2, 6, 8))
    Path("a").mkdir()
    shutil.copy("in.nc", "a/x.nc")
    run("h5press", "repack", *operands)
    run("h5press", "repack", "--cmip7", *operands)
    assert_meets_rules(f"{operands[-1]}/x.nc")
    assert report("inspect", operands[-1])["totals"]["metadata_first"] == 1


def test_in_place_it_is_a_layout_even_if_the_file_grows():
    write_model_output()
    repack("--cmip7 --codec gzip:9", "in.nc")
    before = Path("out.nc").stat().st_size
    run("h5press", "repack", "--cmip7", "--codec", "gzip:1", "--in-place", "out.nc")
    assert filters("out.nc", "tas")[GZIP] == (1,)
    assert Path("out.nc").stat().st_size > before


def test_a_later_repack_keeps_the_order_and_inspect_tells_it():
    write_model_output()
    assert not is_metadata_first("in.nc")
    assert "metadata is not first" in run("h5press", "inspect", "in.nc").stdout
    repack("--cmip7 --bits tas=5", "in.nc", "first.nc")
    assert "metadata is first" in run("h5press", "inspect", "first.nc").stdout
    repack("--chunks time=1", "first.nc")
    assert is_metadata_first("out.nc")


def test_a_file_without_chunks_has_no_order():
    with h5py.File("in.h5", "w") as file:
        file["d"] = [1]
    assert report("inspect", "in.h5")["metadata_first"] is None


INDEXES = {
    "B-tree 1": ("earliest", (None, 4)),
    "fixed array": ("latest", (None, 4)),
    "extensible array": ("latest", (None, 4)),
    "B-tree 2": ("latest", (None, None)),
}


def write_indexes(path, kind, rows, room, step=1):
    """Two datasets, with a chunk in every step-th row."""
    libver, maxshape = INDEXES[kind]
    fapl = h5py.h5p.create(h5py.h5p.FILE_ACCESS)
    fapl.set_libver_bounds(getattr(h5py.h5f, f"LIBVER_{libver.upper()}"), h5py.h5f.LIBVER_LATEST)
    hdf5 = ctypes.CDLL(h5py.h5p.__file__)  # h5py 3.7 lacks this call
    assert hdf5.H5Pset_meta_block_size(ctypes.c_int64(fapl.id), ctypes.c_uint64(room)) == 0
    more = {"maxshape": None if kind == "fixed array" else maxshape, "chunks": (1, 4)}
    with h5py.File(h5py.h5f.create(path.encode(), fapl=fapl)) as file:
        for name, compression in (("a", None), ("b", "gzip")):
            dataset = file.create_dataset(name, (rows, 4), "i4", compression=compression, **more)
            for row in range(0, rows, 1000 * step):
                dataset[row : row + 1000 * step : step] = 7


@pytest.mark.parametrize("kind", INDEXES)
@pytest.mark.parametrize(
    ("rows", "step"), [(3, 1), (300, 1), pytest.param(140_000, 69_001, marks=pytest.mark.thorough)]
)
def test_each_kind_of_index_stays_first_at_little_cost(kind, rows, step):
    write_indexes("among.h5", kind, rows, 0, step)
    write_indexes("first.h5", kind, rows, 16 << 20, step)
    assert not is_metadata_first("among.h5")
    assert is_metadata_first("first.h5")
    sizes = {}
    for name in ("among", "first"):
        assert not repack("--force --codec keep", f"{name}.h5").stderr.count("indexes ahead")
        sizes[name] = Path("out.h5").stat().st_size
    assert is_metadata_first("out.h5")
    assert sizes["first"] <= 1.1 * sizes["among"] + 256


@pytest.mark.thorough
@pytest.mark.parametrize("kind", INDEXES)
def test_one_late_block_of_a_large_index_is_noticed(kind):
    write_indexes("in.h5", kind, 9000, 4 << 20)
    assert report("inspect", "in.h5")["metadata_first"] is True
    with h5py.File("in.h5", "a", libver=INDEXES[kind][0]) as file:
        if kind == "fixed array":
            file.create_dataset("c", data=[1, 2], chunks=(1,))
        else:
            file["b"].resize(9700, axis=0)
            file["b"][9000:] = 1
    assert report("inspect", "in.h5")["metadata_first"] is False


@pytest.mark.parametrize("libver", ["earliest", "latest"])
@pytest.mark.parametrize("options", ["", "--page-size 4k", "--page-size 64k"])
@pytest.mark.thorough
def test_cloud_puts_many_pages_of_metadata_first(libver, options):
    with h5py.File("in.h5", "w", libver=libver) as file:
        for number in range(80):
            values = np.random.default_rng(number).random((70, 8))
            file.create_dataset(f"v{number}", data=values, chunks=(1, 8)).attrs["units"] = "K"
    assert not is_metadata_first("in.h5")
    repack(f"--cloud --chunks keep {options}")
    assert is_metadata_first("out.h5")


def test_chunks_that_come_out_of_order_still_follow_their_index():
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("d", data=np.ones((1200, 1024), "f4"), chunks=(1200, 64), compression=1)
    assert is_metadata_first("in.h5")
    repack("--chunks 8x64 --memory 4M --threads 1")
    assert is_metadata_first("out.h5")


@pytest.mark.parametrize("kind", INDEXES)
def test_a_damaged_index_is_not_called_first(kind):
    write_indexes("in.h5", kind, 3, 1 << 16)
    whole = Path("in.h5").read_bytes()
    at = list(INDEX.finditer(whole))[-1].start()
    Path("in.h5").write_bytes(whole[:at] + b"\xff" * 32 + whole[at + 32 :])
    assert report("inspect", "in.h5")["metadata_first"] is False
