#include "tools/base/text.h"

#include <stdio.h>

char *h5press_new_text_from(struct h5press_error *error, const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) >= 0)
        return text;
    h5press_set_error(error, "out of memory for a text");
    return NULL;
}

char *h5press_new_text(struct h5press_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = h5press_new_text_from(error, format, arguments);
    va_end(arguments);
    return text;
}
