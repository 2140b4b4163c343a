#include "tools/folders/verify_master.h"

#include "tools/base/paths.h"
#include "tools/file/dataset_io.h"
#include "tools/rounding/conventions.h"
#include "tools/rounding/variable.h"
#include "tools/stream/walk.h"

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

bool h5press_verify_master(const char *root_a, const char *root_b, const char *master,
                           const struct h5press_resources *resources,
                           struct h5press_verdict *verdict, struct h5press_texts *warnings,
                           struct h5press_error *error)
{
    SCOPED_INVENTORY inventory = {0};
    SCOPED_GRAPH graph = {0};
    struct h5press_reader reader = {master, H5PRESS_WORK_BESIDE, NULL};
    if (!h5press_inventory_open(master, &inventory, error) ||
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
        if (strncmp(data->file, root_a, strlen(root_a)) != 0 ||
            !h5press_lies_in(data->file, root_a))
            continue;
        const char *below_root = data->file + strlen(root_a);
        below_root += strspn(below_root, "/");
        if (owner != tested)
            has_test = read_test(&graph, tested = owner, &test);
        struct comparison comparison = {.test = has_test ? &test : NULL};
        SCOPED char *file_b = h5press_join(root_b, below_root);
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
