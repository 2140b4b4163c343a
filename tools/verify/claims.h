/*
 * The rounding that may explain why two datasets differ. One of the two, usually the second, claims
 * in its record or its filters to be rounded. A value of it may differ from the other's only by
 * being that value, rounded.
 */
#pragma once

#include "tools/stream/rounding.h"

enum h5press_records {
    H5PRESS_RECORDS_SAME,      /* or not looked at: they are compared as any other attribute is */
    H5PRESS_RECORDS_CONTINUE,  /* the rounded dataset's record continues the other's */
    H5PRESS_RECORDS_SPELT_OUT, /* one's record says what the other's filters do */
    H5PRESS_RECORDS_CONFLICT,
};

struct h5press_claims {
    enum h5press_records records;
    bool first_is_rounded;
    struct h5press_steps steps;  /* all that the rounded dataset claims; none if it must be exact */
    struct h5press_steps added;  /* those of them that the other does not claim */
    struct h5press_steps shared; /* with H5PRESS_RECORDS_SPELT_OUT, what both claim */
    bool is_bounded;             /* a bound judges the values, and the steps do not */
    bool is_ordered;             /* the steps are known to be in the order that they were taken */
};

/* For two datasets of the same type, and their records. `planned` is NULL unless repack has just
 * made the second. */
struct h5press_claims h5press_find_claims(const struct h5press_rounding *planned, bool exact,
                                          const struct h5press_dataset *a,
                                          const struct h5press_dataset *b,
                                          const struct h5press_record records[2]);

/*
 * Whether some of the claimed steps take `original` to `rounded`, both floats of `size` bytes. A
 * tie may go either way: netCDF-C rounds it away from zero, and h5press to even.
 */
bool h5press_claims_explain(const struct h5press_claims *claims, double original, double rounded,
                            size_t size);
