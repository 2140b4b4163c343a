/* The buffer helper: the only code that replaces or resizes a chunk's buffer. */
#pragma once

#include "common/codec/filter.h"

/* Memory from malloc(). `capacity` may understate the allocation, even below `size`. */
struct h5press_buffer {
    void *data;
    size_t size;
    size_t capacity;
};

/* Gives the buffer room for `size` bytes. Its contents may be lost. */
bool h5press_buffer_reserve(struct h5press_buffer *buffer, size_t size,
                            struct h5press_error *error);

enum h5press_direction { H5PRESS_ENCODE, H5PRESS_DECODE };

/*
 * Runs a filter over the buffer. The result goes into the same memory if it fits, and otherwise
 * into one new allocation of exactly its size. On failure the buffer and its `size` bytes are as
 * they were, and the error names the filter. Safe on any thread.
 */
bool h5press_filter_run(const struct h5press_filter *filter, enum h5press_direction direction,
                        const unsigned *values, size_t count, struct h5press_buffer *buffer,
                        struct h5press_error *error);

/* H5allocate_memory() and H5free_memory(), of an HDF5 whose heap may not be malloc()'s. */
struct h5press_heap {
    void *(*allocate)(size_t size, bool clear);
    int (*release)(void *memory);
};

/*
 * The same under the contract of HDF5's filter callback: returns the new length, or 0. `*buf`
 * belongs to `heap`, before and after. NULL stands for malloc() and free().
 */
size_t h5press_filter_run_hdf5(const struct h5press_filter *filter, const struct h5press_heap *heap,
                               enum h5press_direction direction, const unsigned *values,
                               size_t count, size_t nbytes, size_t *buf_size, void **buf,
                               struct h5press_error *error);
