/* Round trips through predict, for its C tests. Each result's data is from malloc(). */
#pragma once

#include "common/kernels/cpu.h"
#include "tests/helpers/predict_values.h"
#include "tests/helpers/testing.h"

/* The stored chunk, which must decode to the rounded one. */
static inline struct h5press_buffer predict_round_trip(const struct h5press_chunk_form *form,
                                                       const uint8_t *chunk,
                                                       enum predict_level level,
                                                       struct h5press_rounding rounding)
{
    const struct h5press_filter *filter = &h5press_predict_filter;
    size_t bytes = form->chunk_bytes;
    struct h5press_values values = predict_values(form, level, rounding);
    struct h5press_buffer stored = encoded(filter, &values, chunk, bytes);
    uint8_t *rounded = buffer_of(chunk, bytes, 0).data;
    h5press_round_chunk(rounding, &form->element, rounded, bytes);
    assert_true(decodes_to(filter, &values, stored.data, stored.size, 0, rounded, bytes));
    free(rounded);
    return stored;
}

/* The same in scalar and then in vector code, which must write the same bytes. */
static inline struct h5press_buffer round_trip_in_both_sets(const struct h5press_chunk_form *form,
                                                            const uint8_t *chunk,
                                                            enum predict_level level,
                                                            struct h5press_rounding rounding)
{
    h5press_simd_allow(false);
    struct h5press_buffer scalar = predict_round_trip(form, chunk, level, rounding);
    h5press_simd_allow(true);
    struct h5press_buffer vector = predict_round_trip(form, chunk, level, rounding);
    assert_int_equal(scalar.size, vector.size);
    assert_memory_equal(scalar.data, vector.data, scalar.size);
    free(scalar.data);
    return vector;
}

static inline enum method method_of(struct h5press_buffer stored)
{
    return ((const uint8_t *)stored.data)[METHOD_AT];
}

/* A chunk of any pattern, with or without special values. From malloc(). */
static inline uint8_t *random_chunk(uint64_t *seed, const struct h5press_chunk_form *form)
{
    bool specials = random_below(seed, 2);
    return make_chunk(seed, form, (enum pattern)random_below(seed, PATTERNS), specials);
}

/* None, or to decimal places or mantissa bits, with a precision below `limit`. */
static inline struct h5press_rounding random_rounding(uint64_t *seed, size_t limit)
{
    enum h5press_rounding_kind kind = (enum h5press_rounding_kind)random_below(seed, 3);
    return (struct h5press_rounding){kind, (int)random_below(seed, limit)};
}
