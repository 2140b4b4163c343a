/* Which datasets are no measurements, by the conventions that files follow. */
#pragma once

#include "lib/rules/outline.h"

/* Sets each dataset's reason. Returns false if memory ran out, now or while the outline grew. */
bool h5press_apply_conventions(struct h5press_outline *outline);

/* Whether any convention looks at the strings of that attribute, and not only at its name. */
bool h5press_conventions_read(const char *attribute);
