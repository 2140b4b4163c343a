/* The search for the scale that made some values. A poor find costs size, never correctness. */
#pragma once

#include "filters/predict/scaled/scale.h"

enum { MAX_CLUES = 256, FEWEST_CLUES = 3 };

/* Finite values that should share a scale. */
struct clues {
    bool narrow; /* they are float32, widened or not */
    size_t count;
    double at[MAX_CLUES];
};

/* Evenly spaced points: `origin`, and its sums with multiples of `step`. */
struct line {
    double origin;
    double step;
    double error; /* how far off the step may be */
};

/* The distance from a value to the next float. */
double h5press_last_place(double value, bool narrow);

/* Finds the widest spacing of the clues. It sorts them, and drops repeats and strays. */
bool h5press_find_line(struct clues *clues, struct line *line);

/*
 * The scale that gives most of those clues exactly. Returns true if its offset is theirs, and false
 * if it leaves that to a phase. At most `tries` guesses at the writer's own terms are tested.
 */
bool h5press_find_scale(const struct clues *clues, const struct line *line, size_t tries,
                        struct scale *scale);

enum fit { FIT_NONE, FIT_TOO_FINE, FIT_GOOD };

/* How a scale suits the clues, given the right phase. */
enum fit h5press_try_scale(const struct clues *clues, const struct scale *scale);

/* The shortest phase that gives the clues. GRIB's reference is a float32, so that is the true one,
 * and it takes about a byte. */
uint64_t h5press_find_phase(const struct clues *clues, const struct scale *scale);
