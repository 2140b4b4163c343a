"""h5press run --threads, under programs that know nothing of it."""

import re
import shlex
import shutil
import sys
import textwrap
from pathlib import Path

import h5py
import netCDF4
import pytest

from support import (
    BUILD,
    IN_CONDA,
    ROOT,
    assert_bits,
    compile_c,
    debian_flags,
    field,
    filters,
    load,
    run,
)

HERE = ROOT / "tests" / "library"
DATA = field((1200, 2000))  # more than any HDF5's default chunk cache


def threaded(*command, threads=3, env=None, **more):
    env = {"H5PRESS_DEBUG": "1", **(env or {})}
    return run("h5press", "run", "--threads", threads, "--", *command, env=env, **more)


def threaded_python(source, **more):
    return threaded(sys.executable, "-c", textwrap.dedent(source), **more)


def taken(text):
    """The calls that ran on threads, such as "write read"."""
    return " ".join(re.findall(r"h5press: H5D(\w+) ran on", text))


def write_netcdf(path, **more):
    with netCDF4.Dataset(path, "w", format=more.pop("format", "NETCDF4")) as file:
        for name, length in zip(("lat", "lon"), DATA.shape, strict=True):
            file.createDimension(name, length)
        file.createVariable("d", "f4", ("lat", "lon"), **more)[:] = DATA


COPY = """
    import h5py
    with h5py.File("in.nc") as a, h5py.File("out", "w") as b:
        b.create_dataset("d", data=a["d"][...], chunks=(100, 500), shuffle=True, compression=1)
"""


@pytest.fixture
def _input():
    write_netcdf("in.nc", zlib=True, complevel=1, chunksizes=(100, 500))


@pytest.mark.usefixtures("_input")
class TestPrograms:
    def test_h5py(self):
        assert taken(threaded_python(COPY).stderr) == "read write"
        assert_bits(load("out"), DATA)

    @pytest.mark.parametrize("setup", ["h5press.accelerate()", ""])
    def test_h5py_with_the_package(self, setup):
        done = threaded_python(f"""
            import h5py, h5press
            {setup}
            with h5py.File("in.nc") as a, h5py.File("out", "w") as b:
                b.create_dataset("d", data=a["d"][...], chunks=(100, 500), **h5press.Predict())""")
        assert taken(done.stderr) == "read write"
        assert_bits(load("out"), DATA)

    def test_netcdf4_python(self):
        done = threaded_python("""
            import netCDF4
            netCDF4.set_chunk_cache(2**20)
            with netCDF4.Dataset("in.nc") as a, netCDF4.Dataset("out", "w") as b:
                b.createDimension("y", None)
                b.createDimension("x", 2000)
                d = b.createVariable("d", "f4", ("y", "x"), zlib=True, chunksizes=(70, 300))
                d[:500], d[500:1200] = a["d"][:500], a["d"][500:]""")
        assert taken(done.stderr) == "read read write write"
        assert_bits(load("out"), DATA)

    def test_nccopy(self):
        write_netcdf("in.nc", format="NETCDF3_64BIT_OFFSET")
        options = shlex.split("-4 -s -d 1 -c lat/100,lon/500 -h 1M -m 100M")
        assert taken(threaded("nccopy", *options, "in.nc", "out").stderr) == "write"
        assert_bits(load("out"), DATA)
        assert len(filters("out")) == 2

    @pytest.mark.skipif(IN_CONDA or not shutil.which("cdo"), reason="needs Debian's cdo")
    def test_cdo(self):
        run("cdo", "-s", "-f", "nc", "const,1,r2400x2000", "one.nc")
        with netCDF4.Dataset("one.nc", "r+") as file:
            values = file["const"][:] = field((2000, 2400))
        written = threaded("cdo", *shlex.split("-s -f nc4 -z zip_1 -k auto copy one.nc two.nc"))
        read = threaded(
            "cdo", *shlex.split("-s -f nc4 copy two.nc out"), env={"CDI_CHUNK_CACHE": "1M"}
        )
        assert (taken(written.stderr), taken(read.stderr)) == ("write", "read")
        assert_bits(load("out", "const"), values)

    @pytest.mark.parametrize("flags", [[], ["--threads", "1"]], ids=str)
    def test_one_thread_leaves_the_calls_alone(self, flags):
        source = textwrap.dedent(COPY) + "print(open('/proc/self/maps').read())"
        done = run("h5press", "run", *flags, "--", sys.executable, "-c", source)
        assert "libh5press_preload.so" in done.stdout
        assert "libh5press_threads.so" not in done.stdout

    def test_a_caller_that_is_linked_to_no_hdf5(self):
        done = threaded_python("""
            import ctypes, h5py, numpy
            d = h5py.File("in.nc")["d"]
            out = numpy.zeros(d.shape, "f4")
            words = d.id.id, h5py.h5t.NATIVE_FLOAT.id, 0, 0, 0, out.ctypes.data
            assert ctypes.CDLL(None).H5Dread(*map(ctypes.c_int64, words)) == 0
            assert (out == d[...]).all()""")
        assert taken(done.stderr) == "read read"

    def test_fork(self):
        done = threaded_python("""
            import h5py, os
            d = h5py.File("in.nc")["d"]
            first = d[...]
            if os.fork() == 0:
                os._exit(int((d[...] != first).any()))
            assert os.wait()[1] == 0""")
        assert taken(done.stderr) == "read read"

    def test_a_file_object_and_an_external_link(self):
        with h5py.File("link.h5", "w") as file:
            file["d"] = h5py.ExternalLink("in.nc", "d")
        done = threaded_python("""
            import h5py
            linked = h5py.File("link.h5")["d"]
            values = h5py.File(open("in.nc", "rb"))["d"][...]
            assert (linked[...] == values).all() and (linked[...] == values).all()""")
        assert "the file driver is not" in done.stderr
        assert taken(done.stderr) == "read read"


