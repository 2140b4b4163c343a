/*
 * The record of a dataset's rounding: the text attribute h5press_rounding, which lists the steps in
 * order, as in "digits=3 bits=8". No library acts on it.
 *
 * netCDF has an attribute for each kind of rounding too, but its libraries obey those when they
 * write, and can then turn missing values into data. They are always read, and written only where
 * that cannot happen.
 */
#pragma once

#include "common/codec/rounding.h"
#include "lib/files/model/dataset.h"

#define H5PRESS_RECORD_ATTRIBUTE "h5press_rounding"

enum { H5PRESS_MAX_STEPS = 16, H5PRESS_MAX_STEP_TEXT = 32 };

/* Roundings, each applied to the result of the one before. */
struct h5press_steps {
    size_t count;
    struct h5press_rounding at[H5PRESS_MAX_STEPS];
};

struct h5press_record {
    struct h5press_steps steps;
    bool is_own;        /* h5press_rounding is there; netCDF's attributes alone give no order */
    bool is_unreadable; /* h5press_rounding holds something that this version does not know */
};

/* From h5press_rounding, then netCDF's and CF's attributes. No steps if there are none. */
struct h5press_record h5press_record_read(hid_t dataset);

/* Adds the record, and netCDF's attribute if it is harmless, to `copy`, which must have neither. */
bool h5press_record_write(const struct h5press_open_dataset *source, hid_t copy,
                          const struct h5press_steps *steps, struct h5press_error *error);

/* Whether the attribute is one of those that h5press_record_write() may add. */
bool h5press_record_writes(const char *name);

/* Whether `later` could be the record of a copy of `earlier`'s dataset, rounded further or not. */
bool h5press_record_continues(const struct h5press_record *later,
                              const struct h5press_record *earlier);

/* Whether this rounding would add its error to that of a finer one, or one of another kind. */
bool h5press_rounds_again(hid_t dataset, struct h5press_rounding rounding);

bool h5press_steps_contain(const struct h5press_steps *steps, struct h5press_rounding step);

/* Whether one of the steps is of this kind and at least as coarse, so that it changes nothing. */
bool h5press_steps_cover(const struct h5press_steps *steps, struct h5press_rounding step);

/* The coarsest step, if all are of one kind; otherwise no rounding. */
struct h5press_rounding h5press_coarsest_step(const struct h5press_steps *steps);

/* Adds a step, unless it is there already. Returns false if there is no room. */
bool h5press_steps_add(struct h5press_steps *steps, struct h5press_rounding step);

/* Such as "3", or for an error bound "0.01". */
struct h5press_precision_text {
    char text[H5PRESS_MAX_STEP_TEXT];
};
struct h5press_precision_text h5press_format_precision(struct h5press_rounding step);

/* As the record spells them. */
struct h5press_steps_text {
    char text[H5PRESS_MAX_STEPS * H5PRESS_MAX_STEP_TEXT];
};
struct h5press_steps_text h5press_format_steps(const struct h5press_steps *steps);
