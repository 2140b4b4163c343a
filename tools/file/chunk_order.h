/* Whether a file has its metadata first: every part of every chunk index ahead of every chunk. */
#pragma once

#include "tools/file/inventory.h"

enum h5press_chunk_order {
    H5PRESS_NO_CHUNKS,
    H5PRESS_METADATA_FIRST,
    H5PRESS_METADATA_AMONG_CHUNKS, /* or an index is damaged */
};

/* Reads each index once at most, and opens no dataset. */
enum h5press_chunk_order h5press_chunk_order_of(const struct h5press_inventory *inventory);