@pytest.mark.parametrize("threads", ["0", "-1", "many", "1025"])
def test_a_bad_thread_count(threads):
    assert "--threads" in threaded("true", threads=threads, code=2).stderr


def test_a_process_without_hdf5_is_unharmed():
    assert threaded("sh", "-c", "echo hello | cat; exit 7", code=7).stdout == "hello\n"


@pytest.mark.debian
def test_the_library_exports_only_what_it_takes_over():
    listing = run("nm", "-D", "--defined-only", BUILD / "lib" / "libh5press_threads.so").stdout
    assert set(listing.split()[2::3]) == {"H5Dread", "H5Dwrite", "H5Z_register"}


@pytest.mark.thorough
def test_random_sequences_give_what_stock_hdf5_gives():
    command = sys.executable, HERE / "threads_random.py", 0, 6
    expected = run(*command).stdout.splitlines()
    done = threaded(*command)
    assert done.stdout.splitlines() == expected
    calls = taken(done.stderr).split()
    assert min(calls.count("read"), calls.count("write")) >= 10


# For each scene of threads_calls.c: the calls that get threads, and why some other does not.
SCENES = {
    "plain": ("write read", ""),
    "core_driver": ("write read", ""),
    "stdio_driver": ("", "file driver"),
    "late_allocation": ("read", "allocation time"),
    "unfiltered_edges": ("", "not ones that h5press runs"),
    "large_cache": ("", "fits in the chunk cache"),
    "cached_changes": ("read write", ""),
    "rounding": ("read", "not rounded yet"),
    "conversion": ("", "converting"),
    "transform": ("write", "transform"),
    "selections": ("", "not a simple hyperslab"),
    "bad_arguments": ("", "not a simple hyperslab"),
    "read_only": ("read", "read-only"),
    "unwritten": ("read write read", ""),
    "undefined_fill": ("", "cannot read"),
    "damage": ("", "checksum does not match"),
    "replaced_filter": ("", "replaced or removed"),
    "removed_filter": ("write read", "replaced or removed"),
    "swmr": ("write", "SWMR"),
    "old_handler": ("", "H5Eset_auto1"),
    "full_disk": ("", "cannot write the cached chunk"),
    "other_connector": ("", "VOL connector"),
}


def by_scene(text):
    return dict(re.findall(r"^== (\w+)\n(.*?)(?=^== |\Z)", text, re.M | re.S))


@pytest.fixture(scope="module")
def transcripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls")
    program = compile_c(HERE / "threads_calls.c", folder / "calls")
    # Not stock HDF5, as the accelerated filters have their own messages.
    without = run("h5press", "run", "--", program, cwd=folder)
    done = threaded(program, cwd=folder)
    return by_scene(without.stdout), by_scene(done.stdout), by_scene(done.stderr)


@pytest.mark.parametrize("scene", SCENES)
def test_a_program_sees_the_same_results_and_errors(transcripts, scene):
    if scene == "other_connector" and h5py.version.hdf5_version_tuple < (1, 12):
        pytest.skip("no VOL connectors")
    expected, seen, said = (transcript[scene] for transcript in transcripts)
    assert seen == expected
    calls, obstacle = SCENES[scene]
    assert taken(said) == calls
    assert obstacle in said


