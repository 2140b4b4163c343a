/* The arithmetic of a walk: how much memory a batch may take, and its shape. */
#pragma once

#include "tools/file/dataset.h"

/* Less takes no longer to code than a thread takes to start. */
#define H5PRESS_LEAST_BYTES_PER_THREAD (16 * KIB)

struct h5press_budget {
    uint64_t batch_bytes; /* 0 if not even one tile fits */
    uint64_t least_memory;
    unsigned threads;
};

struct h5press_budget h5press_budget(const struct h5press_dataset *source, const hsize_t *tile,
                                     unsigned buffers, uint64_t memory, unsigned threads);

/* Whole tiles that cover whole source chunks where the budget allows. Returns how often, on
 * average, a source chunk is then decoded. */
double h5press_batch_shape(const struct h5press_dataset *source, const hsize_t *tile,
                           struct h5press_budget budget, hsize_t *batch);

/* Chunks for a scratch copy that is cheap both to write from the source and to read by tiles. */
void h5press_crossing_shape(const struct h5press_dataset *source, const hsize_t *tile,
                            struct h5press_budget budget, hsize_t *crossing);
