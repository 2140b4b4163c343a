/* An index grows while its chunks are written. To lie ahead of them, it needs room set aside. */
#pragma once

#include "tools/repack/copy.h"

struct h5press_room {
    uint64_t bytes;      /* for the indexes, and in a paged file for all other metadata too */
    bool outgrows_pages; /* a part of an index needs pages of its own, which cannot be set aside */
};

/* No bytes, if the copy will have no index. A page size of 0 means no paging. */
bool h5press_estimate_room(const struct h5press_copy *copy, uint64_t page_size,
                           struct h5press_room *room, struct h5press_error *error);

/* What to try next, after `tried` bytes were too few for this copy. */
uint64_t h5press_more_room(const struct h5press_inventory *written, uint64_t page_size,
                           uint64_t tried);

/* Objects without a name, which keep HDF5 from giving the room to values. */
struct h5press_placeholders {
    hid_t *at;
    size_t count;
};

/*
 * A paged file must be new. Any other must just have been opened, with `bytes` as the size of its
 * metadata blocks. The placeholders start zeroed, and are released once the values are written.
 */
bool h5press_take_room(hid_t file, uint64_t bytes, uint64_t page_size,
                       struct h5press_placeholders *kept, struct h5press_error *error);
void h5press_release_placeholders(struct h5press_placeholders *placeholders);
