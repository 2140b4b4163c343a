/* What the fuzz targets for predict share. */
#pragma once

#include "common/codec/heap_ids.h"
#include "common/kernels/cpu.h"
#include "tests/fuzz/fuzz.h"
#include "tests/helpers/predict_values.h"

#include <math.h>

enum { ROUNDING_KINDS = H5PRESS_ROUND_ERROR + 1 };

/* A valid rounding for any two numbers. */
static inline struct h5press_rounding choose_rounding(uint64_t mode, uint64_t precision)
{
    enum { BIT_CHOICES = 65 };
    enum h5press_rounding_kind kind = (enum h5press_rounding_kind)(mode % ROUNDING_KINDS);
    if (kind == H5PRESS_ROUND_ERROR)
        return h5press_rounding_within(pow(1.3, (int8_t)precision));
    return (struct h5press_rounding){
        kind, kind == H5PRESS_ROUND_DIGITS ? (int8_t)precision : (int)(precision % BIT_CHOICES)};
}

/*
 * Makes the checksum fit any bytes. Scalar and vector kernels must then both refuse them, or decode
 * them alike. A chunk that claims more than `most_bytes` is skipped, as it would only take time.
 */
static inline void decode_with_both_kernels(const uint8_t *stored, size_t size, size_t most_bytes)
{
    const struct h5press_filter *filter = &h5press_predict_filter;
    struct h5press_buffer chunk = buffer_of(stored, size, size);
    mend_predict_checksum(chunk.data, size);

    struct h5press_error error;
    struct h5press_estimate estimate = {0, false};
    struct h5press_values values = {0};
    if (filter->estimate(&(struct h5press_call){.error = &error}, chunk.data, size, &estimate) &&
        estimate.bytes <= most_bytes) {
        struct h5press_buffer vector;
        h5press_simd_allow(true);
        bool ok = decode_both_ways(filter, &values, chunk.data, size, estimate.bytes, &vector);
        h5press_simd_allow(false);
        REQUIRE(ok == run_filter(filter, H5PRESS_DECODE, &values, &chunk, &error));
        REQUIRE(chunk.size == vector.size && memcmp(chunk.data, vector.data, chunk.size) == 0);
        free(vector.data);
    }
    free(chunk.data);
}

/*
 * Reads a count and that many edits from the input, and makes them. An edit is a byte to XOR and a
 * position, which is a varint: chunks have their headers first, and those are reached most often.
 */
static inline void edit_bytes(struct reader *in, uint8_t *bytes, size_t size)
{
    for (uint64_t left = get_le(in, 1); left > 0 && !in->failed; left--) {
        uint8_t flips = (uint8_t)get_le(in, 1);
        bytes[get_varint(in) % size] ^= flips;
    }
}

/* How one array is coded. */
struct trial {
    struct h5press_chunk_form dataset;
    enum predict_level level;
    struct h5press_rounding rounding;
    bool encodes_with_vectors, decodes_with_vectors;
};

/*
 * Makes the input's edits to `chunk`, which must then come back, rounded. Any further edits damage
 * the stored chunk. Frees `chunk`.
 */
static inline void round_trip_and_damage(const struct trial *trial, uint8_t *chunk,
                                         struct reader *in)
{
    const struct h5press_filter *filter = &h5press_predict_filter;
    const struct h5press_element *element = &trial->dataset.element;
    size_t bytes = trial->dataset.chunk_bytes;
    if (bytes > MIB) { /* a rare seed gives many long axes, which would only take time */
        free(chunk);
        return;
    }
    edit_bytes(in, chunk, bytes);

    struct h5press_values values = predict_values(&trial->dataset, trial->level, trial->rounding);
    h5press_simd_allow(trial->encodes_with_vectors);
    struct h5press_buffer stored = encoded(filter, &values, chunk, bytes);
    h5press_simd_allow(trial->decodes_with_vectors);
    if (!h5press_holds_heap_ids(element, chunk, bytes))
        h5press_round_chunk(trial->rounding, element, chunk, bytes);
    REQUIRE(decodes_to(filter, &values, stored.data, stored.size, 0, chunk, bytes));

    if (bytes_left(in) > 0) {
        edit_bytes(in, stored.data, stored.size);
        decode_with_both_kernels(stored.data, stored.size, 2 * bytes);
    }
    free(stored.data);
    free(chunk);
}
