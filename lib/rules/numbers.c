#include "lib/rules/numbers.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The largest double has 309 digits ahead of its point. */
enum { LONGEST_NUMBER = 512 };

static void replace_first(char *text, char from, char to)
{
    char *found = strchr(text, from);
    if (found)
        *found = to;
}

double h5press_read_number(const char *text, const char **end)
{
    char local[LONGEST_NUMBER];
    snprintf(local, sizeof local, "%.*s", (int)strcspn(text, ","), text);
    replace_first(local, '.', *localeconv()->decimal_point);
    char *rest = NULL;
    double number = strtod(local, &rest);
    *end = text + (rest - local);
    return number;
}

void h5press_write_number(char *text, size_t room, int digits, double number)
{
    snprintf(text, room, "%.*g", digits, number);
    replace_first(text, *localeconv()->decimal_point, '.');
}
