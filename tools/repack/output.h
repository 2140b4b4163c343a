/* A file that is written under a temporary name, beside its destination. */
#pragma once

#include "tools/base/temporaries.h"
#include "tools/file/file_format.h"
#include "tools/repack/copy.h"

#include <sys/stat.h>

struct h5press_output {
    char *path;
    uint64_t bytes;    /* once written */
    struct stat input; /* a new file is no more readable than this one */
    mode_t usual_mode; /* of a new file in that folder */
    struct h5press_temporary *entry;
};

#define SCOPED_OUTPUT __attribute__((cleanup(h5press_output_discard))) struct h5press_output

/*
 * Makes a complete, closed copy that only its owner can read, and lists it in the resources'
 * temporaries, if there are any. `copy->to` is set here. Replaces what `output` held before.
 */
bool h5press_output_write(struct h5press_output *output, const char *destination,
                          struct h5press_copy *copy, struct h5press_file_space space,
                          struct h5press_error *error);

/* The same, but with the very bytes of `input`. */
bool h5press_output_copy(struct h5press_output *output, const char *input, const char *destination,
                         struct h5press_temporaries *temporaries, struct h5press_error *error);

/* Only chooses and lists the temporary name, for a caller that makes the file itself. */
bool h5press_output_name(struct h5press_output *output, const char *destination,
                         struct h5press_temporaries *temporaries, struct h5press_error *error);

/* Gives it its rights, and makes it durable. */
bool h5press_output_finish(const struct h5press_output *output, const char *destination,
                           struct h5press_error *error);

/* Gives it its name in one step, in place of whatever has that name. */
bool h5press_output_rename(struct h5press_output *output, const char *destination,
                           struct h5press_error *error);

void h5press_output_discard(struct h5press_output *output);
