/* Tells one state of a file from another, and one file or folder from its namesakes. */
#pragma once

#include "common/util.h"

/* Text without blanks. It is empty where there is nothing to describe. */
struct h5press_stamp {
    char text[128];
};

struct h5press_file_state {
    const char *path;
    /*
     * The size, mtime, ctime and inode, with commas between. Only the system sets ctime, so any
     * write changes the stamp. So do a move, a copy and chmod.
     */
    struct h5press_stamp stamp;
    struct h5press_stamp checksum; /* once it has been asked for */
    bool is_link;
};

/* Neither opens the file. Only the first follows a symbolic link. The state keeps `path`. */
struct h5press_file_state h5press_input_state(const char *path);
struct h5press_file_state h5press_output_state(const char *path);

/* Of a file's bytes or a link's text, which are read the first time. Empty if they cannot be. */
const char *h5press_checksum(struct h5press_file_state *state);

/* Whether the file has the bytes that it had at that stamp. Reads it if only `checksum` tells. */
bool h5press_is_unchanged(struct h5press_file_state *state, const char *stamp,
                          const char *checksum);

bool h5press_has_size_and_mtime(const struct h5press_file_state *state, const char *stamp);

/* Whether it is the very file that had that stamp, however it was edited since. */
bool h5press_is_file_of(const struct h5press_file_state *state, const char *stamp);

/*
 * Of the folder that holds the file. It outlasts a move within a file system that keeps times of
 * birth, and a new folder does not get it by taking the old one's name.
 */
struct h5press_stamp h5press_folder_identity(const char *file);
