#include "tools/base/texts.h"

#include "tools/base/text.h"

void h5press_texts_free(struct h5press_texts *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->at[i]);
    free(names->at);
    *names = (struct h5press_texts){0};
}

bool h5press_texts_add(struct h5press_texts *names, const char *text, size_t length,
                       struct h5press_error *error)
{
    if (!h5press_grow(&names->at, names->count, sizeof *names->at, error))
        return false;
    names->at[names->count] = strndup(text, length);
    if (!names->at[names->count])
        return h5press_fail(error, "out of memory for a name");
    names->count++;
    return true;
}

bool h5press_warn(struct h5press_texts *warnings, struct h5press_error *error, const char *format,
                  ...)
{
    va_list arguments;
    va_start(arguments, format);
    SCOPED char *text = h5press_new_text_from(error, format, arguments);
    va_end(arguments);
    return text && h5press_texts_add(warnings, text, SIZE_MAX, error);
}
