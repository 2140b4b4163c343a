/*
 * Compares two files: structure, attributes and values. Chunks and filters may differ. Both
 * functions return false only if the files cannot be compared. The verdict starts zeroed, and must
 * be freed either way.
 */
#pragma once

#include "common/codec/rounding.h"
#include "tools/file/inventory.h"
#include "tools/stream/walk.h"
#include "tools/verify/bounds.h"
#include "tools/verify/verdict.h"

/*
 * Checks the copy `b` that was just made of `a`. Values may differ by `roundings`, which has one
 * entry for each object of `a`, and by nothing else. The files that they take data from are not
 * looked at.
 */
bool h5press_verify(const struct h5press_inventory *a, const struct h5press_inventory *b,
                    const struct h5press_rounding *roundings, struct h5press_resources *resources,
                    struct h5press_verdict *verdict, struct h5press_error *error);

/*
 * Compares any two files, and the files that they take data from. Values may differ within
 * their bound. Without one, they may by the rounding that an attribute or a filter records.
 */
bool h5press_verify_files(const char *path_a, const char *path_b,
                          const struct h5press_leeway *leeway, struct h5press_resources *resources,
                          struct h5press_verdict *verdict, struct h5press_error *error);
