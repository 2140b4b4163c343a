/* What a folder repack remembers of each output, so that a later run can tell what is finished. */
#pragma once

#include "tools/folders/file_state.h"
#include "tools/folders/tree.h"

/* What an output is made from. */
struct h5press_origin {
    struct h5press_file_state input;
    uint64_t options; /* a hash */
    bool is_verified;
    uint64_t exact;   /* a hash of what masters need exact in it; 0 if they need nothing */
    bool is_unlinked; /* the input is known to name no other file */
};

/* Of an output that is a symbolic link. It depends on nothing but where it leads. */
struct h5press_origin h5press_link_origin(const char *path, const char *target);

/* From worst to best. */
enum h5press_output_kind {
    H5PRESS_OUTPUT_FOREIGN,        /* no repack wrote it, or it has changed since */
    H5PRESS_OUTPUT_OF_OTHER_INPUT, /* and so it may be the only copy of that */
    H5PRESS_OUTPUT_STALE,          /* of this input, in another state or with other options */
    H5PRESS_OUTPUT_CURRENT,
};

/* Whether the stamps alone show that the output at `path` below `root` is current. */
bool h5press_is_stamped_current(const char *root, const char *path,
                                const struct h5press_file_state *output,
                                const struct h5press_origin *origin);

/* Whether the stamp of `input`, whose output that is, shows that it names no other file. */
bool h5press_is_known_unlinked(const char *root, const char *path, const char *input);

/* Judges that output by what it is now to be made from. Either file may have to be read. */
enum h5press_output_kind h5press_judge_output(const char *root, const char *path,
                                              struct h5press_file_state *output,
                                              struct h5press_origin *origin);

/* What an output's ledger is named, and what the names of its partial files are to carry. */
struct h5press_tag {
    char text[sizeof "0123456789abcdef"];
};
struct h5press_tag h5press_tag_of(const char *path);

/* Makes the folder of the ledgers below `root`, unless it is there. */
bool h5press_make_ledger_folder(const char *root, struct h5press_error *error);

/*
 * Takes the sole right to write that output, until the descriptor that it returns is closed or the
 * process ends. Returns -1 if another run has the right, or the ledger cannot be made.
 */
int h5press_lock_output(const char *root, struct h5press_tag tag, struct h5press_error *error);

/* Adds to a locked ledger that this file is made from that origin. Takes both checksums. */
bool h5press_enter_output(int lock, struct h5press_file_state *output,
                          struct h5press_origin *origin, struct h5press_error *error);

/* Removes the partial files of the shard's outputs that no run is writing any more. */
bool h5press_clear_partials(const char *root, struct h5press_shard shard,
                            struct h5press_error *error);
