/* The temporary files of this process, kept where a signal handler can remove them. */
#pragma once

#include "common/codec/error.h"

#define H5PRESS_PARTIAL_PREFIX ".h5press-partial-"
/* Starts the name that a scratch copy has while it is being made. */
#define H5PRESS_SCRATCH_PREFIX ".h5press-scratch-"

/* Whether a file's name is that of a partial file or a scratch copy. */
bool h5press_is_temporary_name(const char *name);

/* The names of later partial files carry this text after their prefix. It is copied. */
void h5press_tag_partials(const char *text);

/*
 * Chooses and lists a name beside the destination. Unlike mkstemp()'s, it is known before the file
 * exists, so a signal cannot come between. NULL with the error set if the path is too long.
 */
const char *h5press_list_partial(const char *destination, struct h5press_error *error);

/* Takes a name off the list, once its file is removed or renamed. Accepts NULL. */
void h5press_unlist_partial(const char *path);

/* Removes every file that is listed. Safe in a signal handler, on any thread. */
void h5press_remove_partials(void);
