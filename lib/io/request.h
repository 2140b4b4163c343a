/* One read or write of a box. */
#pragma once

#include "lib/io/box.h"
#include "lib/io/pipeline.h"

/* The value of H5F_ACC_RDWR. That macro calls into libhdf5, which this library does not link. */
enum { H5PRESS_OPEN_FOR_WRITING = 0x0001 };

struct h5press_transfer {
    const struct h5press_host *host;
    hid_t dataset;
    hid_t mem_type;
    bool writing;
    hid_t properties;         /* the transfer properties, for what goes through HDF5 */
    uint8_t *memory;          /* the box's first element */
    struct h5press_box box;   /* what is moved */
    struct h5press_box array; /* what `memory` holds: it starts with the box, and may be wider */
    struct h5press_box whole; /* the dataset */
    hsize_t max_shape[H5PRESS_RANK_LIMIT];
    /* For the direct path: */
    struct h5press_pipeline pipeline;
    hsize_t chunk[H5PRESS_RANK_LIMIT];
    size_t element_size;
    size_t chunk_bytes;
    uint8_t *fill;          /* one element, for what edge chunks hold beyond the dataset */
    bool caches_cut_chunks; /* leave the chunks that the box covers only in part to HDF5 */
};
