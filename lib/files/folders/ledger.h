/* What a folder repack remembers of each output, so that a later run can tell what is finished. */
#pragma once

#include "lib/files/folders/shard.h"
#include "lib/files/folders/tree.h"

/* Tells one state of a file from another, without reading it. */
struct h5press_stamp {
    char text[128];
};

/* Of an input. It changes with any write, even one that restores the size and the date. */
struct h5press_stamp h5press_input_stamp(const char *path);

/* What an output is made from. */
struct h5press_origin {
    struct h5press_stamp input;
    uint64_t options; /* a hash */
    bool is_verified;
};

enum h5press_standing {
    H5PRESS_OUTPUT_ABSENT,
    H5PRESS_OUTPUT_FOREIGN, /* no repack of this folder wrote it, or it has changed since */
    H5PRESS_OUTPUT_STALE,
    H5PRESS_OUTPUT_CURRENT,
};

/* How the output at `path` below `root` stands to what it is now to be made from. */
enum h5press_standing h5press_standing_of(const char *root, const char *path,
                                          const struct h5press_origin *origin);

/*
 * Takes the sole right to write that output, until the descriptor that it returns is closed or the
 * process ends. Returns -1 if another run has the right, or the record cannot be made.
 */
int h5press_claim_output(const char *root, const char *path, struct h5press_error *error);

/* Enters the finished file `partial` in a claimed record, before it is renamed to the output. */
bool h5press_enter_output(int claim, const char *partial, const struct h5press_origin *origin,
                          struct h5press_error *error);

/* What the names of an output's partial files are to carry. */
struct h5press_tag {
    char text[sizeof "0123456789abcdef"];
};
struct h5press_tag h5press_tag_of(const char *path);

/* Removes the partial files of the shard's outputs that no run is writing any more. */
bool h5press_clear_partials(const char *root, struct h5press_shard shard,
                            struct h5press_error *error);
