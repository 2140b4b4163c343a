/* Generated labels, for predict's C tests and its fuzz target. */
#pragma once

#include "tests/helpers/support.h"

/* Drifting patches in rows of `width`, with up to `kinds` labels. From malloc(). */
static inline uint8_t *make_labels(uint64_t *seed, const struct h5press_chunk_form *dataset,
                                   size_t width, size_t kinds)
{
    enum { ONE_NEW_IN = 200, ONE_DRIFT_IN = 4 };
    const uint64_t mix = 0x9E3779B97F4A7C15;
    size_t size = dataset->element.size;
    size_t count = dataset->chunk_bytes / size;
    uint8_t *labels = calloc(dataset->chunk_bytes, 1);
    uint8_t *chunk = calloc(dataset->chunk_bytes, 1);
    REQUIRE(labels && chunk);
    for (size_t at = 1; at < count; at++) {
        size_t back = at < width || random_below(seed, ONE_DRIFT_IN) == 0 ? 1 : width;
        uint64_t label = random_below(seed, ONE_NEW_IN) == 0
                             ? random_below(seed, kinds) * mix
                             : load_native(labels + (at - back) * size, size);
        store_native(labels + at * size, label, size);
    }
    h5press_elements_store(&dataset->element, chunk, dataset->chunk_bytes, 0, count, labels);
    free(labels);
    return chunk;
}
