/* repack and verify, when they are given folders. Each returns the exit code. */
#pragma once

#include "tools/folders/repack_folder.h"
#include "tools/folders/verify_folder.h"

#define SHARD_OPTION(variable)                                                                     \
    VALUE("shard", variable, "I/N", "take part I of N of a folder's files, counting from 1")

/* The value of --shard, or all files if its text is NULL. `input` must then be a folder. */
struct h5press_shard shard_option(const char *text, const char *input);

/* These fill in `describe` and `observer`. */
int repack_folder(struct h5press_folder_repack *folder, bool json);
int verify_folders(struct h5press_folder_check *check, bool json);
