"""One set of binaries under C, the HDF5 tools, netCDF, other plugins and odd ways of loading."""

import ctypes
import importlib.util
import re
import shutil
import sys
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest

from numpy_decoder import unzstd
from support import (
    BITROUND,
    DEFLATE,
    IN_CONDA,
    NO_PLUGINS,
    PASSTHROUGH,
    PREDICT,
    QUANTIZE,
    ROOT,
    SHUFFLE,
    ZSTD,
    assert_bits,
    compile_c,
    corpus,
    field,
    filters,
    library_flags,
    load,
    python,
    quantized,
    round_trip,
    run,
    store,
)

STAGES = [(DEFLATE, 6), (ZSTD, 5), (QUANTIZE, 1), (PASSTHROUGH,), (PREDICT, 1, 1), (BITROUND, 9)]


def write_netcdf(path, data):
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("y", data.shape[0])
        file.createDimension("x", data.shape[1])
        file.createVariable("d", data.dtype, ("y", "x"), chunksizes=(16, 16))[:] = data


def test_the_c_example_needs_no_plugin_path():
    program = compile_c(ROOT / "docs" / "examples" / "write.c", "write")
    assert "largest error 0.0039" in run(program, env=NO_PLUGINS).stdout
    assert load("example.h5", "t")[0, 0] == 280


@pytest.mark.skipif(IN_CONDA, reason="Debian's static library")
def test_a_program_that_links_hdf5_statically():
    run("h5cc", "-noshlib", ROOT / "docs" / "examples" / "write.c", "-o", "write", *library_flags())
    assert "libhdf5" not in run("ldd", "write").stdout
    assert "largest error 0.0039" in run("./write", env=NO_PLUGINS).stdout


def test_setters_and_messages_from_c():
    Path("p.c").write_text("""
        #include <h5press.h>
        int main(void) {
            hid_t f = H5Fcreate("t.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
            hid_t s = H5Screate_simple(1, (hsize_t[]){9}, NULL), p = H5Pcreate(H5P_DATASET_CREATE);
            H5Pset_chunk(p, 1, (hsize_t[]){9});
            if (h5press_set_quantize(p, -1) || h5press_set_passthrough(p) || h5press_set_deflate(p, 7)
                || h5press_set_zstd(p, -2) || h5press_set_predict(p, H5PRESS_LOSSLESS, 0))
                return 1;
            H5Dclose(H5Dcreate2(f, "d", H5T_NATIVE_FLOAT, s, H5P_DEFAULT, p, H5P_DEFAULT));
            h5press_set_bitround(p, 3);
            /* Naming an error id makes this program hold the live copy of it. */
            return H5Dcreate2(f, "e", H5T_NATIVE_FLOAT, s, H5P_DEFAULT, p, H5P_DEFAULT) >= 0
                || H5E_PLINE < 0 || H5Fclose(f) < 0;
        }""")
    assert (
        "h5press bitround: cannot round floats after filter 48502"
        in run(compile_c("p.c", "p")).stderr
    )
    firsts = {id_: values[:1] for id_, values in filters().items()}
    assert firsts == {
        QUANTIZE: (2**32 - 1,),
        PASSTHROUGH: (),
        DEFLATE: (7,),
        ZSTD: (2**32 - 2,),
        PREDICT: (0,),
    }


@pytest.mark.parametrize("stage", STAGES)
def test_h5repack_h5dump_and_rechunking(stage):
    expected = round_trip(field(), stage)
    store(field(), path="in.h5")
    values = ",".join(map(str, [stage[0], 0, len(stage) - 1, *stage[1:]]))
    run("h5repack", "-f", "SHUF", "-f", f"UD={values}", "in.h5", "out.h5")
    assert list(filters("out.h5")) == [SHUFFLE, stage[0]]
    run("h5dump", "-d", "d", "-b", "LE", "-o", "dump.bin", "out.h5")
    assert Path("dump.bin").read_bytes() == expected.tobytes()

    run("h5repack", "-l", "CHUNK=7x9", "out.h5", "again.h5")
    store(field(), SHUFFLE, stage, chunks=(7, 9))
    assert filters("again.h5") == filters()
    assert_bits(load("again.h5"), expected)


