"""The preload library under unmodified programs. A file that it writes shows its hand by its size."""

import sys
from pathlib import Path

import netCDF4
import numpy as np
import pytest

from support import (
    BUILD,
    GZIP,
    NBIT,
    NO_PLUGINS,
    OLD_HDF5,
    SHUFFLE,
    assert_bits,
    compile_c,
    field,
    filters,
    load,
    python,
    run,
    store,
    stored_size,
)

PRELOAD = {
    "LD_PRELOAD": str(BUILD / "lib" / "libh5press_preload.so"),
    "H5PRESS_DEBUG": "1",
    **NO_PLUGINS,
}
ACTIVE = "h5press: acceleration is active: HDF5 "
WRITERS = {
    "h5repack": ["h5repack", "-f", "SHUF", "-f", "GZIP=4", "-f", "FLET", "in.nc", "out"],
    "nccopy": ["nccopy", "-s", "-d", "4", "in.nc", "out"],
    "h5py": [
        sys.executable,
        "-c",
        """import h5py
with h5py.File("in.nc") as a, h5py.File("out", "w") as b:
    b.create_dataset("d", data=a["d"][...], shuffle=True, compression="gzip", fletcher32=True)""",
    ],
    "netCDF4": [
        sys.executable,
        "-c",
        """import netCDF4
with netCDF4.Dataset("in.nc") as a, netCDF4.Dataset("out", "w") as b:
    b.createDimension("x", a["d"].size)
    b.createVariable("d", "f4", "x", zlib=True, fletcher32=True)[:] = a["d"][:]""",
    ],
}
DATA = field((50000,))


@pytest.fixture(autouse=True)
def _input():
    with netCDF4.Dataset("in.nc", "w") as file:
        file.createDimension("x", DATA.size)
        file.createVariable("d", "f4", "x", zlib=True, complevel=1, fletcher32=True)[:] = DATA


@pytest.mark.parametrize("command", WRITERS.values(), ids=WRITERS)
def test_writers_make_standard_files(command):
    run(*command)
    stock = filters("out"), stored_size("out")
    assert ACTIVE in run(*command, env=PRELOAD).stderr
    assert filters("out") == stock[0]
    assert stock[1] != stored_size("out") <= 1.01 * stock[1]
    assert_bits(load("out"), DATA)


@pytest.mark.parametrize("tool", [["h5dump", "-A", "0"], ["ncdump"]], ids=str)
def test_readers_print_the_same(tool):
    accelerated = run(*tool, "in.nc", env=PRELOAD)
    assert ACTIVE in accelerated.stderr
    assert accelerated.stdout == run(*tool, "in.nc").stdout


def test_a_process_without_hdf5_is_unharmed():
    assert "acceleration is not active" in python("pass", env=PRELOAD).stderr
    quiet = run("sh", "-c", "echo hello | cat", env={**PRELOAD, "H5PRESS_DEBUG": "0"})
    assert (quiet.stdout, quiet.stderr) == ("hello\n", "")


def test_the_c_call():
    Path("p.c").write_text("""
        #include <h5press.h>
        int main(int argc, char **argv) {
            if (argc > 1 && h5press_accelerate() < 0)
                return 1;
            static int data[1000];
            hid_t d = H5Dopen2(H5Fopen("t.h5", H5F_ACC_RDONLY, H5P_DEFAULT), "d", H5P_DEFAULT);
            return H5Dread(d, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, data) < 0 ? 2 : data[999] != 999999;
        }""")
    program = compile_c("p.c", "p")
    store(np.arange(1000, dtype="i4") * 1001, SHUFFLE, NBIT, (GZIP, 1))
    run(program, code=int(OLD_HDF5))
    assert ACTIVE in run(program, "accelerate", env={"H5PRESS_DEBUG": "1"}).stderr


def test_the_c_call_says_why_it_cannot():
    said = python(f"""
        import ctypes
        library = ctypes.CDLL("{BUILD}/lib/libh5press.so")
        library.h5press_last_error.restype = ctypes.c_char_p
        print(library.h5press_accelerate(), library.h5press_last_error())""")
    assert said.stdout.startswith("-1 b'cannot tell which libhdf5")
