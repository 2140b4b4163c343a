"""bitshuffle, Blosc, bzip2, LZ4 and LZF, against the other programs that implement them."""

import importlib.util
import re
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import (
    BITROUND,
    BITSHUFFLE,
    BLOSC,
    BUILD,
    BZIP2,
    FLETCHER32,
    LZ4,
    LZF,
    NO_PLUGINS,
    ROOT,
    SHUFFLE,
    ZSTD,
    assert_bits,
    compile_c,
    field,
    filters,
    load,
    python,
    report,
    round_trip,
    run,
    store,
    stored_size,
)

GOLDEN = ROOT / "tests" / "golden" / "shared-ids"
STAGES = {
    "bitshuffle": (BITSHUFFLE,),
    "bitshuffle-lz4": (BITSHUFFLE, 0, 2),
    "bitshuffle-zstd": (BITSHUFFLE, 64, 3, 5),
    "blosc": (BLOSC, 0, 0, 0, 0, 7, 2, 5),
    "bzip2": (BZIP2, 4),
    "lz4": (LZ4, 512),
    "lzf": (LZF,),
}
each_stage = pytest.mark.parametrize("stage", STAGES.values(), ids=STAGES)
# h5py has its own LZF, which would otherwise serve.
OURS = "import h5py, numpy as np; h5py.h5z.unregister_filter(32000); import h5press\n"


def needs(module):
    return pytest.mark.skipif(not importlib.util.find_spec(module), reason=f"no {module}")


def script(start, source, **more):
    return python(
        f"{start}\nimport textwrap; exec(textwrap.dedent({source!r}))", env=NO_PLUGINS, **more
    )


def stored(stage, element_bytes, chunk_bytes):
    """The values that the original plugins store."""
    return {
        BITSHUFFLE: (0, 4, element_bytes, *stage[1:]),
        BLOSC: (2, 2, element_bytes, chunk_bytes, *stage[5:]),
        LZF: (4, 261, chunk_bytes),
    }.get(stage[0], stage[1:])


def reads_golden(path, read="item[...]"):
    return f"""
        with h5py.File({str(path)!r}) as file:
            items = [item for name in file if name != "plain" for item in file[name].values()]
            assert len(items) >= 6
            for item in items:
                assert list({read}) == list(file["plain"][item.name.split("/")[-1]][...]), item.name
    """


@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.h5")), ids=lambda path: path.stem)
def test_golden_files_read_through_hdf5_and_on_threads(path):
    script(OURS, reads_golden(path) + reads_golden(path, "h5press.read(item, threads=2)"))


@needs("hdf5plugin")
def test_what_we_write_today_is_read_by_the_originals_and_has_their_values():
    shutil.copy(GOLDEN / "make.py", ".")
    python("import make; make.main('h5press')", env=NO_PLUGINS)
    script("import h5py, hdf5plugin", reads_golden("h5press.h5"))
    for writer in ("hdf5plugin", "h5py"):
        with h5py.File(GOLDEN / f"{writer}.h5") as file:
            names = [f"{group}/{name}" for group in file for name in file[group]]
        for name in names:
            assert filters("h5press.h5", name) == filters(GOLDEN / f"{writer}.h5", name), name


@needs("hdf5plugin")
def test_other_types_and_pipelines_are_exchanged_with_hdf5plugin():
    common = """
        types = ["u1", ">i2", "f8", "S3", "c8", [("a", "i4"), ("b", "f8")], ("f4", (3,)), "V300"]
        def data_of(dtype):
            noise = np.random.default_rng(0).integers(0, 3, 2999 * np.dtype(dtype).itemsize, "u1")
            return np.frombuffer(noise, dtype)
        codecs = [module.Bitshuffle(), module.Bitshuffle(8, "zstd"), module.Bitshuffle(8, "none"),
                  module.Blosc(), module.LZ4(5), module.BZip2(1), {"compression": "lzf"}]
        cases = {f"{i}-{j}": (np.dtype(t), c) for i, t in enumerate(types) for j, c in enumerate(codecs)}
    """
    write = """
        with h5py.File(f"{module.__name__}.h5", "w") as file:
            for name, (dtype, codec) in cases.items():
                file.create_dataset(name, (2999,), dtype, chunks=(2999,), **codec)[...] = data_of(dtype)
            for i, codec in enumerate(codecs):
                file.create_dataset(f"text{i}", data=["a", "bc"] * 50, **codec)
                file.create_dataset(f"scaled{i}", data=np.arange(999), scaleoffset=0, **codec)
    """
    read = """
        with h5py.File("h5press.h5") as ours, h5py.File("hdf5plugin.h5") as theirs:
            for name, (dtype, _) in cases.items():
                assert ours[name][...].tobytes() == theirs[name][...].tobytes() == data_of(dtype).tobytes()
                values = [file[name].id.get_create_plist().get_filter(0)[2] for file in (ours, theirs)]
                assert values[0] == values[1], (name, values)
            for file in (ours, theirs):
                for i in range(len(codecs)):
                    assert list(file[f"text{i}"]) == [b"a", b"bc"] * 50
                    assert list(file[f"scaled{i}"]) == list(range(999))
    """
    ours, theirs = OURS + "module = h5press", "import h5py, numpy as np, hdf5plugin as module"
    script(ours, common + write)
    script(theirs, common + write + read)
    script(ours, common + read)


