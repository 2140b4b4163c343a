/* A growing list of strings. */
#pragma once

#include "tools/file/h5.h"

struct h5press_texts {
    char **at;
    size_t count;
};

#define SCOPED_TEXTS __attribute__((cleanup(h5press_texts_free))) struct h5press_texts
void h5press_texts_free(struct h5press_texts *names);

/* Adds a copy of at most `length` bytes. */
bool h5press_texts_add(struct h5press_texts *names, const char *text, size_t length,
                       struct h5press_error *error);

/* Adds a formatted warning. */
bool h5press_warn(struct h5press_texts *warnings, struct h5press_error *error, const char *format,
                  ...) PRINTF_LIKE(3, 4);
