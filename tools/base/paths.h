/* Paths in the file system. */
#pragma once

#include "tools/base/text.h"

/* The last part of a path. */
const char *h5press_base_name(const char *path);

/* The folder of a path with its final slash, such as "a/b/" or "./", for free(). */
char *h5press_folder_of(const char *path, struct h5press_error *error);

/* Whether both exist and are one file. */
bool h5press_same_file(const char *a, const char *b);

/* The same, or would be once a file is made under either name. */
bool h5press_same_place(const char *a, const char *b);