@needs("tables")
@pytest.mark.command
@pytest.mark.parametrize(("codec", "library"), [("blosc:zstd:3", "blosc:zstd"), ("bz2:3", "bzip2")])
def test_pytables_reads_our_files_and_knows_their_settings(codec, library):
    store(np.arange(50_000))
    run("h5press", "repack", "--codec", codec, "t.h5", "out.h5", env=NO_PLUGINS)
    source = f"""
        with tables.open_file("out.h5") as file:
            assert (file.root.d.filters.complib, file.root.d.filters.complevel) == ({library!r}, 3)
            assert list(file.root.d[:]) == list(range(50_000))
    """
    script("import tables", source)


@each_stage
def test_rechunking_by_h5repack_keeps_the_settings(stage):
    data = field((60, 64), "i2")
    store(data, stage, chunks=(30, 64))
    assert filters() == {stage[0]: stored(stage, 2, 30 * 64 * 2)}
    run("h5repack", "-l", "CHUNK=7x33", "t.h5", "once.h5")
    run("h5repack", "-l", "CHUNK=20x50", "once.h5", "twice.h5")
    assert filters("twice.h5") == {stage[0]: stored(stage, 2, 20 * 50 * 2)}
    assert_bits(load("twice.h5"), data)


@needs("netCDF4")
@pytest.mark.skipif(not shutil.which("nccopy"), reason="no nccopy")
@pytest.mark.parametrize("name", [name for name in STAGES if name not in ("bitshuffle", "lzf")])
def test_nccopy_sets_the_filter_and_rechunks_it(name):
    stage = STAGES[name]
    data = field((60, 64), "f8").round()
    np.save("data.npy", data)
    python("""
        import netCDF4, numpy as np
        with netCDF4.Dataset("in.nc", "w") as file:
            axes = [file.createDimension(*axis) for axis in (("y", 60), ("x", 64))]
            file.createVariable("d", "f8", axes, chunksizes=(30, 64))[:] = np.load("data.npy")
    """)
    run("nccopy", "-F", ",".join(map(str, ("d", *stage))), "in.nc", "once.nc")
    run("nccopy", "-M", "0", "-c", "y/20,x/50", "once.nc", "twice.nc")
    assert filters("twice.nc") == {stage[0]: stored(stage, 8, 20 * 50 * 8)}
    assert_bits(load("twice.nc"), data)


@each_stage
def test_a_checksum_ahead_is_no_obstacle(stage):
    data = field((21, 33), "f8")
    assert_bits(round_trip(data, FLETCHER32, SHUFFLE, stage), data)


def test_noise_is_encoded_and_chunks_that_h5py_declined_can_be_rewritten():
    noise = np.random.default_rng(0).integers(0, 256, (100, 600), "u1")
    store(noise, LZF, chunks=(1, 600), optional=True)
    shutil.copy("t.h5", "threads.h5")
    for row, values in enumerate(noise):
        values[:row] = 0  # one of these compresses to exactly its own size
    np.save("data.npy", noise)
    source = """
        with h5py.File("t.h5", "a") as file, h5py.File("threads.h5", "a") as threads:
            assert file["d"].id.get_chunk_info(0).filter_mask == 1
            file["d"][...] = np.load("data.npy")
            h5press.write(threads["d"], ..., np.load("data.npy"), threads=2)
            for codec in (h5press.LZF(), h5press.Blosc()):
                item = file.create_dataset(None, data=np.load("data.npy")[0], chunks=(600,), **codec)
                assert item.id.read_direct_chunk((0,))[0] == 0
    """
    script(OURS, source)
    assert_bits(load(), noise)
    assert_bits(load("threads.h5"), noise)


