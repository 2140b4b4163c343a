/* Paths below a folder, and how two folders lie to each other. */
#pragma once

#include "tools/base/paths.h"

/* `path` below `root`, for free(). Either may be empty. */
char *h5press_join(const char *root, const char *path, struct h5press_error *error);

bool h5press_is_folder(const char *path);

/* Whether `path` is `folder` or lies below it, links resolved. Its last part need not exist. */
bool h5press_lies_in(const char *path, const char *folder);

/* Fails if one folder is the other or lies in it. */
bool h5press_check_apart(const char *a, const char *b, struct h5press_error *error);
