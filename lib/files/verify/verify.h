/* Compares two files: structure, attributes and values. Chunks and filters may differ. */
#pragma once

#include "lib/files/model/values.h"
#include "lib/files/repack/plan.h"

struct h5press_difference {
    const char *path; /* in the first file's inventory */
    char *text;
};

struct h5press_verdict {
    struct h5press_difference *differences;
    size_t count;
    size_t datasets;
    size_t changed; /* datasets whose values differ */
    size_t rounded; /* datasets that differ, but within their rounding */
    double largest_error;
};

#define SCOPED_VERDICT __attribute__((cleanup(h5press_verdict_free))) struct h5press_verdict
void h5press_verdict_free(struct h5press_verdict *verdict);

/*
 * Returns false only if the files cannot be compared. With `plans`, values may differ by what
 * those round and by nothing else; without, by the rounding that either file records in an
 * attribute or a filter.
 */
bool h5press_verify(const struct h5press_inventory *a, const struct h5press_inventory *b,
                    const struct h5press_dataset_plan *plans, struct h5press_resources *resources,
                    struct h5press_verdict *verdict, struct h5press_error *error);

/* The rest is shared by the two halves of the comparison. */
struct h5press_verifier {
    struct h5press_pairing pairing;
    const struct h5press_dataset_plan *plans;
    struct h5press_resources *resources;
    struct h5press_verdict *verdict;
    size_t object;
    struct h5press_error *error;
};

/* Notes a difference in the current object. Returns false if memory ran out. */
bool h5press_differs(const struct h5press_verifier *verifier, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* For two datasets of the same type and shape. Of values that lie elsewhere, only the fill. */
bool h5press_verify_values(const struct h5press_verifier *verifier,
                           const struct h5press_open_dataset *a,
                           const struct h5press_open_dataset *b);
