#include "lib/files/folders/formats.h"

#include "lib/files/model/classic/classic.h"
#include "lib/files/model/paths.h"

#include <stdio.h>
#include <strings.h>

enum { START_BYTES = 512 };

static const struct {
    size_t offset;
    const char *bytes;
    size_t length;
    bool is_data;
} signatures[] = {
    {0, "CDF\x01", 4, true},
    {0, "CDF\x02", 4, true},
    {0, "CDF\x05", 4, true},
    {0, "\x89HDF", 4, true},
    /* macOS keeps the Finder's notes on x.nc in ._x.nc. */
    {0, "\x00\x05\x16\x07", 4, false},
    /* HDF5 would open a tar archive's first member, and take the header for a user block. */
    {257, "ustar", 5, false},
};

bool h5press_has_data_name(const char *path)
{
    /* .hdf, .cdf and .mat are also the endings of other formats. */
    static const char *const endings[] = {".nc",  ".nc3", ".nc4", ".netcdf", ".h5",  ".hdf5",
                                          ".he5", ".nxs", ".nx5", ".cxi",    ".h5ad"};
    const char *ending = strrchr(h5press_base_name(path), '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    return false;
}

bool h5press_may_be_data(const char *path)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return true;
    char start[START_BYTES] = "";
    bool is_unreadable = fread(start, 1, sizeof start, stream) < sizeof start && ferror(stream);
    fclose(stream);
    if (is_unreadable)
        return true;
    if (memcmp(start, "CDF", strlen("CDF")) == 0)
        h5press_classic_prepare(); /* or each worker would load libnetcdf anew */
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(start + signatures[i].offset, signatures[i].bytes, signatures[i].length) == 0)
            return signatures[i].is_data;
    return h5press_has_data_name(path) || H5Fis_hdf5(path) > 0;
}
