/* A file that is written under a temporary name, beside its destination. */
#pragma once

#include "tools/base/temporaries.h"

#include <stdio.h>
#include <sys/stat.h>

/* What a new file and a new folder are asked to have, before the umask. */
#define H5PRESS_OPEN_MODE ((mode_t)(S_IRUSR | S_IWUSR | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH))
#define H5PRESS_ALL_RIGHTS ((mode_t)(S_IRWXU | S_IRWXG | S_IRWXO))

struct h5press_output {
    const char *path;     /* from h5press_list_partial() */
    uint64_t bytes;       /* once written */
    bool is_out_of_order; /* the metadata was to come first, and that could not be done */
    struct stat input;    /* a new file is no more readable than this one */
    mode_t usual_mode;    /* of a new file in that folder */
};

#define SCOPED_OUTPUT __attribute__((cleanup(h5press_output_discard))) struct h5press_output

/* Makes an empty file that only its owner can read, in place of what `output` held. */
bool h5press_output_begin(struct h5press_output *output, const char *destination,
                          struct h5press_error *error);

/* Copies up to `count` bytes from the start of the input, notes its rights, and closes it. */
bool h5press_output_copy_start(struct h5press_output *output, FILE *in, uint64_t count,
                               struct h5press_error *error);

/* Both of those, for all the bytes of `input`. */
bool h5press_output_copy(struct h5press_output *output, const char *input, const char *destination,
                         struct h5press_error *error);

/* Gives it its rights, and makes it durable. */
bool h5press_output_finish(const struct h5press_output *output, const char *destination,
                           struct h5press_error *error);

/* Gives it its name in one step, in place of whatever has that name. */
bool h5press_output_rename(struct h5press_output *output, const char *destination,
                           struct h5press_error *error);

void h5press_output_discard(struct h5press_output *output);

/* Makes an open file durable. False, with errno set, on failure. */
bool h5press_sync(int descriptor);
