/*
 * Whether a variable is rounded. A rounding that names it is applied if that is possible at all.
 * One for many variables is meant for measurements, and leaves out those that it would harm.
 */
#pragma once

#include "filters/catalogue.h"
#include "lib/rules/reasons.h"
#include "lib/rules/survey.h"

/* A chunk index starts at about this size, so nothing smaller gains from chunks or rounding. */
#define H5PRESS_TINY (2 * KIB)

/* How a rounding came to be asked of a variable. */
enum h5press_aim { H5PRESS_FOR_ALL, H5PRESS_FOR_A_PATTERN, H5PRESS_FOR_THIS };

struct h5press_wish {
    struct h5press_rounding rounding;
    double share_of_range; /* if not 0, the error bound is this share of the variable's range */
    enum h5press_aim aim;
    struct h5press_compression codec; /* which is to store the values; none stands for gzip */
};

/* The variable's values, in blocks of about one size. The functions return false on failure. */
struct h5press_blocks {
    void *context;
    /* Sets the number of blocks and the bytes of one. */
    bool (*count)(void *context, uint64_t *blocks, uint64_t *bytes);
    /* Gives one block to h5press_survey_add(). They are numbered in the order of the values. */
    bool (*survey)(void *context, uint64_t index, struct h5press_survey *survey);
    /* Gives all values to h5press_add_data_to_ends(), in any order. */
    bool (*find_ends)(void *context, struct h5press_ends *ends);
};

struct h5press_case {
    const struct h5press_variable *variable;
    bool has_parts; /* its elements are complex numbers or arrays */
    int rank;
    const uint64_t *shape;
    enum h5press_reason convention; /* see conventions.h */
    struct h5press_blocks blocks;
    struct h5press_steps filtered; /* the roundings of the filters that it is stored with */
};

struct h5press_decision {
    struct h5press_rounding rounding; /* on the grid that suits the codec; none if it stays exact */
    enum h5press_reason reason;       /* if it stays exact */
    struct h5press_rounding suggestion; /* one that would suit it, if the wish is too coarse */
};

/* What stands against the wish, as far as can be told without the values. */
enum h5press_reason h5press_find_obstacle(const struct h5press_case *subject,
                                          const struct h5press_wish *wish);

/* Fails if one of the blocks' functions does, or else with the error set. */
bool h5press_decide(const struct h5press_case *subject, const struct h5press_wish *wish,
                    struct h5press_decision *decision, struct h5press_error *error);

/* Where a sample takes from one of an array's equal parts, from 0 up to 1. The place moves on with
 * each part, so that the sample does not keep hitting the same level or month. */
double h5press_place_in_part(uint64_t part, double first_place);
