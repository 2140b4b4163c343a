#include "tools/base/paths.h"

#include <sys/stat.h>

const char *h5press_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *h5press_folder_of(const char *path, struct h5press_error *error)
{
    int length = (int)(h5press_base_name(path) - path);
    return length ? h5press_new_text(error, "%.*s", length, path) : h5press_new_text(error, "./");
}

bool h5press_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return false;
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool h5press_same_place(const char *a, const char *b)
{
    if (h5press_same_file(a, b))
        return true;
    if (strcmp(h5press_base_name(a), h5press_base_name(b)) != 0)
        return false;
    struct h5press_error ignored;
    SCOPED char *first = h5press_folder_of(a, &ignored);
    SCOPED char *second = h5press_folder_of(b, &ignored);
    return first && second && h5press_same_file(first, second);
}
