/* What the rules need to know of a variable's values, gathered block by block from a sample. */
#pragma once

#include "lib/rules/variable.h"

#include "common/codec/filter.h"

/* Values in memory, as a dense array of the variable's own type. */
struct h5press_block {
    const uint8_t *values;
    int rank;
    uint64_t shape[H5PRESS_RANK_LIMIT];
};

enum { H5PRESS_MOST_PICKS = 16384, H5PRESS_PIECE_BYTES = 128 * 1024 };

/* All but `piece` are of the values that are data. */
struct h5press_survey {
    const struct h5press_variable *variable;
    struct h5press_ends ends;
    struct h5press_ends fractions; /* the first few values that are not whole */
    /* From one value to the next, in the order of the blocks. */
    bool rises;
    bool falls;
    bool repeats;
    double last;
    /* Values other than zero, about one in `spacing`. */
    size_t pick_count;
    double picks[H5PRESS_MOST_PICKS];
    uint64_t spacing;
    uint64_t to_next_pick;
    uint64_t random;
    /* The stretch of a block with the most changes, to try a codec on. */
    struct h5press_block piece;
    size_t piece_changes;
    uint8_t piece_values[H5PRESS_PIECE_BYTES];
};

/* For a variable whose elements are plain floats. */
void h5press_survey_start(struct h5press_survey *survey, const struct h5press_variable *variable);

void h5press_survey_add(struct h5press_survey *survey, const struct h5press_block *block);

/* The middle half of a few distinct picks, which lies well within the bulk and is quicker to find.
 * It has no width if they are too few to tell. */
struct h5press_interval h5press_survey_middle(const struct h5press_survey *survey);

/* The range of the values without markers and outliers. It sorts the picks, so it comes last. */
struct h5press_interval h5press_survey_bulk(struct h5press_survey *survey);
