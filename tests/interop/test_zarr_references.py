"""h5press.references, read back through kerchunk's xarray engine and through Zarr."""

import ctypes
import importlib
import json
import os
import shutil
import sys
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

import samples
from support import (
    BITROUND,
    DEFLATE,
    FLETCHER32,
    PASSTHROUGH,
    PREDICT,
    QUANTIZE,
    ROOT,
    SHUFFLE,
    ZSTD,
    assert_bits,
    corpus,
    field,
    load,
    properties,
    python,
    run,
    store,
)

kerchunk_utils = pytest.importorskip("kerchunk.utils")
xr = pytest.importorskip("xarray")
zarr = pytest.importorskip("zarr")

GZIP, NBIT, BZIP2, LZF, BLOSC, LZ4, BITSHUFFLE = (1, 4), 5, 307, 32000, 32001, 32004, 32008
PIPELINES = [
    [],
    [PREDICT],
    [(PREDICT, 1, 2, 2)],
    [SHUFFLE, PREDICT],
    [SHUFFLE, PASSTHROUGH, (PREDICT, 2, 9), FLETCHER32],
    [SHUFFLE, (QUANTIZE, 1), PREDICT],
    [FLETCHER32, PREDICT],
    [FLETCHER32, SHUFFLE, PREDICT],
    [SHUFFLE, FLETCHER32, PREDICT],
    [SHUFFLE, GZIP, PREDICT],
    [PREDICT, SHUFFLE, ZSTD],
    [(QUANTIZE, 2), SHUFFLE, ZSTD, FLETCHER32],
    [SHUFFLE, (BITROUND, 7), DEFLATE],
    [FLETCHER32, SHUFFLE, GZIP],
    [SHUFFLE, NBIT, PASSTHROUGH, GZIP],
    [SHUFFLE, BZIP2],
    [SHUFFLE, LZF],
    [SHUFFLE, (LZ4, 512)],
    [DEFLATE, LZ4],
    [(BLOSC, 0, 0, 0, 0, 5, 2, 5)],
    [(BITSHUFFLE, 64, 2)],
    [FLETCHER32, (BITSHUFFLE, 0, 3)],
]


@pytest.fixture(scope="module")
def references():
    sys.path.insert(0, os.environ["PYTHONPATH"])
    h5press = importlib.import_module("h5press")
    return lambda *args, **more: json.loads(json.dumps(h5press.references(*args, **more)))


def through_zarr(refs):
    return zarr.open_group(kerchunk_utils.refs_as_store(refs), mode="r", zarr_format=2)


def assert_same_in_xarray(refs, path, **options):
    expected = xr.load_dataset(path, engine="netcdf4", **options)
    actual = xr.open_dataset(refs, engine="kerchunk", **options).load()
    xr.testing.assert_equal(actual, expected)
    assert {name: set(actual[name].attrs) for name in actual.variables} == {
        name: set(expected[name].attrs) for name in expected.variables
    }


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "i2", "c8"])
@pytest.mark.parametrize("stages", PIPELINES, ids=str)
def test_every_pipeline_with_partial_and_unwritten_chunks(references, stages, dtype):
    with h5py.File("t.h5", "w") as file:
        options = {
            "chunks": (15, 31),
            "fillvalue": np.array(-7, dtype),
            "dcpl": properties(*stages),
        }
        file.create_dataset("d", (70, 64), dtype, **options)[:40] = field(dtype=dtype)
    assert_bits(through_zarr(references("t.h5"))["d"][...], load())


def test_a_repacked_netcdf_file_needs_no_import_and_no_h5py(references):
    samples.write_netcdf("in.nc")
    run("h5press", "repack", "--codec", "predict", "--digits", "2", "in.nc", "out.nc")
    refs = references("out.nc", skip=["inner/lists"])
    assert "h5press.predict" in refs["refs"]["temperature/.zarray"]
    assert_same_in_xarray(refs, "out.nc")
    Path("refs.json").write_text(json.dumps(refs))
    python("""
        import sys
        sys.modules["h5py"] = None
        import xarray
        xarray.open_dataset("refs.json", engine="kerchunk").load()
        """)


def test_netcdfs_own_forms(references):
    with netCDF4.Dataset("t.nc", "w") as file:
        for name, length in (("time", None), ("x", 4), ("name", 3), ("clash", 2), ("none", None)):
            file.createDimension(name, length)
        file.createVariable("long", "f4", ("time", "x"), fill_value=-9.9)[:9] = field((9, 4))
        file.createVariable("short", "i2", ("time",), chunksizes=(2,), zlib=True)[:3] = 5
        file.createVariable("name", "S1", ("name", "x"))[:] = np.full((3, 4), b"a")
        file.createVariable("clash", "f8", ("x",))[:] = 2
        file.createVariable("texts", str, ("x",))[:] = np.array(["é", "", "b", "cd"], object)
        file.createVariable("text", str)[0] = "alone"
        file.createVariable("crs", "i4").note = "never written"
        file.createVariable("scalar", "f8")[...] = 1.5
        file.createVariable("empty", "f4", ("none", "x"))
        file.createGroup("inner").createVariable("v", "u1", ("x",), fill_value=255)[:2] = 1
    refs = references("t.nc")
    assert_same_in_xarray(refs, "t.nc")
    assert list(through_zarr(refs)["inner/v"][...]) == [1, 1, 255, 255]


