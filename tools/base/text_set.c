#include "tools/base/text_set.h"

#include <search.h>

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool h5press_text_set_add(struct h5press_text_set *set, const char *text, bool *is_new,
                          struct h5press_error *error)
{
    *is_new = !tfind(text, &set->tree, compare_texts);
    if (!*is_new)
        return true;
    if (!h5press_texts_add(&set->texts, text, SIZE_MAX, error))
        return false;
    return tsearch(set->texts.at[set->texts.count - 1], &set->tree, compare_texts) ||
           h5press_fail(error, "out of memory for a name");
}

void h5press_text_set_free(struct h5press_text_set *set)
{
    for (size_t i = 0; i < set->texts.count; i++)
        tdelete(set->texts.at[i], &set->tree, compare_texts);
    h5press_texts_free(&set->texts);
}
