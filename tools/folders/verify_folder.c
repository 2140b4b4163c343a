#include "tools/folders/verify_folder.h"

#include "tools/folders/rule_fit.h"
#include "tools/folders/triage.h"
#include "tools/folders/verify_master.h"
#include "tools/folders/workers.h"
#include "tools/verify/verify.h"

#include <errno.h>
#include <sys/stat.h>

static bool is_absent(const char *root, const char *path)
{
    SCOPED char *whole_path = h5press_join(root, path);
    struct stat status;
    return lstat(whole_path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static void compare_files(const struct h5press_folder_check *check, const char *a, const char *b,
                          struct h5press_resources *resources, struct h5press_file_outcome *outcome)
{
    SCOPED_VERDICT verdict = {0};
    if (!h5press_verify_files(a, b, &check->leeway, resources, &verdict, &outcome->reason))
        return;
    bool is_only_rounded = verdict.count == 0 && verdict.largest_error > 0;
    if (is_only_rounded && !h5press_verify_master(check->a, check->b, a, resources, &verdict,
                                                  &outcome->warnings, &outcome->reason))
        return;
    outcome->status = verdict.count ? H5PRESS_FILE_DIFFERENT : H5PRESS_FILE_SAME;
    check->describe(&verdict, outcome);
    outcome->input_bytes = h5press_file_bytes(a);
    outcome->output_bytes = h5press_file_bytes(b);
    if (verdict.count > 0)
        h5press_set_error(&outcome->reason, "%s: %s", verdict.differences[0].path,
                          verdict.differences[0].text);
    if (verdict.count > 1)
        h5press_set_error(&outcome->reason, "%s; and %zu more", outcome->reason.text,
                          verdict.count - 1);
}

static void compare_entry(const void *context, const struct h5press_entry *entry,
                          struct h5press_resources *resources, struct h5press_file_outcome *outcome)
{
    const struct h5press_folder_check *check = context;
    struct h5press_error *error = &outcome->reason;
    bool is_link = entry->kind == H5PRESS_ENTRY_LINK;
    SCOPED char *a = h5press_join(check->a, entry->path);
    SCOPED char *b = h5press_join(check->b, entry->path);
    SCOPED char *target = h5press_join(check->b, is_link ? entry->detail : "");
    if (is_link && h5press_same_file(b, target)) {
        outcome->status = H5PRESS_FILE_SAME; /* the target has an entry of its own */
    } else if (h5press_is_folder(a)) {
        outcome->status = H5PRESS_FILE_DIFFERENT;
        h5press_set_error(error, "only in the first folder is it a link to %s", entry->detail);
    } else {
        compare_files(check, a, b, resources, outcome);
    }
}

static void queue_pairs(const struct h5press_folder_check *check, const struct h5press_tree *tree,
                        struct h5press_queue *queue)
{
    struct h5press_surroundings surroundings = {
        .root = check->a, .tree = tree, .other_root = check->b};
    for (size_t i = 0; i < tree->count; i++) {
        const struct h5press_entry *entry = &tree->at[i];
        if (!h5press_is_in_shard(entry, check->shard))
            continue;
        if (!h5press_is_mirrored(check->a, entry))
            h5press_tell_unmirrored(&check->observer, &surroundings, entry);
        else if (is_absent(check->b, entry->path))
            h5press_tell(&check->observer, entry->path, H5PRESS_FILE_DIFFERENT,
                         "only the first folder has it");
        else
            h5press_queue_add(queue, entry);
    }
    h5press_texts_free(&surroundings.endings);
    h5press_queue_sort(queue);
}

static bool tell_of_extras(const struct h5press_folder_check *check, struct h5press_error *error)
{
    SCOPED_FOLDER_TREE tree = {0};
    if (!h5press_list_tree(check->b, check->a, &tree, error))
        return false;
    struct h5press_surroundings surroundings = {
        .root = check->b, .tree = &tree, .other_root = check->a};
    for (size_t i = 0; i < tree.count; i++) {
        const struct h5press_entry *entry = &tree.at[i];
        if (!h5press_is_in_shard(entry, check->shard) || !is_absent(check->a, entry->path))
            continue;
        if (h5press_is_mirrored(check->b, entry))
            h5press_tell(&check->observer, entry->path, H5PRESS_FILE_DIFFERENT,
                         "only the second folder has it");
        else
            h5press_tell_unmirrored(&check->observer, &surroundings, entry);
    }
    h5press_texts_free(&surroundings.endings);
    return true;
}

bool h5press_verify_folders(const struct h5press_folder_check *check, struct h5press_error *error)
{
    static const char *const phases[] = {"verifying", NULL};
    if (!h5press_is_folder(check->b))
        return h5press_fail(error, "%s is a folder, so '%s' must be one too", check->a, check->b);
    if (!h5press_same_file(check->a, check->b) && !h5press_check_apart(check->a, check->b, error))
        return false;
    SCOPED_FOLDER_TREE tree = {0};
    struct h5press_queue queue = {0};
    struct h5press_work work = {
        .run = compare_entry,
        .context = check,
        .phases = phases,
        .resources = &check->resources,
        .observer = &check->observer,
    };
    if (!h5press_list_tree(check->a, check->b, &tree, error) ||
        !h5press_check_rules_fit(check->a, &check->bounds, &check->resources, &tree, error) ||
        !tell_of_extras(check, error))
        return false;
    queue_pairs(check, &tree, &queue);
    h5press_work_through(&work, &queue);
    return true;
}
