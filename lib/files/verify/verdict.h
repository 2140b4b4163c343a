/* What a comparison of two files has found. */
#pragma once

#include "lib/files/model/record.h"
#include "lib/files/verify/loss.h"

struct h5press_difference {
    char *path; /* in the first file */
    char *text;
};

/* A dataset that both files have. */
struct h5press_compared {
    char *path;
    struct h5press_steps claim; /* no steps unless it is the same but for that rounding */
    struct h5press_loss loss;
};

struct h5press_verdict {
    struct h5press_difference *differences;
    size_t count;
    struct h5press_compared *compared;
    size_t compared_count;
    size_t rounded_count;
    size_t datasets;
    size_t changed; /* datasets whose values differ */
    double largest_error;
};

#define SCOPED_VERDICT __attribute__((cleanup(h5press_verdict_free))) struct h5press_verdict
void h5press_verdict_free(struct h5press_verdict *verdict);

/* Adds the dataset, with a copy of its path. */
bool h5press_note_compared(struct h5press_verdict *verdict, const struct h5press_compared *dataset,
                           struct h5press_error *error);
