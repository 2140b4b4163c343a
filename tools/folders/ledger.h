/* What a folder repack remembers of each output, so that a later run can tell what is finished. */
#pragma once

#include "tools/folders/file_state.h"
#include "tools/folders/shard.h"
#include "tools/folders/tree.h"

/* What an output is made from. */
struct h5press_origin {
    struct h5press_file_state input;
    uint64_t options; /* a hash */
    bool is_verified;
};

/* Of an output that is a symbolic link. It depends on nothing but where it leads. */
struct h5press_origin h5press_link_origin(const char *path, const char *target);

/* From worst to best. */
enum h5press_standing {
    H5PRESS_OUTPUT_FOREIGN,        /* no repack wrote it, or it has changed since */
    H5PRESS_OUTPUT_OF_OTHER_INPUT, /* and so it may be the only copy of that */
    H5PRESS_OUTPUT_STALE,          /* of this input, in another state or with other options */
    H5PRESS_OUTPUT_CURRENT,
};

/* Whether the stamps alone show that the output at `path` below `root` is current. */
bool h5press_is_stamped_current(const char *root, const char *path,
                                const struct h5press_file_state *output,
                                const struct h5press_origin *origin);

/* How that output stands to what it is now to be made from. Either file may have to be read. */
enum h5press_standing h5press_standing_of(const char *root, const char *path,
                                          struct h5press_file_state *output,
                                          struct h5press_origin *origin);

/*
 * Takes the sole right to write that output, until the descriptor that it returns is closed or the
 * process ends. Returns -1 if another run has the right, or the record cannot be made.
 */
int h5press_claim_output(const char *root, const char *path, struct h5press_error *error);

/* Adds to a claimed record that this file is made from that origin. Takes both checksums. */
bool h5press_enter_output(int claim, struct h5press_file_state *output,
                          struct h5press_origin *origin, struct h5press_error *error);

/* What the names of an output's partial files are to carry. */
struct h5press_tag {
    char text[sizeof "0123456789abcdef"];
};
struct h5press_tag h5press_tag_of(const char *path);

/* Removes the partial files of the shard's outputs that no run is writing any more. */
bool h5press_clear_partials(const char *root, struct h5press_shard shard,
                            struct h5press_error *error);
