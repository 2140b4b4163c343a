"""h5press.references, read back through kerchunk's xarray engine and through Zarr."""

import ctypes
import importlib
import json
import re
import shutil
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from packaging.version import Version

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

xr = pytest.importorskip("xarray")
zarr = pytest.importorskip("zarr")

IS_ZARR_2 = zarr.__version__.startswith("2.")  # which kerchunk does not take any more
HAS_FLETCHER32 = hasattr(pytest.importorskip("numcodecs"), "Fletcher32")
needs_fletcher32 = pytest.mark.skipif(not HAS_FLETCHER32, reason="this numcodecs has no fletcher32")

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


@pytest.fixture
def references(h5press):
    importlib.import_module("h5press.numcodecs")  # numcodecs has looked for entry points already
    return lambda *args, **more: json.loads(json.dumps(h5press.references(*args, **more)))


def as_store(refs):
    if IS_ZARR_2:
        return pytest.importorskip("fsspec").get_mapper("reference://", fo=refs)
    return pytest.importorskip("kerchunk.utils").refs_as_store(refs)


def through_zarr(refs):
    return zarr.open_group(as_store(refs), mode="r", **({} if IS_ZARR_2 else {"zarr_format": 2}))


def through_xarray(refs, **options):
    if IS_ZARR_2:
        return xr.open_dataset(as_store(refs), engine="zarr", consolidated=False, **options)
    pytest.importorskip("kerchunk")
    return xr.open_dataset(refs, engine="kerchunk", **options)


def assert_same_as_h5py(refs, *names):
    group = through_zarr(refs)
    for name in names:
        assert_bits(np.asarray(group[name][...]), load(name=name))


def create(file, name, stored, data, dcpl=None):
    """A dataset of the HDF5 type `stored`, which holds the bytes of `data` as they are."""
    space = h5py.h5s.create_simple(data.shape)
    dataset = h5py.h5d.create(file.id, name.encode(), stored, space, dcpl)
    dataset.write(space, space, data, mtype=stored)


def compound(size, **members):
    stored = h5py.h5t.create(h5py.h5t.COMPOUND, size)
    for name, (offset, member) in members.items():
        stored.insert(name.encode(), offset, member)
    return stored


def assert_same_in_xarray(refs, path, **options):
    expected = xr.load_dataset(path, engine="netcdf4", **options)
    actual = through_xarray(refs, **options).load()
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
    if FLETCHER32 in stages and not HAS_FLETCHER32:
        with pytest.raises(ValueError, match=r"'/d': .*'fletcher32'; install or upgrade numcodecs"):
            references("t.h5")
    else:
        assert_bits(through_zarr(references("t.h5"))["d"][...], load())


def test_a_repacked_netcdf_file_needs_no_import_and_no_h5py(references):
    samples.write_netcdf("in.nc")
    run("h5press", "repack", "--codec", "predict", "--digits", "2", "in.nc", "out.nc")
    refs = references("out.nc", skip=["inner/lists"])
    assert "h5press.predict" in refs["refs"]["temperature/.zarray"]
    assert_same_in_xarray(refs, "out.nc")
    pytest.importorskip("kerchunk")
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
    # Older xarrays open no file whose variable has a dimension's name and a second dimension.
    dropped = ["name"] if Version(xr.__version__) < Version("2023.8") else []
    assert_same_in_xarray(refs, "t.nc", drop_variables=dropped)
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


@needs_fletcher32
def test_what_release_1_0_stored(references):
    path = ROOT / "tests/golden/1.0.h5"
    with h5py.File(path) as file:
        names = [f"{name}/stored" for name in file if f"{name}/stored" in file]
        group = through_zarr(references(path))
        assert len(names) > 5
        for name in names:
            assert_bits(np.asarray(group[name][...]), file[name][...])


@needs_fletcher32
@pytest.mark.usefixtures("references")
@pytest.mark.parametrize(
    "golden", sorted(ROOT.glob("tests/golden/zarr/*-references.json")), ids=lambda path: path.name
)
def test_golden_references(golden, monkeypatch):
    monkeypatch.chdir(ROOT / "tests/golden")
    for path, refs in json.loads(golden.read_text()).items():
        names = [key.removesuffix("/.zarray") for key in refs["refs"] if key.endswith("/.zarray")]
        assert len(names) > 5
        group = through_zarr(refs)
        for name in names:
            assert_bits(np.asarray(group[name][...]), load(path, name))


@pytest.mark.usefixtures("references")
@pytest.mark.parametrize(
    "golden", sorted(ROOT.glob("tests/golden/zarr/*-joined.json")), ids=lambda path: path.name
)
def test_golden_joined_references(golden, monkeypatch):
    importlib.import_module("h5press.numcodecs")
    monkeypatch.chdir(golden.parent)
    months = sorted(Path().glob(golden.name.replace("joined.json", "month-*.nc")))
    group = through_zarr(json.loads(golden.read_text()))
    for name in ("time", "tas"):
        joined = np.concatenate([load(month, name) for month in months])
        assert_bits(np.asarray(group[name][...]), joined)
    assert_bits(np.asarray(group["x"][...]), load(months[1], "x"))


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
    assert through_xarray(refs).soft.shape == data.shape


