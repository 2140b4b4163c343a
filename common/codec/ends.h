/* The lowest and the highest of some floats, and the markers that show among them. */
#pragma once

#include "common/codec/rounding.h"
#include "common/codec/scan.h"

/* Up to four markers are found on each side, so a fifth value must show where the data starts. */
enum { H5PRESS_END_LENGTH = 5 };

enum h5press_side { H5PRESS_LOW, H5PRESS_HIGH, H5PRESS_SIDES };

/*
 * Distinct finite values, from the outside inwards. The high side holds them negated, so that both
 * sides ascend and one piece of code serves either. With few values, both hold the same ones.
 * It starts zeroed.
 */
struct h5press_ends {
    size_t length;
    double at[H5PRESS_SIDES][H5PRESS_END_LENGTH];
    /* From h5press_find_ends(): the value may be repeated, as it is in several columns. */
    bool is_repeated[H5PRESS_SIDES][H5PRESS_END_LENGTH];
};

/* Turns a value into the form in which a side holds it, or back. */
static inline double h5press_on_side(enum h5press_side side, double value)
{
    return side == H5PRESS_HIGH ? -value : value;
}

/* Whether the value lies too far inside to be of interest: a quick test ahead of the next call. */
static inline bool h5press_is_between_ends(const struct h5press_ends *ends, double value)
{
    return ends->length == H5PRESS_END_LENGTH &&
           value >= ends->at[H5PRESS_LOW][H5PRESS_END_LENGTH - 1] &&
           -value >= ends->at[H5PRESS_HIGH][H5PRESS_END_LENGTH - 1];
}

void h5press_ends_add(struct h5press_ends *ends, double value);

/* Adds the extremes of each column, among the floats that are strictly inside and not the fill. */
struct h5press_columns h5press_ends_scan(struct h5press_ends *ends,
                                         const struct h5press_element *element,
                                         const uint8_t *chunk, size_t count,
                                         struct h5press_interval inside);

/* The ends of a chunk, without its fill. They are exact up to the first value that is no marker. */
void h5press_find_ends(const struct h5press_element *element, const uint8_t *chunk, size_t count,
                       struct h5press_rounding rounding, struct h5press_ends *ends);

/* Whether the number is written as markers are: in one digit, as -9.99 and -888.8 are, or as huge
 * as 1e20. */
bool h5press_is_spelt_as_marker(double value);

/*
 * How many values of each side are markers: those that are spelt so, and those that stand further
 * from the rest than the rest is wide. Where the values are few and all stand apart, the two counts
 * can add up to all of them. They are the ends of `count` values.
 *
 * Distances are taken after `rounding`, for floats of `size` bytes, so that values which have been
 * rounded show the same markers again.
 */
struct h5press_marker_counts {
    size_t on[H5PRESS_SIDES];
};
struct h5press_marker_counts h5press_count_markers(const struct h5press_ends *ends, size_t count,
                                                   struct h5press_rounding rounding, size_t size);

/* The range without the markers. It has a width if there are two values, and is empty for none. */
struct h5press_interval h5press_range_of_data(const struct h5press_ends *ends);