@pytest.mark.parametrize("stage", [stage for stage in STAGES if len(stage) > 1])
def test_nccopy_ncdump_and_rechunking(stage):
    expected = round_trip(field(), stage)
    write_netcdf("in.nc", field())
    run("nccopy", "-F", "d," + ",".join(map(str, stage)), "in.nc", "out.nc")
    run("nccopy", "-c", "y/10,x/64", "out.nc", "again.nc")
    for path in ("out.nc", "again.nc"):
        assert stage[0] in filters(path)
        with netCDF4.Dataset(path) as file:
            assert_bits(file["d"][:].filled(), expected)
    write_netcdf("in.nc", expected)
    assert run("ncdump", "-n", "n", "again.nc").stdout == run("ncdump", "-n", "n", "in.nc").stdout


def test_nc_def_var_filter_with_shuffle_and_a_fill_value():
    Path("p.c").write_text("""
        #include <h5press.h>
        #include <netcdf.h>
        int main(void) {
            int f, x, v;
            float fill = -99.9f, data[] = {1.01f, -99.9f, 2.26f, -0.51f};
            return nc_create("t.nc", NC_NETCDF4, &f) || nc_def_dim(f, "x", 4, &x)
                || nc_def_var(f, "d", NC_FLOAT, 1, &x, &v) || nc_def_var_fill(f, v, 0, &fill)
                || nc_def_var_filter(f, v, H5PRESS_FILTER_QUANTIZE, 1, (unsigned[]){1})
                || nc_def_var_filter(f, v, H5PRESS_FILTER_ZSTD, 1, (unsigned[]){3})
                || nc_def_var_deflate(f, v, 1, 0, 0) || nc_put_var_float(f, v, data) || nc_close(f);
        }""")
    run(compile_c("p.c", "p", "-lnetcdf"))
    assert list(filters("t.nc")) == [SHUFFLE, QUANTIZE, ZSTD]
    assert_bits(load("t.nc"), np.float32([1, -99.9, 2.25, -0.5]))


def other_zstd_plugins():
    found = list(Path(sys.prefix).glob("**/plugin*/lib__nch5zstd.so")) if IN_CONDA else []
    if spec := importlib.util.find_spec("hdf5plugin"):
        found += Path(spec.origin).parent.glob("plugins/libh5zstd.so")
    return [pytest.param(path, id=path.name) for path in found]


@pytest.mark.parametrize("plugin", other_zstd_plugins())
def test_zstd_is_interchangeable(plugin):
    Path("theirs").mkdir()
    Path("theirs", plugin.name).symlink_to(plugin)
    store(field(), SHUFFLE, (ZSTD, -3), chunks=(9, 64))
    python(
        """
        import h5py
        with h5py.File("t.h5") as ours, h5py.File("theirs.h5", "w") as theirs:
            theirs.create_dataset("d", data=ours["d"][...], compression=32015, compression_opts=(3,))
        """,
        env={"HDF5_PLUGIN_PATH": "theirs"},
    )
    assert_bits(load("theirs.h5"), field())


@pytest.mark.parametrize("path", corpus("files/h5ex_[df]*[ds].h5"))
def test_other_writers_zstd_files(path):
    with h5py.File(path) as file:
        (dataset,) = (item for name, item in file.items() if ZSTD in filters(path, name))
        chunk = dataset.id.read_direct_chunk((0,) * dataset.ndim)[1]
        values = dataset[tuple(map(slice, dataset.chunks))]
    assert values.tobytes() == unzstd(chunk, values.nbytes)


