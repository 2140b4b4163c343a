#include "tools/links/dependencies.h"

#include "tools/links/sources.h"

#include <unistd.h>

size_t h5press_count_places(const struct h5press_dataset *dataset)
{
    size_t count = 0;
    if (dataset->layout != H5D_VIRTUAL)
        return (size_t)H5Pget_external_count(dataset->dcpl);
    H5Pget_virtual_count(dataset->dcpl, &count);
    return count;
}

struct h5press_place h5press_place(const struct h5press_dataset *dataset, size_t index)
{
    struct h5press_place place = {.size = 0};
    if (dataset->layout == H5D_VIRTUAL) {
        H5Pget_virtual_filename(dataset->dcpl, index, place.file, PATH_MAX - 1);
        H5Pget_virtual_dsetname(dataset->dcpl, index, place.dataset, PATH_MAX - 1);
    } else {
        H5Pget_external(dataset->dcpl, (unsigned)index, PATH_MAX - 1, place.file, &place.offset,
                        &place.size);
    }
    return place;
}

/* Writing the output must neither replace a source nor come before one in HDF5's search. */
static bool check_untouched(const struct h5press_sources *sources, const char *output,
                            struct h5press_error *error)
{
    bool exists = access(output, F_OK) == 0;
    for (size_t i = 0; i < sources->count; i++) {
        const struct h5press_source *source = &sources->at[i];
        for (size_t step = 0; step < source->tried.count; step++) {
            if (!h5press_same_place(source->tried.at[step], output))
                continue;
            if (source->found && !h5press_same_file(source->found, output))
                return h5press_fail(error,
                                    "%s: it takes data from %s, and would take it from %s "
                                    "instead; write to another name",
                                    source->owner, source->found, output);
            if (exists)
                return h5press_fail(error, "%s: it takes data from %s, which must not be replaced",
                                    source->owner, output);
        }
    }
    return true;
}

/* `after` is the same source as the output sees it, or NULL. */
static bool is_kept(const struct h5press_source *before, const struct h5press_source *after)
{
    if (!after || !after->found)
        return false;
    if (before->is_listed_file && after->is_listed_file)
        return true;
    return h5press_same_file(before->found, after->found);
}

static bool warn_of_loss(const struct h5press_source *before, const struct h5press_source *after,
                         size_t others, struct h5press_texts *warnings)
{
    SCOPED char *more =
        others ? h5press_format(" The same goes for %zu more of its files.", others) : NULL;
    if (after && after->found)
        return (h5press_warn(warnings,
                             "%s takes data from '%s', which is %s for the input but %s for the "
                             "output; check that they hold the same.%s",
                             before->owner, before->name, before->found, after->found,
                             more ? more : ""),
                true);
    return (h5press_warn(warnings,
                         "%s takes data from '%s', which is beside the input but not beside "
                         "the output; put %s there too, or that data will read as missing.%s",
                         before->owner, before->name, before->found, more ? more : ""),
            true);
}

/* One warning for each owner, which names the first of its files that the output loses. */
static bool warn_of_losses(const struct h5press_sources *before,
                           const struct h5press_sources *after, struct h5press_texts *warnings)
{
    for (size_t i = 0; i < before->count;) {
        const char *owner = before->at[i].owner;
        const struct h5press_source *first = NULL;
        size_t lost = 0;
        for (; i < before->count && strcmp(before->at[i].owner, owner) == 0; i++) {
            const struct h5press_source *source = &before->at[i];
            if (!source->found || is_kept(source, h5press_matching_source(after, source)))
                continue;
            if (lost++ == 0)
                first = source;
        }
        if (first &&
            !warn_of_loss(first, h5press_matching_source(after, first), lost - 1, warnings))
            return false;
    }
    return true;
}

/* A file that names itself, and not as ".", leaves its copy dependent on it. */
static bool warn_of_input(const struct h5press_sources *after, const char *input,
                          struct h5press_texts *warnings)
{
    for (size_t i = 0; i < after->count; i++) {
        const struct h5press_source *source = &after->at[i];
        if (source->found && h5press_same_file(source->found, input))
            return (h5press_warn(warnings,
                                 "%s takes data from '%s', which is the input; keep the input, or "
                                 "give the output its name",
                                 source->owner, source->name),
                    true);
    }
    return true;
}

bool h5press_check_dependencies(const struct h5press_inventory *inventory, const char *input,
                                const char *output, struct h5press_texts *warnings,
                                struct h5press_error *error)
{
    /* This process's working folder may find what a later reader's does not, and the reverse. */
    static const enum h5press_working_folder readers[] = {H5PRESS_WORK_BESIDE, H5PRESS_WORK_HERE};
    size_t earlier_warnings = warnings->count;
    for (size_t i = 0; i < COUNT_OF(readers); i++) {
        SCOPED_SOURCES before = {0};
        SCOPED_SOURCES after = {0};
        if (!h5press_list_sources(inventory, input, readers[i], &before, error) ||
            !check_untouched(&before, output, error))
            return false;
        if (before.count == 0)
            return true;
        if (warnings->count > earlier_warnings)
            continue;
        if (!h5press_list_sources(inventory, output, readers[i], &after, error) ||
            !warn_of_losses(&before, &after, warnings) || !warn_of_input(&after, input, warnings))
            return false;
    }
    return true;
}
