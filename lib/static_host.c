/*
 * A program that links HDF5 statically, as h5cc does by default, exports only the symbols that its
 * shared libraries mention. These weak mentions make it export the ones that host.c looks up.
 */
#include "common/host_functions.h"

#define MENTIONED(X)                                                                               \
    H5PRESS_FILTER_FUNCTIONS(X) H5PRESS_LIBRARY_FUNCTIONS(X) H5PRESS_OTHER_SYMBOLS(X)
#define H5PRESS_OTHER_SYMBOLS(X)                                                                   \
    X(H5Dread_chunk)                                                                               \
    X(H5Dread_chunk2)                                                                              \
    X(H5Fget_mpi_atomicity)                                                                        \
    X(H5E_ERR_CLS_g)                                                                               \
    X(H5E_PLINE_g)                                                                                 \
    X(H5E_BADVALUE_g)                                                                              \
    X(H5Z_register) X(H5Z_DEFLATE) X(H5Z_SHUFFLE) X(H5Z_FLETCHER32) X(H5Z_NBIT) X(H5Z_SCALEOFFSET)

#define DECLARE(name)                                                                              \
    extern const char name __attribute__((weak, visibility("default"))); /* NOLINT */
#define MENTION(name) &(name),

MENTIONED(DECLARE)
__attribute__((used)) static const char *const mentions[] = {MENTIONED(MENTION)};
