/* Files of options, whose words are written as on a shell's command line, with # comments. */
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

void h5press_words_free(struct h5press_words *words);

/* Adds the file's words. An error names the file, and the line where there is one. */
bool h5press_read_options_file(const char *path, struct h5press_words *words,
                               struct h5press_error *error);

/* The same for a file's bytes: UTF-8, or UTF-16 with its byte order mark. Any line ends will do. */
bool h5press_split_options(const char *name, const char *bytes, size_t size,
                           struct h5press_words *words, struct h5press_error *error);
