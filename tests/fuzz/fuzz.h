#pragma once

#include "filters/predict/format/cursor.h"
#include "tests/helpers/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Decodes in a tight buffer and in a roomy one. The outcome must be the same. */
static inline bool decode_both_ways(const struct h5press_filter *filter,
                                    const struct h5press_values *values, const uint8_t *stored,
                                    size_t size, size_t capacity, struct h5press_buffer *result)
{
    struct h5press_error error;
    struct h5press_buffer roomy = buffer_of(stored, size, capacity);
    *result = buffer_of(stored, size, size);
    bool ok = run_filter(filter, H5PRESS_DECODE, values, result, &error);
    REQUIRE(ok == run_filter(filter, H5PRESS_DECODE, values, &roomy, &error));
    REQUIRE(roomy.size == result->size && memcmp(roomy.data, result->data, roomy.size) == 0);
    free(roomy.data);
    return ok;
}
