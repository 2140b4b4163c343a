/* The temporary files of any number of repacks, kept where a signal handler can remove them. */
#pragma once

#include "common/codec/error.h"

struct h5press_temporary;

/* Belongs to the caller, and starts zeroed. Repacks on several threads may share one. */
struct h5press_temporaries {
    struct h5press_temporary *_Atomic first;
};

/*
 * Enters a path, before its file is made, so that the file never exists unlisted. Returns NULL with
 * the error set if the path is too long or memory is short.
 */
struct h5press_temporary *h5press_list_temporary(struct h5press_temporaries *temporaries,
                                                 const char *path, struct h5press_error *error);

/* Takes an entry off the list, once its file is removed or renamed. Accepts NULL. */
void h5press_unlist_temporary(struct h5press_temporary *entry);

/* Removes every file that is listed. Safe in a signal handler, on any thread. */
void h5press_remove_temporaries(struct h5press_temporaries *temporaries);

/* Only once no repack and no signal handler can use the list. */
void h5press_temporaries_free(struct h5press_temporaries *temporaries);
