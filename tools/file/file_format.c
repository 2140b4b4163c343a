#include "tools/file/file_format.h"

#include "tools/file/classic/classic.h"

#include <limits.h>

struct h5press_file_space h5press_file_space_of(hid_t file)
{
    SCOPED_ID fcpl = H5Fget_create_plist(file);
    H5F_fspace_strategy_t strategy = H5F_FSPACE_STRATEGY_FSM_AGGR;
    hbool_t persist = false;
    hsize_t threshold = 0;
    hsize_t page_size = 0;
    H5Pget_file_space_strategy(fcpl, &strategy, &persist, &threshold);
    H5Pget_file_space_page_size(fcpl, &page_size);
    return (struct h5press_file_space){strategy == H5F_FSPACE_STRATEGY_PAGE ? page_size : 0,
                                       persist};
}

bool h5press_has_v110_format(hid_t file)
{
    enum { SUPERBLOCK_OF_V110 = 3 };
    H5F_info2_t info = {0};
    H5Fget_info2(file, &info);
    return info.super.version >= SUPERBLOCK_OF_V110;
}

uint64_t h5press_btree1_node_bytes(int rank)
{
    enum { HEADER = 24, ADDRESS = 8, SIZE_AND_MASK = 8, OFFSET = 8 };
    uint64_t key = SIZE_AND_MASK + OFFSET * ((uint64_t)rank + 1);
    return HEADER + H5PRESS_BTREE1_ENTRIES * (ADDRESS + key) + key;
}

uint64_t h5press_user_block_of(hid_t file)
{
    SCOPED_ID fcpl = H5Fget_create_plist(file);
    hsize_t size = 0;
    H5Pget_userblock(fcpl, &size);
    return size;
}

FILE *h5press_open_bytes(hid_t file)
{
    const struct h5press_classic_facts *classic = h5press_classic_behind(file);
    if (classic)
        return fopen(classic->path, "rb");
    char path[PATH_MAX] = "";
    H5Fget_name(file, path, sizeof path);
    return fopen(path, "rb");
}
