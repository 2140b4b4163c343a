#include "common/codec/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void h5press_set_error(struct h5press_error *error, const char *format, ...)
{
    char text[sizeof error->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(error->text, text, sizeof text);
}
