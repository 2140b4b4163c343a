"""Two libhdf5s that have issued the same ids, and calls whose return address misleads."""

import platform
from pathlib import Path

import pytest

from support import debian_flags, library_flags, load, run

pytestmark = pytest.mark.debian

# Compiled once for each of Debian's two builds, with NAME as a prefix.
WRITER = """
    #include <h5press.h>
    #define JOINED(a, b) a##_##b
    #define JOIN(a, b) JOINED(a, b)
    #define OWN(function) JOIN(NAME, function)
    static hid_t file, dataset, type;
    long OWN(create)(const char *path, int skipped_ids) {
        file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
        type = H5T_NATIVE_INT;
        hid_t space = H5Screate_simple(1, (hsize_t[]){1}, NULL);
        dataset = H5Dcreate2(file, "d", type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        while (skipped_ids--) {
            H5Dclose(dataset);
            dataset = H5Dopen2(file, "d", H5P_DEFAULT);
        }
        return dataset;
    }
    int OWN(tail)(const int *value) { return WRITE; }
    int OWN(direct)(const int *value) { return WRITE < 0; }
    void OWN(forget)(void) { H5Dclose(dataset); }
    void OWN(close)(void) { H5Fflush(file, H5F_SCOPE_LOCAL); }
"""
WRITES = {
    "H5Dwrite": "H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value)",
    "h5press_write": "h5press_write(dataset, type, NULL, NULL, value, 1)",
}
PROGRAM = """
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    long helper_create(const char *, int);
    int helper_tail(const int *), helper_direct(const int *);
    void helper_forget(void), helper_close(void);
    int main(int argc, char **argv) {
        int skipped = atoi(argv[2]);
        if ((own_create("own.h5", 0) == helper_create("helper.h5", skipped)) != !skipped)
            return 3;
        if (own_direct(&(int){1}))
            return 4;
        if (strcmp(argv[1], "closed") == 0)
            helper_forget();
        int failed = strcmp(argv[1], "tail") ? helper_direct(&(int){2}) : helper_tail(&(int){2});
        fputs(h5press_last_error(), stderr);
        own_close();
        helper_close();
        return failed != 0;
    }
"""


def compile_helper(write, *flags):
    Path("helper.c").write_text(WRITER)
    options = "-O2", "-shared", "-fPIC", "-DNAME=helper", f"-DWRITE={WRITES[write]}", *flags
    libraries = *library_flags(), *debian_flags("hdf5-openmpi")
    run("cc", "helper.c", "-o", "helper.so", *options, *libraries)


def compile_both(write, *flags):
    compile_helper(write, *flags)
    Path("p.c").write_text(WRITER + PROGRAM)
    options = "-O2", "-DNAME=own", f"-DWRITE={WRITES[write]}", *flags
    libraries = *library_flags(), *debian_flags("hdf5-serial"), "./helper.so"
    run("cc", "p.c", "-o", "p", *options, *libraries)


def threaded(*command, code):
    return run("h5press", "run", "--threads", 2, "--", *command, code=code).stderr


def written():
    return load("own.h5").item(), load("helper.h5").item()


def test_a_tail_call_beside_h5py():
    compile_helper("H5Dwrite")
    source = """if True:
        import ctypes, h5py
        helper = ctypes.CDLL("./helper.so")
        helper.helper_create.restype = ctypes.c_int64
        with h5py.File("own.h5", "w") as file:
            d = file.create_dataset("d", data=[1], dtype="i4")
            assert helper.helper_create(b"helper.h5", 0) == d.id.id
            assert helper.helper_tail(ctypes.byref(ctypes.c_int(2))) < 0
            assert d[0] == 1
        helper.helper_close()"""
    assert "a tail call" in threaded("/usr/bin/python3", "-c", source, code=0)
    assert written() == (1, 0)


def test_a_tail_call_from_a_program_that_has_an_hdf5_of_its_own():
    compile_both("H5Dwrite")
    assert "without --threads" in threaded("./p", "tail", 0, code=1)
    assert written() == (1, 0)
    threaded("./p", "tail", 1, code=0)  # only the helper's library knows this id
    assert written() == (1, 2)


def test_a_closed_id_is_not_taken_for_the_other_librarys():
    compile_both("H5Dwrite")
    threaded("./p", "closed", 0, code=1)
    assert written() == (1, 0)


def test_a_tail_call_to_libh5press():
    compile_both("h5press_write")
    assert "h5press_use_hdf5_of" in run("./p", "tail", 0, code=1).stderr
    assert written() == (1, 0)


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("linking", ["-Wl,-z,lazy", "-fno-plt", "-Wl,-z,now,-z,ibtplt"])
def test_direct_calls_reach_their_own_library(write, linking):
    if "ibtplt" in linking and platform.machine() != "x86_64":
        pytest.skip("a stub of x86-64")
    if linking == "-fno-plt" and platform.machine() != "x86_64":
        pytest.skip("elsewhere this makes every call one through a pointer")
    compile_both(write, linking)
    threaded("./p", "direct", 0, code=0)
    assert written() == (1, 2)
