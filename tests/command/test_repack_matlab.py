"""MATLAB's files of version 7.3, which are HDF5 behind a header."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import compile_c, run

NAMES = [f"v{i:02}" for i in range(20)]


def write_matlab():
    with h5py.File("in.mat", "w", userblock_size=512) as file:
        for name in reversed(NAMES):
            file[name] = np.ones((1, 3))
            file[name].attrs["MATLAB_class"] = np.bytes_("double")
    with open("in.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def as_stored(path):
    """The call with which matio goes through the variables."""
    names = []
    with h5py.File(path) as file:
        file.id.links.iterate(lambda name: names.append(name.decode()), order=h5py.h5.ITER_NATIVE)
    return names


def by_matdump(path):
    if not shutil.which("matdump"):
        pytest.skip("no matdump")
    return [word for word in run("matdump", "-f", "whos", path).stdout.split() if word in NAMES]


@pytest.mark.parametrize("listing", [as_stored, by_matdump])
@pytest.mark.parametrize("options", [[], ["--cloud"]], ids=str)
def test_the_variables_keep_their_order(listing, options):
    write_matlab()
    run("h5press", "repack", *options, "in.mat", "out.mat")
    assert listing("out.mat") == listing("in.mat") == NAMES


@pytest.mark.parametrize("is_a_value", [False, True])
def test_a_dangling_reference_is_reported_unless_it_is_only_the_fill(is_a_value):
    Path("p.c").write_text("""
        #include <hdf5.h>
        int main(void) {
            hid_t file = H5Fcreate("in.mat", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
            hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE), type = H5T_STD_REF_OBJ;
            hobj_ref_t gone, root;
            H5Gclose(H5Gcreate2(file, "gone", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
            H5Rcreate(&gone, file, "gone", H5R_OBJECT, -1);
            H5Rcreate(&root, file, "/", H5R_OBJECT, -1);
            H5Pset_fill_value(dcpl, type, &gone);
            hid_t space = H5Screate_simple(1, (hsize_t[]){1}, NULL);
            hid_t cell = H5Dcreate2(file, "cell", type, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
            return H5Dwrite(cell, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &VALUE) < 0
                || H5Ldelete(file, "gone", H5P_DEFAULT) < 0;
        }""")
    run(compile_c("p.c", "p", "-DVALUE=" + ("gone" if is_a_value else "root")))
    said = run("h5press", "repack", "in.mat", "out.mat").stderr
    assert "1 reference(s) point at deleted" in said if is_a_value else said == ""
