#include "lib/files/model/input.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static const char *foreign_format(const char *start, size_t length)
{
    static const char *const formats[][2] = {
        {"CDF\x01", "a netCDF-3 (classic) file; convert it first with nccopy -k nc4"},
        {"CDF\x02", "a netCDF-3 (64-bit offset) file; convert it first with nccopy -k nc4"},
        {"CDF\x05", "a netCDF-3 (CDF-5) file; convert it first with nccopy -k nc4"},
        {"\x0E\x03\x13\x01", "an HDF4 file; convert it first with h4toh5"},
        {"GRIB", "a GRIB file"},
        {"MATLAB 5.0", "a MATLAB file older than version 7.3"},
        {"\x93NUMPY", "a NumPy array file"},
        {"\x1F\x8B", "a gzip archive; unpack it first"},
        {"PK\x03\x04", "a zip archive; unpack it first"},
        {"\x89PNG", "a PNG image"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the real file first"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strncmp(start, formats[i][0], strlen(formats[i][0])) == 0)
            return formats[i][1];
    if (length == 0)
        return "empty";
    return strlen(start) == length ? "text, or of an unknown format" : "of an unknown format";
}

hid_t h5press_open_input(const char *path, struct h5press_error *error)
{
    char start[64] = "";
    struct stat status;
    bool exists = stat(path, &status) == 0;
    FILE *stream = exists && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!stream) {
        h5press_set_error(error, "%s: %s", path,
                          !exists || S_ISREG(status.st_mode) ? strerror(errno)
                          : S_ISDIR(status.st_mode)          ? "it is a folder, not an HDF5 file"
                                                             : "it is not a regular file");
        return H5I_INVALID_HID;
    }
    size_t length = fread(start, 1, sizeof start - 1, stream);
    fclose(stream);

    hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (h5press_ok(file, "cannot open it", error))
        return file;
    if (H5Fis_hdf5(path) == 0)
        h5press_set_error(error, "not an HDF5 or netCDF-4 file: it is %s",
                          foreign_format(start, length));
    h5press_set_error(error, "%s: %s", path, error->text);
    return H5I_INVALID_HID;
}