def test_a_second_renamed_library_in_the_same_process():
    data = field()
    store(data, (PREDICT, 1, 1))  # binds the plugin to h5py's library first
    maps = Path("/proc/self/maps").read_text().split()
    original = Path(next(word for word in maps if "/libhdf5" in word and "_hl" not in word))
    Path("libother.so").write_bytes(
        re.sub(rb"libhdf5(\w*\.so)", rb"libhdfX\1", original.read_bytes())
    )
    other = ctypes.CDLL("./libother.so", ctypes.RTLD_LOCAL)

    def call(name, *arguments):
        function = getattr(other, name)
        function.restype = ctypes.c_int64 if "create" in name else ctypes.c_int
        result = function(*(ctypes.c_int64(a) if isinstance(a, int) else a for a in arguments))
        assert result >= 0, name
        return result

    call("H5open")
    ids = {
        name: ctypes.c_int64.in_dll(other, name).value
        for name in ("H5P_CLS_DATASET_CREATE_ID_g", "H5T_IEEE_F32LE_g")
    }
    shape = (ctypes.c_uint64 * 2)(*data.shape)
    file, dcpl = (
        call("H5Fcreate", b"other.h5", 2, 0, 0),
        call("H5Pcreate", ids["H5P_CLS_DATASET_CREATE_ID_g"]),
    )
    call("H5Pset_chunk", dcpl, 2, shape)
    call("H5Pset_filter", dcpl, PREDICT, 0, 2, (ctypes.c_uint * 2)(1, 1))
    dataset = call(
        "H5Dcreate2",
        file,
        b"d",
        ids["H5T_IEEE_F32LE_g"],
        call("H5Screate_simple", 2, shape, None),
        0,
        dcpl,
        0,
    )
    call("H5Dwrite", dataset, ids["H5T_IEEE_F32LE_g"], 0, 0, 0, data.ctypes.data)
    call("H5close")
    assert filters("other.h5") == filters()
    assert_bits(load("other.h5"), quantized(data, 1))
    assert_bits(round_trip(data, (PREDICT, 1, 2)), quantized(data, 2))


def test_chunks_that_hdf5_flushes_at_exit_and_after_a_restart():
    Path("p.c").write_text("""
        #include <h5press.h>
        int main(void) {
            for (int i = 0; i < 2; i++) {
                H5close();
                hid_t f = H5Fcreate("t.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
                hid_t s = H5Screate_simple(1, (hsize_t[]){3}, NULL), p = H5Pcreate(H5P_DATASET_CREATE);
                H5Pset_chunk(p, 1, (hsize_t[]){3});
                h5press_set_predict(p, H5PRESS_DIGITS, 0);
                hid_t d = H5Dcreate2(f, "d", H5T_NATIVE_FLOAT, s, H5P_DEFAULT, p, H5P_DEFAULT);
                H5Dwrite(d, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, (float[]){1.1f, 2, i});
            }
        }""")
    assert run(compile_c("p.c", "p")).stderr == ""
    assert load().tolist() == [1, 2, 1]


@pytest.mark.skipif(IN_CONDA or not shutil.which("h5pcc"), reason="needs Debian's parallel HDF5")
class TestMpi:
    def build_and_run(self, source, ranks, *arguments):
        run(
            "h5pcc",
            "-shlib",
            "-std=c11",
            "-Wall",
            "-Werror",
            source,
            "-o",
            "program",
            *library_flags(),
        )
        run(ROOT / "tests" / "mpirun.sh", ranks, "./program", *arguments)

    @pytest.mark.parametrize("ranks", [2, 4])
    def test_every_filter_with_shared_chunks_and_an_idle_rank(self, ranks):
        self.build_and_run(ROOT / "tests" / "library" / "mpi_filters.c", ranks, "t.h5")
        whole = 4096 + np.arange(4200, dtype="f4").reshape(60, 70) % 4000
        for id_, *_ in STAGES:
            assert list(filters(name=str(id_))) == [id_]
            assert_bits(
                load(name=str(id_)),
                whole + np.float32(0 if id_ in (QUANTIZE, BITROUND, PREDICT) else 0.25),
            )

    def test_the_example(self):
        self.build_and_run(ROOT / "docs" / "examples" / "mpi.c", 2)
        assert_bits(
            load("parallel.h5", "t"), (np.arange(512 * 1024) / 1024).astype("f4").reshape(512, 1024)
        )
