/* repack and verify, when they are given folders. Each returns the exit code. */
#pragma once

#include "tools/folders/repack_folder.h"
#include "tools/folders/verify_folder.h"

/* These fill in `describe` and `observer`. */
int repack_folder(struct h5press_folder_repack *folder, bool json);
int verify_folders(struct h5press_folder_check *check, bool json);
