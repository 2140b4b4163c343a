#include "tools/file/user_block.h"

#include "tools/file/classic/classic.h"

#include <limits.h>

uint64_t h5press_user_block_of(hid_t file)
{
    SCOPED_ID fcpl = H5Fget_create_plist(file);
    hsize_t size = 0;
    H5Pget_userblock(fcpl, &size);
    return size;
}

FILE *h5press_open_bytes(hid_t file)
{
    const struct h5press_classic *classic = h5press_classic_behind(file);
    if (classic)
        return fopen(h5press_classic_facts(classic).path, "rb");
    char path[PATH_MAX] = "";
    H5Fget_name(file, path, sizeof path);
    return fopen(path, "rb");
}
