/* What a file's conventions say of one dataset. */
#pragma once

#include <stdbool.h>
#include <string.h>

enum h5press_protection_level {
    PROTECTION_NONE,
    /* It is no measurement. Only an option that names it by its path rounds it. */
    PROTECTION_ADVISED,
    /* Its readers depend on its exact values and on its chunk shape. No option changes either. */
    PROTECTION_REQUIRED,
};

struct h5press_protection {
    enum h5press_protection_level level;
    const char *reason; /* static text such as "it is a coordinate"; NULL for PROTECTION_NONE */
};

#define H5PRESS_IS_COORDINATE "it is a coordinate"
#define H5PRESS_IS_BOUNDS "it holds a coordinate's bounds"

/* Whether the dataset is one of those that netCDF's readers load in order to open a file. */
static inline bool h5press_is_coordinate(struct h5press_protection protection)
{
    return protection.reason && (strcmp(protection.reason, H5PRESS_IS_COORDINATE) == 0 ||
                                 strcmp(protection.reason, H5PRESS_IS_BOUNDS) == 0);
}
