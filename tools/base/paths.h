/* Paths in the file system. Those that are returned are for free(). */
#pragma once

#include "tools/base/memory.h"

#include <stdio.h>

/* The last part of a path. */
const char *h5press_base_name(const char *path);

/* The folder of a path with its final slash, such as "a/b/" or "./". */
char *h5press_folder_of(const char *path);

/* The same text for each name of one file; empty if there is none. */
struct h5press_file_identity {
    char text[sizeof "0123456789abcdef:0123456789abcdef"];
};
struct h5press_file_identity h5press_file_identity(const char *path);

/* Whether both exist and are one file. */
bool h5press_same_file(const char *a, const char *b);

/* The same, or would be once a file is made under either name. */
bool h5press_same_place(const char *a, const char *b);

/* `path` below `root`. Either may be empty. */
char *h5press_join(const char *root, const char *path);

bool h5press_is_folder(const char *path);

/* 0 if there is no such file. */
uint64_t h5press_file_bytes(const char *path);

/* Whether `path` is `folder` or lies below it, links resolved. Its last part need not exist. */
bool h5press_lies_in(const char *path, const char *folder);

/* Fails if one folder is the other or lies in it. */
bool h5press_check_apart(const char *a, const char *b, struct h5press_error *error);

/* Whether two streams have the same next `count` bytes, or the same bytes up to a common end. */
bool h5press_same_bytes(FILE *a, FILE *b, uint64_t count);

/* Whether both files can be read, and have the same bytes. */
bool h5press_same_contents(const char *path_a, const char *path_b);
