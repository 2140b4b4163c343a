/*
 * METHOD_RANKS: a table of the distinct values, and each element's place in it. Both are bodies. It
 * suits normalised counts, identifiers and calibrated recordings. The table is made only if a
 * sample suggests that it might beat the body at hand.
 */
#pragma once

#include "filters/predict/body_coder.h"

/* What a sample shows of how a chunk's values recur. */
struct recurrence {
    bool are_few; /* a table might pay */
    bool recur; /* values that lie on no grid come again, though they may be too many for a table */
    bool recur_nearby; /* many equal one shortly before them, however many there are in all */
};

/* `header` and `size` are those of the body to beat. */
struct recurrence h5press_survey_values(const struct source *source, const struct header *header,
                                        size_t size);

/* Replaces the body at `out` if that is a clear gain on *size, which it then updates. */
bool h5press_ranks_encode(const struct body_coder *others, const struct h5press_call *call,
                          const struct source *source, const struct header *array,
                          enum predict_level level, uint8_t *out, size_t *size);

/* Checks both bodies as far as h5press_body_open() does. */
bool h5press_ranks_check(const struct body_coder *others, const struct header *header,
                         struct reader payload, struct h5press_error *error);
bool h5press_ranks_decode(const struct body_coder *others, const struct h5press_call *call,
                          const struct header *header, struct reader *in, uint8_t *out);
