"""A program that links HDF5 statically holds only the parts of HDF5 that it calls itself."""

from pathlib import Path

import pytest

from support import IN_CONDA, NO_PLUGINS, library_flags, load, run

PROGRAM = r"""
#include <h5press.h>
#include <stdio.h>

int main(void)
{
    int values[] = {1, 2, 3, 4};
    hid_t file = H5Fcreate("t.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(dcpl, 1, (hsize_t[]){2});
    H5Pset_deflate(dcpl, 1);
    hid_t space = H5Screate_simple(1, (hsize_t[]){4}, NULL);
    hid_t dataset = H5Dcreate2(file, "d", H5T_NATIVE_INT, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
    printf("%d ", h5press_write(dataset, H5T_NATIVE_INT, NULL, NULL, values, 2));
    H5Dclose(dataset);
    H5Fclose(file);

    file = H5Fopen("t.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    dataset = H5Dopen2(file, "d", H5P_DEFAULT);
    printf("%d ", h5press_write(dataset, H5T_NATIVE_INT, NULL, NULL, (int[4]){0}, 2));
    puts(h5press_last_error());
    int same = H5Dread(dataset, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0;
    return !same || values[0] != 1 || H5Dclose(dataset) < 0 || H5Fclose(file) < 0;
}
"""


@pytest.mark.skipif(IN_CONDA, reason="Debian's static library")
def test_threaded_writes_work_and_a_read_only_file_is_refused():
    Path("write.c").write_text(PROGRAM)
    run("h5cc", "-noshlib", "write.c", "-o", "write", *library_flags())
    printed = run("./write", env=NO_PLUGINS).stdout
    assert printed.startswith("0 -1 ")
    assert "no write intent on file" in printed
    assert load("t.h5", "d").tolist() == [1, 2, 3, 4]
