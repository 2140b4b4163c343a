/* What a file's conventions say of one dataset. */
#pragma once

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
