/* What predict keeps in a dataset's filter values. stored_values.c gives the layouts. */
#pragma once

#include "common/codec/rounding.h"
#include "filters/predict/format/header.h"

enum predict_level { LEVEL_FAST = 1, LEVEL_SMALL = 2 };

/* The user's values. */
struct predict_settings {
    struct h5press_rounding rounding;
    enum predict_level level;
    struct h5press_rounding grid; /* if lossless: what the floats are said to be rounded to */
};

/* The array that every chunk of the dataset holds, as set_local saw it. */
struct predict_array {
    struct h5press_element element;
    bool size_is_exact; /* no filter ahead changes a chunk's size */
    unsigned rank;
    size_t shape[MAX_AXES];
    size_t count; /* the product of the shape */
    size_t bytes;
};

/* Reads and checks the values that the user gives, which come first in every layout. */
bool h5press_predict_read_settings(const unsigned *values, size_t count,
                                   struct predict_settings *settings, struct h5press_error *error);

/* Returns false if the values are not of a known layout, as when HDF5 has skipped set_local. */
bool h5press_predict_read_array(const unsigned *values, size_t count, struct predict_array *array);

/* Returns false unless the values list members, and do so for elements like this one. */
bool h5press_predict_read_members(const unsigned *values, size_t count,
                                  const struct h5press_element *element,
                                  struct h5press_members *members);

/* For the descriptor. */
struct h5press_values h5press_predict_user_values(int level, struct h5press_rounding rounding);
void h5press_predict_tell_grid(struct h5press_values *values, struct h5press_rounding grid);
struct h5press_rounding h5press_predict_rounding(const unsigned *values, size_t count);
bool h5press_predict_configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                               struct h5press_error *error);
