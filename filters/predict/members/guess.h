/* Finds likely members, from the data, in bytes that the stored values had no room to describe. */
#pragma once

#include "common/codec/members.h"
#include "filters/predict/members/columns.h"

enum { MAX_GUESSES = 256, FEWEST_RECORDS_TO_GUESS = 256 };

/* Where to look. All that is found is taken to have one byte order. */
struct unlisted {
    const struct table *table;
    const uint8_t *chunk;
    size_t offset; /* in the record; the bytes go on to its end */
    bool big_endian;
};

/* Fills `runs` with one or more single members, from the offset on. Returns their number. */
size_t h5press_guess_members(const struct unlisted *unlisted, struct h5press_run runs[MAX_GUESSES]);
