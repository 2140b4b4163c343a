#include "tools/folders/formats.h"

#include "tools/base/paths.h"
#include "tools/file/classic/classic.h"
#include "tools/file/input.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

enum { START_BYTES = 512 };

static const struct {
    size_t offset;
    const char *bytes;
    size_t length;
    enum h5press_content content;
} signatures[] = {
    {0, "CDF\x01", 4, H5PRESS_CONTENT_DATA},
    {0, "CDF\x02", 4, H5PRESS_CONTENT_DATA},
    {0, "CDF\x05", 4, H5PRESS_CONTENT_DATA},
    {0, "\x89HDF", 4, H5PRESS_CONTENT_DATA},
    /* macOS keeps the Finder's notes on x.nc in ._x.nc. */
    {0, "\x00\x05\x16\x07", 4, H5PRESS_CONTENT_WRAPPER},
    /* HDF5 would open a tar archive's first member, and take the header for a user block. */
    {257, "ustar", 5, H5PRESS_CONTENT_WRAPPER},
};

const char *h5press_ending_of(const char *path)
{
    const char *name = h5press_base_name(path);
    const char *dot = strrchr(name, '.');
    return dot ? dot : "";
}

static bool ends_in_one_of(const char *path, const char *const *endings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(h5press_ending_of(path), endings[i]) == 0)
            return true;
    return false;
}

bool h5press_has_data_name(const char *path)
{
    static const char *const endings[] = {
        ".nc",  ".nc3",  ".nc4",  ".ncdf", ".netcdf", ".h5",    ".hdf5", ".he5",   ".nxs", ".nx5",
        ".cxi", ".h5ad", ".h5mu", ".h5md", ".nwb",    ".fast5", ".cool", ".mcool", ".loom"};
    return ends_in_one_of(path, endings, COUNT_OF(endings));
}

bool h5press_has_ambiguous_name(const char *path)
{
    static const char *const endings[] = {".hdf", ".cdf", ".mat"};
    return ends_in_one_of(path, endings, COUNT_OF(endings));
}

static enum h5press_content content_without_signature(const char *start, size_t length)
{
    size_t zeros = 0;
    size_t controls = 0;
    for (size_t i = 0; i < length; i++) {
        zeros += start[i] == '\0';
        controls += iscntrl((unsigned char)start[i]) && !isspace((unsigned char)start[i]);
    }
    if (zeros == length)
        return length ? H5PRESS_CONTENT_ZEROS : H5PRESS_CONTENT_EMPTY;
    bool is_text = controls == 0 && !h5press_download_stand_in(start);
    return is_text || h5press_other_format(start) ? H5PRESS_CONTENT_OTHER : H5PRESS_CONTENT_UNKNOWN;
}

enum h5press_content h5press_content_of(const char *path)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return H5PRESS_CONTENT_UNREADABLE;
    char start[START_BYTES + 1] = "";
    size_t length = fread(start, 1, START_BYTES, stream);
    bool is_unreadable = ferror(stream);
    fclose(stream);
    if (is_unreadable)
        return H5PRESS_CONTENT_UNREADABLE;
    if (memcmp(start, "CDF", strlen("CDF")) == 0)
        h5press_classic_prepare(); /* or each worker would load libnetcdf anew */
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (memcmp(start + signatures[i].offset, signatures[i].bytes, signatures[i].length) == 0)
            return signatures[i].content;
    return H5Fis_hdf5(path) > 0 ? H5PRESS_CONTENT_DATA : content_without_signature(start, length);
}

bool h5press_may_be_data(const char *path)
{
    enum h5press_content content = h5press_content_of(path);
    return content == H5PRESS_CONTENT_DATA || content == H5PRESS_CONTENT_UNREADABLE ||
           (content != H5PRESS_CONTENT_WRAPPER && h5press_has_data_name(path));
}
