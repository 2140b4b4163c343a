/*
 * The parts of a comparison of two files, for this folder only. Every part returns false only if it
 * cannot compare, with the error set. A difference is noted in the verdict, and the work goes on.
 */
#pragma once

#include "tools/file/values.h"
#include "tools/verify/bounds.h"
#include "tools/verify/claims.h"
#include "tools/verify/verdict.h"

struct h5press_verifier {
    struct h5press_pairing pairing;
    const struct h5press_rounding *roundings; /* if the second file was just made with them */
    const struct h5press_leeway *leeway;
    const struct h5press_bound *bounds; /* for each object of the first file */
    bool is_source;                     /* of the files that were given */
    struct h5press_resources *resources;
    struct h5press_verdict *verdict;
    size_t object; /* the one at hand, in the first file */
    struct h5press_error *error;
};

/* Whether the file as a whole may tell of a rounding, as in its history. */
static inline bool h5press_accepts_rounding(const struct h5press_verifier *verifier)
{
    return !verifier->leeway->exact || verifier->leeway->find_bounds;
}

/* Notes a difference in the object at hand. */
#define h5press_differs(verifier, ...)                                                             \
    h5press_note_difference((verifier)->verdict,                                                   \
                            (verifier)->pairing.a->objects[(verifier)->object].path, __VA_ARGS__)

/*
 * Whether only what netCDF's users see is compared. Any program may have converted the file, and
 * each has its own habits in HDF5, of which netCDF-3 knows nothing.
 */
bool h5press_compares_as_netcdf(const struct h5press_verifier *verifier);

/*
 * Compares the links of the group at hand with its partner's, and pairs the objects that they lead
 * to. `taken` tells which objects of the second file have a partner.
 */
void h5press_verify_links(const struct h5press_verifier *verifier, bool *taken);

/* The rounded one of two datasets, whose attributes have been brought up to date. */
struct h5press_restated {
    const struct h5press_claims *claims;
    const struct h5press_variable *variable;
    const struct h5press_dataset *original;
    const struct h5press_dataset *rounded;
    double bound; /* in the readers' units, if the claims are bounded */
};

/* Compares the attributes and comments of two objects. `restated` is NULL if all must be equal. */
bool h5press_verify_attributes(const struct h5press_verifier *verifier, hid_t a, hid_t b,
                               const struct h5press_restated *restated);

struct h5press_value_findings {
    bool differ; /* by more than the claims explain; the first such value is noted */
    struct h5press_errors errors; /* that they do explain */
    bool some_unrounded;          /* no value differs, though the added steps would change some */
};

/* For two datasets of the same type and shape, whose values are in their own files. */
bool h5press_verify_values(const struct h5press_verifier *verifier, const struct h5press_dataset *a,
                           const struct h5press_dataset *b, const struct h5press_variable *variable,
                           const struct h5press_claims *claims,
                           struct h5press_value_findings *findings);

/* Compares the dataset at hand with its partner: type, shape, fill, attributes and values. */
bool h5press_verify_dataset(const struct h5press_verifier *verifier);

/* How two types differ, more strictly than HDF5 compares them, as in "the types differ"; NULL if
 * they do not. */
const char *h5press_type_difference(hid_t a, hid_t b, const struct h5press_pairing *pairing);

/* With `sources_set_length`, as for a virtual dataset, unlimited axes may differ in length. */
bool h5press_same_shape(hid_t a, hid_t b, bool sources_set_length);
bool h5press_same_maximum_shape(hid_t a, hid_t b);

/* Compares what is in the two files themselves. The pairing has only its inventories so far. */
bool h5press_verify_inventories(struct h5press_verifier verifier);

/*
 * A source that only one of the files finds is a difference. Where each finds a file of its own,
 * those two are compared. The paths are those by which the verifier's files were opened.
 */
bool h5press_verify_sources(const struct h5press_verifier *verifier, const char *path_a,
                            const char *path_b);
