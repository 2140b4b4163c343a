/*
 * No file's safety rests on the ledger. It only spares the next run its work, with a line in which
 * the file is its own input. A file that is repacked alone gets none.
 */
#include "tools/folders/in_place.h"

#include "common/os/volume.h"
#include "tools/folders/replace.h"
#include "tools/folders/rule_fit.h"
#include "tools/folders/triage.h"
#include "tools/folders/workers.h"

#include <errno.h>
#include <unistd.h>

struct run {
    struct h5press_folder_repack *folder;
    const struct h5press_tree *tree;
    struct h5press_stamp *stamps; /* of the tree's entries, before the survey */
};

/* If this fails, the next run tries the file again, and that is all. */
static void enter(int lock, struct h5press_origin *origin)
{
    struct h5press_error ignored;
    h5press_enter_output(lock, &origin->input, origin, &ignored);
}

/* The lock and the tag last as long as the worker. */
static void replace_entry(const void *context, const struct h5press_entry *entry,
                          struct h5press_resources *resources, struct h5press_file_outcome *outcome)
{
    const struct run *run = context;
    const struct h5press_folder_repack *folder = run->folder;
    const char *root = folder->request.input;
    SCOPED char *path = h5press_join(root, entry->path);
    struct h5press_repack_request request = h5press_request_for(folder, path, path, resources);
    struct h5press_tag tag = h5press_tag_of(entry->path);
    int lock = request.dry_run ? -1 : h5press_lock_output(root, tag, &outcome->reason);
    if (!request.dry_run && lock < 0)
        return;
    struct h5press_origin origin = h5press_origin_of(folder, entry, path);
    /* Only the stamp has changed, or another run has finished it since this one began. */
    if (h5press_judge_output(root, entry->path, &origin.input, &origin) == H5PRESS_OUTPUT_CURRENT) {
        if (!request.dry_run)
            enter(lock, &origin);
        h5press_set_up_to_date(entry, path, outcome);
        return;
    }
    struct h5press_replacement replacement = {.survey = &folder->survey,
                                              .stamp = run->stamps[entry - run->tree->at]};
    if (!h5press_check_replaceable(path, &replacement, &outcome->reason))
        return;
    h5press_tag_partials(tag.text);
    SCOPED_REPACK_RESULT result = {0};
    outcome->status = h5press_replace(request, &replacement, &result, &outcome->reason);
    if (outcome->status == H5PRESS_FILE_LEFT)
        outcome->input_bytes = outcome->output_bytes = entry->bytes;
    else if (outcome->status == H5PRESS_FILE_REPACKED)
        h5press_set_repacked(folder, &request, &result, outcome);
    origin.input = h5press_output_state(path);
    origin.is_unlinked = result.graph.source_count == 0;
    if (replacement.is_settled &&
        h5press_has_size_and_mtime(&origin.input, replacement.settled.text))
        enter(lock, &origin);
}

/* Whether the first files of a sorted queue might not fit side by side. */
static bool is_short_of_space(const struct h5press_repack_request *request,
                              const struct h5press_queue *queue, struct h5press_shard shard)
{
    enum { COPIES = 2 }; /* the new file, and a draft or scratch copy */
    double needed = 0;
    for (size_t i = 0; i < queue->count && i < request->resources.threads; i++)
        needed += COPIES * (double)queue->at[i]->bytes * (double)shard.count;
    return (double)h5press_os_free_bytes(request->input) < needed;
}

