/* Output. Names from files and users pass through here, so that they stay text. */
#pragma once

#include "lib/io/box.h"
#include "lib/units.h"
#include "tools/base/texts.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

/* One line on standard output. Control characters in it are shown as \xNN. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

/* The same on standard error, after "h5press: ". Returns EXIT_FAILURE. */
int complain(const char *format, ...) PRINTF_LIKE(1, 2);

bool is_utf8(const char *text);

/* The bytes of the character at `at` if say() would escape it, and otherwise 0. */
size_t unprintable_length(const char *at, bool in_utf8);

/* Null for NULL. In text that is not UTF-8, bytes above 127 become \xNN. */
json_t *json_text(const char *text);

/* Null for 0. */
json_t *json_size(uint64_t bytes);

json_t *json_names(const struct h5press_texts *names);

/* An unlimited extent is null. */
json_t *json_extents(int rank, const hsize_t *extents);

/* From now on, a process that exits without a report prints its last complaint as one. */
void promise_json(void);

/* For a report that is printed in pieces. */
void begin_json_report(void);

/* Prints the report and frees it. */
void print_json(json_t *report);
