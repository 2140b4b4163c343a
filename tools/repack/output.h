/* A file that is written under a temporary name, beside its destination. */
#pragma once

#include "tools/base/temporaries.h"
#include "tools/file/file_format.h"
#include "tools/repack/copy.h"

#include <sys/stat.h>

struct h5press_output {
    const char *path;     /* from h5press_list_partial() */
    uint64_t bytes;       /* once written */
    bool is_out_of_order; /* the metadata was to come first, and that could not be done */
    struct stat input;    /* a new file is no more readable than this one */
    mode_t usual_mode;    /* of a new file in that folder */
};

#define SCOPED_OUTPUT __attribute__((cleanup(h5press_output_discard))) struct h5press_output

/*
 * Makes a complete, closed copy that only its owner can read. `copy->to` is set here.
 * Replaces what `output` held before.
 */
bool h5press_output_write(struct h5press_output *output, const char *destination,
                          struct h5press_copy *copy, struct h5press_file_space space,
                          struct h5press_error *error);

/* The same, but with the very bytes of `input`. */
bool h5press_output_copy(struct h5press_output *output, const char *input, const char *destination,
                         struct h5press_error *error);

/* Gives it its rights, and makes it durable. */
bool h5press_output_finish(const struct h5press_output *output, const char *destination,
                           struct h5press_error *error);

/* Gives it its name in one step, in place of whatever has that name. */
bool h5press_output_rename(struct h5press_output *output, const char *destination,
                           struct h5press_error *error);

/* Fails if the file has the lock or the mark that HDF5 puts on one that it has open. */
bool h5press_check_unlocked(const char *path, struct h5press_error *error);

void h5press_output_discard(struct h5press_output *output);
