/* Errors travel as text, up to the layer that can show them. */
#pragma once

#include "common/util.h"

/* Failures that a program may want to tell from bad input. */
enum h5press_cause { H5PRESS_CAUSE_INPUT, H5PRESS_CAUSE_MEMORY, H5PRESS_CAUSE_NEWER_FORMAT };

struct h5press_error {
    char text[1024];
    /* Only h5press_fail_because() sets this, so a caller that reads it clears it first. */
    enum h5press_cause cause;
};

/* Formats the message. The arguments may include `error->text`, to put context in front of it. */
void h5press_set_error(struct h5press_error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Gives h5press_fail() a type and a value that static analysis can see. */
static inline bool h5press_false(void)
{
    return false;
}

/* For `return h5press_fail(error, "...", ...);` in a function that returns true on success. */
#define h5press_fail(...) (h5press_set_error(__VA_ARGS__), h5press_false())

/* The same, and records the cause. */
#define h5press_fail_because(why, error, ...)                                                      \
    ((error)->cause = (why), h5press_fail(error, __VA_ARGS__))