def test_urls(references):
    store(field(), PREDICT)
    moved = Path("moved.h5").absolute()
    refs = references(Path("t.h5").absolute().as_uri(), url=moved.as_uri())
    shutil.move("t.h5", moved)
    assert_bits(through_zarr(refs)["d"][...], field())


@needs_fletcher32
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


@pytest.mark.parametrize("written", [np.s_[...], np.s_[:4, 4:], np.s_[4:, :, 5:], np.s_[:2, :3]])
@pytest.mark.parametrize(
    "maxshape", [(6, None, 7), (6, 10, None), (11, None, 20), (None, 10, 7), (9, 14, 9), (6, None, None)]
)  # fmt: skip
def test_chunks_are_found_whichever_axes_can_grow(references, maxshape, written):
    data = field((6, 10, 7))
    with h5py.File("t.h5", "w", libver="latest", userblock_size=512) as file:
        for name, more in (("plain", {}), ("gzip", {"compression": "gzip"})):
            options = {"chunks": (2, 3, 4), "maxshape": maxshape, **more}
            file.create_dataset(name, data.shape, "f4", **options)[written] = data[written]
    assert_same_as_h5py(references("t.h5"), "plain", "gzip")


def test_unwritten_zeros_are_in_the_references_and_are_not_missing(references):
    """zarr-python 2 reads leftover memory for an absent chunk if the fill value is null."""
    with h5py.File("t.h5", "w") as file:
        file.create_dataset("part", (40,), "f4", chunks=(10,))[12] = 1
        file.create_dataset("gzip", (40,), "i2", chunks=(10,), compression="gzip")[12] = 1
        file.create_dataset("never", (40,), "f8", chunks=(10,), fillvalue=3, dcpl=never_filled())
        file.create_dataset("contiguous", (40,), "f4")
        file.create_dataset("scalar", (), "f4")
        file.create_dataset("large", (2**14, 2**14), "f8")
    refs = references("t.h5")
    names = ("part", "gzip", "never", "contiguous", "scalar")
    assert_same_as_h5py(refs, *names)
    group, opened = through_zarr(refs), through_xarray(refs)
    for name in (*names, "large"):
        chunks = [key for key in refs["refs"] if key.startswith(f"{name}/") and "/." not in key]
        assert len(chunks) == group[name].nchunks
    assert opened.part.notnull().all() and opened.large[-1, -1] == 0


def never_filled():
    dcpl = properties()
    dcpl.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    return dcpl


def test_an_undefined_fill_value(references):
    with h5py.File("t.h5", "w") as file:
        dcpl = properties()
        dcpl.set_chunk((2,))
        hdf5 = ctypes.CDLL(h5py.h5z.__file__)
        stored = h5py.h5t.IEEE_F64LE
        assert hdf5.H5Pset_fill_value(ctypes.c_int64(dcpl.id), ctypes.c_int64(stored.id), None) == 0
        create(file, "whole", stored, np.arange(5.0), dcpl)
        h5py.h5d.create(file.id, b"part", stored, h5py.h5s.create_simple((5,)), dcpl)
        file["part"][:2] = 4
    assert_same_as_h5py(references("t.h5"), "whole", "part")


@pytest.mark.parametrize("nothing", [h5py.Empty("S1"), h5py.Empty("f4"), np.empty(0, "S1")])
def test_a_fill_value_of_no_length_is_none(references, nothing):
    with h5py.File("t.h5", "w") as file:
        file["letters"] = np.array([b"N", b"E", b"S"])
        file["numbers"] = np.arange(3.0)
        file["texts"] = ["", "a", "b"]
        for dataset in file.values():
            dataset.attrs["_FillValue"] = nothing
    opened = through_xarray(references("t.h5"), concat_characters=False)
    assert opened.letters.values.tolist() == [b"N", b"E", b"S"]
    assert opened.numbers.values.tolist() == [0, 1, 2]
    assert opened.texts.values.tolist() == ["", "a", "b"]


@pytest.mark.parametrize(
    ("padding", "texts"),
    [
        (h5py.h5t.STR_SPACEPAD, [b"ab  ", b"abcd", b"    "]),
        (h5py.h5t.STR_NULLTERM, [b"ab", b"a\0yz", b"\0xyz"]),
        (h5py.h5t.STR_NULLPAD, [b"ab", b"a\0yz", b"b  "]),
    ],
)
def test_strings_are_trimmed_as_h5py_trims_them(references, padding, texts):
    text = h5py.h5t.C_S1.copy()
    text.set_size(4)
    text.set_strpad(padding)
    record = compound(6, n=(0, h5py.h5t.STD_I16LE), s=(2, text))
    with h5py.File("t.h5", "w") as file:
        create(file, "alone", text, np.array([texts] * 2, "S4"))
        create(file, "member", record, np.array(list(enumerate(texts)), [("n", "i2"), ("s", "S4")]))
        create(file, "clean", text, np.array([b"abc"] * 3, "S4"))
    refs = references("t.h5")
    assert_same_as_h5py(refs, "alone", "member", "clean")
    assert refs["refs"]["clean/0"][0].endswith("t.h5")


