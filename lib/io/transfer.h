/* One call of h5press_read() or h5press_write(). */
#pragma once

#include "lib/io/box.h"
#include "lib/io/pipeline.h"

struct h5press_transfer {
    const struct h5press_host *host;
    hid_t dataset;
    hid_t mem_type;
    bool writing;
    uint8_t *memory;
    struct h5press_box box;   /* what `memory` holds */
    struct h5press_box whole; /* the dataset */
    /* For the direct path: */
    struct h5press_pipeline pipeline;
    hsize_t chunk[H5PRESS_RANK_LIMIT];
    size_t element_size;
    size_t chunk_bytes;
    uint8_t *fill; /* one element, for what edge chunks hold beyond the dataset */
};

/* Moves a part of the box through H5Dread or H5Dwrite. */
bool h5press_transfer_plainly(const struct h5press_transfer *transfer,
                              const struct h5press_box *part, struct h5press_error *error);

/*
 * Reads a chunk as it is stored, into a buffer with at least `room` bytes. The size is 0 if HDF5
 * knows of no such chunk. One that is in the cache is flushed first.
 */
bool h5press_read_stored_chunk(const struct h5press_host *host, hid_t dataset, const hsize_t *start,
                               size_t room, struct h5press_buffer *buffer, uint32_t *mask,
                               struct h5press_error *error);

/* Moves the box by direct chunk I/O, with the filters on up to `threads` threads. */
bool h5press_transfer_directly(const struct h5press_transfer *transfer, unsigned threads,
                               struct h5press_error *error);
