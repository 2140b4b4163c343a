/* What a float variable's type and attributes say of its values, and rounding that heeds that. */
#pragma once

#include "common/codec/ends.h"
#include "common/codec/members.h"
#include "lib/rules/record.h"

/* What netCDF leaves in unwritten floats, and its readers take for missing without a _FillValue. */
#define NETCDF_DEFAULT_FILL 9.9692099683868690e+36

enum { H5PRESS_MAX_MARKERS = 64 };

struct h5press_variable {
    struct h5press_parts floats; /* with the fill that a filter sees */
    bool zero_is_fill; /* zero is HDF5's default too, and is then far more often a value */
    /* Other values that mean "no data". Each is an interval with both ends, because a float32
     * attribute stands for every float64 that rounds to it. */
    size_t marker_count;
    struct h5press_interval markers[H5PRESS_MAX_MARKERS];
    struct h5press_interval valid; /* all values outside it mean "no data" too */
    bool has_range_text;
    double scale; /* readers see stored * scale + offset */
    double offset;
    struct h5press_record record;
    bool states_extremes; /* see enum h5press_statement */
};

/* A variable with no attributes so far. */
struct h5press_variable h5press_variable_of(struct h5press_parts floats, bool zero_is_fill);

enum h5press_statement {
    H5PRESS_STATES_NOTHING, /* that the rules need */
    H5PRESS_STATES_MISSING,
    H5PRESS_STATES_CODE, /* a marker that means something else than "missing" */
    H5PRESS_STATES_VALID_MIN,
    H5PRESS_STATES_VALID_MAX,
    H5PRESS_STATES_VALID_RANGE,
    H5PRESS_STATES_SCALE,
    H5PRESS_STATES_OFFSET,
    /* A rounding leaves these false. */
    H5PRESS_STATES_RECORD,    /* h5press_rounding, and netCDF's two that it takes the place of */
    H5PRESS_STATES_PRECISION, /* another program's record of its rounding */
    H5PRESS_STATES_EXTREMES,  /* the least or greatest value */
};
enum h5press_statement h5press_attribute_states(const char *name);

/* Whether an attribute must go when the record gains a rounding, or is only written anew. */
bool h5press_outdates(const struct h5press_record *earlier, struct h5press_rounding rounding,
                      const char *name, bool is_text);

/* Takes in one number of an attribute, or one string, which may hold numbers as text. */
void h5press_variable_note_number(struct h5press_variable *variable, const char *name, size_t index,
                                  double number, bool is_float32);
void h5press_variable_note_text(struct h5press_variable *variable, const char *name,
                                const char *text);

/* Whether it declares missing values that a filter would not know of. */
bool h5press_has_markers(const struct h5press_variable *variable);

bool h5press_is_marker(const struct h5press_variable *variable, double value);

/* Whether a reader takes the value for missing: it is a marker, or outside the valid range. */
bool h5press_is_missing(const struct h5press_variable *variable, double value);

/* Whether float number `index` of some elements is finite, and neither a fill nor missing. */
bool h5press_is_data(const struct h5press_variable *variable, size_t index, double value);

/* Rounds whole elements in place. None becomes missing, or stops being so. */
void h5press_round_declared(const struct h5press_variable *variable,
                            const struct h5press_guarded *guarded, uint8_t *elements, size_t bytes);

/* The same for a whole chunk, with its guard. */
void h5press_round_values(const struct h5press_variable *variable, struct h5press_rounding rounding,
                          uint8_t *elements, size_t bytes);

/* Adds the floats of whole elements that are data. */
void h5press_add_data_to_ends(const struct h5press_variable *variable, const uint8_t *elements,
                              size_t bytes, struct h5press_ends *ends);

/*
 * What a stated least or greatest value becomes, in the readers' units. It is rounded, unless
 * the ends of the rounded values, if they are given, show that it was spared.
 */
double h5press_restate_extreme(const struct h5press_variable *variable,
                               struct h5press_rounding rounding, const struct h5press_ends *rounded,
                               double extreme);