@pytest.mark.parametrize("path", corpus("files/*.nc"))
@pytest.mark.filterwarnings("ignore")
def test_real_files(references, path):
    if not h5py.is_hdf5(path):
        pytest.skip("not HDF5")
    group = through_zarr(references(path))
    with netCDF4.Dataset(path) as file:
        file.set_auto_maskandscale(False)
        file.set_auto_chartostring(False)
        for name, variable in file.variables.items():
            np.testing.assert_array_equal(group[name][...], variable[...], name)


def test_what_release_1_0_stored(references):
    path = ROOT / "tests/golden/1.0.h5"
    with h5py.File(path) as file:
        names = [f"{name}/stored" for name in file if f"{name}/stored" in file]
        group = through_zarr(references(path))
        assert len(names) > 5
        for name in names:
            assert_bits(np.asarray(group[name][...]), file[name][...])


@pytest.mark.usefixtures("references")
@pytest.mark.parametrize(
    "golden", sorted(ROOT.glob("tests/golden/zarr/*-references.json")), ids=lambda path: path.name
)
def test_golden_references(golden, monkeypatch):
    importlib.import_module("h5press.numcodecs")  # the build tree has no entry points
    monkeypatch.chdir(ROOT / "tests/golden")
    for path, refs in json.loads(golden.read_text()).items():
        names = [key.removesuffix("/.zarray") for key in refs["refs"] if key.endswith("/.zarray")]
        assert len(names) > 5
        group = through_zarr(refs)
        for name in names:
            assert_bits(np.asarray(group[name][...]), load(path, name))


def test_a_user_block_links_and_other_layouts(references):
    data = field()
    records = np.array([(1, 2.5, b"ab")] * 9, [("a", ">i2"), ("b", "f8"), ("c", "S2")])
    with h5py.File("t.h5", "w", userblock_size=1024) as file:
        file.create_dataset("chunked", data=data, chunks=(9, 9), dcpl=properties(PREDICT))
        file.create_dataset("records", data=records, chunks=(4,), dcpl=properties(SHUFFLE, PREDICT))
        compact = properties()
        compact.set_layout(h5py.h5d.COMPACT)
        file.create_dataset("compact", data=data, dcpl=compact)
        file["g/contiguous"] = data
        file.create_dataset("sparse", (9,), "f4", chunks=(2,))[4] = 1
        file["g/loop"] = file["g"]
        file["soft"] = h5py.SoftLink("/chunked")
        file["hard"] = file["chunked"]
    refs = references("t.h5")
    group = through_zarr(refs)
    for name in ("chunked", "compact", "g/contiguous", "soft", "hard"):
        assert_bits(group[name][...], data)
    assert_bits(group["sparse"][...], load(name="sparse"))
    assert (group["records"][...] == records).all()
    assert xr.open_dataset(refs, engine="kerchunk").soft.shape == data.shape


def test_urls(references):
    store(field(), PREDICT)
    moved = Path("moved.h5").absolute()
    refs = references(Path("t.h5").absolute().as_uri(), url=moved.as_uri())
    shutil.move("t.h5", moved)
    assert_bits(through_zarr(refs)["d"][...], field())


def test_a_damaged_chunk_raises(references):
    store(field(), SHUFFLE, FLETCHER32)
    refs = references("t.h5")
    with open("t.h5", "r+b") as file:
        file.seek(refs["refs"]["d/0.0"][1] + 50)
        file.write(b"damage")
    with pytest.raises(RuntimeError, match="checksum"):
        through_zarr(refs)["d"][...]


def test_every_variable_that_cannot_be_expressed_is_named(references):
    data = field()
    with h5py.File("t.h5", "w") as file:
        file["good"] = data
        skipped = file.create_dataset("g/skipped", data=data, chunks=(20, 64), compression="gzip")
        skipped.id.write_direct_chunk((20, 0), data[20:].tobytes(), filter_mask=1)
        file.create_dataset("scaled", data=data, scaleoffset=2)
        file.create_dataset("bits", data=data, chunks=(8, 8), dcpl=properties(BITSHUFFLE))
        edges = properties(PREDICT)
        edges.set_chunk((30, 30))
        ctypes.CDLL(h5py.h5z.__file__).H5Pset_chunk_opts(ctypes.c_int64(edges.id), 2)
        h5py.h5d.create(
            file.id, b"edges", h5py.h5t.IEEE_F32LE, h5py.h5s.create_simple((40, 64)), edges
        )
        narrow = h5py.h5t.STD_I16LE.copy()
        narrow.set_precision(12)
        h5py.h5d.create(file.id, b"narrow", narrow, h5py.h5s.create_simple((4,)))
        file.create_dataset("ragged", (3,), h5py.vlen_dtype("i4"))
        file.create_dataset("marked", (3,), "u1").attrs["_FillValue"] = -9999
        file["away"] = h5py.ExternalLink("other.h5", "/d")
    reasons = {
        "g/skipped": r"its chunk at \(20, 0\) skipped filter 1",
        "scaled": "there is no codec for its filter 6",
        "bits": "there is no codec for bitshuffle without",
        "edges": "the chunks at its edges",
        "narrow": "its numbers are not stored as int16",
        "ragged": "Zarr has no type",
        "marked": "its _FillValue is not",
        "away": "it is a link",
    }
    with pytest.raises(ValueError) as caught:
        references("t.h5")
    for name, reason in reasons.items():
        caught.match(f"'/{name}': {reason}")
    assert list(through_zarr(references("t.h5", skip=reasons)).array_keys()) == ["good"]