def test_strings_that_are_declared_as_ascii_keep_their_letters(references):
    with h5py.File("t.h5", "w") as file:
        file.create_dataset("d", data=["é".encode()], dtype=h5py.string_dtype("ascii"))
    assert list(through_zarr(references("t.h5"))["d"][...]) == ["é"]


def test_a_plain_dataset_keeps_its_length_whatever_its_scale_has(references):
    with h5py.File("t.h5", "w") as file:
        for name, length in (("time", 5), ("short", 3), ("fits", 5), ("long", 7), ("lost", 2)):
            file.create_dataset(name, data=np.arange(1.0, 1 + length), maxshape=(None,))
        file["gone"] = [1, 2]
        for scale, names in (("time", ("short", "fits", "long")), ("gone", ("lost",))):
            file[scale].make_scale()
            for name in names:
                file[name].dims[0].attach_scale(file[scale])
        del file["gone"]
    refs = references("t.h5")
    assert_same_as_h5py(refs, "time", "short", "fits", "long", "lost")
    assert through_xarray(refs).fits.dims == ("time",)


def test_bitfields_and_an_attribute_that_h5py_cannot_read(references):
    with h5py.File("t.h5", "w") as file:
        create(file, "flags", h5py.h5t.STD_B8LE, np.array([0, 1, 1], "u1"))
        create(file, "wide", h5py.h5t.STD_B16BE, np.array([1, 2, 515], ">u2"))
        record = compound(5, ok=(0, h5py.h5t.STD_B8LE), x=(1, h5py.h5t.IEEE_F32LE))
        create(file, "table", record, np.array([(1, 2.5)], [("ok", "u1"), ("x", "f4")]))
        h5py.h5a.create(file.id, b"when", h5py.h5t.UNIX_D32LE, h5py.h5s.create_simple((1,)))
    with pytest.warns(UserWarning, match="'when' of '/'"):
        assert_same_as_h5py(references("t.h5"), "flags", "wide", "table")


def test_types_and_fills_that_would_be_misread_are_named(references):
    single, opaque = h5py.h5t.IEEE_F32LE, h5py.h5t.create(h5py.h5t.OPAQUE, 4)
    opaque.set_tag(b"raw")
    swapped = compound(8, r=(4, single), i=(0, single))
    types = {
        "padded": compound(16, r=(0, single), i=(8, single)),
        "trailing": compound(12, r=(0, single), i=(4, single)),
        "swapped": swapped,
        "nested": compound(8, z=(0, swapped)),
        "opaque": opaque,
        "time": h5py.h5t.UNIX_D32LE,
        "long_double": h5py.h5t.NATIVE_LDOUBLE,
    }
    with h5py.File("t.h5", "w") as file:
        file["good"] = [1, 2]
        for name, stored in types.items():
            create(file, name, stored, np.ones(3, f"S{stored.get_size()}"))
        file.create_dataset("latin", data=[b"\xe9"], dtype=h5py.string_dtype("ascii"))
        file.create_dataset("cut", (3,), "S1").attrs["_FillValue"] = "None"
        file.create_dataset("overflow", (3,), "f4").attrs["_FillValue"] = 1e300
    names = [*types, "latin", "cut", "overflow"]
    with pytest.raises(ValueError, match="`skip`") as caught:
        references("t.h5")
    for name in names:
        caught.match(f"'/{name}': ")
    assert "repack" not in str(caught.value)
    assert list(through_zarr(references("t.h5", skip=names)).array_keys()) == ["good"]


def test_repack_mends_what_it_is_said_to(references):
    with netCDF4.Dataset("t.nc", "w", format="NETCDF3_CLASSIC") as file:
        file.createDimension("x", 3)
        file.createVariable("v", "f4", ("x",))[:] = [1, 2, 3]
    with h5py.File("t.h5", "w") as file:
        file.create_dataset("scaled", data=field(dtype="i4"), scaleoffset=0)
        noise = np.random.default_rng(0).integers(0, 256, 5000, "u1")
        file.create_dataset("skipped", data=noise, chunks=(5000,), compression="lzf")
        file.create_dataset("sparse", (2**24,), "f4", chunks=(2**18,))[0] = 1
    for path, count in (("t.nc", 1), ("t.h5", 3)):
        with pytest.raises(ValueError) as caught:
            references(path)
        commands = re.findall("`(h5press repack.*?)`", str(caught.value))
        assert len(commands) == count
        run(*commands[0].split(), path, f"new-{path}")
    assert_same_in_xarray(references("new-t.nc"), "t.nc")
    assert_same_as_h5py(references("new-t.h5"), "scaled", "skipped", "sparse")
