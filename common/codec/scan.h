/* Passes over the floats of a chunk, in any byte order, shuffled or not. */
#pragma once

#include "common/codec/element.h"
#include "common/codec/scan_kernel.h"

/* A chunk is taken a strip at a time, which stays in the first-level cache. */
enum { H5PRESS_STRIP_BYTES = 8 * KIB };

struct h5press_strip {
    size_t first;
    size_t count;
    const uint8_t *values; /* in this machine's byte order */
    _Alignas(64) uint8_t room[H5PRESS_STRIP_BYTES];
};

/* Moves on to the next strip of a chunk of `count` floats, if there is one. */
bool h5press_next_strip(const struct h5press_element *element, const uint8_t *chunk, size_t count,
                        struct h5press_strip *strip);

/* For `EACH_STRIP(strip, element, chunk, count) { ... }`. The room is left as it is, for speed. */
#define EACH_STRIP(strip, element, chunk, total)                                                   \
    struct h5press_strip strip;                                                                    \
    for ((strip).first = (strip).count = 0; h5press_next_strip(element, chunk, total, &(strip));)

enum { H5PRESS_MOST_COLUMNS = H5PRESS_ROW_BYTES / sizeof(float) };

/* The extremes of each column. A column without values has infinities. */
struct h5press_columns {
    size_t count;
    double lowest[H5PRESS_MOST_COLUMNS];
    double highest[H5PRESS_MOST_COLUMNS];
};

/* Of the values that lie strictly inside the interval, and are not the fill. */
struct h5press_columns h5press_scan_columns(const struct h5press_element *element,
                                            const uint8_t *chunk, size_t count,
                                            struct h5press_interval inside);

/* Counts how often each of `wanted` numbers, none of them zero, occurs. */
void h5press_tally(const struct h5press_element *element, const uint8_t *chunk, size_t count,
                   const double *numbers, size_t wanted, size_t *counts);
