/*
 * The state that the parts of a comparison share. Every part returns false only if it cannot
 * compare, with the error set. A difference is noted in the verdict, and the work goes on.
 */
#pragma once

#include "common/codec/rounding.h"
#include "tools/file/values.h"
#include "tools/stream/walk.h"
#include "tools/verify/verdict.h"

struct h5press_verifier {
    struct h5press_pairing pairing;
    const struct h5press_rounding *roundings; /* if the second file was just made with them */
    bool exact;
    struct h5press_resources *resources;
    struct h5press_verdict *verdict;
    size_t object; /* the one at hand, in the first file */
    struct h5press_error *error;
};

/* Notes a difference in the object at hand. */
void h5press_differs(const struct h5press_verifier *verifier, const char *format, ...)
    PRINTF_LIKE(2, 3);
