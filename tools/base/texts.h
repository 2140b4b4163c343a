/* Lists and sets of strings. Both start zeroed. */
#pragma once

#include "tools/base/memory.h"

struct h5press_texts {
    char **at;
    size_t count;
};

#define SCOPED_TEXTS __attribute__((cleanup(h5press_texts_free))) struct h5press_texts
void h5press_texts_free(struct h5press_texts *texts);

/* Adds a copy of at most `length` bytes. */
void h5press_texts_add(struct h5press_texts *texts, const char *text, size_t length);

/* Adds a formatted warning. */
void h5press_warn(struct h5press_texts *warnings, const char *format, ...) PRINTF_LIKE(2, 3);

struct h5press_text_set {
    struct h5press_texts texts;
    void *tree; /* of the same strings, for tsearch() */
};

#define SCOPED_TEXT_SET __attribute__((cleanup(h5press_text_set_free))) struct h5press_text_set
void h5press_text_set_free(struct h5press_text_set *set);

/* Adds a copy of the text, and returns true, unless the set has it. */
bool h5press_text_set_add(struct h5press_text_set *set, const char *text);
bool h5press_text_set_has(const struct h5press_text_set *set, const char *text);
