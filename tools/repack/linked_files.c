/* The graph of the input is compared with the one that a reader of the output will have. */
#include "tools/repack/linked_files.h"

#include "tools/base/paths.h"
#include "tools/verify/verify.h"

#include <unistd.h>

struct check {
    const struct h5press_repack_request *request;
    const struct h5press_mirror *mirror;
    struct h5press_text_set equal; /* pairs of paths whose files hold the same */
    struct h5press_text_set told;  /* owners that have had their warning */
    struct h5press_texts *warnings;
    struct h5press_error *error;
};

/* Writing the output must neither replace a source nor come before one in HDF5's search. */
static bool check_untouched(const struct h5press_graph *graph, const char *output,
                            struct h5press_error *error)
{
    for (size_t i = 0; i < graph->source_count; i++) {
        const struct h5press_source *source = &graph->sources[i];
        for (size_t step = 0; step < source->tried.count; step++) {
            if (!h5press_same_place(source->tried.at[step], output))
                continue;
            if (source->found && !h5press_same_file(source->found, output))
                return h5press_fail(error,
                                    "%s: it takes data from %s, and would take it from %s instead; "
                                    "write to another name",
                                    source->owner, source->found, output);
            if (access(output, F_OK) == 0)
                return h5press_fail(error, "%s: it takes data from %s, which must not be replaced",
                                    source->owner, output);
        }
    }
    return true;
}

bool h5press_holds_all_of(const char *a, const char *b, bool exact,
                          struct h5press_resources resources)
{
    resources.progress = NULL;
    SCOPED_VERDICT verdict = {0};
    struct h5press_error ignored;
    return h5press_verify_files(a, b, &(struct h5press_leeway){.exact = exact}, &resources,
                                &verdict, &ignored) &&
           verdict.count == 0 && !verdict.second_is_original;
}

static bool is_kept(struct check *check, const struct h5press_source *before,
                    const struct h5press_source *after)
{
    if (after->is_top_file)
        return before->is_top_file;
    SCOPED char *pair = h5press_format("%s\n%s", before->found, after->found);
    if (h5press_same_file(before->found, after->found) || h5press_text_set_has(&check->equal, pair))
        return true;
    bool same =
        h5press_same_contents(before->found, after->found) ||
        (before->kind != H5PRESS_SOURCE_STORAGE &&
         h5press_holds_all_of(before->found, after->found, true, check->request->resources));
    return same && h5press_text_set_add(&check->equal, pair);
}

/* The output then reads the same, but only as long as the input stays. */
static void warn_of_input(struct check *check, const struct h5press_source *after)
{
    if (after->is_top_file || after->is_mirrored)
        return;
    if (check->mirror && h5press_lies_in(after->found, check->mirror->input) &&
        h5press_text_set_add(&check->told, after->owner))
        h5press_warn(check->warnings,
                     "%s takes data from '%s', so the output too reads it from the input folder; "
                     "keep that file, or give the output folder the input's name",
                     after->owner, after->name);
    else if (h5press_same_file(after->found, check->request->input) &&
             h5press_text_set_add(&check->told, after->owner))
        h5press_warn(check->warnings,
                     "%s takes data from '%s', which is the input; keep the input, or give the "
                     "output its name",
                     after->owner, after->name);
}

/* `after` is the same source as the output finds it, or NULL. */
static bool check_source(struct check *check, const struct h5press_source *before,
                         const struct h5press_source *after)
{
    if (after && is_kept(check, before, after)) {
        warn_of_input(check, after);
        return true;
    }
    SCOPED char *loss =
        after ? h5press_format("is %s for the input but %s for the output, with other contents",
                               before->found, after->found)
              : h5press_format("the output will not find; put %s there too", before->found);
    if (!check->request->allow_lost_sources)
        return h5press_fail(check->error,
                            "%s takes data from '%s', which %s. If you will move the files "
                            "afterwards, give --" H5PRESS_LOST_SOURCES_OPTION,
                            before->owner, before->name, loss);
    if (h5press_text_set_add(&check->told, before->owner))
        h5press_warn(check->warnings, "%s takes data from '%s', which %s", before->owner,
                     before->name, loss);
    return true;
}

/* Sources that are found in `done`, which may be NULL, have been compared already. */
static bool check_reader(struct check *check, const struct h5press_graph *before,
                         enum h5press_working_folder folder, const struct h5press_graph *done)
{
    const char *output = check->request->output;
    SCOPED_GRAPH after = {0};
    for (size_t i = 0; i < before->source_count; i++) {
        const struct h5press_source *source = &before->sources[i];
        if (!source->found || (done && h5press_found_source(done, source)))
            continue;
        struct h5press_reader reader = {output, folder, check->mirror};
        if (!after.inventory &&
            !h5press_build_graph(before->inventory, reader, &after, check->error))
            return false;
        if (!check_source(check, source, h5press_found_source(&after, source)))
            return false;
    }
    return true;
}

/* Only for external storage is the working folder the first place that HDF5 tries. */
static bool may_depend_on_working_folder(const struct h5press_graph *graph)
{
    for (size_t i = 0; i < graph->source_count; i++)
        if (graph->sources[i].tried.count > 1 || graph->sources[i].kind == H5PRESS_SOURCE_STORAGE)
            return true;
    return false;
}

bool h5press_check_linked_files(const struct h5press_repack_request *request,
                                const struct h5press_mirror *mirror,
                                struct h5press_repack_result *result, struct h5press_error *error)
{
    if (result->graph.source_count == 0)
        return true;
    struct check check = {request, mirror, .warnings = &result->warnings, .error = error};
    /* This process's working folder may find what a later reader's does not, and the reverse. */
    const struct h5press_graph *here = &result->graph;
    SCOPED_GRAPH own = {0};
    const struct h5press_graph *beside = may_depend_on_working_folder(here) ? &own : here;
    struct h5press_reader reader = {request->input, H5PRESS_WORK_BESIDE, NULL};
    bool ok = (beside == here || (h5press_build_graph(&result->inventory, reader, &own, error) &&
                                  check_untouched(beside, request->output, error))) &&
              check_untouched(here, request->output, error) &&
              check_reader(&check, beside, H5PRESS_WORK_BESIDE, NULL) &&
              check_reader(&check, here, H5PRESS_WORK_HERE, beside);
    result->sources_differ = check.told.texts.count > 0;
    h5press_text_set_free(&check.equal);
    h5press_text_set_free(&check.told);
    return ok;
}
