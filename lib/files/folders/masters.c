/*
 * A data file that a master finds by a relative path inside the input folder will lie at the same
 * path in the output folder, whichever run or shard writes it. Any other must be found as things
 * are now. Only the master's own names are looked at: a data file that names more files is either
 * mirrored, and checked in its turn, or stays where it is.
 */
#include "lib/files/folders/masters.h"

#include "lib/files/folders/formats.h"
#include "lib/files/folders/master_rounding.h"
#include "lib/files/folders/tree.h"
#include "lib/files/model/sources.h"

#include <unistd.h>

static bool never_climbs_out(const char *path)
{
    long depth = 0;
    while (*path && depth >= 0) {
        size_t length = strcspn(path, "/");
        if (length == 2 && strncmp(path, "..", length) == 0)
            depth--;
        else if (strncmp(path, ".", length) != 0)
            depth++;
        path += length + strspn(path + length, "/");
    }
    return depth >= 0;
}

static bool is_mirrored(const struct h5press_master *master, const struct h5press_source *source)
{
    bool is_by_absolute_name = source->name[0] == '/' && strcmp(source->name, source->found) == 0;
    if (is_by_absolute_name || source->kind == H5PRESS_SOURCE_STORAGE)
        return false;
    size_t folder_length = (size_t)(h5press_base_name(master->input) - master->input);
    return strncmp(source->found, master->input, folder_length) == 0 &&
           never_climbs_out(source->found + strlen(master->input_root)) &&
           h5press_may_be_data(source->found);
}

/* Raw external storage is never repacked, so a file of that name is the user's own copy. */
static bool find_from_output(const struct h5press_master *master,
                             const struct h5press_source *source, char **found,
                             struct h5press_error *error)
{
    SCOPED_NAMES candidates = {0};
    SCOPED char *folder = h5press_folder_of(master->output, error);
    if (!folder || !h5press_source_candidates(source->kind, master->output, source->name, folder,
                                              &candidates, error))
        return false;
    for (size_t i = 0; i < candidates.count; i++)
        if (access(candidates.at[i], F_OK) == 0)
            return (*found = h5press_new_text(error, "%s", candidates.at[i])) != NULL;
    return true;
}

static bool check_source(const struct h5press_master *master, const struct h5press_source *source,
                         struct h5press_names *warnings, struct h5press_error *error)
{
    SCOPED char *found = NULL;
    if (is_mirrored(master, source))
        return true;
    if (!find_from_output(master, source, &found, error))
        return false;
    if (!found)
        return h5press_warn(warnings, error,
                            "%s takes data from '%s', which the output will not find; put %s "
                            "there too, or that data will read as missing",
                            source->owner, source->name, source->found);
    if (h5press_lies_in(found, master->input_root))
        return h5press_warn(warnings, error,
                            "%s takes data from '%s', so the output too reads it from the input "
                            "folder; keep that file, or give the output folder the input's name",
                            source->owner, source->name);
    if (h5press_same_file(found, source->found) || source->kind == H5PRESS_SOURCE_STORAGE)
        return true;
    return h5press_warn(warnings, error,
                        "%s takes data from '%s', which is %s for the input but %s for the "
                        "output; check that they hold the same",
                        source->owner, source->name, source->found, found);
}

bool h5press_check_master(const struct h5press_inventory *inventory,
                          const struct h5press_master *master, struct h5press_names *warnings,
                          struct h5press_error *error)
{
    SCOPED_SOURCES sources = {0};
    if (!h5press_list_sources(inventory, master->input, H5PRESS_WORK_BESIDE, &sources, error))
        return false;
    SCOPED_NAMES mirrored = {0};
    const char *warned_owner = "";
    for (size_t i = 0; i < sources.count; i++) {
        const struct h5press_source *source = &sources.at[i];
        if (!source->found)
            continue;
        if (!source->is_listed_file && h5press_same_file(source->found, master->output))
            return h5press_fail(error, "%s: it takes data from %s, which must not be replaced",
                                source->owner, master->output);
        if (!source->is_listed_file && is_mirrored(master, source) &&
            !h5press_names_add(&mirrored, source->found, SIZE_MAX, error))
            return false;
        if (*source->via || strcmp(source->owner, warned_owner) == 0)
            continue;
        size_t earlier_warnings = warnings->count;
        if (!check_source(master, source, warnings, error))
            return false;
        if (warnings->count > earlier_warnings)
            warned_owner = source->owner;
    }
    return h5press_check_master_rounding(inventory, master, &sources, &mirrored, error);
}
