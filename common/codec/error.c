#include "common/codec/error.h"

#include <stdarg.h>
#include <stdio.h>

void h5press_set_error(struct h5press_error *error, const char *format, ...)
{
    struct h5press_error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    *error = fresh;
}
