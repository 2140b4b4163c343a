#include "tools/base/texts.h"

#include <search.h>

void h5press_texts_free(struct h5press_texts *texts)
{
    for (size_t i = 0; i < texts->count; i++)
        free(texts->at[i]);
    free(texts->at);
    *texts = (struct h5press_texts){0};
}

void h5press_texts_add(struct h5press_texts *texts, const char *text, size_t length)
{
    h5press_make_room(&texts->at, texts->count, sizeof *texts->at);
    texts->at[texts->count++] = h5press_or_exit(strndup(text, length));
}

void h5press_warn(struct h5press_texts *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    SCOPED char *text = h5press_format_from(format, arguments);
    va_end(arguments);
    h5press_texts_add(warnings, text, SIZE_MAX);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool h5press_text_set_has(const struct h5press_text_set *set, const char *text)
{
    return tfind(text, &set->tree, compare_texts) != NULL;
}

bool h5press_text_set_add(struct h5press_text_set *set, const char *text)
{
    if (h5press_text_set_has(set, text))
        return false;
    h5press_texts_add(&set->texts, text, SIZE_MAX);
    h5press_or_exit(tsearch(set->texts.at[set->texts.count - 1], &set->tree, compare_texts));
    return true;
}

void h5press_text_set_free(struct h5press_text_set *set)
{
    for (size_t i = 0; i < set->texts.count; i++)
        tdelete(set->texts.at[i], &set->tree, compare_texts);
    h5press_texts_free(&set->texts);
}
