/* Committed types, each copied once, when something first uses it. */
#pragma once

#include "tools/repack/copy.h"

struct h5press_copied_type {
    haddr_t address; /* in the source */
    hid_t copy;
    hid_t unlinked_source; /* kept open if no link leads to it, for its attributes */
};

struct h5press_copied_types {
    struct h5press_copied_type *at;
    size_t count;
};

#define SCOPED_COPIED_TYPES                                                                        \
    __attribute__((cleanup(h5press_copied_types_close))) struct h5press_copied_types
void h5press_copied_types_close(struct h5press_copied_types *types);

/* The type to use in the copy: the same, unless it is committed. The caller does not close it. */
hid_t h5press_type_in_copy(const struct h5press_copy *copy, struct h5press_copied_types *types,
                           hid_t type, struct h5press_error *error);
