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
    hsize_t max_shape[H5PRESS_RANK_LIMIT];
    /* For the direct path: */
    struct h5press_pipeline pipeline;
    hsize_t chunk[H5PRESS_RANK_LIMIT];
    size_t element_size;
    size_t chunk_bytes;
    uint8_t *fill; /* one element, for what edge chunks hold beyond the dataset */
};
