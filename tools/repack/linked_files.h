/* Whether an output will find the files that its input takes data from. */
#pragma once

#include "tools/repack/repack.h"

#define H5PRESS_LOST_SOURCES_OPTION "allow-lost-sources"

/*
 * Fails if the output would replace one of those files, or be found in place of one. Also if it
 * would lose one, or find other values, unless the request allows that; it then warns. `mirror` is
 * NULL for a file that is repacked alone. It does not matter what has been written so far.
 */
bool h5press_check_linked_files(const struct h5press_repack_request *request,
                                const struct h5press_mirror *mirror,
                                struct h5press_repack_result *result, struct h5press_error *error);

/* Whether verify finds no difference between two files, but that `b` may be rounded from `a`. */
bool h5press_holds_all_of(const char *a, const char *b, bool exact,
                          struct h5press_resources resources);
