/*
 * The record of a dataset's rounding: the text attribute h5press_rounding, which lists the steps in
 * order, as in "digits=3 bits=8". No library acts on it.
 *
 * netCDF has an attribute for each kind of rounding too, but its libraries obey those, and round
 * whatever is later derived from the variable. So they are read, and never written.
 */
#pragma once

#include "common/codec/rounding.h"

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

/* Take in an attribute, if it is h5press_rounding or netCDF's or CF's. A record starts zeroed. */
void h5press_record_note_text(struct h5press_record *record, const char *name, const char *text);
void h5press_record_note_number(struct h5press_record *record, const char *name, double number);

/* Whether the attribute is h5press_rounding, or one of netCDF's two. */
bool h5press_record_replaces(const char *name);

/* Adds a step, unless it is there and still holds. Fails if the record is unreadable or full. */
bool h5press_record_extend(struct h5press_record *record, struct h5press_rounding step,
                           struct h5press_error *error);

/* Whether `later` could be the record of a copy of `earlier`'s dataset, rounded further or not. */
bool h5press_record_continues(const struct h5press_record *later,
                              const struct h5press_record *earlier);

bool h5press_steps_contain(const struct h5press_steps *steps, struct h5press_rounding step);

/* The steps that `others` lacks, or has fewer times. */
struct h5press_steps h5press_steps_without(const struct h5press_steps *steps,
                                           const struct h5press_steps *others);

/* Whether the steps leave values on this one's grid, so that it changes nothing. */
bool h5press_steps_cover(const struct h5press_steps *steps, struct h5press_rounding step);

/* The coarsest step, if all are of one kind; otherwise no rounding. */
struct h5press_rounding h5press_coarsest_step(const struct h5press_steps *steps);

/* Adds a step, unless it is there already or there is no room. */
void h5press_steps_add(struct h5press_steps *steps, struct h5press_rounding step);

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
