/* The choices that were made for a file as a whole when it was created. */
#pragma once

#include "tools/file/h5.h"

#include <stdio.h>

/* How the file manages its space. A page size of 0 means no paging. */
struct h5press_file_space {
    uint64_t page_size;
    bool persist;
};

struct h5press_file_space h5press_file_space_of(hid_t file);

/* Whether it has the format of HDF5 1.10 or later, and not that of 1.8 or earlier. */
bool h5press_has_v110_format(hid_t file);

/* In the 1.8 format a chunk index is a version 1 B-tree. Each node has room for so many entries. */
enum { H5PRESS_BTREE1_ENTRIES = 64 };
uint64_t h5press_btree1_node_bytes(int rank);

/* The size of the user block, bytes at the start that HDF5 leaves to other programs; 0 if there is
 * none. */
uint64_t h5press_user_block_of(hid_t file);

/* An open HDF5 file as plain bytes, to be closed by the caller. NULL on failure. */
FILE *h5press_open_bytes(hid_t file);
