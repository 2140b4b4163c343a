/* The grids that floats are rounded to. guard.h rounds a chunk to them. See docs/rounding.md. */
#pragma once

#include "common/codec/element.h"
#include "common/codec/error.h"

/* The numbers are predict's modes. */
enum h5press_rounding_kind {
    H5PRESS_ROUND_NONE,
    H5PRESS_ROUND_DIGITS,
    H5PRESS_ROUND_BITS,
    H5PRESS_ROUND_ERROR
};

struct h5press_rounding {
    enum h5press_rounding_kind kind;
    /* Decimal places, mantissa bits, or the bits of a float32 that bounds the error. */
    int precision;
};

#define H5PRESS_NO_ROUNDING ((struct h5press_rounding){H5PRESS_ROUND_NONE, 0})

/* Checks the precision against the kind's range. */
bool h5press_rounding_check(struct h5press_rounding rounding, struct h5press_error *error);

/* Whether it is no rounding, or keeps all the bits of floats of `size` bytes. */
bool h5press_changes_nothing(struct h5press_rounding rounding, size_t size);

/* Rounding within `bound`, which is cut to the float32 that is not above it. It is not checked. */
struct h5press_rounding h5press_rounding_within(double bound);

/* The bound of a rounding of kind H5PRESS_ROUND_ERROR. */
double h5press_error_bound(struct h5press_rounding rounding);

/* The grid of such a rounding, for floats of `size` bytes: just under twice the bound. */
double h5press_error_step(struct h5press_rounding rounding, size_t size);

/* A step has at most this many significant bits, so that its multiples are mostly exact. */
enum { H5PRESS_STEP_BITS = 8 };

/* Cuts an error bound to a power of two, whose grid leaves low bits zero for any codec to use.
 * The other kinds have such grids already, and stay as they are. */
struct h5press_rounding h5press_with_binary_step(struct h5press_rounding rounding);

/* Rounding to `digits` decimal places gives multiples of 2 to the minus this power. */
int h5press_log2_scale(int digits);

/*
 * Rounds `count` floats in this machine's byte order from `in` to `out`, which may be the same.
 * Only the element's size and fill are used. The caller holds the default float environment.
 */
void h5press_round_native(struct h5press_rounding rounding, const struct h5press_element *element,
                          uint8_t *out, const uint8_t *in, size_t count);

/* The same for one number, as a float of `size` bytes. */
double h5press_round_number(struct h5press_rounding rounding, double value, size_t size);

/* The distance between the grid's points around a value; 0 for no rounding. */
double h5press_step_near(struct h5press_rounding rounding, double value, size_t size);