@each_stage
def test_threads_write_what_hdf5_reads(stage):
    data = field((200, 300), "i4")
    store(np.zeros_like(data), stage, chunks=(17, 128))
    np.save("data.npy", data)
    source = """
        with h5py.File("t.h5", "a") as file:
            h5press.write(file["d"], ..., np.load("data.npy"), threads=4)
            assert (h5press.read(file["d"], threads=4) == np.load("data.npy")).all()
    """
    script(OURS, source)
    assert_bits(load(), data)


@pytest.mark.parametrize("preload", [False, True])
def test_a_filter_that_is_already_registered_stays(preload):
    ids = (BZIP2, LZF, BLOSC, LZ4, BITSHUFFLE, ZSTD, BITROUND)
    Path("other.c").write_text(r"""
        #include <hdf5.h>
        static size_t keep(unsigned f, size_t n, const unsigned *v, size_t size, size_t *c, void **b)
        { return size; }
        int other(int id)
        { return H5Zregister(&(H5Z_class2_t){H5Z_CLASS_T_VERS, id, 1, 1, "other", NULL, NULL, keep}); }
    """)
    library = compile_c("other.c", "other.so", "-shared", "-fPIC")
    source = f"""
        import ctypes, h5py
        assert all(ctypes.CDLL({str(library)!r}).other(id_) >= 0 for id_ in {ids})
        import h5press
        h5press.accelerate()
        with h5py.File("t.h5", "w") as file:
            for id_ in {ids}:
                item = file.create_dataset(str(id_), data=range(64), compression=id_)
                assert item.id.get_create_plist().get_filter(0)[2:] == ((), b"other"), id_
    """
    preloaded = {"LD_PRELOAD": str(BUILD / "lib" / "libh5press_preload.so")} if preload else {}
    assert python(source, env={**NO_PLUGINS, **preloaded}).stderr == ""


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ((BITSHUFFLE, 12, 2), "bitshuffle: a block cannot have 12 elements"),
        ((BITSHUFFLE, 0, 1), "compressor 1 is unknown"),
        ((BITSHUFFLE, 0, 3, 23), "level 23 is out of range"),
        ((BLOSC, 0, 0, 0, 0, 10), "blosc: level 10 is out of range"),
        ((BLOSC, 0, 0, 0, 0, 5, 3), "shuffle 3 is unknown"),
        ((BLOSC, 0, 0, 0, 0, 5, 1, 6), "compressor 6 is unknown"),
        ((BZIP2, 0), "bzip2: level 0 is out of range"),
        ((LZ4, -1), "lz4: a block of 4294967295 bytes is too large"),
    ],
)
def test_bad_values_are_refused_at_creation(stage, message):
    with pytest.raises((ValueError, OSError), match=re.escape(message)):
        store(field(), stage)


def test_the_python_classes_check_their_arguments():
    source = """
        import pytest
        for call in ("Bitshuffle(12)", "Bitshuffle(cname='gzip')", "Bitshuffle(clevel=23)", "LZ4(-1)",
                     "Blosc('lzma')", "Blosc(clevel=10)", "Blosc(shuffle=3)", "BZip2(0)"):
            with pytest.raises(ValueError, match="must be"):
                eval("h5press." + call)
    """
    script(OURS, source)


