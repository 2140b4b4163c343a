#include "tools/folders/repack_folder.h"

#include "tools/folders/mirror.h"
#include "tools/folders/rule_fit.h"
#include "tools/folders/triage.h"
#include "tools/folders/workers.h"

#include <errno.h>
#include <unistd.h>

#define ALL_RIGHTS ((mode_t)(S_IRWXU | S_IRWXG | S_IRWXO))

/* Other shards may be making the same folder. */
static bool make_folder(const char *path, mode_t mode, struct h5press_error *error)
{
    if (mkdir(path, mode) == 0)
        return true;
    int reason = errno;
    return h5press_is_folder(path) ||
           h5press_fail(error, "cannot make the folder %s: %s", path, strerror(reason));
}

/* A folder's mode may be all that keeps its files private. */
static bool mirror_folder(const struct h5press_repack_request *request, const char *path,
                          struct h5press_error *error)
{
    SCOPED char *input = h5press_join(request->input, path);
    SCOPED char *output = h5press_join(request->output, path);
    if (!input || !output)
        return false;
    struct stat status = {0};
    stat(input, &status);
    mode_t mode = S_IRWXU | (status.st_mode & ALL_RIGHTS);
    /* A read-only archive says nothing on who may write the new one, so the umask decides. */
    mode |= (mode & S_IRGRP ? S_IWGRP : 0U) | (mode & S_IROTH ? S_IWOTH : 0U);
    return make_folder(output, mode, error);
}

static bool is_link_below(const char *root, const char *path)
{
    SCOPED char *whole_path = h5press_join(root, path);
    struct stat status;
    return whole_path && lstat(whole_path, &status) == 0 && S_ISLNK(status.st_mode);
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
    SCOPED char *records = h5press_join(request->output, H5PRESS_RECORDS_FOLDER);
    if (!records || !mirror_folder(request, "", error) || !make_folder(records, ALL_RIGHTS, error))
        return false;
    const char *failed = NULL;
    for (size_t i = 0; i < tree->count; i++) {
        const char *path = tree->at[i].path;
        if (tree->at[i].kind != H5PRESS_ENTRY_FOLDER || (failed && is_below(path, failed)))
            continue;
        struct h5press_error reason;
        if (is_link_below(request->output, path))
            h5press_set_error(&reason, "in the output it is a symbolic link; remove that");
        else if (mirror_folder(request, path, &reason))
            continue;
        failed = path;
        h5press_tell(&folder->observer, path, H5PRESS_FILE_FAILED, reason.text);
    }
    return true;
}

/* What is finished is not even opened, as that may fetch it from tape. */
static bool queue_unfinished(const struct h5press_folder_repack *folder,
                             const struct h5press_tree *tree, struct h5press_queue *queue)
{
    const struct h5press_observer *observer = &folder->observer;
    SCOPED_SURROUNDINGS surroundings = {
        .root = folder->request.input, .tree = tree, .other_root = folder->request.output};
    for (size_t i = 0; i < tree->count; i++) {
        const struct h5press_entry *entry = &tree->at[i];
        if (!h5press_is_in_shard(entry, folder->shard))
            continue;
        struct h5press_file_outcome outcome = {0};
        if (h5press_is_up_to_date(&folder->request, entry, &outcome))
            observer->on_outcome(observer->context, entry->path, &outcome);
        else if (!h5press_is_mirrored(folder->request.input, entry))
            h5press_tell_unmirrored(observer, &surroundings, entry);
        else if (!h5press_queue_add(queue, entry))
            return false;
    }
    h5press_queue_sort(queue);
    return true;
}

static bool repack_tree(const struct h5press_folder_repack *folder, const struct h5press_tree *tree,
                        struct h5press_error *error)
{
    static const char *const verified[] = {"writing", "verifying", NULL};
    static const char *const unverified[] = {"writing", NULL};
    SCOPED_QUEUE queue = {0};
    struct h5press_work work = {
        .run = h5press_mirror_entry,
        .context = folder,
        .phases = folder->request.verify ? verified : unverified,
        .resources = &folder->request.resources,
        .observer = &folder->observer,
    };
    return queue_unfinished(folder, tree, &queue) && h5press_work_through(&work, &queue, error);
}

bool h5press_repack_folder(const struct h5press_folder_repack *folder, struct h5press_error *error)
{
    const struct h5press_repack_request *request = &folder->request;
    const char *output = request->output;
    if (!*output || (access(output, F_OK) == 0 && !h5press_is_folder(output)))
        return h5press_fail(error, "%s is a folder, so '%s' must be one too", request->input,
                            output);
    SCOPED_FOLDER_TREE tree = {0};
    if (!h5press_check_apart(request->input, output, error) ||
        !h5press_list_tree(request->input, output, &tree, error) ||
        !h5press_check_rules_fit(request, &tree, error))
        return false;
    if (request->dry_run)
        return repack_tree(folder, &tree, error);
    /* Partial files are cleared first for their space, and last in case a worker was killed. */
    return mirror_folders(folder, &tree, error) &&
           h5press_clear_partials(output, folder->shard, error) &&
           repack_tree(folder, &tree, error) &&
           h5press_clear_partials(output, folder->shard, error);
}
