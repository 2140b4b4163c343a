/* The loops behind scan.h and guard.h. All floats are in this machine's byte order. */
#pragma once

#include "common/kernels/kernel.h"

struct h5press_interval {
    double low;
    double high;
};

/* The chunk is seen as rows of this many bytes, whatever the CPU. */
enum { H5PRESS_ROW_BYTES = 128 };

struct scan_plan {
    size_t size;
    bool is_bounded; /* only values strictly `inside` count; otherwise infinities do too */
    struct h5press_interval inside;
    bool has_fill;
    uint64_t fill;
    /* The extremes so far, as a row of floats each. */
    uint8_t lowest[H5PRESS_ROW_BYTES];
    uint8_t highest[H5PRESS_ROW_BYTES];
};

/* Takes in values that start a row. */
DECLARE_KERNEL(void, h5press_scan_extremes,
               (struct scan_plan * plan, const uint8_t *values, size_t count))

/* Of at most a strip. */
DECLARE_KERNEL(size_t, h5press_count_equal,
               (uint64_t bits, const uint8_t *values, size_t count, size_t size))

/*
 * Writes each `rounded` value to `out`, or else its `original`: if that is the marker or does not
 * lie strictly inside the interval, or if the rounded one lies outside. `out` may be either.
 */
DECLARE_KERNEL(void, h5press_choose_rounded,
               (struct h5press_interval inside, double marker, const uint8_t *original,
                const uint8_t *rounded, uint8_t *out, size_t count, size_t size))
