#include "tools/folders/each_file.h"

#include "tools/folders/triage.h"

bool h5press_work_on_each_file(const char *root, const struct h5press_work *work,
                               struct h5press_survey *survey, struct h5press_error *error)
{
    /* It stands in for an output folder: it never holds data. */
    SCOPED char *other = h5press_join(root, H5PRESS_LEDGER_FOLDER);
    SCOPED_FOLDER_TREE tree = {0};
    if (!h5press_list_tree(root, other, &tree, error))
        return false;
    struct h5press_repack_request folders = {
        .input = root, .output = other, .resources = *work->resources};
    if (survey)
        h5press_survey_tree(&folders, &tree, survey);
    struct h5press_surroundings surroundings = {.root = root, .tree = &tree, .other_root = other};
    struct h5press_queue queue = {0};
    for (size_t index = 0; index < tree.count; index++) {
        const struct h5press_entry *entry = &tree.at[index];
        if (entry->kind == H5PRESS_ENTRY_LINK ||
            !h5press_is_in_shard(entry, (struct h5press_shard){1, 1}))
            continue;
        if (h5press_is_mirrored(root, entry))
            h5press_queue_add(&queue, entry);
        else
            h5press_tell_unmirrored(work->observer, &surroundings, entry);
    }
    h5press_texts_free(&surroundings.endings);
    h5press_queue_sort(&queue);
    h5press_work_through(work, &queue);
    return true;
}
