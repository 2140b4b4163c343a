/* A dataset's filter pipeline, run by h5press itself. */
#pragma once

#include "common/hdf5/buffer.h"
#include "common/hdf5/describe.h"

struct h5press_pipeline {
    unsigned count;
    struct h5press_stage stages[H5Z_MAX_NFILTERS];
};

bool h5press_pipeline_read(const struct h5press_host *host, hid_t dcpl,
                           struct h5press_pipeline *pipeline);

/* Whether h5press has a codec for every stage. */
bool h5press_pipeline_is_known(const struct h5press_pipeline *pipeline);

/* Runs a known pipeline, skipping the stages whose bit is set in `mask`. Safe on any thread. */
bool h5press_pipeline_run(const struct h5press_pipeline *pipeline, enum h5press_direction direction,
                          uint32_t mask, struct h5press_buffer *buffer,
                          struct h5press_error *error);

/*
 * The same for decoding a chunk of exactly `size` bytes to `out`, with fewer copies. It uses up
 * `stored`, and after a failure `out` may hold anything.
 */
bool h5press_pipeline_decode_to(const struct h5press_pipeline *pipeline, uint32_t mask,
                                struct h5press_buffer *stored, uint8_t *out, size_t size,
                                struct h5press_error *error);
