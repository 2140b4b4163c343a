/* A set of strings. */
#pragma once

#include "tools/base/texts.h"

/* Starts zeroed. */
struct h5press_text_set {
    struct h5press_texts texts;
    void *tree; /* of the same strings, for tsearch() */
};

/* Adds a copy of the text unless the set has it. *is_new tells which. */
bool h5press_text_set_add(struct h5press_text_set *set, const char *text, bool *is_new,
                          struct h5press_error *error);
void h5press_text_set_free(struct h5press_text_set *set);
