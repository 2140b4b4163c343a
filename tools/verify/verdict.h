/* What a comparison of two files has found. */
#pragma once

#include "lib/rules/record.h"
#include "tools/file/h5.h"
#include "tools/verify/loss.h"

struct h5press_difference {
    char *path; /* in the first file */
    char *text;
    bool unless_second_is_original; /* see h5press_settle_records() */
};

/* A dataset that both files have. */
struct h5press_paired {
    char *path;
    struct h5press_steps rounding; /* no steps unless it is the same but for that rounding */
    struct h5press_loss loss;
};

struct h5press_verdict {
    struct h5press_difference *differences;
    size_t count;
    struct h5press_paired *paired;
    size_t paired_count;
    size_t rounded_count;
    size_t datasets;
    size_t changed; /* datasets whose values differ */
    double largest_error;
    bool has_bounds;
    bool second_is_original; /* some values of the first file were rounded from the second's */
};

#define SCOPED_VERDICT __attribute__((cleanup(h5press_verdict_free))) struct h5press_verdict
void h5press_verdict_free(struct h5press_verdict *verdict);

/* Adds a difference, with a copy of the path. */
void h5press_note_difference(struct h5press_verdict *verdict, const char *path, const char *format,
                             ...) PRINTF_LIKE(3, 4);

/* Adds the dataset, with a copy of its path. */
void h5press_note_paired(struct h5press_verdict *verdict, const struct h5press_paired *dataset);

/*
 * A dataset whose values were round already differs from its original only by its record, just as
 * it does from a copy that has lost the record. The other datasets tell which the second file is.
 * Call this after the last of them: if it is the original, those differences are withdrawn.
 */
void h5press_settle_records(struct h5press_verdict *verdict);
