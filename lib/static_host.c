/*
 * A program that links HDF5 statically, as h5cc does by default, exports only the symbols that its
 * shared libraries mention. These weak mentions make it export the ones that host.c looks up.
 */
#include "common/hdf5/host_functions.h"

#define MENTIONED(X)                                                                               \
    H5PRESS_FILTER_FUNCTIONS(X) H5PRESS_LIBRARY_FUNCTIONS(X) H5PRESS_OTHER_SYMBOLS(X)

#define DECLARE(name)                                                                              \
    extern const char name __attribute__((weak, visibility("default"))); /* NOLINT */
#define MENTION(name) &(name),

MENTIONED(DECLARE)
__attribute__((used)) static const char *const mentions[] = {MENTIONED(MENTION)};
