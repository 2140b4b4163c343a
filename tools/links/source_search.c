/*
 * For a virtual source or an external link, HDF5 takes the first of these that opens:
 *
 *   1. the name itself, if it is absolute; from here on only its base name counts;
 *   2. each folder of HDF5_VDS_PREFIX or HDF5_EXT_PREFIX;
 *   3. for a virtual source, HDF5_VDS_PREFIX as one folder, with a leading ${ORIGIN} replaced;
 *   4. the folder of the file that holds the name;
 *   5. the working folder;
 *   6. the folder in which that file really lies, if it was opened through a symbolic link.
 *
 * External storage has no search. A relative name is under HDF5_EXTFILE_PREFIX, which may start
 * with ${ORIGIN} too, or else under the working folder.
 */
#include "tools/links/source_search.h"

#include "common/os/os.h"
#include "tools/base/paths.h"

#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>

#define ORIGIN "${ORIGIN}"

/* An empty folder stands for the name alone. */
static void add_path(struct h5press_texts *paths, const char *folder, const char *name)
{
    SCOPED char *path = h5press_join(folder, name);
    h5press_texts_add(paths, path, SIZE_MAX);
}

static void add_prefix(struct h5press_texts *paths, const char *prefix, const char *origin,
                       const char *name)
{
    size_t length = strncmp(prefix, ORIGIN, strlen(ORIGIN)) == 0 ? strlen(ORIGIN) : 0;
    SCOPED char *folder = h5press_format("%s%s", length ? origin : "", prefix + length);
    add_path(paths, folder, name);
}

struct h5press_texts h5press_source_candidates(const struct h5press_reader *reader,
                                               enum h5press_source_kind kind, const char *holder,
                                               const char *name)
{
    static const char *const variables[] = {[H5PRESS_SOURCE_VIRTUAL] = "HDF5_VDS_PREFIX",
                                            [H5PRESS_SOURCE_LINK] = "HDF5_EXT_PREFIX",
                                            [H5PRESS_SOURCE_STORAGE] = "HDF5_EXTFILE_PREFIX"};
    const char *setting = getenv(variables[kind]);
    const char *prefix = setting ? setting : "";
    SCOPED char *origin = h5press_folder_of(holder);
    SCOPED char *beside = h5press_folder_of(reader->path);
    const char *working_folder = reader->working_folder == H5PRESS_WORK_BESIDE ? beside : "";
    struct h5press_texts paths = {0};
    if (kind == H5PRESS_SOURCE_STORAGE) {
        add_prefix(&paths, name[0] == '/' ? "" : *prefix ? prefix : working_folder, origin, name);
        return paths;
    }
    if (name[0] == '/') {
        add_path(&paths, "", name);
        name = h5press_base_name(name);
    }
    for (const char *list = prefix; *(list += strspn(list, ":")); list += strcspn(list, ":")) {
        SCOPED char *folder = h5press_format("%.*s", (int)strcspn(list, ":"), list);
        add_path(&paths, folder, name);
    }
    if (kind == H5PRESS_SOURCE_VIRTUAL && *prefix)
        add_prefix(&paths, prefix, origin, name);
    add_path(&paths, origin, name);
    add_path(&paths, working_folder, name);
    char real[H5PRESS_MAX_PATH];
    if (h5press_os_real_path(holder, real))
        add_path(&paths, dirname(real), name);
    return paths;
}

/* The output's folders may not exist yet, so ".." is resolved here. It stays only at the start. */
static char *without_detours(const char *path)
{
    char *direct = h5press_allocate(strlen(path) + sizeof "/", 1);
    char *end = direct;
    for (; *(path += strspn(path, "/")); path += strcspn(path, "/")) {
        size_t length = strcspn(path, "/");
        bool is_up = length == 2 && strncmp(path, "..", length) == 0;
        if (is_up && end == direct)
            return memcpy(direct, path, strlen(path) + 1);
        if (is_up) {
            end = strrchr(direct, '/');
        } else if (strncmp(path, ".", length) != 0) {
            *end++ = '/';
            end = (char *)memcpy(end, path, length) + length;
        }
        *end = '\0';
    }
    return direct;
}

char *h5press_contents_of(const struct h5press_reader *reader, enum h5press_source_kind kind,
                          const char *path, bool *is_mirrored)
{
    const struct h5press_mirror *mirror = reader->mirror;
    SCOPED char *root = mirror ? h5press_format("%s%s", mirror->output,
                                                *h5press_base_name(mirror->output) ? "/" : "")
                               : NULL;
    *is_mirrored = false;
    if (!root || strncmp(path, root, strlen(root)) != 0)
        return h5press_format("%s", path);
    SCOPED char *below = without_detours(path + strlen(root));
    if (*below == '.')
        return h5press_is_folder(root) ? h5press_join(root, below)
                                       : h5press_join(dirname(root), below + strspn(below, "."));
    SCOPED char *input = h5press_join(mirror->input, below + (*below == '/'));
    struct stat status;
    *is_mirrored = stat(input, &status) == 0 && S_ISREG(status.st_mode) &&
                   mirror->is_repacked(input) != (kind == H5PRESS_SOURCE_STORAGE);
    return h5press_format("%s", *is_mirrored ? input : path);
}

char *h5press_expand_source_name(const char *pattern, size_t block, bool *is_series)
{
    char number[sizeof "18446744073709551615"];
    size_t digits = (size_t)snprintf(number, sizeof number, "%zu", block);
    /* No character of the pattern grows to more than the number. */
    char *name = h5press_allocate(strlen(pattern) + 1, digits);
    char *end = name;
    while (*pattern) {
        if (strncmp(pattern, "%b", 2) == 0) {
            memcpy(end, number, digits);
            end += digits;
            pattern += 2;
            *is_series = true;
        } else if (strncmp(pattern, "%%", 2) == 0) {
            *end++ = '%';
            pattern += 2;
        } else {
            *end++ = *pattern++;
        }
    }
    return name;
}