static void replace_tree(struct h5press_folder_repack *folder, const struct h5press_tree *tree,
                         const char *ledgers)
{
    static const char *const phases[] = {"writing", "verifying", NULL};
    const struct h5press_repack_request *request = &folder->request;
    const struct h5press_observer *observer = &folder->observer;
    SCOPED struct h5press_stamp *stamps = h5press_allocate(tree->count, sizeof *stamps);
    for (size_t i = 0; i < tree->count; i++) {
        SCOPED char *path = h5press_join(request->input, tree->at[i].path);
        stamps[i] = h5press_output_state(path).stamp;
    }
    h5press_survey_tree(request, tree, &folder->survey);
    /* There is no other folder, and that of the ledgers holds no data. */
    struct h5press_surroundings surroundings = {
        .root = request->input, .tree = tree, .other_root = ledgers};
    struct h5press_queue queue = {0};
    for (size_t index = 0; index < tree->count; index++) {
        const struct h5press_entry *entry = &tree->at[index];
        if (!h5press_is_in_shard(entry, folder->shard))
            continue;
        struct h5press_file_outcome outcome = {0};
        SCOPED char *path = h5press_join(request->input, entry->path);
        bool is_file = entry->kind == H5PRESS_ENTRY_FILE;
        if (is_file && h5press_is_up_to_date(folder, entry, &outcome))
            observer->on_outcome(observer->context, entry->path, &outcome);
        else if (h5press_is_mirrored(request->input, entry) ||
                 (is_file && h5press_is_storage(&folder->survey, path)))
            h5press_queue_add(&queue, entry);
        else
            h5press_tell_unmirrored(observer, &surroundings, entry);
    }
    h5press_texts_free(&surroundings.endings);
    h5press_queue_sort(&queue);
    if (is_short_of_space(request, &queue, folder->shard))
        h5press_queue_sort_smallest_first(&queue);
    /* What did not fit, perhaps in a quota, may do so once the others have shrunk. */
    struct h5press_work work = {.run = replace_entry,
                                .context = &(struct run){folder, tree, stamps},
                                .phases = phases,
                                .resources = &request->resources,
                                .observer = observer,
                                .retries_all = true};
    h5press_work_through(&work, &queue);
    h5press_survey_free(&folder->survey);
}

bool h5press_repack_folder_in_place(struct h5press_folder_repack *folder,
                                    struct h5press_error *error)
{
    const struct h5press_repack_request *request = &folder->request;
    const char *root = request->input;
    SCOPED char *ledgers = h5press_join(root, H5PRESS_LEDGER_FOLDER);
    SCOPED_FOLDER_TREE tree = {0};
    if (!h5press_list_tree(root, NULL, &tree, error) ||
        !h5press_check_rules_fit(root, &request->choices, &request->resources, &tree, error))
        return false;
    /* Partial files are cleared first for their space, and last in case a worker was killed. */
    if (!request->dry_run && (!h5press_make_ledger_folder(root, error) ||
                              !h5press_clear_partials(root, folder->shard, error)))
        return false;
    replace_tree(folder, &tree, ledgers);
    return request->dry_run || h5press_clear_partials(root, folder->shard, error);
}

/* No other run is using the file, so those that carry its tag are from one that was killed. */
static void clear_own_partials(const char *folder, const struct h5press_tree *beside,
                               struct h5press_tag tag)
{
    SCOPED char *start = h5press_format(H5PRESS_PARTIAL_PREFIX "%s-", tag.text);
    for (size_t i = 0; i < beside->count; i++) {
        SCOPED char *path = h5press_join(folder, beside->at[i].path);
        if (strncmp(beside->at[i].path, start, strlen(start)) == 0)
            unlink(path);
    }
}

enum h5press_status h5press_repack_in_place(const struct h5press_repack_request *given,
                                            struct h5press_repack_result *result,
                                            struct h5press_error *reason)
{
    SCOPED char *path = realpath(given->input, NULL);
    if (!path) {
        h5press_set_error(reason, "%s", strerror(errno));
        return H5PRESS_FILE_FAILED;
    }
    SCOPED char *folder = h5press_folder_of(path);
    struct h5press_survey survey = {0};
    struct h5press_replacement replacement = {.survey = &survey,
                                              .stamp = h5press_output_state(path).stamp};
    SCOPED_FOLDER_TREE beside = {0};
    if (!h5press_list_folder(folder, &beside, reason) ||
        !h5press_check_replaceable(path, &replacement, reason))
        return H5PRESS_FILE_FAILED;
    struct h5press_tag tag = h5press_tag_of(h5press_base_name(path));
    if (!given->dry_run)
        clear_own_partials(folder, &beside, tag);
    h5press_tag_partials(tag.text);
    struct h5press_repack_request request = *given;
    request.input = request.output = folder;
    h5press_survey_tree(&request, &beside, &survey);
    request.input = path;
    enum h5press_status status = h5press_replace(request, &replacement, result, reason);
    h5press_survey_free(&survey);
    return status;
}
