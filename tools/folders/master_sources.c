/*
 * A data file that a master finds by a relative path inside the input folder will lie at the same
 * path in the output folder, whichever run or shard writes it. Any other must be found as things
 * are now. Only the master's own names are looked at: a data file that names more files is either
 * mirrored, and checked in its turn, or stays where it is.
 */
#include "tools/folders/master_sources.h"

#include "tools/base/paths.h"

#include <unistd.h>

/* Raw external storage is never repacked, so a file of that name is the user's own copy. */
static bool find_from_output(const char *output, const struct h5press_source *source, char **found,
                             struct h5press_error *error)
{
    SCOPED_TEXTS candidates = {0};
    SCOPED char *folder = h5press_folder_of(output);
    if (!folder ||
        !h5press_source_candidates(source->kind, output, source->name, folder, &candidates, error))
        return false;
    for (size_t i = 0; i < candidates.count; i++)
        if (access(candidates.at[i], F_OK) == 0)
            return (*found = h5press_format("%s", candidates.at[i])) != NULL;
    return true;
}

static bool check_source(const struct h5press_master *master, const struct h5press_source *source,
                         const char *output, struct h5press_texts *warnings,
                         struct h5press_error *error)
{
    SCOPED char *found = NULL;
    if (h5press_source_is_mirrored(master, source))
        return true;
    if (!find_from_output(output, source, &found, error))
        return false;
    if (!found)
        return (h5press_warn(warnings,
                             "%s takes data from '%s', which the output will not find; put %s "
                             "there too, or that data will read as missing",
                             source->owner, source->name, source->found),
                true);
    if (h5press_lies_in(found, master->input_root))
        return (h5press_warn(warnings,
                             "%s takes data from '%s', so the output too reads it from the input "
                             "folder; keep that file, or give the output folder the input's name",
                             source->owner, source->name),
                true);
    if (h5press_same_file(found, source->found) || source->kind == H5PRESS_SOURCE_STORAGE)
        return true;
    return (h5press_warn(warnings,
                         "%s takes data from '%s', which is %s for the input but %s for the "
                         "output; check that they hold the same",
                         source->owner, source->name, source->found, found),
            true);
}

bool h5press_check_master_sources(const struct h5press_master *master,
                                  const struct h5press_sources *sources, const char *output,
                                  struct h5press_texts *warnings, struct h5press_error *error)
{
    const char *warned_owner = "";
    for (size_t i = 0; i < sources->count; i++) {
        const struct h5press_source *source = &sources->at[i];
        if (!source->found)
            continue;
        if (!source->is_listed_file && h5press_same_file(source->found, output))
            return h5press_fail(error, "%s: it takes data from %s, which must not be replaced",
                                source->owner, output);
        if (*source->via || strcmp(source->owner, warned_owner) == 0)
            continue;
        size_t earlier_warnings = warnings->count;
        if (!check_source(master, source, output, warnings, error))
            return false;
        if (warnings->count > earlier_warnings)
            warned_owner = source->owner;
    }
    return true;
}
