/* Files of options: UTF-8, with quotes as on a command line, and # comments. */
#pragma once

#include "common/codec/error.h"

#include <stddef.h>

struct h5press_word {
    char *text;
    char *origin; /* such as "options, line 3: " */
};

struct h5press_words {
    struct h5press_word *at;
    size_t count;
};

/* Adds the file's words. An error names the file, and the line where there is one. */
bool h5press_read_options_file(const char *path, struct h5press_words *words,
                               struct h5press_error *error);
