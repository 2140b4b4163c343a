#include "tools/folders/verify_folder.h"

#include "tools/file/dataset_io.h"
#include "tools/folders/rule_fit.h"
#include "tools/folders/triage.h"
#include "tools/folders/workers.h"
#include "tools/rounding/conventions.h"
#include "tools/rounding/variable.h"
#include "tools/stream/rounding.h"
#include "tools/verify/verify.h"

#include <errno.h>
#include <sys/stat.h>

struct comparison {
    const struct h5press_dataset *b;
    const struct h5press_variable *test; /* the master's; NULL if it has only a link */
    bool has_changed;
    bool missing_has_changed;
};

static bool compare_batch(void *context, const struct h5press_batch *batch,
                          struct h5press_error *error)
{
    struct comparison *comparison = context;
    const struct h5press_element *element = &comparison->b->floats.at[0];
    size_t count = h5press_volume(batch->box.rank, batch->box.count);
    if (!h5press_read_box(comparison->b, &batch->box, batch->spare, batch->threads, error))
        return false;
    if (memcmp(batch->values, batch->spare, count * element->size) == 0)
        return true;
    comparison->has_changed = true;
    for (size_t i = 0; comparison->test && i < count; i++)
        if (h5press_is_data(comparison->test, 0, h5press_float_at(element, batch->values, i)) !=
            h5press_is_data(comparison->test, 0, h5press_float_at(element, batch->spare, i)))
            comparison->missing_has_changed = true;
    return true;
}

static bool can_be_rounded_copy(const struct h5press_dataset *a, const struct h5press_dataset *b)
{
    if (a->is_elsewhere || b->is_elsewhere || a->floats.count != 1)
        return false;
    return H5Tequal(a->type, b->type) > 0 && H5Sextent_equal(a->space, b->space) > 0;
}

/* A dataset that does not open is left to the comparison of the data file itself. */
static bool compare_values(const struct h5press_graph *graph, size_t node, const char *file_b,
                           struct h5press_resources resources, struct comparison *comparison,
                           struct h5press_error *error)
{
    struct h5press_error ignored;
    SCOPED char *path = h5press_node_path(graph, node);
    SCOPED_ID id_b = H5Fopen(file_b, H5F_ACC_RDONLY, H5P_DEFAULT);
    SCOPED_DATASET a = {0};
    SCOPED_DATASET b = {0};
    if (!h5press_open_node(graph, node, &a, &ignored) ||
        !h5press_dataset_open(id_b, path, &b, &ignored) || !can_be_rounded_copy(&a, &b))
        return true;
    comparison->b = &b;
    resources.progress = NULL;
    SCOPED_TILES tiles = {.whole = &a.whole, .shape = b.chunk};
    struct h5press_walk walk = {&a, &tiles, true, compare_batch, comparison};
    bool ok = h5press_mark_written(&a, &tiles, error) && h5press_walk(&walk, &resources, error);
    comparison->b = NULL;
    return ok;
}

/* What a virtual dataset of plain floats takes for missing. */
static bool read_test(const struct h5press_graph *graph, size_t node, struct h5press_variable *test)
{
    struct h5press_error ignored;
    SCOPED_DATASET virtual = {0};
    bool is_link = node >= graph->inventory->count && node < graph->first_reached;
    if (is_link || !h5press_open_node(graph, node, &virtual, &ignored))
        return false;
    *test = h5press_read_variable(&virtual);
    return virtual.floats.count == 1;
}

/*
 * A data file's own comparison cannot tell which of its values a master takes for missing. So what
 * the master needs exact is read once more. A value that is missing in only one folder is a
 * difference. A rounded axis gets a warning, as an option with a PATH may have asked for it.
 */
static bool verify_master(const struct h5press_folder_check *check, const char *input,
                          const struct h5press_resources *resources,
                          struct h5press_verdict *verdict, struct h5press_texts *warnings,
                          struct h5press_error *error)
{
    SCOPED_INVENTORY inventory = {0};
    SCOPED_GRAPH graph = {0};
    struct h5press_reader reader = {input, H5PRESS_WORK_BESIDE, NULL};
    if (!h5press_inventory_open(input, &inventory, error) ||
        !h5press_build_graph(&inventory, reader, &graph, error))
        return false;
    if (graph.reached_count == 0)
        return true;
    SCOPED enum h5press_reason *reasons = h5press_read_conventions(&graph);
    SCOPED size_t *causes = h5press_spread_protections(&graph, reasons);
    struct h5press_variable test;
    size_t tested = H5PRESS_NO_OBJECT;
    bool has_test = false;
    for (size_t i = 0; i < graph.edge_count; i++) {
        size_t node = graph.edges[i].to;
        size_t owner = causes[graph.edges[i].from];
        if (node < graph.first_reached || reasons[node] == REASON_NONE)
            continue;
        const struct h5press_reached *data = &graph.reached[node - graph.first_reached];
        if (strncmp(data->file, check->a, strlen(check->a)) != 0 ||
            !h5press_lies_in(data->file, check->a))
            continue;
        const char *below_root = data->file + strlen(check->a);
        below_root += strspn(below_root, "/");
        if (owner != tested)
            has_test = read_test(&graph, tested = owner, &test);
        struct comparison comparison = {.test = has_test ? &test : NULL};
        SCOPED char *file_b = h5press_join(check->b, below_root);
        if (!compare_values(&graph, node, file_b, *resources, &comparison, error))
            return false;
        SCOPED char *name = h5press_node_path(&graph, owner);
        SCOPED char *text =
            h5press_format("rounding has changed which of its values are missing, in %s of %s",
                           data->path, below_root);
        if (comparison.missing_has_changed)
            h5press_note_difference(verdict, name, "%s", text);
        else if (comparison.has_changed && reasons[owner] != REASON_NONE)
            h5press_warn(warnings,
                         "%s: %s, but its values are those of %s in %s, which are rounded", name,
                         h5press_reason_text(reasons[owner]), data->path, below_root);
    }
    return true;
}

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
    if (is_only_rounded &&
        !verify_master(check, a, resources, &verdict, &outcome->warnings, &outcome->reason))
        return;
    outcome->status = verdict.count ? H5PRESS_FILE_DIFFERENT : H5PRESS_FILE_SAME;
    check->describe(&verdict, outcome);
    struct stat status;
    outcome->input_bytes = stat(a, &status) == 0 ? (uint64_t)status.st_size : 0;
    outcome->output_bytes = stat(b, &status) == 0 ? (uint64_t)status.st_size : 0;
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
    struct h5press_repack_request named = {
        .input = check->a, .choices = check->bounds, .resources = check->resources};
    if (!h5press_list_tree(check->a, check->b, &tree, error) ||
        !h5press_check_rules_fit(&named, &tree, error) || !tell_of_extras(check, error))
        return false;
    queue_pairs(check, &tree, &queue);
    h5press_work_through(&work, &queue);
    return true;
}
