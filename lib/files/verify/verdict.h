/* What a comparison of two files has found. */
#pragma once

#include "lib/files/model/record.h"

struct h5press_difference {
    char *path; /* in the first file */
    char *text;
};

/* A dataset that is the same but for its rounding. */
struct h5press_rounded {
    char *path;
    struct h5press_steps claim;
    double largest_error;
};

struct h5press_verdict {
    struct h5press_difference *differences;
    size_t count;
    struct h5press_rounded *rounded;
    size_t rounded_count;
    size_t datasets;
    size_t changed; /* datasets whose values differ */
    double largest_error;
};

#define SCOPED_VERDICT __attribute__((cleanup(h5press_verdict_free))) struct h5press_verdict
void h5press_verdict_free(struct h5press_verdict *verdict);
