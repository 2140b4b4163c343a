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

/*
 * A path as one word of an options file, to be freed. One that could act on a terminal, or is not
 * UTF-8, becomes a glob with a ? for each byte that cannot be printed. With `as_glob`, any path
 * does: its first ordinary character is put in brackets.
 */
char *h5press_path_as_word(const char *path, bool as_glob);
