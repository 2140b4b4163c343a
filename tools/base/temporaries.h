/* The temporary files of any number of repacks, kept where a signal handler can remove them. */
#pragma once

#include "common/codec/error.h"

#define H5PRESS_PARTIAL_PREFIX ".h5press-partial-"
/* Starts the name that a scratch copy has while it is being made. */
#define H5PRESS_SCRATCH_PREFIX ".h5press-scratch-"

/* Whether a file's name is that of a partial file or a scratch copy. */
bool h5press_is_temporary_name(const char *name);

struct h5press_temporary;

/* Belongs to the caller, and starts zeroed. Repacks on several threads may share one. */
struct h5press_temporaries {
    struct h5press_temporary *_Atomic first;
    char tag[32]; /* follows the prefix in the names of partial files */
};

/*
 * Enters a path, before its file is made, so that the file never exists unlisted. Returns NULL with
 * the error set if the path is too long.
 */
struct h5press_temporary *h5press_list_temporary(struct h5press_temporaries *temporaries,
                                                 const char *path, struct h5press_error *error);

/* Takes an entry off the list, once its file is removed or renamed. Accepts NULL. */
void h5press_unlist_temporary(struct h5press_temporary *entry);

/* Removes every file that is listed. Safe in a signal handler, on any thread. */
void h5press_remove_temporaries(struct h5press_temporaries *temporaries);