READER = """
    #include <hdf5.h>
    static float values[1200][2000];
    int read_last(float *last) {
        hid_t d = H5Dopen2(H5Fopen(PATH, H5F_ACC_RDONLY, H5P_DEFAULT), "d", H5P_DEFAULT);
        int status = H5Dread(d, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
        *last = values[1199][1999];
        return status;
    }"""


@pytest.mark.debian
@pytest.mark.parametrize("mode", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_two_libraries_that_use_the_same_ids(mode):
    """Debian's two builds, whose symbol versions keep them apart even in the global scope."""
    Path("reader.c").write_text(READER)
    for sign, name in ((1, "serial"), (-1, "openmpi")):
        with h5py.File(f"{name}.h5", "w") as file:
            file.create_dataset("d", data=sign * DATA, chunks=(100, 500), fletcher32=True)
        flags = "-shared", "-fPIC", f'-DPATH="{name}.h5"', *debian_flags(f"hdf5-{name}")
        run("cc", "reader.c", "-o", f"{name}.so", *flags)
    done = threaded_python(f"""
        import ctypes
        last = ctypes.c_float()
        for name in ["serial", "openmpi"] * 2:
            assert ctypes.CDLL(f"./{{name}}.so", ctypes.{mode}).read_last(ctypes.byref(last)) == 0
            print(last.value)""")
    assert [float(word) for word in done.stdout.split()] == [DATA[-1, -1], -DATA[-1, -1]] * 2
    assert taken(done.stderr) == "read read read read"


@pytest.mark.usefixtures("_input")
def test_a_later_preload_still_gets_its_calls():
    Path("spy.c").write_text("""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <stdio.h>
        int H5Dread(long d, long t, long m, long f, long p, void *b) {
            puts("seen");
            int (*next)(long, long, long, long, long, void *) = dlsym(RTLD_NEXT, "H5Dread");
            return next(d, t, m, f, p, b);
        }""")
    run("cc", "-shared", "-fPIC", "spy.c", "-o", "spy.so")
    Path("p.c").write_text(READER + "int main(void) { float last; return read_last(&last); }")
    program = compile_c("p.c", "p", '-DPATH="in.nc"')
    assert threaded(program, env={"LD_PRELOAD": "./spy.so"}).stdout == "seen\n"


@pytest.mark.debian
def test_mpi_ranks_that_make_different_calls():
    """Only rank 0 reads much, so any collective call on its behalf would hang."""
    Path("p.c").write_text("""
        #include <hdf5.h>
        static float values[1024][1024];
        int main(int argc, char **argv) {
            int rank;
            MPI_Init(&argc, &argv);
            MPI_Comm_rank(MPI_COMM_WORLD, &rank);
            hid_t fapl = H5Pcreate(H5P_FILE_ACCESS), dcpl = H5Pcreate(H5P_DATASET_CREATE);
            hid_t dxpl = H5Pcreate(H5P_DATASET_XFER), type = H5T_NATIVE_FLOAT;
            H5Pset_fapl_mpio(fapl, MPI_COMM_WORLD, MPI_INFO_NULL);
            H5Pset_dxpl_mpio(dxpl, H5FD_MPIO_COLLECTIVE);
            H5Pset_chunk(dcpl, 2, (hsize_t[]){64, 1024});
            H5Pset_deflate(dcpl, 1);
            hid_t file = H5Fcreate("t.h5", H5F_ACC_TRUNC, H5P_DEFAULT, fapl);
            hid_t space = H5Screate_simple(2, (hsize_t[]){1024, 1024}, NULL);
            hid_t d = H5Dcreate2(file, "d", type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
            H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){512 * rank, 0}, NULL,
                                (hsize_t[]){512, 1024}, NULL);
            values[512 * rank][0] = 1 + rank;
            int bad = H5Dwrite(d, type, space, space, dxpl, values) < 0;
            H5Dclose(d);
            H5Fflush(file, H5F_SCOPE_GLOBAL);
            d = H5Dopen2(file, "d", H5P_DEFAULT);
            if (rank == 0)
                bad |= H5Dread(d, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0;
            H5Dclose(d);
            H5Fclose(file);
            MPI_Finalize();
            return bad || values[512][0] != 2;
        }""")
    run("cc", "p.c", "-o", "p", *debian_flags("hdf5-openmpi"))
    command = ROOT / "tests" / "mpirun.sh", 2, "h5press", "run", "--threads", 2, "--", "./p"
    said = run(*command, env={"H5PRESS_DEBUG": "1"}).stderr
    assert said.count("the program uses MPI") == 3
    assert load()[[0, 512], 0].tolist() == [1, 2]
