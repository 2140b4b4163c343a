/* Seeded data, and filters run as HDF5 would run them. No HDF5 and no test framework here. */
#pragma once

#include "common/codec/guard.h"
#include "common/hdf5/buffer.h"
#include "filters/list.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

uint64_t random_bits(uint64_t *state);
size_t random_below(uint64_t *state, size_t limit);
void random_bytes(uint64_t *state, uint8_t *bytes, size_t size);

/* A dataset with nothing ahead of the filter. */
struct h5press_chunk_form make_dataset(enum h5press_kind kind, size_t size, int rank,
                                       const uint64_t *chunk);

/* Any type, byte order, shuffling, fill and shape, with up to about `elements` elements. */
struct h5press_chunk_form random_dataset(uint64_t *state, size_t elements);

enum pattern {
    SMOOTH,
    ROUGH,
    NOISE,
    CONSTANT,
    BINARY_GRID,
    DECIMAL_DIVIDED,
    DECIMAL_MULTIPLIED,
    NEAR_DECIMAL,
    MOLECULES,
    SPARSE,
    SPIKY,
    TILED,
    FEW_VALUES,
    PATTERNS
};

/* A chunk in the dataset's layout, from malloc(). `specials` adds fills, NaN and the like. */
uint8_t *make_chunk(uint64_t *state, const struct h5press_chunk_form *dataset, enum pattern pattern,
                    bool specials);

/* The stored values for those user values. */
struct h5press_values configured(const struct h5press_filter *filter,
                                 const struct h5press_chunk_form *dataset, size_t count, int first,
                                 int second);

/* A copy in an allocation of exactly max(size, capacity) bytes, so sanitizers see any overrun. */
struct h5press_buffer buffer_of(const void *data, size_t size, size_t capacity);

/* Goes through the HDF5 contract and checks it: *buf_size on success, no change on failure. */
bool run_filter(const struct h5press_filter *filter, enum h5press_direction direction,
                const struct h5press_values *values, struct h5press_buffer *buffer,
                struct h5press_error *error);

/* Must succeed. The caller frees the data. */
struct h5press_buffer encoded(const struct h5press_filter *filter,
                              const struct h5press_values *values, const void *data, size_t size);

bool decodes_to(const struct h5press_filter *filter, const struct h5press_values *values,
                const void *stored, size_t size, size_t capacity, const void *expected,
                size_t expected_size);

/* Makes a predict chunk's checksum right for its contents. */
void mend_predict_checksum(uint8_t *chunk, size_t size);
