/* Shows the conventions an outline of the file. Its nodes are the objects, and then the links. */
#include "tools/rounding/conventions.h"

#include "lib/rules/conventions.h"
#include "tools/file/attributes.h"
#include "tools/file/netcdf.h"

#include <limits.h>

static void add_attributes(struct h5press_outline *outline, hid_t file,
                           const struct h5press_object *object)
{
    SCOPED_TEXTS names = {0};
    h5press_list_attributes_at(file, object->path, object->attribute_count, &names);
    for (size_t i = 0; i < names.count; i++) {
        SCOPED_TEXTS texts = {0};
        if (h5press_conventions_read(names.at[i]))
            h5press_attribute_texts_at(file, object->path, names.at[i], &texts);
        for (size_t j = 0; j < max_u64(texts.count, 1); j++)
            h5press_outline_add_text(outline, names.at[i], j < texts.count ? texts.at[j] : "");
    }
}

/* The object of this file that a hard or soft link leads to, or H5PRESS_NO_OBJECT. */
static size_t target_of(const struct h5press_inventory *inventory,
                        const struct h5press_object *group, const struct h5press_link *link)
{
    if (link->type != H5L_TYPE_SOFT)
        return link->target;
    SCOPED char *path = h5press_format("%s/%s", group->path, link->name);
    return h5press_object_named(inventory, path);
}

static void add_links(struct h5press_outline *outline, const struct h5press_inventory *inventory,
                      size_t index)
{
    const struct h5press_object *group = &inventory->objects[index];
    for (size_t i = group->first_link; i < group->first_link + group->link_count; i++) {
        const struct h5press_link *link = &inventory->links[i];
        size_t target = target_of(inventory, group, link);
        h5press_outline_add_member(outline, index, h5press_netcdf_name(link->name),
                                   target == H5PRESS_NO_OBJECT ? inventory->count + i : target);
    }
}

static enum h5press_reason *read_outline(const struct h5press_inventory *inventory,
                                         size_t node_count, bool only_chunks)
{
    __attribute__((cleanup(h5press_outline_free))) struct h5press_outline outline = {0};
    for (size_t i = 0; i < inventory->count; i++) {
        const struct h5press_object *object = &inventory->objects[i];
        bool is_group = object->type == H5O_TYPE_GROUP;
        h5press_outline_add_node(&outline, object->parent, is_group);
        if (object->attribute_count > 0 && (is_group || !only_chunks))
            add_attributes(&outline, inventory->file, object);
        add_links(&outline, inventory, i);
    }
    for (size_t i = 0; i < inventory->link_count; i++)
        h5press_outline_add_node(&outline, 0, false);
    h5press_or_exit(h5press_apply_conventions(&outline) ? &outline : NULL);
    enum h5press_reason *reasons = h5press_allocate(node_count, sizeof *reasons);
    for (size_t i = 0; i < min_u64(node_count, outline.node_count); i++)
        reasons[i] = outline.nodes[i].reason;
    return reasons;
}

enum h5press_reason *h5press_read_conventions(const struct h5press_graph *graph)
{
    return read_outline(graph->inventory, graph->first_reached + graph->reached_count, false);
}

enum h5press_reason *h5press_find_protections(const struct h5press_inventory *inventory,
                                              struct h5press_linkage linkage, bool only_chunks,
                                              struct h5press_error *error)
{
    if (only_chunks)
        return read_outline(inventory, inventory->count, true);
    SCOPED_GRAPH own = {0};
    char path[PATH_MAX] = "";
    H5Fget_name(inventory->file, path, sizeof path);
    struct h5press_reader reader = {path, H5PRESS_WORK_HERE, NULL};
    if (!linkage.graph && !h5press_build_graph(inventory, reader, &own, error))
        return NULL;
    const struct h5press_graph *graph = linkage.graph ? linkage.graph : &own;
    enum h5press_reason *reasons = h5press_read_conventions(graph);
    for (size_t i = 0; i < linkage.exact.count; i++) {
        size_t object = h5press_object_named(inventory, linkage.exact.at[i].path);
        if (object != H5PRESS_NO_OBJECT)
            h5press_strengthen(&reasons[object], linkage.exact.at[i].reason);
    }
    /* Most masters lead only out of their file, and then protect nothing in it. */
    bool leads_in = false;
    for (size_t i = 0; i < graph->edge_count; i++)
        leads_in |= graph->edges[i].to < graph->first_reached;
    if (leads_in)
        free(h5press_spread_protections(graph, reasons));
    return reasons;
}
