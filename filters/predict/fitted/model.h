/*
 * The model of a grid: how a cell is predicted from earlier ones, and which table codes what the
 * prediction misses. The encoder fits it, and the chunk holds it. docs/predict-format.md has the
 * arithmetic.
 *
 * Taps hold differences, as pairs of 16 bits, because one instruction weighs two of those. At an
 * edge or a coast a difference is 0, which does little harm.
 */
#pragma once

#include "filters/predict/fitted/layout.h"

enum {
    NEIGHBOURS = 4, /* the nearest cells, which give the base and the context */
    MAX_TAPS = 16,
    MAX_WEIGHT_SETS = 32,
    MAX_SHIFT = 24,
    MAX_ERROR_GAIN = 12,
    ACTIVITY_WEIGHT_BITS = 8,
    MAX_ACTIVITY = 32767,
    FRACTION_BITS = 3, /* predictions and errors are in eighths */
};

/*
 * The weights of a range of lines, since model levels differ and the first plane has none before
 * it. Each pair matches a pair that is remembered of a cell.
 */
struct weight_set {
    uint32_t first_line;
    uint8_t activity[NEIGHBOURS][2]; /* of a neighbour's error, and of its own activity */
    int16_t taps[MAX_TAPS][2];       /* of a cell's differences from neighbours 0 and 1 */
};

struct model {
    bool predicted; /* if not, the words are counts, coded as they are */
    bool has_exceptions;
    struct tap neighbours[NEIGHBOURS];
    unsigned error_shift;      /* low bits of an error that are dropped */
    unsigned error_gain;       /* zero bits that are then appended */
    unsigned difference_shift; /* low bits of a difference that are dropped */
    unsigned weight_shift;     /* a tap's weights have this many fraction bits, and 3 more */
    unsigned tap_count;
    struct tap taps[MAX_TAPS];
    unsigned set_count;
    struct weight_set sets[MAX_WEIGHT_SETS];
};

void h5press_model_write(struct writer *out, const struct model *model);

/* Returns whether the model is valid. */
bool h5press_model_read(struct reader *in, const struct layout *layout, struct model *model);

/* The longest reach of its taps and neighbours. */
size_t h5press_model_reach(const struct model *model, const struct layout *layout);
