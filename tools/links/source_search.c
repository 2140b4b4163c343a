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

#include <stdio.h>

#define ORIGIN "${ORIGIN}"

struct search {
    const char *name;
    const char *origin; /* the folder of the file that holds the name */
    struct h5press_texts *candidates;
    struct h5press_error *error;
};

/* An empty folder stands for the name alone. */
static bool add_folder(const struct search *search, const char *folder, size_t length)
{
    const char *slash = length == 0 || folder[length - 1] == '/' ? "" : "/";
    SCOPED char *path = h5press_format("%.*s%s%s", (int)length, folder, slash, search->name);
    return path && (h5press_texts_add(search->candidates, path, SIZE_MAX), true);
}

static bool add_whole_folder(const struct search *search, const char *folder)
{
    return add_folder(search, folder, strlen(folder));
}

static bool add_folder_list(const struct search *search, const char *list)
{
    while (*list) {
        size_t length = strcspn(list, ":");
        if (length > 0 && !add_folder(search, list, length))
            return false;
        list += length;
        list += strspn(list, ":");
    }
    return true;
}

static bool starts_at_origin(const char *prefix)
{
    return strncmp(prefix, ORIGIN, strlen(ORIGIN)) == 0;
}

static bool add_prefix(const struct search *search, const char *prefix)
{
    if (!starts_at_origin(prefix))
        return add_whole_folder(search, prefix);
    SCOPED char *folder = h5press_format("%s%s", search->origin, prefix + strlen(ORIGIN));
    return folder && add_whole_folder(search, folder);
}

static bool add_real_folder(const struct search *search, const char *holder)
{
    char real[H5PRESS_MAX_PATH];
    if (!h5press_os_real_path(holder, real))
        return true;
    return add_folder(search, real, (size_t)(h5press_base_name(real) - real));
}

static const char *setting(const char *variable)
{
    const char *value = getenv(variable);
    return value ? value : "";
}

bool h5press_source_candidates(enum h5press_source_kind kind, const char *holder, const char *name,
                               const char *working_folder, struct h5press_texts *candidates,
                               struct h5press_error *error)
{
    SCOPED char *origin = h5press_folder_of(holder);
    if (!origin)
        return false;
    struct search search = {name, origin, candidates, error};
    bool is_absolute = name[0] == '/';
    if (is_absolute && !add_whole_folder(&search, ""))
        return false;

    if (kind == H5PRESS_SOURCE_STORAGE) {
        if (is_absolute)
            return true;
        const char *prefix = setting("HDF5_EXTFILE_PREFIX");
        return *prefix ? add_prefix(&search, prefix) : add_whole_folder(&search, working_folder);
    }

    if (is_absolute)
        search.name = h5press_base_name(name);
    bool is_virtual = kind == H5PRESS_SOURCE_VIRTUAL;
    const char *prefix = setting(is_virtual ? "HDF5_VDS_PREFIX" : "HDF5_EXT_PREFIX");
    if (!add_folder_list(&search, prefix))
        return false;
    if (is_virtual && *prefix && !add_prefix(&search, prefix))
        return false;
    if (!add_whole_folder(&search, origin) || !add_whole_folder(&search, working_folder))
        return false;
    return add_real_folder(&search, holder);
}

char *h5press_expand_source_name(const char *pattern, size_t block, bool *is_series,
                                 struct h5press_error *error)
{
    char number[sizeof "18446744073709551615"];
    size_t digits = (size_t)snprintf(number, sizeof number, "%zu", block);
    /* No character of the pattern grows to more than the number. */
    char *name = h5press_calloc(strlen(pattern) + 1, digits, error);
    if (!name)
        return NULL;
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
