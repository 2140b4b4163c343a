/* Numbers in attributes have a decimal point, whatever locale the calling program has set. */
#pragma once

#include <stddef.h>

/* As strtod() in the C locale. */
double h5press_read_number(const char *text, const char **end);

/* As "%.*g" in the C locale. */
void h5press_write_number(char *text, size_t room, int digits, double number);
