#include "tools/base/paths.h"

#include "common/os/os.h"

#include <libgen.h>
#include <sys/stat.h>

const char *h5press_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *h5press_folder_of(const char *path)
{
    int length = (int)(h5press_base_name(path) - path);
    return length ? h5press_format("%.*s", length, path) : h5press_format("./");
}

bool h5press_same_file(const char *a, const char *b)
{
    struct h5press_file_identity first = h5press_file_identity(a);
    return *first.text && strcmp(first.text, h5press_file_identity(b).text) == 0;
}

struct h5press_file_identity h5press_file_identity(const char *path)
{
    struct h5press_file_identity identity = {""};
    struct stat status;
    if (stat(path, &status) == 0)
        snprintf(identity.text, sizeof identity.text, "%jx:%jx", (uintmax_t)status.st_dev,
                 (uintmax_t)status.st_ino);
    return identity;
}

bool h5press_same_place(const char *a, const char *b)
{
    if (h5press_same_file(a, b))
        return true;
    if (strcmp(h5press_base_name(a), h5press_base_name(b)) != 0)
        return false;
    SCOPED char *first = h5press_folder_of(a);
    SCOPED char *second = h5press_folder_of(b);
    return h5press_same_file(first, second);
}

char *h5press_join(const char *root, const char *path)
{
    bool needs_slash = *h5press_base_name(root) && *path;
    return h5press_format("%s%s%s", root, needs_slash ? "/" : "", path);
}

bool h5press_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

uint64_t h5press_file_bytes(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

bool h5press_lies_in(const char *path, const char *folder)
{
    char real[H5PRESS_MAX_PATH];
    if (!h5press_os_real_path(path, real)) {
        SCOPED char *copy = h5press_format("%s", path);
        if (!h5press_os_real_path(dirname(copy), real))
            return false;
    }
    /* One folder may have two real paths, as when it is mounted twice. */
    for (char *end = real + strlen(real); end; end = strrchr(real, '/')) {
        *end = '\0';
        if (h5press_same_file(*real ? real : "/", folder))
            return true;
    }
    return false;
}

bool h5press_check_apart(const char *a, const char *b, struct h5press_error *error)
{
    if (h5press_same_file(a, b))
        return h5press_fail(error, "%s and %s are the same folder; name another", a, b);
    bool b_in_a = h5press_lies_in(b, a);
    if (b_in_a || h5press_lies_in(a, b))
        return h5press_fail(error, "%s is inside %s; neither folder may hold the other",
                            b_in_a ? b : a, b_in_a ? a : b);
    return true;
}

bool h5press_same_bytes(FILE *a, FILE *b, uint64_t count)
{
    uint8_t bytes_a[16 * KIB];
    uint8_t bytes_b[sizeof bytes_a];
    while (count > 0) {
        size_t wanted = min_u64(count, sizeof bytes_a);
        size_t length = fread(bytes_a, 1, wanted, a);
        if (fread(bytes_b, 1, wanted, b) != length || memcmp(bytes_a, bytes_b, length) != 0)
            return false;
        if (length < wanted)
            return !ferror(a) && !ferror(b);
        count -= length;
    }
    return true;
}

bool h5press_same_contents(const char *path_a, const char *path_b)
{
    FILE *a = fopen(path_a, "rb");
    FILE *b = a ? fopen(path_b, "rb") : NULL;
    bool same = b && h5press_same_bytes(a, b, UINT64_MAX);
    if (a)
        fclose(a);
    if (b)
        fclose(b);
    return same;
}
