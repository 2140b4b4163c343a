/* The two roundings that quantize, bitround, predict and repack share. docs/rounding.md has both.
 */
#pragma once

#include "common/codec/element.h"
#include "common/codec/error.h"

/* The numbers are predict's modes. */
enum h5press_rounding_kind { H5PRESS_ROUND_NONE, H5PRESS_ROUND_DIGITS, H5PRESS_ROUND_BITS };

struct h5press_rounding {
    enum h5press_rounding_kind kind;
    int precision; /* decimal places, or mantissa bits */
};

#define H5PRESS_NO_ROUNDING ((struct h5press_rounding){H5PRESS_ROUND_NONE, 0})

/* Checks the precision against the kind's range. */
bool h5press_rounding_check(struct h5press_rounding rounding, struct h5press_error *error);

/* Rounding to `digits` decimal places gives multiples of 2 to the minus this power. */
int h5press_log2_scale(int digits);

/*
 * Rounds `count` floats in this machine's byte order from `in` to `out`, which may be the same.
 * Only the element's size and fill are used. The caller holds the default float environment.
 */
void h5press_round_native(struct h5press_rounding rounding, const struct h5press_element *element,
                          uint8_t *out, const uint8_t *in, size_t count);

/* Rounds a chunk in place, whatever its byte order and shuffling. Other kinds stay as they are. */
void h5press_round_chunk(struct h5press_rounding rounding, const struct h5press_element *element,
                         uint8_t *chunk, size_t bytes);
