#include "tools/folders/mirror.h"

#include "tools/base/paths.h"
#include "tools/folders/triage.h"
#include "tools/repack/linked_files.h"
#include "tools/repack/locks.h"

#include <errno.h>
#include <libgen.h>
#include <unistd.h>

struct mirror {
    const struct h5press_repack_request *folders;
    const struct h5press_entry *entry;
    const char *input;
    const char *output;
    struct h5press_origin origin;
    struct h5press_file_state replaced; /* what has the output's name */
    enum h5press_output_kind kind;      /* of that */
    struct h5press_file_state partial;  /* once it is approved */
    bool is_storage;
    int lock;
    const struct h5press_resources *resources;
};

/* A link among the output's folders could lead anywhere, even to the inputs. */
static bool check_folders(const struct mirror *mirror, struct h5press_error *error)
{
    SCOPED char *path = h5press_format("%s", mirror->output);
    char *below_root = path + strlen(path) - strlen(mirror->entry->path);
    for (char *slash = strchr(below_root, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        struct stat status;
        if (lstat(path, &status) == 0 && !S_ISDIR(status.st_mode))
            return h5press_fail(error, "%s is a file or a symbolic link, not a folder; remove it",
                                path);
        *slash = '/';
    }
    return true;
}

/* Whether replacing the output loses nothing, whatever it was made from. */
static bool is_redundant(const struct mirror *mirror)
{
    if (mirror->is_storage)
        return mirror->kind < H5PRESS_OUTPUT_STALE &&
               h5press_same_contents(mirror->input, mirror->output);
    return mirror->kind == H5PRESS_OUTPUT_OF_OTHER_INPUT &&
           mirror->entry->kind == H5PRESS_ENTRY_FILE &&
           h5press_holds_all_of(mirror->input, mirror->output, false, *mirror->resources);
}

/* Brings `replaced` and `kind` up to date. */
static void examine_output(struct mirror *mirror)
{
    struct h5press_file_state now = h5press_output_state(mirror->output);
    if (strcmp(now.stamp.text, mirror->replaced.stamp.text) == 0)
        return;
    mirror->replaced = now;
    mirror->kind = h5press_judge_output(mirror->folders->output, mirror->entry->path,
                                        &mirror->replaced, &mirror->origin);
    if (is_redundant(mirror))
        mirror->kind = H5PRESS_OUTPUT_STALE;
}

static bool check_replaceable(const struct mirror *mirror, struct h5press_error *error)
{
    const char *output = mirror->output;
    struct stat status;
    if (lstat(output, &status) != 0 || mirror->kind >= H5PRESS_OUTPUT_STALE)
        return true;
    bool is_link = S_ISLNK(status.st_mode);
    if (!is_link && !S_ISREG(status.st_mode))
        return h5press_fail(error, "%s exists and is not a regular file", output);
    if (!is_link && h5press_same_file(mirror->input, output))
        return h5press_fail(error, "%s is the input itself; remove it", output);
    if (!mirror->folders->force)
        return h5press_fail(error, "%s exists, and %s; use --force to replace it", output,
                            mirror->kind == H5PRESS_OUTPUT_OF_OTHER_INPUT
                                ? "was made from another file of that name, of which it may be the "
                                  "only copy"
                                : "was changed since the last repack, or not written by it");
    return is_link || h5press_check_unlocked(output, error);
}

/* The checks at the start may be hours old. */
static bool approve(struct mirror *mirror, const char *partial, struct h5press_error *error)
{
    /* The slow reads come first, so that the checks cover them. */
    mirror->partial = h5press_output_state(partial);
    h5press_checksum(&mirror->partial);
    h5press_checksum(&mirror->origin.input);
    if (mirror->entry->kind != H5PRESS_ENTRY_LINK &&
        strcmp(h5press_input_state(mirror->input).stamp.text, mirror->origin.input.stamp.text) != 0)
        return h5press_fail(error, "it changed while it was being repacked");
    examine_output(mirror);
    return check_replaceable(mirror, error) &&
           h5press_enter_output(mirror->lock, &mirror->partial, &mirror->origin, error);
}

/* Spares the next run from reading the files. If it fails, that is all that is lost. */
static void enter_stamps(struct mirror *mirror, struct h5press_file_state *output)
{
    struct h5press_error ignored;
    if (!mirror->folders->dry_run)
        h5press_enter_output(mirror->lock, output, &mirror->origin, &ignored);
}

/* `outcome` has the reason for the copy. */
static void copy_entry(struct mirror *mirror, struct h5press_file_outcome *outcome)
{
    struct h5press_error *error = &outcome->reason;
    if (!mirror->folders->dry_run) {
        SCOPED_OUTPUT copy = {0};
        if (!h5press_output_copy(&copy, mirror->input, mirror->output, error) ||
            !h5press_output_finish(&copy, mirror->output, error) ||
            !approve(mirror, copy.path, error))
            return;
        bool is_same =
            strcmp(mirror->partial.checksum.text, mirror->origin.input.checksum.text) == 0 ||
            h5press_fail(error, "its copy failed verification");
        if (!is_same || !h5press_output_rename(&copy, mirror->output, error))
            return;
        outcome->output_bytes = mirror->entry->bytes;
    }
    outcome->status = H5PRESS_FILE_COPIED;
    outcome->input_bytes = mirror->entry->bytes;
}

static bool take_steps(struct mirror *mirror, struct h5press_repack_request *request,
                       struct h5press_repack_result *result, struct h5press_error *error)
{
    SCOPED char *copy = h5press_format("%s", mirror->output);
    char *folder = dirname(copy);
    /* A dry run has not made the output's folders. */
    while (request->dry_run && access(folder, F_OK) != 0 && strlen(folder) > 1)
        folder = dirname(folder);
    struct h5press_mirror roots = {mirror->folders->input, mirror->folders->output,
                                   h5press_may_be_data};
    if (!h5press_open_repack(request, result, error) ||
        !h5press_check_linked_files(request, &roots, result, error) ||
        !h5press_plan_repack(request, folder, result, error))
        return false;
    mirror->origin.is_unlinked = result->graph.source_count == 0;
    SCOPED_OUTPUT output = {0};
    return request->dry_run || (h5press_write_repack(request, result, &output, error) &&
                                h5press_verify_repack(request, result, &output, error) &&
                                h5press_output_finish(&output, mirror->output, error) &&
                                approve(mirror, output.path, error) &&
                                h5press_output_rename(&output, mirror->output, error));
}

static void repack_file(struct mirror *mirror, const struct h5press_folder_repack *folder,
                        struct h5press_file_outcome *outcome)
{
    struct h5press_repack_request request =
        h5press_request_for(folder, mirror->input, mirror->output, mirror->resources);
    request.choices.linkage.exact = h5press_exact_in(&folder->survey, mirror->input);
    SCOPED_REPACK_RESULT result = {0};
    if (take_steps(mirror, &request, &result, &outcome->reason))
        h5press_set_repacked(folder, &request, &result, outcome);
    else if (result.stays_netcdf3)
        copy_entry(mirror, outcome);
    free(request.choices.linkage.exact.at);
}

/* The text of a link at `path` that leads to `target`, both below one root. For free(). */
static char *relative_link(const char *path, const char *target)
{
    size_t shared = 0;
    for (size_t i = 0; path[i] && path[i] == target[i]; i++)
        if (path[i] == '/')
            shared = i + 1;
    char *text = h5press_format("%s", target + shared);
    for (const char *at = strchr(path + shared, '/'); at; at = strchr(at + 1, '/')) {
        SCOPED char *shorter = text;
        text = h5press_format("../%s", shorter);
    }
    return text;
}

static bool make_link(struct mirror *mirror, struct h5press_error *error)
{
    if (mirror->folders->dry_run)
        return true;
    SCOPED char *text = relative_link(mirror->entry->path, mirror->entry->detail);
    SCOPED_OUTPUT link = {.path = h5press_list_partial(mirror->output, error)};
    if (!link.path)
        return false;
    if (symlink(text, link.path) != 0)
        return h5press_fail(error, "cannot make the link %s: %s", mirror->output, strerror(errno));
    return approve(mirror, link.path, error) && h5press_output_rename(&link, mirror->output, error);
}

/* The lock and the tag last as long as the worker. */
void h5press_mirror_entry(const void *context, const struct h5press_entry *entry,
                          struct h5press_resources *resources, struct h5press_file_outcome *outcome)
{
    const struct h5press_folder_repack *folder = context;
    const struct h5press_repack_request *folders = &folder->request;
    struct h5press_error *error = &outcome->reason;
    SCOPED char *input = h5press_join(folders->input, entry->path);
    SCOPED char *output = h5press_join(folders->output, entry->path);
    struct mirror mirror = {.folders = folders,
                            .entry = entry,
                            .input = input,
                            .output = output,
                            .origin = h5press_origin_of(folder, entry, input),
                            .is_storage = entry->kind == H5PRESS_ENTRY_FILE &&
                                          h5press_is_storage(&folder->survey, input),
                            .lock = -1,
                            .resources = resources};
    if (!folders->dry_run)
        mirror.lock = h5press_lock_output(folders->output, h5press_tag_of(entry->path), error);
    if ((!folders->dry_run && mirror.lock < 0) || !check_folders(&mirror, error))
        return;
    examine_output(&mirror);
    /* Only the stamps have changed, or another run has finished it since this one began. */
    if (mirror.kind == H5PRESS_OUTPUT_CURRENT) {
        enter_stamps(&mirror, &mirror.replaced);
        h5press_set_up_to_date(entry, output, outcome);
        return;
    }
    if (!check_replaceable(&mirror, error))
        return;
    h5press_tag_partials(h5press_tag_of(entry->path).text);
    if (mirror.is_storage) {
        h5press_set_error(error, "another file has raw values in it");
        copy_entry(&mirror, outcome);
    } else if (entry->kind != H5PRESS_ENTRY_LINK) {
        repack_file(&mirror, folder, outcome);
    } else if (make_link(&mirror, error)) {
        outcome->status = H5PRESS_FILE_LINKED;
    }
    struct h5press_file_state state = h5press_output_state(output);
    state.checksum = mirror.partial.checksum;
    if (outcome->status != H5PRESS_FILE_FAILED &&
        h5press_has_size_and_mtime(&state, mirror.partial.stamp.text))
        enter_stamps(&mirror, &state);
}
