#include "tools/folders/repack_folder.h"

#include "tools/folders/mirror.h"
#include "tools/folders/rule_fit.h"
#include "tools/folders/triage.h"
#include "tools/folders/workers.h"

#include <unistd.h>

/* A folder's mode may be all that keeps its files private. */
static bool mirror_folder(const struct h5press_repack_request *request, const char *path,
                          struct h5press_error *error)
{
    SCOPED char *input = h5press_join(request->input, path);
    SCOPED char *output = h5press_join(request->output, path);
    struct stat status = {0};
    stat(input, &status);
    mode_t mode = S_IRWXU | (status.st_mode & H5PRESS_ALL_RIGHTS);
    /* A read-only archive says nothing on who may write the new one, so the umask decides. */
    mode |= (mode & S_IRGRP ? S_IWGRP : 0U) | (mode & S_IROTH ? S_IWOTH : 0U);
    return h5press_make_folder(output, mode, error);
}

static bool is_below(const char *path, const char *folder)
{
    return strncmp(path, folder, strlen(folder)) == 0 && path[strlen(folder)] == '/';
}

/* A folder that cannot be made is a failure of its own, and nothing is made below it. */
static bool mirror_folders(const struct h5press_folder_repack *folder,
                           const struct h5press_tree *tree, struct h5press_error *error)
{
    const struct h5press_repack_request *request = &folder->request;
    if (!mirror_folder(request, "", error) || !h5press_make_ledger_folder(request->output, error))
        return false;
    const char *failed = NULL;
    for (size_t i = 0; i < tree->count; i++) {
        const char *path = tree->at[i].path;
        if (tree->at[i].kind != H5PRESS_ENTRY_FOLDER || (failed && is_below(path, failed)))
            continue;
        struct h5press_error reason;
        SCOPED char *output = h5press_join(request->output, path);
        if (h5press_output_state(output).is_link)
            h5press_set_error(&reason, "in the output it is a symbolic link; remove that");
        else if (mirror_folder(request, path, &reason))
            continue;
        failed = path;
        h5press_tell(&folder->observer, path, H5PRESS_FILE_FAILED, reason.text);
    }
    return true;
}

/* Without rounding, masters matter only once a file turns up that may be their raw storage. */
static bool is_storage(struct h5press_folder_repack *folder, const struct h5press_tree *tree,
                       const struct h5press_entry *entry, const char *input)
{
    if (entry->kind != H5PRESS_ENTRY_FILE && entry->kind != H5PRESS_ENTRY_LINK)
        return false;
    if (!folder->survey.root)
        h5press_survey_tree(&folder->request, tree, &folder->survey);
    return h5press_is_storage(&folder->survey, input);
}

/* What is finished and has no links is not even opened, as that may fetch it from tape. */
static void repack_tree(struct h5press_folder_repack *folder, const struct h5press_tree *tree)
{
    static const char *const verified[] = {"writing", "verifying", NULL};
    static const char *const unverified[] = {"writing", NULL};
    const struct h5press_repack_request *request = &folder->request;
    const struct h5press_observer *observer = &folder->observer;
    bool rounds = h5press_may_round(&request->choices);
    if (rounds)
        h5press_survey_tree(request, tree, &folder->survey);
    struct h5press_surroundings surroundings = {
        .root = request->input, .tree = tree, .other_root = request->output};
    struct h5press_queue queue = {0};
    for (size_t i = 0; i < tree->count; i++) {
        const struct h5press_entry *entry = &tree->at[i];
        if (!h5press_is_in_shard(entry, folder->shard))
            continue;
        SCOPED char *input = h5press_join(request->input, entry->path);
        /* It may be a master whose data is being rounded for want of its word. */
        const char *failure = rounds && entry->kind == H5PRESS_ENTRY_FILE
                                  ? h5press_survey_failure(&folder->survey, input)
                                  : NULL;
        struct h5press_file_outcome outcome = {0};
        if (failure)
            h5press_tell(observer, entry->path, H5PRESS_FILE_FAILED, failure);
        else if (h5press_is_up_to_date(folder, entry, &outcome))
            observer->on_outcome(observer->context, entry->path, &outcome);
        else if (h5press_is_mirrored(request->input, entry) ||
                 is_storage(folder, tree, entry, input))
            h5press_queue_add(&queue, entry);
        else
            h5press_tell_unmirrored(observer, &surroundings, entry);
    }
    h5press_texts_free(&surroundings.endings);
    h5press_queue_sort(&queue);
    struct h5press_work work = {
        .run = h5press_mirror_entry,
        .context = folder,
        .phases = request->verify ? verified : unverified,
        .resources = &request->resources,
        .observer = observer,
    };
    h5press_work_through(&work, &queue);
    h5press_survey_free(&folder->survey);
}

bool h5press_repack_folder(struct h5press_folder_repack *folder, struct h5press_error *error)
{
    const struct h5press_repack_request *request = &folder->request;
    const char *output = request->output;
    if (!*output || (access(output, F_OK) == 0 && !h5press_is_folder(output)))
        return h5press_fail(error, "%s is a folder, so '%s' must be one too", request->input,
                            output);
    SCOPED_FOLDER_TREE tree = {0};
    if (!h5press_check_apart(request->input, output, error) ||
        !h5press_list_tree(request->input, output, &tree, error) ||
        !h5press_check_rules_fit(request->input, &request->choices, &request->resources, &tree,
                                 error))
        return false;
    /* Partial files are cleared first for their space, and last in case a worker was killed. */
    if (!request->dry_run && (!mirror_folders(folder, &tree, error) ||
                              !h5press_clear_partials(output, folder->shard, error)))
        return false;
    repack_tree(folder, &tree);
    return request->dry_run || h5press_clear_partials(output, folder->shard, error);
}
