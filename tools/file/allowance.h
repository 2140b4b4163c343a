/*
 * A limit on the memory that one read gives to variable-length values. Their sizes are unknown
 * until they are read, so HDF5 gets an allocator that refuses once the allowance is spent.
 */
#pragma once

#include "tools/file/h5.h"

struct h5press_allowance {
    uint64_t bytes_left;
    bool is_spent; /* an allocation was refused for that reason */
    /* A read that fails leaves no trace of some of its allocations, so all are noted here. */
    void **allocations;
    size_t count;
};

/* Transfer properties that allocate from the allowance. h5press_reclaim() frees the values. */
hid_t h5press_allowance_properties(struct h5press_allowance *allowance);

/* Ends the reading. Unless the caller `keeps_values`, frees everything that was allocated. */
void h5press_allowance_close(struct h5press_allowance *allowance, bool keeps_values);
