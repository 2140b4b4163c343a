/* Formatted strings of any length. */
#pragma once

#include "tools/file/h5.h"

#include <stdarg.h>

/* A string for free(), or NULL with the error set. */
char *h5press_new_text(struct h5press_error *error, const char *format, ...) PRINTF_LIKE(2, 3);
char *h5press_new_text_from(struct h5press_error *error, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