def test_the_c_setters():
    Path("set.c").write_text(r"""
        #include <h5press.h>
        #define WRITE(name, call) do { \
            hid_t p = H5Pcreate(H5P_DATASET_CREATE); \
            if (H5Pset_chunk(p, 1, &n) < 0 || (call) < 0) return 1; \
            hid_t d = H5Dcreate2(file, name, H5T_NATIVE_INT, space, H5P_DEFAULT, p, H5P_DEFAULT); \
            if (H5Dwrite(d, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) < 0 || H5Dclose(d) < 0) return 2; \
        } while (0)
        int main(void)
        {
            int data[100] = {1, 2, 3};
            hsize_t n = 100;
            if (h5press_register() < 0) return 3;
            hid_t file = H5Fcreate("t.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
            hid_t space = H5Screate_simple(1, &n, NULL);
            WRITE("a", h5press_set_bitshuffle(p, H5PRESS_BITSHUFFLE_LZ4, 0));
            WRITE("b", h5press_set_bitshuffle(p, H5PRESS_BITSHUFFLE_ZSTD, 7));
            WRITE("c", h5press_set_blosc(p, H5PRESS_BLOSC_ZLIB, 6, H5PRESS_BLOSC_BITSHUFFLE));
            WRITE("d", h5press_set_bzip2(p, 2));
            WRITE("e", h5press_set_lz4(p));
            WRITE("f", h5press_set_lzf(p));
            return H5Fclose(file) < 0;
        }
    """)
    assert run(compile_c("set.c", "set"), env=NO_PLUGINS).stderr == ""
    assert [filters(name=name) for name in "abcdef"] == [
        {BITSHUFFLE: (0, 4, 4, 0, 2)},
        {BITSHUFFLE: (0, 4, 4, 0, 3, 7)},
        {BLOSC: (2, 2, 4, 400, 6, 2, 4)},
        {BZIP2: (2,)},
        {LZ4: (0,)},
        {LZF: (4, 261, 400)},
    ]
    assert all(list(load(name=name)[:4]) == [1, 2, 3, 0] for name in "abcdef")


@pytest.mark.command
@pytest.mark.parametrize(
    ("codec", "ids", "ending"),
    [
        ("bitshuffle", [BITSHUFFLE], (0, 2)),
        ("BSLZ4", [BITSHUFFLE], (0, 2)),
        ("bitshuffle+zstd:7", [BITSHUFFLE], (0, 3, 7)),
        ("blosc", [BLOSC], (5, 1, 1)),
        ("blosc:9", [BLOSC], (9, 1, 1)),
        ("blosc:lz4hc", [BLOSC], (5, 1, 2)),
        ("blosc_lz:2", [BLOSC], (2, 1, 0)),
        ("bzip2", [SHUFFLE, BZIP2], (9,)),
        ("lz4", [SHUFFLE, LZ4], (0,)),
        ("lzf", [SHUFFLE, LZF], (4, 261, 200_000)),
    ],
)
def test_repack_writes_each_codec_with_no_plugin_path(codec, ids, ending):
    data = np.arange(50_000, dtype="i4")
    store(data)
    run("h5press", "repack", "--codec", codec, "t.h5", "out.h5", env=NO_PLUGINS)
    found = filters("out.h5")
    assert list(found) == ids
    assert found[ids[-1]][-len(ending) :] == ending
    assert stored_size("out.h5") < data.nbytes / 4
    assert_bits(load("out.h5"), data)


@pytest.mark.command
@pytest.mark.parametrize("path", sorted(GOLDEN.glob("*.h5")), ids=lambda path: path.stem)
def test_repack_reads_the_others_files_with_no_plugin_path(path):
    run("h5press", "repack", path, "out.h5", env=NO_PLUGINS)
    assert report("verify", path, "out.h5", env=NO_PLUGINS)["same"]
    script("import h5py", reads_golden("out.h5"))


def test_bitshuffle_takes_the_originals_values_after_a_checksum():
    data = field(dtype="f8")
    assert_bits(round_trip(data, FLETCHER32, (BITSHUFFLE, 0, 4, 8)), data)


@pytest.mark.parametrize("name", ["lz4", "bitshuffle-lz4", "bitshuffle-zstd"])
@pytest.mark.parametrize("padding", [b"\0", bytes(64), b"\xff" * 7, b"\0\0\0\1 stale"], ids=repr)
@pytest.mark.parametrize("count", [4096, 4099])
def test_bytes_after_a_chunk_are_ignored(name, padding, count):
    data = field((count,))
    store(data, STAGES[name])
    with h5py.File("t.h5", "r+") as file:
        file["d"].id.write_direct_chunk((0,), file["d"].id.read_direct_chunk((0,))[1] + padding)
    assert_bits(load(), data)
    run("h5press", "repack", "t.h5", "out.h5")
    assert_bits(load("out.h5"), data)
